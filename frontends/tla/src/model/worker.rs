//! Checks and expands states, in the order in which TLC would meet each fault.

use std::sync::atomic::Ordering;

use lasso_engine::atoms::{Atom, AtomSet};
use lasso_engine::model::{ActionId, Fault, Sink, Step, Word};
use lasso_engine::words::same_state;

use super::actions::Tally;
use super::keys::Keys;
use super::plan::{Plan, Tests};
use super::successors::Successors;
use super::{Pass, Reason, Stage};
use crate::cache::{Group, Sites};
use crate::checks::Named;
use crate::code::Level;
use crate::eval::{Eval, Failure, Flow, Machine, Mode};
use crate::state::apply_patches;

type Checked<T> = Result<T, Reason>;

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
    plan: Plan,
    /// A plain worker evaluates `Next` whole, and names its steps.
    is_plain: bool,
    machine: Machine,
    steps: Group,
    state_filters: Group,
    step_filters: Group,
    constraints: Group,
    action_constraints: Group,
    invariants: Group,
    initial_properties: Group,
    action_properties: Group,
    state_atoms: Group,
    edge_atoms: Group,
    possible: Group,
    /// For each fair action, whether generating its steps has failed, as when it leaves a variable
    /// open. Its atoms are then evaluated like any others.
    abandoned: Vec<bool>,
    keys: Keys,
    label: AtomSet,
    tally: Option<Tally>,
}

