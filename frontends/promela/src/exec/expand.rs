//! The steps out of one state: the claim's, then those of the processes that may move.

use lasso_engine::atoms::{Atom, AtomSet};
use lasso_engine::model::{ActionId, Sink, Step, Word};

use super::System;
use super::machine::{CLAIM, Machine, Pid, Reason};
use super::moves::Move;
use super::stepper::{Flow, Scratch, Stepper, Stop};
use crate::program::LocationId;
use crate::question::Goal;

pub struct Worker {
    pub(super) machine: Machine,
    pub(super) scratch: Scratch,
    pub(super) atoms: AtomSet,
    pub(super) claim_targets: Vec<LocationId>,
}

pub struct Expansion<'a, S> {
    system: &'a System<'a>,
    worker: &'a mut Worker,
    sink: &'a mut S,
    /// How many steps have been sent. A step's action is its position among them.
    steps: u32,
}

impl<'a, S: Sink> Expansion<'a, S> {
    pub fn run(
        system: &'a System,
        worker: &'a mut Worker,
        state: &[Word],
        sink: &'a mut S,
    ) -> Result<(), Reason> {
        let machine = &mut worker.machine;
        machine.load(state);
        machine.moves.clear();
        machine.timeout = false;
        let mut expansion = Self {
            system,
            worker,
            sink,
            steps: 0,
        };
        // The flow also stops when a recorder has its step, which is no fault.
        _ = expansion.expand();
        expansion.worker.machine.fault.take().map_or(Ok(()), Err)
    }

    fn expand(&mut self) -> Flow {
        let code = &*self.system.code;
        if code.question.goal == Goal::Safety {
            return self.processes_move();
        }
        let Worker { machine, atoms, .. } = self.worker;
        atoms.clear();
        for (atom, condition) in (0..).map(Atom).zip(&code.atoms) {
            if condition.get(machine) != 0 {
                atoms.insert(atom);
            }
        }
        if code.question.fairness.is_some() {
            self.find_all_moves()?;
            for enabled in &self.worker.machine.moves {
                self.worker
                    .atoms
                    .insert(self.system.can_move_atom(enabled.mover.pid.into()));
            }
        }
        self.worker.machine.check()?;
        self.sink.label(&self.worker.atoms);
        match code.question.goal {
            Goal::Never(_) => self.claim_moves_first(),
            _ if code.question.fairness.is_some() => self.take_found_moves(),
            _ => self.processes_move(),
        }
    }

    fn claim_moves_first(&mut self) -> Flow {
        let code = &*self.system.code;
        let Worker {
            machine,
            scratch,
            claim_targets,
            ..
        } = self.worker;
        machine.moves.clear();
        machine.timeout = false;
        claim_targets.clear();
        let node = machine.visit(code, CLAIM);
        if node.is_final {
            machine.fail(Reason::Claim(node.span));
        }
        machine.find_moves(code, node);
        machine.check()?;
        let mut outcomes = Vec::new();
        let changes_state = self.system.claim_changes_state;
        let emit = |machine: &mut Machine, _| {
            let target = machine.location_at(code.layout.claim);
            let node = &code.nodes[target.index()];
            if node.is_final {
                machine.fail(Reason::Claim(node.span));
            } else if changes_state {
                outcomes.push((target, machine.words.clone()));
            } else if !claim_targets.contains(&target) {
                claim_targets.push(target);
            }
            machine.check()
        };
        Stepper {
            code,
            machine,
            scratch,
            emit,
        }
        .take_all(0)?;
        // Mostly the claim only looks, and the processes' steps are the same for all its moves.
        if !claim_targets.is_empty() {
            return self.processes_move();
        }
        for (target, state) in outcomes {
            self.worker.claim_targets = vec![target];
            self.worker.machine.load(&state);
            self.processes_move()?;
        }
        Ok(())
    }

