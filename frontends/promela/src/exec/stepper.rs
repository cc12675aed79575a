//! Carries out a move up to the states that are stored: through the rest of an `atomic` or a
//! `d_step`, and through the safe steps that can be merged with it.

use lasso_engine::model::Word;
use rustc_hash::FxHashMap;

use super::code::{Code, Guard, Transition};
use super::machine::{CLAIM, Machine, Pid, Reason, run_time_problem};
use super::moves::{Half, Move};
use crate::program::Continuation;

/// A sequence is searched for repeated states only after this many loop rounds and choices.
const UNWATCHED_TURNS: u64 = 256;
const MAX_TURNS: u64 = 1 << 26;
const MAX_REMEMBERED_WORDS: usize = 1 << 26;

const STACK_MARGIN: usize = 1 << 20;
const STACK_GROWTH: usize = 16 << 20;

/// The machine has a fault, or the receiver of the states wants no more.
pub struct Stop;

pub type Flow = Result<(), Stop>;

#[derive(Default)]
pub struct Scratch {
    /// A stack of the states that choices return to.
    saved: Vec<Word>,
    /// States met inside the current step, with the pid in control, and the call that met them.
    visited: FxHashMap<Vec<Word>, u64>,
    remembered_words: usize,
    /// The calls of `run` under way, in ascending order.
    open_calls: Vec<u64>,
    turns: u64,
    /// The process that began the step, and whether it can stay inside it for ever.
    mover: Pid,
    diverges: bool,
}

/// Gives each state that a step ends in to `emit`, with the process that began the step.
pub struct Stepper<'a, Emit> {
    pub code: &'a Code,
    pub machine: &'a mut Machine,
    pub scratch: &'a mut Scratch,
    pub emit: Emit,
}

/// What a choice needs to put the machine back.
struct Checkpoint {
    offset: usize,
    length: usize,
    processes: usize,
    events: usize,
}

impl Machine {
    #[inline(always)]
    pub fn check(&self) -> Flow {
        if self.fault.is_some() {
            Err(Stop)
        } else {
            Ok(())
        }
    }
}

impl<'a, Emit: FnMut(&mut Machine, Pid) -> Flow> Stepper<'a, Emit> {
    /// Takes each of the machine's moves from `first` on, and drops them. The state is kept.
    pub fn take_all(&mut self, first: usize) -> Flow {
        self.scratch.saved.clear();
        self.scratch.open_calls.clear();
        let timeout = self.machine.timeout;
        let checkpoint = self.save();
        for index in first..self.machine.moves.len() {
            let chosen = self.machine.moves[index];
            self.scratch.mover = chosen.mover.pid.into();
            self.scratch.turns = 0;
            self.scratch.diverges = false;
            self.machine.timeout = timeout;
            let flow = self.run(chosen);
            if self.scratch.remembered_words > 0 {
                self.scratch.visited = FxHashMap::default();
                self.scratch.remembered_words = 0;
            }
            flow?;
            self.restore(&checkpoint);
            if self.scratch.diverges {
                // Nobody sees inside the sequence, so to a property the state never changes again.
                self.machine.record_divergence(self.scratch.mover);
                (self.emit)(self.machine, self.scratch.mover)?;
                self.restore(&checkpoint);
            }
        }
        self.machine.moves.truncate(first);
        Ok(())
    }

    #[inline(always)]
    fn save(&mut self) -> Checkpoint {
        let Machine {
            words,
            processes,
            recorder,
            ..
        } = &self.machine;
        let offset = self.scratch.saved.len();
        self.scratch.saved.extend_from_slice(words);
        let events = recorder
            .as_ref()
            .map_or(0, |recorder| recorder.records.len());
        Checkpoint {
            offset,
            length: words.len(),
            processes: processes.len(),
            events,
        }
    }

    #[inline(always)]
    fn restore(&mut self, checkpoint: &Checkpoint) {
        let state = &self.scratch.saved[checkpoint.offset..][..checkpoint.length];
        // One step either creates processes or removes one, so their number tells if it did.
        if self.machine.processes.len() == checkpoint.processes {
            self.machine.words.copy_from_slice(state);
        } else {
            self.machine.load(state);
        }
        if let Some(recorder) = &mut self.machine.recorder {
            recorder.records.truncate(checkpoint.events);
        }
    }

    fn run(&mut self, mut chosen: Move) -> Flow {
        let code = self.code;
        let call = self.scratch.turns;
        let mut laps = 0_u64;
        loop {
            let mut transition = self.apply(chosen.mover)?;
            if let Some(receiver) = chosen.partner {
                transition = self.apply(receiver)?;
            }
            if transition.then == Continuation::Free {
                return self.finish();
            }
            laps += u64::from(transition.is_lap);
            // Remembering every 2ⁿ-th round is enough to find a cycle (Brent).
            if transition.is_lap && self.repeats(transition, call, laps.is_power_of_two())? {
                return Ok(());
            }
            let node = &code.nodes[transition.target.index()];
            if transition.then == Continuation::DStep {
                chosen = self.machine.first_move(code, node).ok_or_else(|| {
                    let label = "this cannot be executed";
                    self.machine.error(
                        "a `d_step` blocks after its first statement",
                        node.span,
                        label,
                    );
                    Stop
                })?;
                continue;
            }
            self.machine.timeout = false;
            let first = self.machine.moves.len();
            if !self.is_preempted() {
                self.machine.find_moves(code, node);
            }
            self.machine.check()?;
            match self.machine.moves.len() - first {
                0 => return self.finish(),
                1 => chosen = self.machine.moves[first],
                _ if !transition.is_lap && self.repeats(transition, call, true)? => {
                    self.machine.moves.truncate(first);
                    return Ok(());
                }
                _ => {
                    return stacker::maybe_grow(STACK_MARGIN, STACK_GROWTH, || {
                        self.branch(first, call)
                    });
                }
            }
            self.machine.moves.truncate(first);
        }
    }

