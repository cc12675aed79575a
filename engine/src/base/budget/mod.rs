//! What the searches of one process may use, and why they have to stop.

mod list;
#[allow(unsafe_code)]
mod scratch;
mod spill_vec;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

pub use self::list::SpillList;
pub(crate) use self::scratch::Scratch;
pub(crate) use self::spill_vec::SpillVec;

/// In percent of the memory allowed: where states and edges go to disk, where their pages are
/// handed back, and where the search stops. The rest is for checking liveness and reporting.
const TIGHT: u64 = 60;
const CROWDED: u64 = 80;
const FULL: u64 = 92;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
pub enum Stop {
    #[error("the limit on states was reached")]
    States,
    #[error("the time ran out")]
    Time,
    #[error("the memory ran out")]
    Memory,
    #[error("the search was interrupted")]
    Interrupt,
    #[error("the scratch folder cannot be written: {0}")]
    Disk(String),
    /// By the model or its user, who expect no verdict.
    #[error("the search was ended on purpose")]
    Requested,
}

/// How the memory in use compares with what is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pressure {
    Low,
    High,
    Exceeded,
}

#[derive(Clone, Debug, Default)]
pub struct Allowance {
    /// How many states a search may expand.
    pub states: Option<u64>,
    /// Resident bytes of the whole process.
    pub memory: Option<u64>,
    pub scratch: PathBuf,
    /// Whether states are told apart by fingerprints, and kept only on disk.
    pub uses_fingerprints: bool,
}

#[derive(Debug, Default)]
pub struct Budget {
    pub allowance: Allowance,
    pub(crate) scratch: Arc<Scratch>,
    stop: OnceLock<Stop>,
    is_tight: AtomicBool,
    /// The most states that one search has told apart by fingerprints.
    fingerprints: AtomicU64,
    is_saving: AtomicBool,
}

fn resident_bytes() -> u64 {
    memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem as u64)
}

impl Budget {
    pub fn new(allowance: Allowance) -> Self {
        let scratch = Arc::new(Scratch::new(allowance.scratch.clone()));
        Self {
            allowance,
            scratch,
            ..Self::default()
        }
    }

    /// Searches end after the batch that they are at. The first cause stands.
    pub fn stop(&self, cause: Stop) {
        let _ = self.stop.set(cause);
    }

    pub fn cause_to_stop(&self) -> Option<Stop> {
        let failure = || {
            self.scratch
                .failure()
                .map(|error| Stop::Disk(error.to_owned()))
        };
        self.stop.get().cloned().or_else(failure)
    }

    pub(crate) fn is_tight(&self) -> bool {
        self.is_tight.load(Ordering::Relaxed)
    }

    /// To be called every few milliseconds while the pressure is high, and now and then otherwise.
    pub fn review_memory(&self) -> Pressure {
        let mut percent = self.percent_used_with(0);
        if percent >= TIGHT {
            self.is_tight.store(true, Ordering::Relaxed);
        }
        // Pages may come back between a release and the measurement, so one try proves little.
        for threshold in [CROWDED, FULL, FULL] {
            if percent >= threshold {
                self.scratch.release_pages();
                percent = self.percent_used_with(0);
            }
        }
        match percent {
            ..TIGHT if !self.is_tight() => Pressure::Low,
            ..FULL => Pressure::High,
            _ => {
                self.stop(Stop::Memory);
                if percent < 100 {
                    Pressure::High
                } else {
                    Pressure::Exceeded
                }
            }
        }
    }

    /// Whether this much more may be allocated at once.
    pub(crate) fn has_room_for(&self, bytes: usize) -> bool {
        let percent = self.percent_used_with(bytes);
        self.is_tight.fetch_or(percent >= TIGHT, Ordering::Relaxed);
        if percent >= CROWDED {
            self.scratch.release_pages();
        }
        percent < CROWDED || self.percent_used_with(bytes) < FULL
    }

    /// How many allocations of this size would fit before memory gets crowded.
    pub(crate) fn times_room_for(&self, bytes: usize) -> usize {
        let room = |allowed: u64| (allowed / 100 * CROWDED).saturating_sub(resident_bytes());
        let room = self.allowance.memory.map_or(u64::MAX, room);
        (room / bytes.max(1) as u64) as usize
    }

    fn percent_used_with(&self, more_bytes: usize) -> u64 {
        let percent = |allowed: u64| (resident_bytes() + more_bytes as u64) * 100 / allowed.max(1);
        self.allowance.memory.map_or(0, percent)
    }

    /// Runs `save`, which is not to be cut short for taking long.
    pub(crate) fn undisturbed<T>(&self, save: impl FnOnce() -> T) -> T {
        self.is_saving.store(true, Ordering::Relaxed);
        let result = save();
        self.is_saving.store(false, Ordering::Relaxed);
        result
    }

    pub fn is_saving(&self) -> bool {
        self.is_saving.load(Ordering::Relaxed)
    }

    pub(crate) fn count_fingerprints(&self, states: u64) {
        if self.allowance.uses_fingerprints {
            self.fingerprints.fetch_max(states, Ordering::Relaxed);
        }
    }

    /// An upper bound on the chance that two states shared one of the 2⁶³ fingerprints.
    pub fn chance_of_collision(&self) -> Option<f64> {
        let states = self.fingerprints.load(Ordering::Relaxed) as f64;
        (states > 0.0).then(|| states * states / 2_f64.powi(64))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn room_is_counted_below_the_crowded_share() {
        let within = |memory| {
            Budget::new(Allowance {
                memory: Some(memory),
                ..Allowance::default()
            })
        };
        assert_eq!(within(1 << 10).times_room_for(1), 0);
        assert_eq!(within(9 << 40).times_room_for(1 << 40), 7);
    }
}
