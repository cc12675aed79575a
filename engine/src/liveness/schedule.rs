//! When to check liveness on the part explored so far, so that a lasso is found even in an infinite
//! space. This depends only on the counts, so every run of a model stops at the same place.

use serde::{Deserialize, Serialize};

/// The search pauses at this many expanded states, and whenever that has grown by the factor.
const FIRST: u64 = 1 << 12;
const GROWTH: u64 = 4;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CheckSchedule {
    pub next: u64,
    /// The last pause that had a check.
    checked: u64,
}

impl Default for CheckSchedule {
    fn default() -> Self {
        Self {
            next: FIRST,
            checked: 0,
        }
    }
}

impl CheckSchedule {
    /// Goes on to the following pause, and says whether this one should have a check.
    pub fn pass(&mut self, queued: u64) -> bool {
        // A short queue suggests that the end is near, and a check now would be mostly repeated.
        let is_far_from_done = queued * 2 >= self.next;
        let is_overdue = self.next / GROWTH.pow(3) >= self.checked;
        let checks = is_far_from_done || is_overdue;
        if checks {
            self.checked = self.next;
        }
        self.next = self.next.saturating_mul(GROWTH);
        checks
    }
}
