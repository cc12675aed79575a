//! One worker's caches, and its checks of a state by itself.

use std::ops::Range;

use lasso_engine::base::words::Word;
use lasso_engine::model::atoms::{Atom, AtomSet};
use lasso_engine::model::{ActionId, DynSink, Fault, Sink, Step};

use super::actions::Tally;
use super::batch_lists::BatchLists;
use super::keys::Keys;
use super::labels::Labels;
use super::plan::{Plan, Tests};
use super::successors::Successors;
use super::{Asymmetry, Pass, Reason, Stage};
use crate::code::{Effect, SharedClosure};
use crate::eval::{Evaluation, Evaluator, Failure, Flow, Mode, Rewind};
use crate::spec::Named;
use crate::state::apply_patches;
use crate::tasks::Group;

pub type Checked<T> = Result<T, Reason>;

pub struct Worker {
    pub(super) checker: Checker,
    pub(super) successors: Successors,
    /// Made when it is first needed.
    pub(super) batches: Option<Box<BatchLists>>,
    /// The auditor of a worker that is watched, or the probe of one that replays.
    pub(super) helper: Option<Box<Worker>>,
}

/// Only the first counts steps and has effects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Search,
    /// Takes no short cuts.
    Replay,
    /// Under symmetry: repeats what the search did, with its watch on the order of the values.
    Probe,
    /// Under symmetry: evaluates other members of an orbit, without that watch.
    Auditor,
}

impl Worker {
    pub(super) fn new(pass: Pass<'_>, plan: &Plan, role: Role) -> Self {
        let mut checker = Checker::new(pass, plan, role);
        if let (Some(measurements), Role::Search) = (&pass.model.measurements, role) {
            measurements.attach(&mut checker, pass.model);
        }
        Self {
            checker,
            successors: Successors::default(),
            batches: None,
            helper: None,
        }
    }

    pub(super) fn key_of(
        &mut self,
        pass: &Pass<'_>,
        state: &[Word],
        level: u32,
    ) -> Option<Vec<Word>> {
        let Checker {
            evaluator, keys, ..
        } = &mut self.checker;
        evaluator.reader_mut().catch_up();
        evaluator.set_level(level);
        let key = keys.key(pass, evaluator, state, &mut AtomSet::new());
        Some(key.ok()??.to_vec())
    }
}

pub struct Checker {
    pub(super) plan: Plan,
    /// A plain worker evaluates `Next` whole, and names its steps.
    pub(super) is_plain: bool,
    pub(super) is_sequential: bool,
    /// Whether there is anything to evaluate on a step that changes nothing.
    pub(super) checks_loops: bool,
    /// Of the state that is being expanded.
    pub(super) loop_is_unchecked: bool,
    pub(super) evaluator: Evaluator,
    /// Evaluates a `Next` that has effects, while `evaluator` checks its steps.
    pub(super) stepper: Option<Box<Evaluator>>,
    pub(super) steps: Group,
    /// Of `steps`, once a simulation has asked for them.
    pub(super) units: Vec<Range<usize>>,
    pub(super) state_filters: Group,
    pub(super) step_filters: Group,
    pub(super) constraints: Group,
    pub(super) action_constraints: Group,
    pub(super) invariants: Group,
    pub(super) initial_properties: Group,
    pub(super) action_properties: Group,
    pub(super) state_atoms: Group,
    pub(super) edge_atoms: Group,
    pub(super) possible: Group,
    /// For each fair action, whether generating its steps has failed, as when it leaves a variable
    /// open. Its atoms are then evaluated like any others.
    pub(super) abandoned: Vec<bool>,
    pub(super) keys: Keys,
    pub(super) labels: Labels,
    pub(super) state_label: AtomSet,
    /// The atoms of the step at hand.
    pub(super) label: AtomSet,
    pub(super) tally: Option<Tally>,
    /// A plain worker repeats part of the search, so its effects must not last.
    _rewind: Option<Rewind>,
}

