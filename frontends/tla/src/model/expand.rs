//! Offers a state's steps, in the order in which TLC would meet each fault.

use std::sync::atomic::Ordering;

use lasso_engine::atoms::{Atom, AtomSet};
use lasso_engine::model::{ActionId, Fault, Sink, Step, Word};
use lasso_engine::words::same_state;

use super::plan::Tests;
use super::successors::Successors;
use super::worker::{Checked, Checker, failed};
use super::{Pass, Reason, Stage};
use crate::cache::Group;
use crate::checks::Named;
use crate::code::Level;
use crate::eval::{Eval, Failure, Machine};

impl Checker {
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
