//! Decides when a task is compiled, and runs it so.

use std::time::Instant;

use super::task::{Guard, Task};
use crate::cache::{Nanoseconds, time_since};
use crate::eval::{Compiled, Evaluation, Tier};
use crate::state::Patch;

/// About what compiling a task takes, with filling its tree again. Small in a debug build, so that
/// the tests' little models use both tiers.
const COMPILE_TIME: Nanoseconds = if cfg!(debug_assertions) {
    10_000
} else {
    100_000
};
/// Code is dropped once it has given up this often, and in more than one run in this many.
const MAX_FAILURES: u64 = 32;
const FAILURE_SHARE: u64 = 3;

pub enum TaskCode {
    /// With the time that it has taken so far.
    Plain(Nanoseconds),
    Compiled {
        code: Compiled,
        /// The result that means an empty output.
        usual: bool,
        runs: u64,
        failures: u64,
    },
    /// It cannot be compiled, or gains nothing by it.
    Refused,
}

impl Default for TaskCode {
    fn default() -> Self {
        Self::Plain(0)
    }
}

impl TaskCode {
    /// Whether to change to the other tier.
    #[inline]
    pub fn is_due(&self, tier: Tier) -> bool {
        match (self, tier) {
            (Self::Plain(time), Tier::Adaptive) => *time >= COMPILE_TIME,
            (Self::Plain(_), Tier::Compiled) => true,
            (Self::Compiled { runs, failures, .. }, _) => {
                *failures > MAX_FAILURES && *failures * FAILURE_SHARE > *runs
            }
            _ => false,
        }
    }

    #[inline]
    pub fn is_compiled(&self) -> bool {
        matches!(self, Self::Compiled { .. })
    }

    #[inline]
    pub fn is_undecided(&self, tier: Tier) -> bool {
        matches!((self, tier), (Self::Plain(_), Tier::Adaptive))
    }

    pub fn count_time_since(&mut self, start: Option<Instant>) {
        if let (Self::Plain(time), Some(start)) = (self, start) {
            *time += time_since(start);
        }
    }

    /// Returns whether that could be done.
    pub fn change(&mut self, task: &Task, ev: &mut Evaluation) -> bool {
        let was_compiled = self.is_compiled();
        *self = if was_compiled {
            Self::Refused
        } else {
            Self::compile(task, ev)
        };
        was_compiled != self.is_compiled()
    }

    fn compile(task: &Task, ev: &mut Evaluation) -> Self {
        let (code, usual) = match *task {
            Task::Steps(ref conjuncts) => (ev.compile_steps(conjuncts, true), false),
            Task::Guard { guard, .. } => match guard {
                Guard::Conjunct(test) => (ev.compile_steps(&[test], false), false),
                Guard::Condition(test, wanted) => (ev.compile_test(test), !wanted),
                Guard::Member(..) => (None, false),
            },
            Task::Test { test, usual } => (ev.compile_test(test), usual),
            Task::Covered(_) | Task::Entry { .. } | Task::Range { .. } => (None, false),
        };
        code.map_or(Self::Refused, |code| Self::Compiled {
            code,
            usual,
            runs: 0,
            failures: 0,
        })
    }

    /// As [`super::task::has_output`]. `None` if that has to decide.
    #[inline]
    pub fn has_output(&mut self, ev: &mut Evaluation, patches: &mut Vec<Patch>) -> Option<bool> {
        let Self::Compiled {
            code,
            usual,
            runs,
            failures,
        } = self
        else {
            return None;
        };
        *runs += 1;
        if let Some(truth) = ev.run_compiled(code, patches) {
            return Some(truth != *usual);
        }
        patches.clear();
        *failures += 1;
        None
    }
}
