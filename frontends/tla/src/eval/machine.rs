//! The state of one worker's evaluator.

use lasso_diagnostics::{Sources, Span};
use lasso_engine::base::words::Word;
use rustc_hash::{FxHashMap, FxHashSet};

use super::memo::Memo;
use super::primes::OuterStep;
use super::{Env, Eval, Failure};
use crate::cache::Sites;
use crate::code::{DefinitionId, InstanceId, Program};
use crate::state::{Layout, Reader};
use crate::stdlib::Host;
use crate::value::{Arena, Kind, Pool, Shown, Symbols, Value};

/// What all workers share, and nothing changes but through a lock.
pub struct Runtime {
    pub program: &'static Program,
    pub pool: &'static Pool,
    pub symbols: Symbols,
    pub sources: Sources,
    pub host: Host,
}

/// Which variables have values when an evaluation begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// None, and effects are errors: this finds out whether something is a constant.
    Trial,
    /// None: the unprimed variables are the unknowns.
    Initial,
    /// The unprimed ones: the primed variables are the unknowns.
    State,
    /// Both.
    Pair,
}

/// What a computation has read of the variables, which decides how long its result stays valid.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Dependence {
    #[default]
    Nothing,
    Current,
    Next,
}

/// A memo is valid while the stamp that it was given is in force. All stamps are even.
#[derive(Clone, Copy, Default)]
pub(super) struct Stamps {
    pub evaluation: usize,
    pub current: usize,
    pub next: usize,
}

/// Where the enumeration of an action has got to, for naming its steps.
#[derive(Clone, Copy)]
pub struct Trail {
    /// The last operator entered by way of nothing but disjunctions, with its arguments.
    pub action: Option<(DefinitionId, Env)>,
    /// The last alternative taken.
    pub branch: Span,
}

pub struct Machine {
    pub runtime: &'static Runtime,
    pub arena: Arena,
    pub state: Reader,
    /// Scratch space for the items of objects under construction.
    pub stack: Vec<Value>,
    pub mode: Mode,
    /// The number of states on the way to the current one.
    pub level: u32,
    /// Set by whatever must not be skipped or repeated. Such an evaluation is never cached.
    pub had_effect: bool,
    /// Whether printing is suppressed, as in a replay.
    pub is_muted: bool,
    /// Whether a step is found again for each branch of a guard that holds, as it is in TLC.
    pub repeats_steps: bool,
    /// Whether `x' = e` is false, rather than an error, for values of different kinds.
    pub is_lenient: bool,
    /// Kept only if it is set beforehand.
    pub trail: Option<Trail>,
    pub(super) current: Vec<Value>,
    pub(super) next: Vec<Value>,
    /// Whether variables read `next`: under a prime, and throughout `Init`.
    pub(super) primed: bool,
    /// The instance whose `ENABLED` is being evaluated, if any is.
    pub(super) open: Option<InstanceId>,
    /// Whether that is the `ENABLED` of some `<<A>>_v`.
    pub(super) is_in_fairness: bool,
    /// The steps that `ENABLED` and `\cdot` have set aside, outermost first.
    pub(super) outer_steps: Vec<OuterStep>,
    /// Identifies the step that the variables now stand for. The outermost one is 0.
    pub(super) step: usize,
    pub(super) stamps: Stamps,
    pub(super) dependence: Dependence,
    pub(super) nesting: usize,
    pub(super) is_tabulating: bool,
    pub(super) definition_memos: Vec<Memo>,
    pub(super) slot_memos: Vec<[Memo; 2]>,
    /// By object and argument: for shared thunks, recursive functions and lazy sets.
    pub(super) object_memos: FxHashMap<(Value, Value), Memo>,
    /// The listed forms of constant sets.
    pub(super) listings: FxHashMap<Value, Value>,
    /// The keys of `EXCEPT` that this machine has already reported.
    pub(super) idle_updates: FxHashSet<Span>,
    /// How many nodes this evaluation has gone through.
    pub work: u64,
    /// Empty unless a search has asked for them.
    pub sites: Sites,
    pub(super) consults_sites: bool,
    /// In force while the variables are as the evaluation began with them.
    pub(super) first_stamps: Stamps,
    last_stamp: usize,
}

