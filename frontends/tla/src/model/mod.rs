//! A specification as the engine's labelled step function.

mod actions;
mod audit;
mod batch;
mod batch_lists;
mod certificate;
mod codebook;
mod describe;
mod expand;
mod explain;
mod induction;
mod introspection;
mod keys;
mod labels;
mod logs;
mod observation;
mod parametric;
mod parts;
mod plan;
mod portable;
mod profile;
mod reduction;
mod respect;
mod sampling;
mod sequential;
mod simulation;
mod successors;
mod termination;
mod unpacked;
mod worker;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use lasso_diagnostics::Problem;
use lasso_engine::base::words::{Word, trimmed};
use lasso_engine::model::batch::{Expanded, States};
use lasso_engine::model::listing::{Node, list_states};
use lasso_engine::model::symmetry::{Permutation, Symmetry as AtomSymmetry};
use lasso_engine::model::{ActionId, DynSink, Fault, Sink};

use self::actions::Actions;
pub use self::actions::{Action, Coverage};
use self::audit::Question;
pub use self::explain::Explainer;
pub use self::induction::Start;
pub use self::introspection::{RunFacts, publish_run};
pub use self::logs::{Log, LogCheck, LogSettings, LogStep, LogVerdict};
pub use self::logs::{Malformed, Obstacle, TraceSpec, Violation, checked_names};
pub use self::parametric::{Behaviour, Modules, Parametric};
use self::plan::Plan;
use self::profile::Measurements;
pub use self::profile::{Profile, Subject};
use self::reduction::Reduction;
pub use self::reduction::{Asymmetry, SymmetryMode};
pub use self::sampling::{Extent, Sampled, Sampler};
use self::worker::Role;
pub use self::worker::Worker;
use crate::code::{Effect, SharedClosure};
use crate::eval::{Eval, Evaluator, Flow, Mode, Runtime, Tier};
use crate::resolve::StringOrder;
use crate::spec::{Checks, Named};
use crate::state::{Layout, Shape, Slot};
use crate::symmetry::Symmetry;
use crate::value::Permanent;

#[derive(Debug)]
pub enum Reason {
    Deadlock,
    Invariant(String),
    /// A property is false of an initial state.
    InitialProperty(String),
    ActionProperty(String),
    /// `Assert` failed in an action.
    Assertion(Box<Problem>),
    Evaluation(Stage, Box<Problem>),
    /// The `_PERIODIC` predicate is false.
    Periodic(String),
    /// No verdict, but a reason to search again: see [`Model::retreat`].
    Asymmetry(Box<Asymmetry>),
}

/// What was being evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Behaviour,
    Invariant,
    Property,
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub check_deadlock: bool,
    pub is_caching: bool,
    pub tier: Tier,
    pub is_profiled: bool,
    pub counts_coverage: bool,
    pub string_order: StringOrder,
}

pub struct Model {
    runtime: &'static Runtime,
    checks: &'static Checks,
    layout: &'static Arc<Layout>,
    /// What the layout is shaped after.
    first_state: Vec<Permanent>,
    settings: Settings,
    reduction: Mutex<Reduction>,
    /// Of a `VIEW` that only picks some variables.
    viewed_variables: Option<Vec<Slot>>,
    split: Plan,
    whole: OnceLock<Plan>,
    actions: Actions,
    measurements: Option<Measurements>,
    /// How often each `_POSSIBLE` predicate has been seen to hold.
    witnessed: Vec<AtomicU64>,
    /// When `_PERIODIC` was last evaluated, from the start of the run.
    last_period_ms: AtomicU64,
    /// How many states at the head of a sequential search's queue have yet to be inspected.
    uninspected: AtomicU64,
}

/// What a search does not check, because a violation of it has been reported already.
#[derive(Default)]
pub struct Waived {
    pub names: Vec<String>,
    pub deadlock: bool,
}

/// One search of a model.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    model: &'a Model,
    symmetry: Option<&'static Symmetry>,
    /// Present if a search under symmetry looks for cycles too.
    atoms: Option<&'a Arc<AtomSymmetry>>,
    /// Whether it goes on from a checkpoint whose search took the symmetry on trust.
    pub continues_trusting: bool,
    waived: &'a Waived,
    keeps_loops: bool,
    view: Option<SharedClosure>,
    /// Whether an earlier search has printed and written all that this one would.
    is_repetition: bool,
    pub is_temporal: bool,
}

