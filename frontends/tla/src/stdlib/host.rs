//! What a specification can see and change of the run that checks it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use indexmap::IndexMap;
use lasso_engine::explore::Progress;
use lasso_engine::model::Word;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;

use super::inputs::Inputs;
use super::memos::Memos;
use crate::value::Value;

/// Takes each line that a specification prints.
pub type Printer = Box<dyn Fn(&str) + Send + Sync>;

pub struct Host {
    pub printer: Printer,
    pub progress: Arc<Progress>,
    pub started: Instant,
    pub seed: u64,
    pub inputs: Inputs,
    pub memos: Memos,
    changing: Mutex<Changing>,
}

/// A specification that changes any of this runs on one worker, so the order is its own.
#[derive(Clone)]
pub struct Changing {
    /// Keys and values are permanent.
    pub registers: IndexMap<Value, Value>,
    pub random: Xoshiro256PlusPlus,
    /// What `TLCGet` answers for keys such as `"config"`.
    pub answers: IndexMap<&'static str, Value>,
    /// The state that each state was first reached from, if `Trace` is used.
    pub parents: FxHashMap<Vec<Word>, Option<Vec<Word>>>,
    /// Set by `TLCSet("exit", TRUE)`.
    pub wants_exit: bool,
}

impl Host {
    pub fn new(printer: Printer, progress: Arc<Progress>, seed: u64) -> Self {
        let (registers, answers, parents) = Default::default();
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let changing = Mutex::new(Changing {
            registers,
            random,
            answers,
            parents,
            wants_exit: false,
        });
        Self {
            printer,
            progress,
            started: Instant::now(),
            seed,
            inputs: Inputs::default(),
            memos: Memos::default(),
            changing,
        }
    }

    pub fn note_parent(&self, state: &[Word], parent: Option<&[Word]>) {
        self.changing()
            .parents
            .entry(state.to_vec())
            .or_insert(parent.map(<[Word]>::to_vec));
    }

    pub fn changing(&self) -> MutexGuard<'_, Changing> {
        self.changing.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
