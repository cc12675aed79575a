//! The steps out of one state: the claim's, then those of the processes that may move.

use std::collections::hash_map::Entry;

use lasso_engine::base::words::Word;
use lasso_engine::model::atoms::{Atom, AtomSet};
use lasso_engine::model::{ActionId, Model, Sink, Step};

use super::System;
use super::claim::{self, ACCEPTS_WAITING, ClaimMoves, Closures, PASSES_ACCEPT};
use super::stepper::{Flow, Scratch, Stepper, Stop};
use crate::machine::moves::Move;
use crate::machine::{Machine, Pid, Reason};
use crate::program::LocationId;
use crate::question::Goal;

pub struct Worker {
    pub(super) machine: Machine,
    pub(super) scratch: Scratch,
    pub(super) atoms: AtomSet,
    pub(super) claim: ClaimMoves,
    pub(super) closures: Closures,
    /// It goes over steps that a search has taken, even if that search was abandoned.
    pub(super) is_replaying: bool,
}

pub struct Expansion<'a, S> {
    system: &'a System<'a>,
    worker: &'a mut Worker,
    outlet: Outlet<'a, S>,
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
        machine.has_woken_others = false;
        machine.has_passed_accept = false;
        let code = &*system.code;
        let awaits_removal = code.has_transient_processes && {
            let youngest = machine
                .processes
                .last()
                .map(|it| machine.location_at(it.frame));
            youngest.is_some_and(|location| code.nodes[location.index()].is_removed_first)
        };
        let most_processes = if awaits_removal {
            machine.processes.len()
        } else {
            usize::MAX
        };
        let mut expansion = Self {
            system,
            worker,
            outlet: Outlet {
                system,
                sink,
                steps: 0,
                most_processes,
            },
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
                    .insert(self.system.can_move_atom(enabled.mover.pid()));
            }
        }
        self.worker.machine.check()?;
        self.outlet.sink.label(&self.worker.atoms);
        if let Some(good_prefixes) = &code.good_prefixes {
            let Worker { machine, atoms, .. } = self.worker;
            let state = machine.location_at(code.layout.claim).0;
            let Some(next) = good_prefixes.after(state, atoms) else {
                return Ok(());
            };
            machine.set_location_at(code.layout.claim, LocationId(next));
        }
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
            claim,
            closures,
            ..
        } = self.worker;
        claim.targets.clear();
        if let Some(conditions) = &code.claim_conditions {
            let letter = claim::letter(conditions, machine);
            let closure = match closures.entry((machine.location_at(code.layout.claim), letter)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(claim::close(code, machine, scratch, letter)?),
            };
            claim.targets.extend(&closure.targets);
            claim.waiting = closure.waiting;
            machine.moves.clear();
        } else if code.claim_changes_state {
            let mut outcomes = Vec::new();
            claim::move_once(code, machine, scratch, |_, state| {
                outcomes.push(state.to_vec())
            })?;
            return outcomes.into_iter().try_for_each(|state| {
                self.worker.machine.load(&state);
                self.processes_move()
            });
        } else {
            // The claim only looks, so the processes' steps are the same for all its moves.
            claim::move_once(code, machine, scratch, |target, _| {
                if !claim.targets.contains(&(target, false)) {
                    claim.targets.push((target, false));
                }
            })?;
        }
        if claim.targets.is_empty() {
            Ok(())
        } else {
            self.processes_move()
        }
    }

    fn processes_move(&mut self) -> Flow {
        let ample = if self.system.may_offer_ample_steps() {
            self.take_ample_set()?
        } else {
            None
        };
        if ample.is_some() && !self.outlet.sink.needs_all_steps() {
            return Ok(());
        }
        self.find_all_moves()?;
        if let Some(pid) = ample {
            self.worker
                .machine
                .moves
                .retain(|other| other.mover.pid() != pid);
            return self.take();
        }
        self.take_found_moves()
    }

    /// Takes the moves of the first process whose moves are all safe, and gives its pid.
    fn take_ample_set(&mut self) -> Result<Option<Pid>, Stop> {
        let code = &*self.system.code;
        let machine = &mut self.worker.machine;
        for pid in 0..machine.processes.len() {
            if let Some(node) = machine.visit_if_safe(code, pid) {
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
            machine.find_all_moves(code);
            if !machine.moves.is_empty() || !code.has_timeout {
                break;
            }
        }
        if code.has_priorities {
            let mut moves = std::mem::take(&mut machine.moves);
            let priority = |candidate: &Move| machine.priority(candidate.mover.pid());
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
        let Worker { machine, claim, .. } = self.worker;
        if question.checks_end_states && !self.system.may_end(machine) {
            machine.fail(Reason::InvalidEndState);
            return Err(Stop);
        }
        match question.goal {
            // A run that ends has no cycle without progress.
            Goal::Safety | Goal::NonProgress => {}
            Goal::Formula(_) | Goal::Accept => self.outlet.sink.stutter(),
            Goal::Never(_) => {
                return self.outlet.send(machine, claim, &AtomSet::new());
            }
        }
        Ok(())
    }

    fn take(&mut self) -> Flow {
        let Self { system, outlet, .. } = self;
        let Worker {
            machine,
            scratch,
            claim,
            ..
        } = self.worker;
        let emit = |machine: &mut Machine, mover: Pid| {
            let atoms = &system.moved_atoms[mover];
            let accepting = machine
                .has_passed_accept
                .then(|| marked(atoms, PASSES_ACCEPT));
            outlet.send(machine, claim, accepting.as_ref().unwrap_or(atoms))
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

fn marked(atoms: &AtomSet, mark: Atom) -> AtomSet {
    let mut marked = atoms.clone();
    marked.insert(mark);
    marked
}

/// Sends steps to the sink. A step's action is its position among those of its state.
struct Outlet<'a, S> {
    system: &'a System<'a>,
    sink: &'a mut S,
    steps: u32,
    /// A step that ends with more is left for after the youngest has been removed.
    most_processes: usize,
}

impl<S: Sink> Outlet<'_, S> {
    /// Sends the machine's state, once for each thing that the claim does meanwhile.
    #[inline(always)]
    fn send(&mut self, machine: &mut Machine, claim: &ClaimMoves, atoms: &AtomSet) -> Flow {
        if machine.processes.len() > self.most_processes {
            self.put_off(machine);
            return Ok(());
        }
        if claim.targets.is_empty() {
            return self.send_one(machine, atoms);
        }
        let code = &*self.system.code;
        if let Some((conditions, (letter, accepts))) =
            code.claim_conditions.as_ref().zip(claim.waiting)
        {
            let is_unchanged = claim::letter(conditions, machine) == letter;
            machine.check()?;
            if is_unchanged {
                return self.send_marked(machine, atoms, accepts.then_some(ACCEPTS_WAITING));
            }
        }
        claim.targets.iter().try_for_each(|&(target, passes)| {
            machine.set_location_at(code.layout.claim, target);
            self.send_marked(machine, atoms, passes.then_some(PASSES_ACCEPT))
        })
    }

    #[cold]
    fn put_off(&self, machine: &Machine) {
        if let Some(ownership) = self
            .system
            .code
            .ownership
            .as_ref()
            .filter(|_| !machine.is_probing)
        {
            ownership.note_reuse();
        }
    }

    #[inline]
    fn send_marked(&mut self, machine: &Machine, atoms: &AtomSet, mark: Option<Atom>) -> Flow {
        match mark {
            Some(mark) => self.send_one(machine, &marked(atoms, mark)),
            None => self.send_one(machine, atoms),
        }
    }

    #[inline(always)]
    fn send_one(&mut self, machine: &Machine, atoms: &AtomSet) -> Flow {
        let action = ActionId(self.steps);
        if machine
            .recorder
            .as_ref()
            .is_some_and(|recorder| recorder.wanted == Some(action))
        {
            return Err(Stop);
        }
        self.steps += 1;
        let target = &machine.words;
        self.sink.step(Step {
            target,
            key: self.system.key(target),
            action,
            atoms,
        });
        Ok(())
    }
}
