//! Results that the built-in operators keep for the whole run.

use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::value::Permanent;

/// How IOUtils reports on a command or a file.
#[derive(Clone)]
pub struct Outcome {
    pub exit: i64,
    pub stdout: String,
    pub stderr: String,
}

/// By the digest of a command or of a write.
#[derive(Default)]
pub struct Outcomes {
    /// Of the first time that each was carried out. A replay gets that in its place.
    first: FxHashMap<u64, Outcome>,
    /// Of commands that a muted evaluation had to run, which the real one then need not.
    early: FxHashMap<u64, Outcome>,
}

impl Outcomes {
    pub fn recall(&self, key: u64) -> Option<Outcome> {
        self.first.get(&key).or(self.early.get(&key)).cloned()
    }

    pub fn note(&mut self, key: u64, outcome: &Outcome) {
        self.first.entry(key).or_insert_with(|| outcome.clone());
    }

    pub fn note_early(&mut self, key: u64, outcome: &Outcome) {
        self.early.insert(key, outcome.clone());
    }

    pub fn take_early(&mut self, key: u64) -> Option<Outcome> {
        self.early.remove(&key)
    }

    /// A command that ran early has missed what is being written, so it must run again.
    pub fn forget_early(&mut self) {
        self.early.clear();
    }
}

#[derive(Default)]
pub struct Results {
    /// Of `TLCCache`, by expression and key.
    cached: RwLock<FxHashMap<(Permanent, Permanent), Permanent>>,
    outcomes: Mutex<Outcomes>,
}

impl Results {
    pub fn cached(&self, key: (Permanent, Permanent)) -> Option<Permanent> {
        let cached = self.cached.read().unwrap_or_else(PoisonError::into_inner);
        cached.get(&key).copied()
    }

    /// Returns the value of the worker that came first.
    pub fn cache(&self, key: (Permanent, Permanent), value: Permanent) -> Permanent {
        let mut cached = self.cached.write().unwrap_or_else(PoisonError::into_inner);
        *cached.entry(key).or_insert(value)
    }

    pub fn outcomes(&self) -> MutexGuard<'_, Outcomes> {
        self.outcomes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