impl Model {
    pub(crate) fn new(
        runtime: &'static Runtime,
        checks: &'static Checks,
        settings: Settings,
    ) -> Eval<Self> {
        let first_state = first_state(runtime, checks);
        let layout = &*Box::leak(Box::new(Arc::new(Layout::new(Shape::of(&first_state)))));
        let mut evaluator = Evaluator::new(runtime, layout);
        evaluator.set_repeats_steps(checks.counts_steps());
        let actions = Actions::new(runtime, checks);
        let is_caching = settings.is_caching && layout.shape.fits_a_cache();
        Ok(Self {
            runtime,
            checks,
            layout,
            first_state,
            settings: Settings {
                is_caching,
                ..settings
            },
            reduction: Mutex::default(),
            viewed_variables: checks
                .view
                .and_then(|view| plan::variables_in(view, &mut evaluator)),
            split: Plan::split(checks, &mut evaluator, &actions),
            whole: OnceLock::new(),
            actions,
            measurements: settings.is_profiled.then(Measurements::default),
            witnessed: checks.possible.iter().map(|_| AtomicU64::new(0)).collect(),
            last_period_ms: AtomicU64::new(0),
            uninspected: AtomicU64::new(0),
        })
    }

    fn step_evaluator(&self, is_muted: bool) -> Evaluator {
        let mut evaluator = Evaluator::new(self.runtime, self.layout);
        evaluator.set_repeats_steps(self.checks.counts_steps());
        evaluator.effects_mut().replace_muted(is_muted);
        evaluator
    }

    /// Before a search: undoes what earlier ones did to the registers and the random values.
    pub fn restart(&self) {
        self.runtime.host.restart();
    }

    /// Runs a further search, whose effects do not last.
    pub fn repeat<T>(&self, search: impl FnOnce() -> T) -> T {
        let _rewind = self.runtime.host.rewind();
        search()
    }

    /// Whether `TLCSet("exit", TRUE)` has been evaluated.
    pub fn has_asked_to_exit(&self) -> bool {
        self.runtime.host.mutable().wants_exit
    }

    /// A pass without symmetry that checks everything.
    pub fn whole_pass<'a>(&'a self, waived: &'a Waived) -> Pass<'a> {
        let is_temporal = self
            .checks
            .properties
            .iter()
            .any(|(name, _)| !waived.names.contains(name));
        Pass {
            model: self,
            symmetry: None,
            atoms: None,
            continues_trusting: false,
            waived,
            // A view that reads the level tells a state from itself one step later.
            view: self.checks.view,
            keeps_loops: self
                .checks
                .view
                .is_some_and(|view| view.code.facts.effect != Effect::None),
            is_repetition: false,
            is_temporal,
        }
    }

    /// The first `most` states with their steps, including those that change nothing.
    pub fn graph(&self, most: usize) -> Vec<Node> {
        let checks = self.checks;
        let safety = checks.invariants.iter().chain(&checks.action_properties);
        // What has effects is evaluated as it was, or else the states might differ.
        let pure = safety.filter(|named| named.formula.code.facts.effect < Effect::Random);
        let waived = Waived {
            names: pure.map(|named| named.name.clone()).collect(),
            deadlock: true,
        };
        list_states(
            &Pass {
                keeps_loops: true,
                is_temporal: false,
                atoms: None,
                ..self.passes(&waived)[0]
            },
            most,
        )
    }

    #[inline]
    fn note_parent(&self, state: &[Word], parent: Option<&[Word]>) {
        if self.checks.effect == Effect::Historic {
            self.runtime
                .host
                .note_parent(trimmed(state), parent.map(trimmed));
        }
    }

    /// Whether a search has to run on one worker, in TLC's order.
    pub fn is_sequential(&self) -> bool {
        self.checks.needs_order
    }

    /// Whether a formula may have a value that the states alone do not decide.
    pub fn is_stateful(&self) -> bool {
        self.checks.is_stateful()
    }

