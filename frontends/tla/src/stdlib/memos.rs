//! Results that the built-in operators keep for the whole run.

use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::eval::{Eval, Machine};
use crate::value::Value;

/// How IOUtils reports on a command or a file.
#[derive(Clone)]
pub struct Outcome {
    pub exit: i64,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn record(&self, m: &mut Machine) -> Eval<Value> {
        let exit = m.arena.integer(self.exit);
        let [stdout, stderr] = [&self.stdout, &self.stderr].map(|text| m.string(text));
        m.record(&[("exitValue", exit), ("stdout", stdout), ("stderr", stderr)])
    }
}

pub struct Recorded {
    pub outcome: Outcome,
    /// Set if a muted evaluation had to run the command, so that the next one must not.
    pub ran_early: bool,
}

#[derive(Default)]
pub struct Memos {
    /// Of `TLCCache`, by expression and key. All are permanent.
    cached: RwLock<FxHashMap<(Value, Value), Value>>,
    /// The first outcome of each command or write, by its digest. A replay gets that in its place.
    outcomes: Mutex<FxHashMap<u64, Recorded>>,
}

impl Memos {
    pub(super) fn cached(&self, key: (Value, Value)) -> Option<Value> {
        let cached = self.cached.read().unwrap_or_else(PoisonError::into_inner);
        cached.get(&key).copied()
    }

    /// Returns the value of the worker that came first.
    pub(super) fn cache(&self, key: (Value, Value), value: Value) -> Value {
        let mut cached = self.cached.write().unwrap_or_else(PoisonError::into_inner);
        *cached.entry(key).or_insert(value)
    }

    pub(super) fn outcomes(&self) -> MutexGuard<'_, FxHashMap<u64, Recorded>> {
        self.outcomes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