impl Checker {
    fn new(pass: Pass<'_>, plan: &Plan, is_plain: bool) -> Self {
        let model = pass.model;
        let is_caching = model.settings.is_caching && !is_plain;
        let group = |tests: Tests, mode| Group::new(tests.tasks, mode, is_caching);
        let mut worker = Self {
            plan: *plan,
            is_plain,
            machine: Machine::new(model.runtime, model.layout),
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
            abandoned: vec![!pass.is_temporal; plan.fair_actions.len()],

            keys: Keys::default(),
            label: AtomSet::new(),
            tally: None,
        };
        worker.machine.is_muted = is_plain;
        if is_caching {
            worker.machine.sites = Sites::new(model.runtime.program.site_count);
        }
        worker.assign_fair_actions();
        let checks = model.checks;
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
    fn assign_fair_actions(&mut self) {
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
        let mut machine = Machine::new(model.runtime, model.layout);
        machine.begin(Mode::Initial, [&[], &[]], false);
        machine.is_muted = self.is_plain;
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
        sink.step(Step {
            target: state,
            key,
            action: ActionId::default(),
            atoms: &AtomSet::new(),
        });
        Ok(())
    }

    fn failed(&self, stage: Stage, failure: Box<Failure>) -> Reason {
        failed(&self.machine, stage, failure)
    }

    /// Why the first loud test of a list of formulas is loud.
    #[cold]
    fn blame(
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

    #[inline]
    pub(super) fn expand(
        &mut self,
        pass: &Pass<'_>,
        source: &[Word],
        successors: &mut Successors,
        sink: &mut impl Sink,
    ) -> Result<(), Fault<Reason>> {
        let level = sink.level();
        self.machine.state.catch_up();
        self.machine.level = level;
        // The steps before an error come first, as a fault among them would.
        let generated = self.generate(pass, source, successors);
        if pass.is_temporal {
            self.label_state(source, successors)
                .map_err(|failure| self.failed(Stage::Property, failure))?;
            sink.label(&self.label);
            sink.stutter();
        }
        let offered = self.offer_all(pass, source, successors, sink);
        let has_successor = offered?;
        generated.map_err(|failure| self.failed_in_step(failure))?;
        if !has_successor && pass.model.settings.check_deadlock && !pass.waived.deadlock {
            return Err(Reason::Deadlock.into());
        }
        if pass.model.is_sequential() {
            self.check_for_stop(pass)?;
        }
        Ok(())
    }

    fn failed_in_step(&self, failure: Box<Failure>) -> Reason {
        match failure.is_assertion {
            true => Reason::Assertion(failure.into_problem(self.machine.runtime).into()),
            false => self.failed(Stage::Behaviour, failure),
        }
    }

    fn check_for_stop(&mut self, pass: &Pass<'_>) -> Checked<()> {
        if pass.model.runtime.host.changing().wants_exit {
            return Err(Reason::Stopped("`TLCSet(\"exit\", TRUE)`".to_owned()));
        }
        let Some(Named { name, formula }) = &pass.model.checks.periodic else {
            return Ok(());
        };
        self.machine.begin_constant();
        match self.machine.truth(formula.code, formula.env) {
            Ok(true) => Ok(()),
            Ok(false) => Err(Reason::Stopped(format!("`{name}` being false"))),
            Err(failure) => Err(self.failed(Stage::Behaviour, failure)),
        }
    }

    #[inline]
    fn generate(
        &mut self,
        pass: &Pass<'_>,
        source: &[Word],
        successors: &mut Successors,
    ) -> Eval<()> {
        successors.clear();
        if self.is_plain {
            return pass
                .model
                .actions
                .steps(&mut self.machine, source, successors);
        }
        let Self {
            steps,
            machine,
            plan,
            abandoned,
            ..
        } = self;
        let mut has_abandoned = false;
        let result = steps.run(machine, [source, &[]], |loud| {
            successors.push(
                source,
                loud.patches,
                loud.width,
                loud.task,
                plan.purposes[loud.task].action,
            );
            let Some(failure) = loud.failure else {
                return Ok(());
            };
            let purpose = &plan.purposes[loud.task];
            if purpose.is_next {
                return Err(failure);
            }
            purpose.fair.iter().for_each(|&fair| abandoned[fair] = true);
            has_abandoned = true;
            Ok(())
        });
        if has_abandoned {
            self.assign_fair_actions();
        }
        result
    }

    fn label_state(&mut self, source: &[Word], successors: &mut Successors) -> Eval<()> {
        let Self {
            state_atoms,
            machine,
            plan,
            abandoned,
            label,
            ..
        } = self;
        label.clear();
        successors.label(source, plan, &machine.state.packing, abandoned, label);
        add_atoms(state_atoms, plan.state_atoms, machine, [source, &[]], label)
    }

    /// Returns whether `Next` has a step.
    #[inline]
    fn offer_all(
        &mut self,
        pass: &Pass<'_>,
        source: &[Word],
        successors: &mut Successors,
        sink: &mut impl Sink,
    ) -> Result<bool, Fault<Reason>> {
        let mut has_successor = false;
        if !self.possible.is_empty() {
            self.witness(pass, [source, source], false)?;
        }
        for index in 0..successors.list.len() {
            let successor = successors.list[index];
            if !self.is_plain && !self.plan.purposes[successor.task as usize].is_next {
                continue;
            }
            if pass.is_temporal {
                std::mem::swap(&mut self.label, &mut successors.atoms[index]);
            }
            let target = successors.padded_words(successor);
            if let Some(tally) = &mut self.tally {
                tally.count(successor.action);
            }

            let blame_step = |reason| Fault {
                reason,
                step: Some((successor.action, target.to_vec())),
            };
            has_successor |= self
                .offer(pass, [source, target], successor.action, sink)
                .map_err(blame_step)?;
        }
        Ok(has_successor)
    }

    /// Returns whether the specification allows the step.
    #[inline(always)]
    fn offer(
        &mut self,
        pass: &Pass<'_>,
        states: [&[Word]; 2],
        action: ActionId,
        sink: &mut impl Sink,
    ) -> Checked<bool> {
        let [source, target] = states;
        if !self.possible.is_empty() {
            self.witness(pass, states, true)?;
        }
        // A step that changes nothing is stuttering, and worth seeing only in a picture.
        if same_state(source, target) && !pass.keeps_loops {
            sink.withheld(1);
            return Ok(true);
        }
        pass.model.note_parent(target, Some(source));
        let level = self.machine.level;
        let is_step = passes(
            &mut self.state_filters,
            &mut self.step_filters,
            &mut self.machine,
            states,
        );
        if !is_step.map_err(|failure| self.failed_in_step(failure))? {
            return Ok(false);
        }
        let is_in_model = passes(
            &mut self.constraints,
            &mut self.action_constraints,
            &mut self.machine,
            states,
        );
        if is_in_model.map_err(|failure| self.failed_in_step(failure))? {
            if pass.is_temporal {
                let Self {
                    edge_atoms,
                    plan,
                    machine,
                    label,
                    ..
                } = self;
                let added = add_atoms(edge_atoms, plan.edge_atoms, machine, states, label);
                added.map_err(|failure| self.failed(Stage::Property, failure))?;
            }
            self.machine.level = level + 1;
            let key = self.keys.key(pass, &mut self.machine, target);
            self.machine.level = level;
            let key = key.map_err(|failure| failed(&self.machine, Stage::Behaviour, failure))?;
            sink.step(Step {
                target,
                key,
                action,
                atoms: &self.label,
            });
        } else {
            sink.withheld(1);
            pass.model.actions.note_cut();
            self.inspect(pass, target, level + 1)?;
            self.machine.level = level;
        }
        if let Some(loud) = self.action_properties.first_loud(&mut self.machine, states) {
            let formulas = (
                self.plan.action_properties,
                &pass.model.checks.action_properties[..],
            );
            return Err(self.blame(loud, formulas, Stage::Property, Reason::ActionProperty));
        }
        Ok(true)
    }

    /// Notes the `_POSSIBLE` predicates that hold. An action counts only on a step of `Next`.
    fn witness(&mut self, pass: &Pass<'_>, states: [&[Word]; 2], is_step: bool) -> Checked<()> {
        let model = pass.model;
        let result = self.possible.run(&mut self.machine, states, |loud| {
            let is_action = model.checks.possible[loud.task].formula.level() == Level::Action;
            if is_action == is_step {
                loud.failure.map_or(Ok(()), Err)?;
                model.witnessed[loud.task].fetch_add(1, Ordering::Relaxed);
            }
            Ok(())
        });
        result.map_err(|failure| self.failed(Stage::Property, failure))
    }
}

#[cold]
fn failed(machine: &Machine, stage: Stage, failure: Box<Failure>) -> Reason {
    Reason::Evaluation(stage, failure.into_problem(machine.runtime).into())
}

/// Whether the target satisfies the first group, and the step the second.
#[inline(always)]
fn passes(
    of_state: &mut Group,
    of_step: &mut Group,
    machine: &mut Machine,
    states: [&[Word]; 2],
) -> Eval<bool> {
    if of_state.is_empty() && of_step.is_empty() {
        return Ok(true);
    }
    machine.level += 1;
    let state_passes = of_state.all_quiet(machine, [states[1], &[]]);
    machine.level -= 1;
    Ok(state_passes? && of_step.all_quiet(machine, states)?)
}

#[inline(always)]
fn add_atoms(
    group: &mut Group,
    tests: Tests,
    machine: &mut Machine,
    states: [&[Word]; 2],
    atoms: &mut AtomSet,
) -> Eval<()> {
    if group.is_idle(machine) {
        return Ok(());
    }
    group.run(machine, states, |loud| {
        loud.failure.map_or(Ok(()), Err)?;
        atoms.insert(Atom(tests.owners[loud.task] as u32));
        Ok(())
    })
}