impl Machine {
    pub fn new(runtime: &'static Runtime, layout: &'static Layout) -> Self {
        let program = runtime.program;
        Self {
            runtime,
            arena: Arena::new(),
            state: Reader::new(layout),
            stack: Vec::new(),
            mode: Mode::Trial,
            level: 0,
            had_effect: false,
            is_muted: false,
            repeats_steps: false,
            is_lenient: false,
            trail: None,
            current: vec![Value::NONE; program.variables.len()],
            next: vec![Value::NONE; program.variables.len()],
            primed: false,
            open: None,
            is_in_fairness: false,
            outer_steps: Vec::new(),
            step: 0,
            stamps: Stamps::default(),
            dependence: Dependence::Nothing,
            nesting: 0,
            is_tabulating: false,
            definition_memos: vec![Memo::EMPTY; program.definitions.len()],
            slot_memos: vec![[Memo::EMPTY; 2]; layout.shape.len()],
            object_memos: FxHashMap::default(),
            listings: FxHashMap::default(),
            idle_updates: FxHashSet::default(),
            work: 0,
            sites: Sites::new(0),
            consults_sites: false,
            first_stamps: Stamps::default(),
            last_stamp: 0,
        }
    }

    /// Starts an evaluation. Every temporary value from before is gone.
    pub fn begin(&mut self, mode: Mode, states: [&[Word]; 2], is_recording: bool) {
        self.arena.clear();
        self.stack.clear();
        if !self.object_memos.is_empty() {
            self.object_memos.clear();
        }
        self.state.begin(states, is_recording);
        self.mode = mode;
        self.primed = mode == Mode::Initial;
        self.open = None;
        self.nesting = 0;
        self.had_effect = false;
        self.consults_sites = false;
        self.work = 0;
        let [evaluation, current, next] = [(); 3].map(|()| self.fresh_stamp());
        self.stamps = Stamps {
            evaluation,
            current,
            next,
        };
        let roots = self.runtime.program.root_variables;
        let has_values = [matches!(mode, Mode::State | Mode::Pair), mode == Mode::Pair];
        for (values, primed) in [(&mut self.current, false), (&mut self.next, true)] {
            values.fill(Value::NONE);
            if has_values[usize::from(primed)] {
                for (slot, value) in (0..).zip(&mut values[..roots]) {
                    *value = Value::view(slot, primed);
                }
            }
        }
    }

    /// Starts an evaluation in which no variable has a value.
    pub fn begin_constant(&mut self) {
        self.begin(Mode::Trial, [&[], &[]], false);
        self.mode = Mode::State;
    }

    /// Gives the unprimed variables other values, for the rest of the evaluation.
    pub fn set_variables(&mut self, values: &[Value]) {
        self.current[..values.len()].copy_from_slice(values);
        self.stamps.current = self.fresh_stamp();
        self.stamps.next = self.fresh_stamp();
    }

    #[inline]
    pub(super) fn fresh_stamp(&mut self) -> usize {
        self.last_stamp += 2;
        self.last_stamp
    }

    /// The level of the state that variables are read from.
    pub fn level(&self) -> u32 {
        self.level + u32::from(self.primed && self.mode != Mode::Initial)
    }

    pub fn note_effect(&mut self) -> Eval<()> {
        self.had_effect = true;
        self.depend_on(if self.primed {
            Dependence::Next
        } else {
            Dependence::Current
        });
        match self.mode {
            Mode::Trial => {
                let help = "only constants can decide the shape of a temporal formula";
                Err(Failure::new(
                    "this has an effect, so it is not a constant",
                    "here",
                    help,
                ))
            }
            _ => Ok(()),
        }
    }

    pub fn show(&self, value: Value) -> Shown<'static> {
        Shown {
            value,
            symbols: &self.runtime.symbols,
        }
    }

    pub fn string(&mut self, text: &str) -> Value {
        self.runtime.symbols.string(text, &mut self.arena)
    }

    /// Makes an object of the stack's items from `start` on, and pops them.
    #[inline]
    pub fn pop_object(&mut self, kind: Kind, start: usize) -> Value {
        let object = self.arena.object(kind, &self.stack[start..]);
        self.work += (self.stack.len() - start) as u64 / 2;
        self.stack.truncate(start);
        object
    }

    /// Runs something whose failure is not the end of the evaluation.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        let saved = (
            self.current.clone(),
            self.next.clone(),
            self.stamps,
            self.stack.len(),
        );
        let flags = (
            self.primed,
            self.open,
            self.nesting,
            self.mode,
            self.is_muted,
        );
        let result = work(self);
        if result.is_err() {
            (self.current, self.next, self.stamps) = (saved.0, saved.1, saved.2);
            (
                self.primed,
                self.open,
                self.nesting,
                self.mode,
                self.is_muted,
            ) = flags;
            self.recover(saved.3);
        }
        result
    }

    /// Goes on after a failure, whose unwinding lost track of what had been read and written.
    pub(super) fn recover(&mut self, stack_height: usize) {
        self.stack.truncate(stack_height);
        self.dependence = Dependence::Next;
        self.state.depth = self.state.path.len() as u32;
        self.arena.pin();
    }
}
