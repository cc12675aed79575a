//! A specification as the engine's labelled step function.

mod actions;
mod describe;
mod keys;
mod plan;
mod successors;
mod symmetry;
mod worker;

use std::sync::{Mutex, OnceLock};

use indexmap::IndexSet;
use lasso_diagnostics::Problem;
use lasso_engine::model::{Fault, Sink, Word};

pub use self::actions::Action;
use self::plan::Plan;
use self::symmetry::Symmetry;
pub use self::worker::Worker;
use crate::checks::{Checks, Named};
use crate::code::Effect;
use crate::eval::{Eval, Flow, Machine, Mode, Runtime};
use crate::state::{Layout, Shape};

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
    /// The specification asked for the search to end.
    Stopped(String),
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
}

pub struct Model {
    runtime: &'static Runtime,
    checks: &'static Checks,
    layout: &'static Layout,
    settings: Settings,
    symmetry: Option<Symmetry>,
    split: Plan,
    whole: OnceLock<Plan>,
    /// What plain workers have called their steps. An `ActionId` is an index here, plus one.
    actions: Mutex<IndexSet<Action>>,
    /// Which of the `_POSSIBLE` predicates have been seen to hold.
    witnessed: Vec<OnceLock<()>>,
}

/// One search of a model. Symmetry can hide or invent cycles, so no search has both.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    model: &'a Model,
    symmetry: Option<&'a Symmetry>,
    pub is_temporal: bool,
}

impl Model {
    pub(crate) fn new(
        runtime: &'static Runtime,
        checks: &'static Checks,
        settings: Settings,
    ) -> Eval<Self> {
        let layout = Layout::leaked(first_shape(runtime, checks));
        let mut machine = Machine::new(runtime, layout);
        let symmetry = checks
            .symmetry
            .map(|set| Symmetry::new(&mut machine, set))
            .transpose()?;
        let is_caching = settings.is_caching && layout.shape.fits_a_cache();
        Ok(Self {
            runtime,
            checks,
            layout,
            settings: Settings {
                is_caching,
                ..settings
            },
            symmetry: symmetry.filter(|symmetry| !symmetry.is_trivial()),
            split: Plan::split(checks, &mut machine),
            whole: OnceLock::new(),
            actions: Mutex::default(),
            witnessed: checks.possible.iter().map(|_| OnceLock::new()).collect(),
        })
    }

    /// The searches that together check everything. The first one's counts are the ones to report.
    pub fn passes(&self) -> Vec<Pass<'_>> {
        let is_temporal = !self.checks.properties.is_empty();
        let whole = Pass {
            model: self,
            symmetry: None,
            is_temporal,
        };
        let Some(symmetry) = &self.symmetry else {
            return vec![whole];
        };
        let reduced = Pass {
            model: self,
            symmetry: Some(symmetry),
            is_temporal: false,
        };
        [reduced]
            .into_iter()
            .chain(is_temporal.then_some(whole))
            .collect()
    }

    /// Whether the order of evaluation can change results, so that one worker must do it all.
    pub fn is_sequential(&self) -> bool {
        self.checks.effect >= Effect::Random
    }

    /// The `_POSSIBLE` predicates that held nowhere.
    pub(crate) fn impossibilities(&self) -> impl Iterator<Item = &Named> {
        let all = self.checks.possible.iter().zip(&self.witnessed);
        all.filter(|(_, seen)| seen.get().is_none())
            .map(|(named, _)| named)
    }
}

/// Runs `Init` as far as its first state. An error in it will come up again in the search.
fn first_shape(runtime: &'static Runtime, checks: &Checks) -> Shape {
    let mut machine = Machine::new(runtime, Layout::leaked(Shape::default()));
    let untouched = runtime.host.changing().clone();
    let mut first = vec![crate::value::Value::FALSE; runtime.program.root_variables];
    machine.begin(Mode::Initial, [&[], &[]], false);
    machine.is_muted = true;
    let _ = machine.enumerate(&checks.init, &mut |machine| {
        first = machine.assignment()?;
        Ok(Flow::Stop)
    });
    *runtime.host.changing() = untouched;
    Shape::of(&first)
}

impl lasso_engine::model::Model for Pass<'_> {
    type Worker = Worker;
    type Reason = Reason;

    fn worker(&self) -> Worker {
        Worker::new(*self, &self.model.split, false)
    }

    fn plain_worker(&self) -> Worker {
        Worker::new(
            *self,
            self.model
                .whole
                .get_or_init(|| Plan::whole(self.model.checks)),
            true,
        )
    }

    fn has_keys(&self) -> bool {
        self.symmetry.is_some() || self.model.checks.view.is_some()
    }

    fn is_repeatable(&self) -> bool {
        !self.model.is_sequential()
    }

    fn initial(&self, worker: &mut Worker, sink: &mut impl Sink) -> Result<(), Fault<Reason>> {
        worker.initial(self, sink)
    }

    #[inline]
    fn inspect(&self, worker: &mut Worker, state: &[Word], level: u32) -> Result<(), Reason> {
        worker.inspect(self, state, level)
    }

    #[inline]
    fn expand(
        &self,
        worker: &mut Worker,
        state: &[Word],
        sink: &mut impl Sink,
    ) -> Result<(), Fault<Reason>> {
        worker.expand(self, state, sink)
    }
}
