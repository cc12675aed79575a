//! What a specification can see and change of the run that checks it.

mod inputs;
mod results;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use indexmap::{IndexMap, IndexSet};
use lasso_diagnostics::Span;
use lasso_engine::base::progress::{Counts, Progress};
use lasso_engine::base::words::Word;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;

pub use self::inputs::Input;
use self::inputs::Inputs;
pub use self::results::Outcome;
use self::results::Results;
use crate::value::Permanent;

/// Takes each line that a specification prints.
pub type Printer = Box<dyn Fn(&str) + Send + Sync>;

/// What the JVM's `-Dname=value` would set.
pub type Properties = BTreeMap<String, String>;

pub struct Host {
    pub printer: Printer,
    pub progress: Arc<Progress>,
    pub started: Instant,
    pub seed: u64,
    pub is_simulation: bool,
    pub inputs: Inputs,
    pub results: Results,
    mutable: Mutex<MutableState>,
}

/// A search that could see its own changes to this runs on one worker, so the order is its own.
pub struct MutableState {
    pub registers: IndexMap<Permanent, Permanent>,
    pub random: Xoshiro256PlusPlus,
    pub properties: Properties,
    /// As TLC would have them at this moment.
    pub counts: Counts,
    /// What `TLCGet` answers for keys such as `"config"`.
    pub answers: IndexMap<&'static str, Permanent>,
    /// The state that each state was first reached from, if `Trace` is used.
    pub parents: FxHashMap<Vec<Word>, Option<Vec<Word>>>,
    /// The keys of `EXCEPT` that have been outside their function's domain.
    pub idle_updates: IndexSet<Span>,
    /// Set by `TLCSet("exit", TRUE)`.
    pub wants_exit: bool,
    at_start: Option<Snapshot>,
    /// One for each [`Rewind`] that is alive, oldest first.
    set_aside: Vec<Snapshot>,
}

#[derive(Clone)]
struct Snapshot {
    registers: IndexMap<Permanent, Permanent>,
    random: Xoshiro256PlusPlus,
    properties: Properties,
    counts: Counts,
}

/// While it lives, what evaluations change is only for the time being.
pub struct Rewind(&'static Host);

impl Host {
    pub fn new(
        printer: Printer,
        progress: Arc<Progress>,
        seed: u64,
        is_simulation: bool,
        properties: Properties,
    ) -> Self {
        let mutable = Mutex::new(MutableState {
            registers: IndexMap::new(),
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            properties,
            counts: Counts::default(),
            answers: IndexMap::new(),
            parents: FxHashMap::default(),
            idle_updates: IndexSet::new(),
            wants_exit: false,
            at_start: None,
            set_aside: Vec::new(),
        });
        Self {
            printer,
            progress,
            started: Instant::now(),
            seed,
            is_simulation,
            inputs: Inputs::default(),
            results: Results::default(),
            mutable,
        }
    }

    pub fn note_parent(&self, state: &[Word], parent: Option<&[Word]>) {
        self.mutable()
            .parents
            .entry(state.to_vec())
            .or_insert(parent.map(<[Word]>::to_vec));
    }

    pub fn mutable(&self) -> MutexGuard<'_, MutableState> {
        self.mutable.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Goes back to what the assumptions left, which is how things are at the first call.
    pub fn restart(&self) {
        let mut mutable = self.mutable();
        match mutable.at_start.clone() {
            Some(at_start) => mutable.restore(at_start),
            None => mutable.at_start = Some(mutable.snapshot()),
        }
    }

    /// Restarts, for as long as the result lives.
    pub fn rewind(&'static self) -> Rewind {
        let mut mutable = self.mutable();
        let now = mutable.snapshot();
        mutable.set_aside.push(now);
        drop(mutable);
        self.restart();
        Rewind(self)
    }
}

impl MutableState {
    fn snapshot(&self) -> Snapshot {
        Snapshot {
            registers: self.registers.clone(),
            random: self.random.clone(),
            properties: self.properties.clone(),
            counts: self.counts,
        }
    }

    fn restore(&mut self, snapshot: Snapshot) {
        (self.registers, self.random) = (snapshot.registers, snapshot.random);
        (self.properties, self.counts) = (snapshot.properties, snapshot.counts);
    }
}

impl Drop for Rewind {
    fn drop(&mut self) {
        let mut mutable = self.0.mutable();
        if let Some(before) = mutable.set_aside.pop() {
            mutable.restore(before);
        }
    }
}