impl Checker {
    fn new(pass: Pass<'_>, plan: &Plan, role: Role) -> Self {
        let (model, is_plain) = (pass.model, role == Role::Replay);
        let is_caching = model.settings.is_caching && !is_plain;
        let group = |tests: Tests, mode| Group::new(tests.tasks, mode, is_caching);
        let checks = model.checks;
        let evaluator = || {
            let mut evaluator = model.step_evaluator(role != Role::Search || pass.is_repetition);
            if let (Some(symmetry), Role::Search | Role::Probe) = (pass.symmetry, role) {
                evaluator.watch(&symmetry.watch);
            }
            evaluator
        };
        let has_effect = |formula: SharedClosure| formula.code.facts.effect >= Effect::Random;
        let stepper = checks
            .next
            .is_some_and(has_effect)
            .then(|| evaluator().into());
        let generates_fair_steps = pass.is_temporal && stepper.is_none();
        let mut worker = Self {
            plan: *plan,
            is_plain,
            is_sequential: model.is_sequential(),
            checks_loops: checks.evaluates_on_self_loops(),
            loop_is_unchecked: false,
            evaluator: evaluator(),
            stepper,
            steps: Group::new(plan.steps, Mode::State, is_caching),
            units: Vec::new(),
            state_filters: group(plan.state_filters, Mode::State),
            step_filters: group(plan.step_filters, Mode::Pair),
            constraints: group(plan.constraints, Mode::State),
            action_constraints: group(plan.action_constraints, Mode::Pair),
            invariants: group(plan.invariants, Mode::State),
            initial_properties: group(plan.initial_properties, Mode::State),
            action_properties: group(plan.action_properties, Mode::Pair),
            state_atoms: group(plan.state_atoms, Mode::State),
            edge_atoms: group(plan.edge_atoms, Mode::Pair),
            possible: group(plan.possible, Mode::Pair),
            abandoned: vec![!generates_fair_steps; plan.fair_actions.len()],
            keys: Keys::default(),
            labels: Labels::default(),
            state_label: AtomSet::new(),
            label: AtomSet::new(),
            tally: None,
            _rewind: (is_plain && model.is_stateful()).then(|| model.runtime.host.rewind()),
        };
        if is_caching {
            worker.evaluator.enable_site_cache();
        }
        if !is_plain {
            worker.evaluator.set_tier(model.settings.tier);
        }
        worker.assign_fair_actions();
        for (group, tests, formulas) in [
            (&mut worker.invariants, plan.invariants, &checks.invariants),
            (
                &mut worker.initial_properties,
                plan.initial_properties,
                &checks.initial_properties,
            ),
            (
                &mut worker.action_properties,
                plan.action_properties,
                &checks.action_properties,
            ),
        ] {
            group.enable_only(|task| {
                !pass
                    .waived
                    .names
                    .contains(&formulas[tests.owners[task]].name)
            });
        }
        if role == Role::Search {
            worker.tally = Some(model.actions.tally());
        }
        worker
    }

    /// Has each fair action's atoms come from its steps or from tests, but not from both.
    pub(super) fn assign_fair_actions(&mut self) {
        let plan = self.plan;
        self.labels.assign(&plan, &self.abandoned);
        let is_generated = |atom: usize| {
            let mut generated = plan
                .fair_actions
                .iter()
                .zip(&self.abandoned)
                .filter(|(_, off)| !**off);
            generated.any(|(action, _)| [action.enabled, action.taken].contains(&Atom(atom as u32)))
        };
        self.state_atoms
            .enable_only(|task| !is_generated(plan.state_atoms.owners[task]));
        self.edge_atoms
            .enable_only(|task| !is_generated(plan.edge_atoms.owners[task]));
        self.steps.enable_only(|task| {
            let purpose = &plan.purposes[task];
            purpose.is_next || purpose.fair.iter().any(|&fair| !self.abandoned[fair])
        });
    }

    pub(super) fn initial(
        &mut self,
        pass: &Pass<'_>,
        sink: &mut DynSink<'_>,
    ) -> Result<(), Fault<Reason>> {
        let model = pass.model;
        // Another evaluator enumerates, since this worker's is needed for each state that it finds.
        let mut evaluator = model.step_evaluator(self.evaluator.effects().is_muted());
        model.count(|counts| *counts = sink.counts());
        let (mut patches, mut words, mut fault) = (Vec::new(), Vec::new(), None);
        let mut emit = |ev: &mut Evaluation| {
            patches.clear();
            ev.write_assignment(&mut patches)?;
            words.clear();
            apply_patches(&mut words, &patches);
            let step = || Some((ActionId::default(), words.clone()));
            fault = self.admit(pass, &words, sink).err().map(|reason| Fault {
                reason,
                step: step(),
            });
            Ok(if fault.is_some() {
                Flow::Stop
            } else {
                Flow::Found
            })
        };
        let result = evaluator.run(Mode::Initial, [&[], &[]], |ev| {
            if let Some(init) = model.checks.init.first() {
                ev.keep_trail(init.code.span);
            }
            ev.enumerate(&model.checks.init, &mut emit)
        });
        result.map_err(|failure| self.failed(Stage::Behaviour, failure))?;
        fault.map_or(Ok(()), Err)
    }

