//! How far a check has come, for another thread to show, and how far it may go.

use std::sync::{Arc, Mutex, PoisonError};

use super::budget::{Budget, Stop};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub generated: u64,
    pub initial: u64,
    pub distinct: u64,
    pub queued: u64,
    /// The most states on a shortest path to any state found.
    pub depth: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Loading,
    Initial,
    Exploring,
    /// Here `Counts::distinct` counts walks, and `Counts::generated` their states.
    Simulating,
    Liveness,
    Replaying,
    /// There are no counts.
    Symbolic,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Status {
    pub phase: Phase,
    pub counts: Counts,
}

#[derive(Debug, Default)]
pub struct Progress {
    status: Mutex<Status>,
    pub(crate) budget: Arc<Budget>,
}

impl Progress {
    pub fn within(budget: Arc<Budget>) -> Self {
        Self {
            status: Mutex::default(),
            budget,
        }
    }

    /// Searches end after the batch that they are at.
    pub fn stop(&self, cause: Stop) {
        self.budget.stop(cause);
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    pub fn status(&self) -> Status {
        *self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn update(&self, change: impl FnOnce(&mut Status)) {
        change(&mut self.status.lock().unwrap_or_else(PoisonError::into_inner));
    }

    pub fn enter(&self, phase: Phase) {
        self.update(|status| status.phase = phase);
    }
}