    fn branch(&mut self, first: usize, call: u64) -> Flow {
        let checkpoint = self.save();
        self.scratch.open_calls.push(call);
        for index in first..self.machine.moves.len() {
            self.restore(&checkpoint);
            self.scratch.turns += 1;
            self.run(self.machine.moves[index])?;
        }
        self.scratch.open_calls.pop();
        self.scratch.saved.truncate(checkpoint.offset);
        self.machine.moves.truncate(first);
        Ok(())
    }

    /// Whether a process of higher priority can move.
    fn is_preempted(&mut self) -> bool {
        let machine = &mut *self.machine;
        if !self.code.has_priorities || machine.pid == CLAIM {
            return false;
        }
        let own = machine.priority(machine.pid);
        (0..machine.processes.len())
            .any(|pid| machine.priority(pid) > own && machine.can_move(self.code, pid))
    }

    /// Whether this step has been in the current state before, so that nothing new can follow.
    #[inline]
    fn repeats(&mut self, arrival: &Transition, call: u64, remembers: bool) -> Result<bool, Stop> {
        self.scratch.turns += 1;
        if self.scratch.turns < UNWATCHED_TURNS {
            return Ok(false);
        }
        let (machine, scratch) = (&mut *self.machine, &mut *self.scratch);
        let span = self.code.nodes[arrival.target.index()].span;
        machine
            .words
            .push((machine.pid as Word) << 32 | Word::from(arrival.target.0));
        let earlier = scratch.visited.get(&machine.words).copied();
        if earlier.is_none() && remembers {
            scratch.remembered_words += machine.words.len() + 8;
            scratch.visited.insert(machine.words.clone(), call);
        }
        machine.words.pop();
        let is_cycle =
            earlier.is_some_and(|it| it == call || scratch.open_calls.binary_search(&it).is_ok());
        scratch.diverges |= is_cycle;
        if earlier == Some(call) && arrival.then == Continuation::DStep {
            machine.error(
                "a `d_step` never ends",
                span,
                "it comes back here in the same state",
            );
        } else if scratch.turns > MAX_TURNS || scratch.remembered_words > MAX_REMEMBERED_WORDS {
            let message = format!(
                "one indivisible step passes the limit of {MAX_TURNS} rounds, or of memory"
            );
            machine.fail(Reason::Limit(run_time_problem(
                message,
                span,
                "it is still running here",
            )));
        }
        machine.check().map(|()| earlier.is_some())
    }

    /// Leaves its process the current one.
    #[inline(always)]
    fn apply(&mut self, half: Half) -> Result<&'a Transition, Stop> {
        let (code, machine) = (self.code, &mut *self.machine);
        let transition = &code.transitions[half.transition as usize];
        machine.switch_to(half.pid.into());
        transition.mark_taken();
        if machine.recorder.is_some() {
            machine.apply_recorded(code, transition);
        } else {
            for statement in &transition.statements {
                code.operations[statement.index()].apply(code, machine);
            }
        }
        machine.check()?;
        transition
            .clearings
            .iter()
            .for_each(|clearing| clearing.apply(machine));
        if let Some(cell) = code.layout.last_mover.filter(|_| machine.pid != CLAIM) {
            machine.write(&cell, half.pid.into());
        }
        if matches!(transition.guard, Guard::Removal) {
            machine.remove_youngest();
        } else if transition.then != Continuation::DStep {
            machine.set_location_at(machine.frame, transition.target);
        }
        Ok(transition)
    }

    #[inline(always)]
    fn finish(&mut self) -> Flow {
        if self.code.has_safe_steps {
            self.merge_safe_steps()?;
        }
        (self.emit)(self.machine, self.scratch.mover)
    }

    /// Goes on while some process has exactly one move, and that move is safe. No process starts
    /// a second round of any loop, so this ends.
    fn merge_safe_steps(&mut self) -> Flow {
        let (mover, holder) = (self.scratch.mover, self.machine.pid);
        self.machine.timeout = false;
        if self.code.channel_users.is_none() {
            self.advance(holder, &mut false)?;
            return if mover == holder {
                Ok(())
            } else {
                self.advance(mover, &mut false).map(drop)
            };
        }
        // A send may make its receiver's step safe, and so on round the system.
        let mut has_lapped = [false; CLAIM];
        loop {
            let mut has_moved = false;
            for (pid, has_lapped) in has_lapped[..self.machine.processes.len()]
                .iter_mut()
                .enumerate()
            {
                has_moved |= self.advance(pid, has_lapped)?;
            }
            if !has_moved {
                return Ok(());
            }
        }
    }

    /// Merges the steps of one process, and says if there were any.
    #[inline(always)]
    fn advance(&mut self, pid: Pid, has_lapped: &mut bool) -> Result<bool, Stop> {
        let code = self.code;
        let mut has_moved = false;
        while pid < self.machine.processes.len() {
            let node = self.machine.visit(code, pid);
            if !self.machine.is_safe(code, node) {
                break;
            }
            let first = self.machine.moves.len();
            self.machine.find_moves(code, node);
            self.machine.check()?;
            let only =
                (self.machine.moves.len() == first + 1).then(|| self.machine.moves[first].mover);
            self.machine.moves.truncate(first);
            let Some(only) = only else { break };
            let transition = &code.transitions[only.transition as usize];
            if transition.then != Continuation::Free || (transition.is_lap && *has_lapped) {
                break;
            }
            *has_lapped |= transition.is_lap;
            self.apply(only)?;
            has_moved = true;
        }
        Ok(has_moved)
    }
}
