//! One worker's caches, and its checks of a state by itself.

use lasso_engine::base::words::Word;
use lasso_engine::model::atoms::{Atom, AtomSet};
use lasso_engine::model::{ActionId, Fault, Sink, Step};

use super::actions::Tally;
use super::keys::Keys;
use super::plan::{Plan, Tests};
use super::successors::Successors;
use super::{Pass, Reason, Stage};
use crate::cache::{Group, Sites};
use crate::checks::Named;
use crate::code::Effect;
use crate::eval::{Closure, Failure, Flow, Machine, Mode};
use crate::state::apply_patches;
use crate::stdlib::Rewind;

pub type Checked<T> = Result<T, Reason>;

pub struct Worker {
    pub(super) checker: Checker,
    pub(super) successors: Successors,
}

impl Worker {
    pub(super) fn new(pass: Pass<'_>, plan: &Plan, is_plain: bool) -> Self {
        Self {
            checker: Checker::new(pass, plan, is_plain),
            successors: Successors::default(),
        }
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
    pub(super) machine: Machine,
    /// Evaluates a `Next` that has effects, while `machine` checks its steps.
    pub(super) stepper: Option<Box<Machine>>,
    pub(super) steps: Group,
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
    pub(super) state_label: AtomSet,
    /// The atoms of the step at hand.
    pub(super) label: AtomSet,
    pub(super) tally: Option<Tally>,
    /// A plain worker goes over old ground, so its effects must not last.
    _rewind: Option<Rewind>,
}

impl Checker {
    fn new(pass: Pass<'_>, plan: &Plan, is_plain: bool) -> Self {
        let model = pass.model;
        let is_caching = model.settings.is_caching && !is_plain;
        let group = |tests: Tests, mode| Group::new(tests.tasks, mode, is_caching);
        let checks = model.checks;
        let machine = || model.step_machine(is_plain || pass.is_repetition);
        let has_effect = |formula: Closure| formula.code.facts.effect >= Effect::Random;
        let stepper = checks
            .next
            .is_some_and(has_effect)
            .then(|| machine().into());
        let generates_fair_steps = pass.is_temporal && stepper.is_none();
        let mut worker = Self {
            plan: *plan,
            is_plain,
            is_sequential: model.is_sequential(),
            checks_loops: checks.has_something_to_say_of_loops(),
            loop_is_unchecked: false,
            machine: machine(),
            stepper,
            steps: Group::new(plan.steps, Mode::State, is_caching),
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
            state_label: AtomSet::new(),
            label: AtomSet::new(),
            tally: None,
            _rewind: (is_plain && model.is_sequential()).then(|| model.runtime.host.rewind()),
        };
        if is_caching {
            worker.machine.sites = Sites::new(model.runtime.program.site_count);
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
        if !is_plain {
            worker.tally = Some(model.actions.tally());
        }
        worker
    }

    /// Has each fair action's atoms come from its steps or from tests, but not from both.
    pub(super) fn assign_fair_actions(&mut self) {
        let plan = self.plan;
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
        sink: &mut impl Sink,
    ) -> Result<(), Fault<Reason>> {
        let model = pass.model;
        // Another machine enumerates, since this worker's is needed for each state that it finds.
        let mut machine = model.step_machine(self.machine.is_muted);
        machine.begin(Mode::Initial, [&[], &[]], false);
        model.count(|counts| *counts = sink.counts());
        machine.trail = model
            .checks
            .init
            .first()
            .map(|&init| super::actions::trail_from(init));
        let (mut patches, mut words, mut fault) = (Vec::new(), Vec::new(), None);
        let result = machine.enumerate(&model.checks.init, &mut |machine| {
            patches.clear();
            machine.write_assignment(&mut patches)?;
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
        });
        result.map_err(|failure| self.failed(Stage::Behaviour, failure))?;
        fault.map_or(Ok(()), Err)
    }

    fn admit(&mut self, pass: &Pass<'_>, state: &[Word], sink: &mut impl Sink) -> Checked<()> {
        self.machine.state.catch_up();
        self.machine.level = 1;
        let states = [state, &[]];
        pass.model.note_parent(state, None);
        if self.is_sequential {
            pass.model.count(|counts| {
                counts.generated += 1;
                counts.initial += 1;
            });
        }
        let is_state = self.state_filters.all_quiet(&mut self.machine, states);
        if !is_state.map_err(|failure| self.failed(Stage::Behaviour, failure))? {
            return Ok(());
        }
        let is_in_model = self.constraints.all_quiet(&mut self.machine, states);
        if !is_in_model.map_err(|failure| self.failed(Stage::Behaviour, failure))? {
            sink.withheld(1);
            pass.model.actions.note_cut();
            return self.inspect(pass, state, 1);
        }
        let key = self.keys.key(pass, &mut self.machine, state);
        let key = key.map_err(|failure| failed(&self.machine, Stage::Behaviour, failure))?;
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
        failed(&self.machine, stage, failure)
    }

    /// Why the first loud test of a list of formulas is loud.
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
        self.machine.state.catch_up();
        self.machine.level = level;
        if let Some(loud) = self.invariants.first_loud(&mut self.machine, [state, &[]]) {
            let formulas = (self.plan.invariants, &checks.invariants[..]);
            return Err(self.blame(loud, formulas, Stage::Invariant, Reason::Invariant));
        }
        if level == 1
            && let Some(loud) = self
                .initial_properties
                .first_loud(&mut self.machine, [state, &[]])
        {
            let formulas = (self.plan.initial_properties, &checks.initial_properties[..]);
            return Err(self.blame(loud, formulas, Stage::Property, Reason::InitialProperty));
        }
        Ok(())
    }
}

#[cold]
#[expect(clippy::boxed_local, reason = "every failure comes in a box")]
pub fn failed(machine: &Machine, stage: Stage, failure: Box<Failure>) -> Reason {
    Reason::Evaluation(stage, failure.into_problem(machine.runtime).into())
}
