//! The one interface between a front end and the engine.

pub mod atoms;
pub mod batch;
pub mod listing;
pub mod portable;
pub mod symmetry;

use std::sync::Arc;

use self::atoms::AtomSet;
use self::batch::{Expanded, States};
use self::symmetry::{Permutation, Symmetry};
use crate::base::progress::Counts;
use crate::base::words::Word;

/// The front end's name for what a step did. The engine only hands it back in traces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ActionId(pub u32);

/// One step out of a state, or into an initial state.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    pub target: &'a [Word],
    /// What the store compares in place of `target`: given exactly when [`Model::has_keys`].
    pub key: Option<&'a [Word]>,
    pub action: ActionId,
    /// The edge atoms that this step makes true.
    pub atoms: &'a AtomSet,
}

/// Receives what a model says about one state.
pub trait Sink {
    /// The state atoms that are true of the state. If never called, none are.
    fn label(&mut self, atoms: &AtomSet);

    fn step(&mut self, step: Step<'_>);

    /// The state may repeat for ever, with no edge atom true. The engine adds no loops otherwise.
    fn stutter(&mut self);

    /// Counts steps that the model generated but withheld, such as those outside a constraint.
    fn withheld(&mut self, _count: u64) {}

    /// A model that has offered an ample subset of its steps asks this before it stops. If true,
    /// the subset might close a cycle, and the other steps must follow.
    fn needs_all_steps(&mut self) -> bool {
        true
    }

    /// If any one step will do, and none has been sent yet: a random number below `count`, unless
    /// that is zero. A model may then try its actions in random order, and stop at the first step.
    fn pick(&mut self, _count: usize) -> Option<usize> {
        None
    }

    /// The number of states on a shortest path to the state: 1 for an initial state.
    fn level(&self) -> u32;

    /// If [`Model::watches_the_search`]: its counts, now that this state has left the queue.
    fn counts(&self) -> Counts {
        Counts::default()
    }

    /// If [`Model::watches_the_search`]: whether the step that is about to be sent, with this key,
    /// is the first to reach its state. The model must then inspect that state itself.
    fn discovers(&mut self, _key: &[Word]) -> bool {
        false
    }
}

/// Where speed is not the point, this lets all sinks share one compiled copy of a model's steps.
pub struct DynSink<'a>(pub &'a mut dyn Sink);

impl Sink for DynSink<'_> {
    fn label(&mut self, atoms: &AtomSet) {
        self.0.label(atoms);
    }

    fn step(&mut self, step: Step<'_>) {
        self.0.step(step);
    }

    fn stutter(&mut self) {
        self.0.stutter();
    }

    fn withheld(&mut self, count: u64) {
        self.0.withheld(count);
    }

    fn needs_all_steps(&mut self) -> bool {
        self.0.needs_all_steps()
    }

    fn pick(&mut self, count: usize) -> Option<usize> {
        self.0.pick(count)
    }

    fn level(&self) -> u32 {
        self.0.level()
    }

    fn counts(&self) -> Counts {
        self.0.counts()
    }

    fn discovers(&mut self, key: &[Word]) -> bool {
        self.0.discovers(key)
    }
}

/// Why a model stopped the search: a safety violation, a deadlock or an evaluation error.
#[derive(Debug)]
pub struct Fault<R> {
    pub reason: R,
    /// The step at fault, if the trace should end with one. It need not have gone to the sink.
    pub step: Option<(ActionId, Vec<Word>)>,
}

impl<R> From<R> for Fault<R> {
    fn from(reason: R) -> Self {
        Self { reason, step: None }
    }
}

pub trait Model: Sync {
    /// Scratch space and caches. Each is used by one thread at a time.
    type Worker: Send;
    type Reason: Send;

    fn worker(&self) -> Self::Worker;

    /// A worker that takes no short cuts, with which counterexamples are replayed.
    fn plain_worker(&self) -> Self::Worker {
        self.worker()
    }

    /// A worker whose work leaves no mark, such as output or counts. `None` if there is none, or
    /// if the model can tell by which way a state was reached.
    fn probe_worker(&self) -> Option<Self::Worker> {
        None
    }

    /// Appends a number for each part of the state, such as a variable or an entry. Two states have
    /// the same number in a place if that part is the same; a missing one counts as zero.
    fn parts(&self, _worker: &mut Self::Worker, state: &[Word], parts: &mut Vec<u64>) {
        parts.extend(
            state
                .iter()
                .flat_map(|word| word.to_le_bytes())
                .map(u64::from),
        );
    }

    fn has_keys(&self) -> bool {
        false
    }

    /// Whether states with one key are known to behave alike. Under a view they need not.
    fn has_faithful_keys(&self) -> bool {
        !self.has_keys()
    }

    /// Given if keys stand for orbits and labels are annotated, so that temporal properties can be
    /// decided on the quotient. The group must map the assumption, and each property, to itself.
    fn symmetry(&self) -> Option<Arc<Symmetry>> {
        None
    }

    /// The image of a state. Called only if the model has a [`Model::symmetry`].
    fn permuted(
        &self,
        _worker: &mut Self::Worker,
        _state: &[Word],
        _permutation: &Permutation,
    ) -> Option<Vec<Word>> {
        None
    }

    /// False if it never calls [`Sink::needs_all_steps`].
    fn may_offer_ample_steps(&self) -> bool {
        true
    }

    /// False if what the model does depends on what it did before, as through a register. Its
    /// traces then rest on the search's own records wherever a replay would differ.
    fn is_repeatable(&self) -> bool {
        true
    }

    /// Whether it needs [`Sink::counts`] and [`Sink::discovers`]. A search then expands one state
    /// at a time, on one worker of one process, and does not call [`Model::inspect`].
    fn watches_the_search(&self) -> bool {
        false
    }

    /// Whether to call [`Model::discovered_by`].
    fn counts_discoveries(&self) -> bool {
        false
    }

    /// Called once for each distinct state that is not initial, with the step that first found it.
    fn discovered_by(&self, _action: ActionId) {}

    /// Sends each initial state as a step. A fault's `step` is the initial state at fault.
    fn initial(
        &self,
        worker: &mut Self::Worker,
        sink: &mut impl Sink,
    ) -> Result<(), Fault<Self::Reason>>;

    /// Checks a state by itself, as for invariants. Faults rank as if this ran when the state was
    /// first generated; in fact it mostly runs just before [`Model::expand`] on the same worker.
    fn inspect(
        &self,
        _worker: &mut Self::Worker,
        _state: &[Word],
        _level: u32,
    ) -> Result<(), Self::Reason> {
        Ok(())
    }

    /// Sends the state's atoms and its steps, always in the same order: replay depends on it.
    fn expand(
        &self,
        worker: &mut Self::Worker,
        state: &[Word],
        sink: &mut impl Sink,
    ) -> Result<(), Fault<Self::Reason>>;

    /// What [`Model::inspect`] and [`Model::expand`] would say of each of some states of one level.
    /// `None` if they might meet a fault, or be as fast.
    fn expand_batch<'w>(
        &self,
        _worker: &'w mut Self::Worker,
        _states: States<'_>,
        _level: u32,
    ) -> Option<Expanded<'w>> {
        None
    }
}
