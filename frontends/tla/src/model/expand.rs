//! Offers a state's steps, in the order in which TLC would meet each fault.

use std::sync::atomic::Ordering;

use lasso_engine::base::words::{Word, same_state};
use lasso_engine::model::atoms::{Atom, AtomSet};
use lasso_engine::model::{ActionId, DynSink, Fault, Sink, Step};

use super::plan::Tests;
use super::successors::{Origin, Successors};
use super::worker::{Checked, Checker, failed};
use super::{Pass, Reason, Stage};
use crate::code::{Effect, Level};
use crate::eval::{Eval, Evaluator, Failure, Flow};
use crate::state::Patch;
use crate::tasks::Group;

impl Checker {
    #[inline]
    pub(super) fn expand(
        &mut self,
        pass: &Pass<'_>,
        source: &[Word],
        successors: &mut Successors,
        sink: &mut impl Sink,
    ) -> Result<(), Fault<Reason>> {
        self.evaluator.reader_mut().catch_up();
        self.evaluator.set_level(sink.level());
        self.state_label.clear();
        self.loop_is_unchecked = self.checks_loops;
        if self.is_sequential {
            self.begin_in_order(pass, source, sink)?;
        }
        if !self.possible.is_empty() {
            self.witness(pass, [source, source], false)?;
        }
        let is_sampled = sink.pick(1).is_some() && self.can_sample(pass);
        if is_sampled && self.sample(pass, source, successors, &mut DynSink(sink)) {
            return Ok(());
        }
        // The steps before an error come first, as a fault among them would.
        let (has_successor, generated) = if self.stepper.is_some() {
            self.interleave(pass, source, successors, &mut DynSink(sink))?
        } else {
            let generated = self.generate(pass, source, successors);
            (self.offer_all(pass, source, successors, sink)?, generated)
        };
        generated.map_err(|failure| self.failed_in_step(failure))?;
        if !has_successor && pass.model.settings.check_deadlock && !pass.waived.deadlock {
            return Err(Reason::Deadlock.into());
        }
        if pass.is_temporal {
            let (atoms, label) = (&mut self.state_atoms, &mut self.state_label);
            let tests = self.plan.state_atoms;
            add_atoms(atoms, tests, &mut self.evaluator, [source, &[]], label)
                .map_err(|failure| self.failed_in_action(Stage::Property, failure))?;
            if pass.atoms.is_some() {
                let key = (self.keys).key(pass, &mut self.evaluator, source, &mut self.state_label);
                let key = key.map(drop);
                key.map_err(|failure| self.failed(Stage::Behaviour, failure))?;
            }
            sink.label(&self.state_label);
            sink.stutter();
        }
        if self.is_sequential {
            self.check_periodic(pass)?;
        }
        Ok(())
    }

    fn failed_in_step(&self, failure: Box<Failure>) -> Reason {
        self.failed_in_action(Stage::Behaviour, failure)
    }

    fn failed_in_action(&self, stage: Stage, failure: Box<Failure>) -> Reason {
        match failure.is_assertion {
            true => Reason::Assertion(self.evaluator.runtime().explain(*failure).into()),
            false => self.failed(stage, failure),
        }
    }

    #[inline]
    fn generate(
        &mut self,
        pass: &Pass<'_>,
        source: &[Word],
        successors: &mut Successors,
    ) -> Eval<()> {
        successors.start_from(source);
        if self.is_plain {
            return self.generate_whole(pass, source, successors, None);
        }
        let Self {
            steps,
            evaluator,
            plan,
            abandoned,
            ..
        } = self;
        let mut has_abandoned = false;
        let result = steps.run(evaluator, [source, &[]], |output| {
            let origin = Origin::of(output.task, plan.purposes);
            successors.push(output.patches, output.width, origin);
            let Some(failure) = output.failure else {
                return Ok(());
            };
            let purpose = &plan.purposes[output.task];
            if purpose.is_next {
                return Err((output.task, failure));
            }
            purpose.fair.iter().for_each(|&fair| abandoned[fair] = true);
            has_abandoned = true;
            Ok(())
        });
        if has_abandoned {
            self.assign_fair_actions();
        }
        result.map_err(|(task, failure)| {
            // A guard that pieces share has run before steps that TLC finds ahead of its error.
            successors.start_from(source);
            let was_muted = self.evaluator.effects_mut().replace_muted(true);
            let in_order = self.generate_whole(pass, source, successors, Some(task));
            self.evaluator.effects_mut().replace_muted(was_muted);
            in_order.err().unwrap_or(failure)
        })
    }