    fn admit(&mut self, pass: &Pass<'_>, state: &[Word], sink: &mut impl Sink) -> Checked<()> {
        self.evaluator.reader_mut().catch_up();
        self.evaluator.set_level(1);
        let states = [state, &[]];
        pass.model.note_parent(state, None);
        if self.is_sequential {
            pass.model.count(|counts| {
                counts.generated += 1;
                counts.initial += 1;
            });
        }
        let is_state = self.state_filters.all_empty(&mut self.evaluator, states);
        if !is_state.map_err(|failure| self.failed(Stage::Behaviour, failure))? {
            return Ok(());
        }
        let is_in_model = self.constraints.all_empty(&mut self.evaluator, states);
        if !is_in_model.map_err(|failure| self.failed(Stage::Behaviour, failure))? {
            sink.withheld(1);
            pass.model.actions.note_cut();
            return self.inspect(pass, state, 1);
        }
        // This may fail in a state that a symmetric one will stand for.
        if pass.symmetry.is_some() && self.check_initial_properties(pass, state).is_err() {
            return self.inspect(pass, state, 1);
        }
        let key = (self.keys).key(pass, &mut self.evaluator, state, &mut AtomSet::new());
        let key = key.map_err(|failure| failed(&self.evaluator, Stage::Behaviour, failure))?;
        let is_new = self.is_sequential && sink.discovers(key.unwrap_or(state));
        sink.step(Step {
            target: state,
            key,
            action: ActionId::default(),
            atoms: &AtomSet::new(),
        });
        if is_new {
            pass.model.count_discovery(1);
            pass.model.count(|counts| counts.queued += 1);
            return self.inspect(pass, state, 1);
        }
        Ok(())
    }

    pub(super) fn failed(&self, stage: Stage, failure: Box<Failure>) -> Reason {
        failed(&self.evaluator, stage, failure)
    }

    /// Why the first failing test of a list of formulas fails.
    #[cold]
    pub(super) fn blame(
        &self,
        (task, failure): (usize, Option<Box<Failure>>),
        (tests, formulas): (Tests, &[Named]),
        stage: Stage,
        violated: fn(String) -> Reason,
    ) -> Reason {
        match failure {
            Some(failure) => self.failed(stage, failure),
            None => violated(formulas[tests.owners[task]].name.clone()),
        }
    }

    #[inline]
    pub(super) fn inspect(&mut self, pass: &Pass<'_>, state: &[Word], level: u32) -> Checked<()> {
        let checks = pass.model.checks;
        self.evaluator.reader_mut().catch_up();
        self.evaluator.set_level(level);
        if let Some(output) = self
            .invariants
            .first_output(&mut self.evaluator, [state, &[]])
        {
            let formulas = (self.plan.invariants, &checks.invariants[..]);
            return Err(self.blame(output, formulas, Stage::Invariant, Reason::Invariant));
        }
        match level {
            1 => self.check_initial_properties(pass, state),
            _ => Ok(()),
        }
    }

    /// Like `Init`, they need not be symmetric.
    #[inline(never)]
    fn check_initial_properties(&mut self, pass: &Pass<'_>, state: &[Word]) -> Checked<()> {
        let tests = &mut self.initial_properties;
        let output = (self.evaluator).unwatched(|it| tests.first_output(it, [state, &[]]));
        let named = &pass.model.checks.initial_properties[..];
        let formulas = (self.plan.initial_properties, named);
        output.map_or(Ok(()), |output| {
            Err(self.blame(output, formulas, Stage::Property, Reason::InitialProperty))
        })
    }
}

#[cold]
#[expect(clippy::boxed_local, reason = "every failure comes in a box")]
pub fn failed(evaluator: &Evaluator, stage: Stage, mut failure: Box<Failure>) -> Reason {
    let points = failure.ordered_points.take();
    let problem = evaluator.runtime().explain(*failure);
    match points {
        Some(points) => Reason::Asymmetry(Box::new(Asymmetry { problem, points })),
        None => Reason::Evaluation(stage, problem.into()),
    }
}