    fn processes_move(&mut self) -> Flow {
        let ample = if self.system.code.has_ample_sets {
            self.take_ample_set()?
        } else {
            None
        };
        if ample.is_some() && !self.sink.needs_all_steps() {
            return Ok(());
        }
        self.find_all_moves()?;
        if let Some(pid) = ample {
            self.worker
                .machine
                .moves
                .retain(|other| usize::from(other.mover.pid) != pid);
            return self.take();
        }
        self.take_found_moves()
    }

    /// Takes the moves of the first process whose moves are all safe, and gives its pid.
    fn take_ample_set(&mut self) -> Result<Option<Pid>, Stop> {
        let code = &*self.system.code;
        let machine = &mut self.worker.machine;
        for pid in (0..machine.processes.len()).filter(|_| code.has_safe_steps) {
            let node = machine.visit(code, pid);
            if machine.is_safe(code, node) {
                machine.find_moves(code, node);
                machine.check()?;
                if !machine.moves.is_empty() {
                    return self.take().map(|()| Some(pid));
                }
            }
        }
        Ok(None)
    }

    fn find_all_moves(&mut self) -> Flow {
        let code = &*self.system.code;
        let machine = &mut self.worker.machine;
        for timeout in [false, true] {
            machine.timeout = timeout;
            for pid in 0..machine.processes.len() {
                let node = machine.visit(code, pid);
                machine.find_moves(code, node);
            }
            if !machine.moves.is_empty() || !code.has_timeout {
                break;
            }
        }
        if code.has_priorities {
            let mut moves = std::mem::take(&mut machine.moves);
            let priority = |candidate: &Move| machine.priority(candidate.mover.pid.into());
            let highest = moves.iter().map(priority).max();
            moves.retain(|candidate| Some(priority(candidate)) == highest);
            machine.moves = moves;
        }
        machine.check()
    }

    fn take_found_moves(&mut self) -> Flow {
        if !self.worker.machine.moves.is_empty() {
            return self.take();
        }
        let question = self.system.code.question;
        let Worker {
            machine,
            claim_targets,
            ..
        } = self.worker;
        if question.checks_end_states && !self.system.may_end(machine) {
            machine.fail(Reason::InvalidEndState);
            return Err(Stop);
        }
        match question.goal {
            // A run that ends has no cycle without progress.
            Goal::Safety | Goal::NonProgress => {}
            Goal::Formula(_) | Goal::Accept => self.sink.stutter(),
            Goal::Never(_) => {
                return send(
                    self.system,
                    machine,
                    claim_targets,
                    &AtomSet::new(),
                    &mut self.steps,
                    self.sink,
                );
            }
        }
        Ok(())
    }

    fn take(&mut self) -> Flow {
        let Self {
            system,
            sink,
            steps,
            ..
        } = self;
        let Worker {
            machine,
            scratch,
            claim_targets,
            ..
        } = self.worker;
        let emit = |machine: &mut Machine, mover: Pid| {
            send(
                system,
                machine,
                claim_targets,
                &system.moved_atoms[mover],
                steps,
                *sink,
            )
        };
        Stepper {
            code: &system.code,
            machine,
            scratch,
            emit,
        }
        .take_all(0)
    }
}

/// Sends the machine's state, once for each place that the claim has moved to.
#[inline(always)]
fn send(
    system: &System,
    machine: &mut Machine,
    claim_targets: &[LocationId],
    atoms: &AtomSet,
    steps: &mut u32,
    sink: &mut impl Sink,
) -> Flow {
    for index in 0..claim_targets.len().max(1) {
        if let Some(&target) = claim_targets.get(index) {
            machine.set_location_at(system.code.layout.claim, target);
        }
        let action = ActionId(*steps);
        if machine
            .recorder
            .as_ref()
            .is_some_and(|recorder| recorder.wanted == Some(action))
        {
            return Err(Stop);
        }
        *steps += 1;
        sink.step(Step {
            target: &machine.words,
            key: system.key(&machine.words),
            action,
            atoms,
        });
    }
    Ok(())
}