    /// Evaluates `Next` as it is written. Its steps get their own names, or those of a `task`.
    fn generate_whole(
        &mut self,
        pass: &Pass<'_>,
        source: &[Word],
        successors: &mut Successors,
        task: Option<usize>,
    ) -> Eval<()> {
        let action = task.map(|task| self.plan.purposes[task].action);
        let mut push = |patches: &[Patch], width, action| {
            let task = task.map_or(u32::MAX, |task| task as u32);
            successors.push(patches, width, Origin { task, action });
            Flow::Found
        };
        (pass.model.actions).steps(&mut self.evaluator, source, action, &mut push)
    }

    /// Returns whether `Next` has a step.
    #[inline]
    pub(super) fn offer_all(
        &mut self,
        pass: &Pass<'_>,
        source: &[Word],
        successors: &mut Successors,
        sink: &mut impl Sink,
    ) -> Result<bool, Fault<Reason>> {
        let mut has_successor = false;
        if pass.is_temporal {
            successors.find_moves();
            self.labels.clear_for(successors);
            (self.labels).add_fair_atoms(successors, &self.evaluator.reader().packing);
            self.state_label.add_all(&self.labels.atoms[0]);
        }
        for step in successors.steps() {
            let (task, action) = (successors.tasks[step], successors.actions[step]);
            if !self.is_plain && !self.plan.purposes[task as usize].is_next {
                continue;
            }
            if pass.is_temporal {
                std::mem::swap(&mut self.label, &mut self.labels.atoms[step]);
            }
            let target = successors.states().get(step);
            has_successor |= self.offer(pass, [source, target], action, sink)?;
        }
        Ok(has_successor)
    }

    /// Returns whether the specification allows the step.
    #[inline(always)]
    pub(super) fn offer(
        &mut self,
        pass: &Pass<'_>,
        states: [&[Word]; 2],
        action: ActionId,
        sink: &mut impl Sink,
    ) -> Result<bool, Fault<Reason>> {
        if let Some(tally) = &mut self.tally {
            tally.count(action, 1);
        }
        self.check_step(pass, states, action, sink)
            .map_err(|reason| Fault {
                reason,
                step: Some((action, states[1].to_vec())),
            })
    }

    #[inline(always)]
    fn check_step(
        &mut self,
        pass: &Pass<'_>,
        states: [&[Word]; 2],
        action: ActionId,
        sink: &mut impl Sink,
    ) -> Checked<bool> {
        let [source, target] = states;
        if self.is_sequential {
            pass.model.count(|counts| counts.generated += 1);
        }
        if !self.possible.is_empty() {
            self.witness(pass, states, true)?;
        }
        // A step that changes nothing is stuttering, and worth seeing only in a picture.
        let is_loop = same_state(source, target) && !pass.keeps_loops;
        if is_loop {
            if !self.loop_is_unchecked {
                sink.withheld(1);
                return Ok(true);
            }
            // A state's loops are all one step, which only an effect could tell apart.
            self.loop_is_unchecked = pass.model.checks.effect != Effect::None;
        }
        pass.model.note_parent(target, Some(source));
        let is_step = passes(
            &mut self.state_filters,
            &mut self.step_filters,
            &mut self.evaluator,
            states,
        );
        if !is_step.map_err(|failure| self.failed_in_step(failure))? {
            return Ok(false);
        }
        let is_in_model = passes(
            &mut self.constraints,
            &mut self.action_constraints,
            &mut self.evaluator,
            states,
        );
        let mut is_new = false;
        if !is_in_model.map_err(|failure| self.failed_in_step(failure))? {
            sink.withheld(1);
            if !is_loop {
                pass.model.actions.note_cut();
            }
            self.inspect_target(pass, target)?;
        } else if is_loop {
            sink.withheld(1);
        } else {
            is_new = self.send(pass, states, action, sink)?;
        }
        if is_new {
            pass.model.count_discovery(self.evaluator.level() + 1);
            self.inspect_target(pass, target)?;
        }
        if let Some(output) = self
            .action_properties
            .first_output(&mut self.evaluator, states)
        {
            let formulas = (
                self.plan.action_properties,
                &pass.model.checks.action_properties[..],
            );
            return Err(self.blame(output, formulas, Stage::Property, Reason::ActionProperty));
        }
        if is_new {
            pass.model.count(|counts| counts.queued += 1);
        }
        Ok(true)
    }