    /// The `_POSSIBLE` predicates that held nowhere.
    pub(crate) fn impossibilities(&self) -> impl Iterator<Item = &Named> {
        let all = self.checks.possible.iter().zip(&self.witnessed);
        all.filter(|(_, seen)| seen.load(Ordering::Relaxed) == 0)
            .map(|(named, _)| named)
    }
}

/// Runs `Init` as far as its first state. An error in it will come up again in the search.
fn first_state(runtime: &'static Runtime, checks: &Checks) -> Vec<Permanent> {
    let mut evaluator = Evaluator::new(runtime, Layout::leaked(Shape::default()));
    let _rewind = runtime.host.rewind();
    let mut first = vec![Permanent::FALSE; runtime.program.root_variables];
    evaluator.effects_mut().replace_muted(true);
    let _ = evaluator.run(Mode::Initial, [&[], &[]], |ev| {
        ev.enumerate(&checks.init, &mut |ev| {
            first = ev.assignment()?;
            Ok(Flow::Stop)
        })
    });
    first
}

impl lasso_engine::model::Model for Pass<'_> {
    type Worker = Worker;
    type Reason = Reason;

    fn worker(&self) -> Worker {
        Worker::new(*self, &self.model.split, Role::Search)
    }

    fn plain_worker(&self) -> Worker {
        Worker::new(
            *self,
            self.model
                .whole
                .get_or_init(|| Plan::whole(self.model.checks)),
            Role::Replay,
        )
    }

    fn probe_worker(&self) -> Option<Worker> {
        self.quiet_worker()
    }

    fn parts(&self, worker: &mut Worker, state: &[Word], parts: &mut Vec<u64>) {
        self.list_parts(worker, state, parts);
    }

    fn has_faithful_keys(&self) -> bool {
        self.model.checks.view.is_none()
    }

    fn has_keys(&self) -> bool {
        self.symmetry.is_some() || self.view.is_some()
    }

    fn symmetry(&self) -> Option<Arc<AtomSymmetry>> {
        self.atoms.cloned()
    }

    fn permuted(
        &self,
        worker: &mut Worker,
        state: &[Word],
        permutation: &Permutation,
    ) -> Option<Vec<Word>> {
        let (group, evaluator) = (&self.symmetry?.group, &mut worker.checker.evaluator);
        evaluator.reader_mut().catch_up();
        group.image_of_state(permutation, evaluator, state).ok()
    }

    fn may_offer_ample_steps(&self) -> bool {
        false
    }

    fn counts_discoveries(&self) -> bool {
        self.model.settings.counts_coverage
    }

    fn discovered_by(&self, action: ActionId) {
        self.model.actions.count_discovery(action);
    }

    fn is_repeatable(&self) -> bool {
        !self.model.is_sequential()
    }

    fn watches_the_search(&self) -> bool {
        self.model.is_sequential()
    }

    fn initial(&self, worker: &mut Worker, sink: &mut impl Sink) -> Result<(), Fault<Reason>> {
        worker.checker.initial(self, &mut DynSink(sink))?;
        worker.vouch_for_initial_states()
    }

    #[inline]
    fn inspect(&self, worker: &mut Worker, state: &[Word], level: u32) -> Result<(), Reason> {
        let answer = worker.checker.inspect(self, state, level);
        if self.symmetry.is_some() {
            worker.vouch(self, Question::Invariants, (state, level), answer.is_err())?;
        }
        answer
    }

    #[inline]
    fn expand(
        &self,
        worker: &mut Worker,
        state: &[Word],
        sink: &mut impl Sink,
    ) -> Result<(), Fault<Reason>> {
        let answer = (worker.checker).expand(self, state, &mut worker.successors, sink);
        if self.symmetry.is_some() {
            worker.vouch(
                self,
                Question::Steps,
                (state, sink.level()),
                answer.is_err(),
            )?;
        }
        answer
    }

    fn expand_batch<'w>(
        &self,
        worker: &'w mut Worker,
        states: States<'_>,
        level: u32,
    ) -> Option<Expanded<'w>> {
        worker.checker.can_take_batches(self).then_some(())?;
        let batches = worker.batches.get_or_insert_default();
        (worker.checker).expand_batch(self, (states, level), &mut worker.successors, batches)
    }
}
