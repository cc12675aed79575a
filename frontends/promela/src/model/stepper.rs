//! Carries out a move up to the states that are stored: through the rest of an `atomic` or a
//! `d_step`, and through the safe steps that can be merged with it.

use lasso_engine::base::words::Word;

use super::repeats::Repeats;
use crate::machine::moves::{Half, Move};
use crate::machine::nodes::{Guard, Node, Transition};
use crate::machine::recorder::Recorder;
use crate::machine::{CLAIM, Code, Machine, Pid};
use crate::program::Continuation;

const STACK_MARGIN: usize = 1 << 20;
const STACK_GROWTH: usize = 16 << 20;

/// The machine has a fault, or the receiver of the states wants no more.
pub struct Stop;

pub type Flow = Result<(), Stop>;

#[derive(Default)]
pub struct Scratch {
    /// A stack of the states that choices return to.
    saved: Vec<Word>,
    repeats: Repeats,
    /// The process that began the step.
    pub mover: Pid,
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
    recorded: (usize, usize),
    has_passed_accept: bool,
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

    /// Moves the current process on, once the statements of its transition have been applied.
    #[inline(always)]
    pub fn arrive(&mut self, code: &Code, transition: &Transition) {
        if let Some(cell) = code.layout.last_mover.filter(|_| self.pid != CLAIM) {
            self.write(&cell, self.pid as i32);
        }
        if matches!(transition.guard, Guard::Removal) {
            self.remove_youngest();
        } else if transition.then != Continuation::DStep {
            self.set_location_at(self.frame, transition.target);
        }
    }
}

impl<'a, Emit: FnMut(&mut Machine, Pid) -> Flow> Stepper<'a, Emit> {
    /// Takes each of the machine's moves from `first` on, and drops them. The state is kept.
    pub fn take_all(&mut self, first: usize) -> Flow {
        self.scratch.saved.clear();
        let timeout = self.machine.timeout;
        let checkpoint = self.save();
        for index in first..self.machine.moves.len() {
            let chosen = self.machine.moves[index];
            let mover = chosen.mover.pid();
            let transition = self.apply(chosen.mover)?;
            if transition.is_last && chosen.partner().is_none() {
                (self.emit)(self.machine, mover)?;
            } else {
                self.go_on(chosen, transition, &checkpoint)?;
                self.machine.timeout = timeout;
                self.machine.has_woken_others = false;
            }
            self.restore(&checkpoint);
        }
        self.machine.moves.truncate(first);
        Ok(())
    }

    /// The rest of a step that began in the state of `start`.
    #[inline(never)]
    fn go_on(&mut self, chosen: Move, taken: &'a Transition, start: &Checkpoint) -> Flow {
        self.scratch.mover = chosen.mover.pid();
        self.scratch.repeats.reset();
        self.run(taken, chosen.partner())?;
        if !self.scratch.repeats.has_cycle {
            return Ok(());
        }
        // Nobody sees inside the sequence, so to a property the state never changes again.
        self.restore(start);
        self.machine.has_passed_accept = self.scratch.repeats.has_accepting_cycle;
        self.machine.record_divergence(self.scratch.mover);
        (self.emit)(self.machine, self.scratch.mover)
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
        Checkpoint {
            offset,
            length: words.len(),
            processes: processes.len(),
            recorded: recorder.as_ref().map_or((0, 0), Recorder::lengths),
            has_passed_accept: self.machine.has_passed_accept,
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
        self.machine.has_passed_accept = checkpoint.has_passed_accept;
        if let Some(recorder) = &mut self.machine.recorder {
            recorder.truncate(checkpoint.recorded);
        }
    }

    /// Goes on after `transition` has been applied.
    fn run(&mut self, mut transition: &'a Transition, mut partner: Option<Half>) -> Flow {
        let call = self.scratch.repeats.turns;
        let mut laps = 0_u64;
        loop {
            self.machine.has_passed_accept |= transition.enters_accept;
            if let Some(receiver) = partner {
                transition = self.apply(receiver)?;
                self.machine.has_passed_accept |= transition.enters_accept;
            }
            if transition.then == Continuation::Free {
                return self.finish();
            }
            laps += u64::from(transition.is_lap);
            // Remembering every 2ⁿ-th round is enough to find a cycle (Brent).
            if transition.is_lap && self.repeats(transition, call, laps.is_power_of_two())? {
                return Ok(());
            }
            let node = &self.code.nodes[transition.target.index()];
            let chosen = if transition.then == Continuation::DStep {
                self.deterministic_move(node)?
            } else {
                let first = self.machine.moves.len();
                self.machine.timeout = false;
                if !self.is_preempted() {
                    self.machine.find_moves(self.code, node);
                }
                self.machine.check()?;
                match self.machine.moves[first..] {
                    [] => return self.finish(),
                    [only] => {
                        self.machine.moves.pop();
                        only
                    }
                    _ => return self.branch(transition, first, call),
                }
            };
            (transition, partner) = (self.apply(chosen.mover)?, chosen.partner());
        }
    }

    #[inline]
    fn deterministic_move(&mut self, node: &Node) -> Result<Move, Stop> {
        self.machine.first_move(self.code, node).ok_or_else(|| {
            let message = "a `d_step` blocks after its first statement";
            self.machine
                .error(message, node.span, "this cannot be executed");
            Stop
        })
    }

    /// Takes each of the moves from `first` on, inside an `atomic`.
    fn branch(&mut self, arrival: &Transition, first: usize, call: u64) -> Flow {
        if arrival.is_lap || !self.repeats(arrival, call, true)? {
            let checkpoint = self.save();
            self.scratch.repeats.open_calls.push(call);
            for index in first..self.machine.moves.len() {
                self.restore(&checkpoint);
                self.scratch.repeats.turns += 1;
                let chosen = self.machine.moves[index];
                let (transition, partner) = (self.apply(chosen.mover)?, chosen.partner());
                stacker::maybe_grow(STACK_MARGIN, STACK_GROWTH, || self.run(transition, partner))?;
            }
            self.scratch.repeats.open_calls.pop();
            self.scratch.saved.truncate(checkpoint.offset);
        }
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

    #[inline]
    fn repeats(&mut self, arrival: &Transition, call: u64, remembers: bool) -> Result<bool, Stop> {
        let repeats = &mut self.scratch.repeats;
        let is_repeat = repeats.visit(self.machine, arrival, call, remembers);
        self.machine.check().map(|()| is_repeat)
    }

    /// Leaves its process the current one.
    #[inline(always)]
    pub fn apply(&mut self, half: Half) -> Result<&'a Transition, Stop> {
        let (code, machine) = (self.code, &mut *self.machine);
        let transition = &code.transitions[half.transition()];
        machine.switch_to(half.pid());
        transition.mark_taken();
        if machine.recorder.is_some() {
            machine.apply_recorded(code, half);
        } else {
            for effect in &transition.effects {
                effect.apply(code, machine);
            }
        }
        machine.check()?;
        transition
            .clearings
            .iter()
            .for_each(|clearing| clearing.apply(machine));
        machine.arrive(code, transition);
        Ok(transition)
    }

    #[inline(always)]
    fn finish(&mut self) -> Flow {
        if self.code.has_safe_steps {
            self.merge_safe_steps()?;
        }
        (self.emit)(self.machine, self.scratch.mover)
    }
}
