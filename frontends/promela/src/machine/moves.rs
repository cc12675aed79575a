//! Finds the transitions that a process can take.

use lasso_diagnostics::Span;

use super::guard_table::{OVERFLOW, Options};
use super::nodes::{Guard, Node};
use super::{Code, Machine, Pid};
use crate::program::LocationId;

/// `enabled` may ask about a process whose guard asks about another, but not in a circle.
const MAX_ENABLED_DEPTH: u32 = 16;

/// A process and one of its transitions, in one word so that it stays in a register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Half(u32);

#[derive(Clone, Copy)]
pub struct Move {
    pub mover: Half,
    partner: Half,
}

/// A process whose first guard table has passed some transitions.
#[derive(Clone, Copy, Default)]
pub struct Candidate {
    pid: u32,
    location: LocationId,
    options: Options,
}

impl Half {
    const NOBODY: Self = Self(u32::MAX);

    #[inline(always)]
    pub fn new(pid: Pid, transition: usize) -> Self {
        Self((transition << u8::BITS | pid) as u32)
    }

    #[inline(always)]
    pub fn pid(self) -> Pid {
        Pid::from(self.0 as u8)
    }

    #[inline(always)]
    pub fn transition(self) -> usize {
        (self.0 >> u8::BITS) as usize
    }
}

impl Move {
    #[inline(always)]
    fn alone(pid: Pid, transition: usize) -> Self {
        Self {
            mover: Half::new(pid, transition),
            partner: Half::NOBODY,
        }
    }

    pub fn rendezvous(mover: Half, partner: Half) -> Self {
        Self { mover, partner }
    }

    /// The receiver, in a rendezvous.
    #[inline(always)]
    pub fn partner(self) -> Option<Half> {
        Some(self.partner).filter(|&it| it != Half::NOBODY)
    }
}

impl Machine {
    /// Makes the process the current one, and gives its location.
    #[inline(always)]
    pub fn visit<'a>(&mut self, code: &'a Code, pid: Pid) -> &'a Node {
        self.switch_to(pid);
        &code.nodes[self.location_at(self.frame).index()]
    }

    #[inline(always)]
    pub fn is_provided(&mut self, code: &Code, node: &Node) -> bool {
        !node.has_provided
            || code.creations[node.proctype.index()]
                .provided
                .as_ref()
                .is_none_or(|it| it.get(self) != 0)
    }

    /// Appends the moves of all processes. Which of them can move is hard for a processor to
    /// predict, so a first pass with no branch picks out those that might.
    #[inline]
    pub fn find_all_moves(&mut self, code: &Code) {
        self.candidates
            .resize(self.processes.len(), Candidate::default());
        let (words, candidates) = (self.words.as_slice(), self.candidates.as_mut_slice());
        let (cell, nodes) = (code.layout.location, code.nodes.as_slice());
        let mut count = 0;
        for (pid, process) in (0..).zip(&self.processes) {
            let location = LocationId(cell.load(words, process.frame).cast_unsigned());
            let node = &nodes[location.index()];
            let options = node.first_table.passed(words, process.frame);
            candidates[count] = Candidate {
                pid,
                location,
                options,
            };
            count += usize::from((options != 0) | node.has_provided);
        }
        for index in 0..count {
            let Candidate {
                pid,
                location,
                options,
            } = self.candidates[index];
            self.switch_to(pid as Pid);
            self.find_among(code, &nodes[location.index()], options);
        }
    }

    /// Appends the moves of the current process, which is at `node`.
    #[inline(always)]
    pub fn find_moves(&mut self, code: &Code, node: &Node) {
        self.find_among(code, node, node.first_table.passed(&self.words, self.frame));
    }

    #[inline(always)]
    fn find_among(&mut self, code: &Code, node: &Node, options: Options) {
        if !self.is_provided(code, node) {
            return;
        }
        let (pid, first) = (self.pid, self.moves.len());
        let mut options = self.apply_other_tables(node, options);
        while options != 0 {
            let position = options.trailing_zeros() as usize;
            let index = node.transitions.start + position;
            if node.settled >> position & 1 == 1 {
                self.moves.push(Move::alone(pid, index));
            } else if position < OVERFLOW {
                self.consider(code, index, first);
            } else {
                self.consider_overflow(code, node, first);
            }
            options &= options - 1;
        }
    }

    #[inline(always)]
    fn apply_other_tables(&self, node: &Node, options: Options) -> Options {
        let tables = node.other_tables.iter();
        tables.fold(options, |rest, table| {
            rest & table.passed(&self.words, self.frame)
        })
    }

    /// Appends the transition's moves. Those of its process start at `first`.
    #[inline(always)]
    fn consider(&mut self, code: &Code, index: usize, first: usize) {
        let transition = &code.transitions[index];
        let wins = |earlier: &Move| transition.yields_to.contains(&earlier.mover.transition());
        if !transition.yields_to.is_empty() && self.moves[first..].iter().any(wins) {
            return;
        }
        let is_open = match &transition.guard {
            Guard::Open => true,
            Guard::Test(condition) => condition.get(self) != 0,
            Guard::Else => self.moves.len() == first,
            Guard::Removal => self.pid + 1 == self.processes.len(),
            Guard::Channel(touch) => self.can_communicate(code, index, *touch, false),
        };
        if is_open {
            self.moves.push(Move::alone(self.pid, index));
        }
    }

    #[cold]
    fn consider_overflow(&mut self, code: &Code, node: &Node, first: usize) {
        for index in node.transitions.clone().skip(OVERFLOW) {
            self.consider(code, index, first);
        }
    }

    /// The transition that the current process takes at a node inside a `d_step`.
    #[inline]
    pub fn first_move(&mut self, code: &Code, node: &Node) -> Option<Move> {
        let options =
            self.apply_other_tables(node, node.first_table.passed(&self.words, self.frame));
        let first = node.transitions.start;
        let mut candidates = node
            .transitions
            .clone()
            .skip(options.trailing_zeros() as usize);
        let index = candidates.find(|&index| {
            options >> (index - first).min(OVERFLOW) & 1 == 1
                && match &code.transitions[index].guard {
                    Guard::Test(condition) => condition.get(self) != 0,
                    Guard::Channel(touch) => self.can_communicate(code, index, *touch, true),
                    Guard::Open | Guard::Else | Guard::Removal => true,
                }
        })?;
        Some(Move::alone(self.pid, index))
    }

    pub fn can_move(&mut self, code: &Code, pid: Pid) -> bool {
        let first = self.moves.len();
        self.as_process(pid, |machine| {
            let node = machine.visit(code, pid);
            machine.find_moves(code, node);
        });
        self.moves.drain(first..).len() > 0
    }

    /// Whether no process can move without a timeout.
    pub fn is_blocked(&mut self) -> bool {
        let code = self.code.clone();
        let timeout = std::mem::replace(&mut self.timeout, false);
        let can_move = (0..self.processes.len()).any(|pid| self.can_move(&code, pid));
        self.timeout = timeout;
        !can_move
    }

    /// `enabled(pid)`
    pub fn is_enabled(&mut self, pid: Pid, span: Span) -> bool {
        if self.enabled_depth == MAX_ENABLED_DEPTH {
            self.error(
                "`enabled` depends on itself",
                span,
                format!("asked about process {pid}"),
            );
        }
        if self.fault.is_some() {
            return false;
        }
        self.enabled_depth += 1;
        let is_enabled = self.can_move(&self.code.clone(), pid);
        self.enabled_depth -= 1;
        is_enabled
    }
}