    fn inspect_target(&mut self, pass: &Pass<'_>, target: &[Word]) -> Checked<()> {
        let level = self.evaluator.level();
        let inspected = self.inspect(pass, target, level + 1);
        self.evaluator.set_level(level);
        inspected
    }

    /// Returns whether the target is new, and is ours to inspect at once.
    #[inline(always)]
    fn send(
        &mut self,
        pass: &Pass<'_>,
        states: [&[Word]; 2],
        action: ActionId,
        sink: &mut impl Sink,
    ) -> Checked<bool> {
        if pass.is_temporal {
            let (atoms, evaluator) = (&mut self.edge_atoms, &mut self.evaluator);
            // An action is asked about steps that other actions took, as its own steps never are.
            evaluator.set_lenient(true);
            let added = add_atoms(
                atoms,
                self.plan.edge_atoms,
                evaluator,
                states,
                &mut self.label,
            );
            evaluator.set_lenient(false);
            added.map_err(|failure| self.failed_in_action(Stage::Property, failure))?;
        }
        let target = states[1];
        let level = self.evaluator.level();
        self.evaluator.set_level(level + 1);
        let key = (self.keys).key(pass, &mut self.evaluator, target, &mut self.label);
        self.evaluator.set_level(level);
        let key = key.map_err(|failure| failed(&self.evaluator, Stage::Behaviour, failure))?;
        let is_new = self.is_sequential && sink.discovers(key.unwrap_or(target));
        sink.step(Step {
            target,
            key,
            action,
            atoms: &self.label,
        });
        Ok(is_new)
    }

    /// Notes the `_POSSIBLE` predicates that hold. An action counts only on a step of `Next`.
    fn witness(&mut self, pass: &Pass<'_>, states: [&[Word]; 2], is_step: bool) -> Checked<()> {
        let model = pass.model;
        let result = self.possible.run(&mut self.evaluator, states, |output| {
            let is_action = model.checks.possible[output.task].formula.level() == Level::Action;
            if is_action == is_step {
                output.failure.map_or(Ok(()), Err)?;
                model.witnessed[output.task].fetch_add(1, Ordering::Relaxed);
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
    evaluator: &mut Evaluator,
    states: [&[Word]; 2],
) -> Eval<bool> {
    if of_state.is_empty() && of_step.is_empty() {
        return Ok(true);
    }
    let level = evaluator.level();
    evaluator.set_level(level + 1);
    let state_passes = of_state.all_empty(evaluator, [states[1], &[]]);
    evaluator.set_level(level);
    Ok(state_passes? && of_step.all_empty(evaluator, states)?)
}

#[inline(always)]
fn add_atoms(
    group: &mut Group,
    tests: Tests,
    evaluator: &mut Evaluator,
    states: [&[Word]; 2],
    atoms: &mut AtomSet,
) -> Eval<()> {
    if group.is_idle(evaluator.reader()) {
        return Ok(());
    }
    group.run(evaluator, states, |output| {
        output.failure.map_or(Ok(()), Err)?;
        atoms.insert(Atom(tests.owners[output.task] as u32));
        Ok(())
    })
}
