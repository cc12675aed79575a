//! Finds the transitions that a process can take.

use lasso_diagnostics::Span;

use super::channels::{ChannelIndex, Sender};
use super::code::{Code, Guard, Node, Transition};
use super::machine::{Machine, Pid};
use super::operations::Operation;
use crate::program::Continuation;
use crate::reduce::Safety;

/// `enabled` may ask about a process whose guard asks about another, but not in a circle.
const MAX_ENABLED_DEPTH: u32 = 16;

#[derive(Clone, Copy)]
pub struct Half {
    pub pid: u8,
    pub transition: u32,
}

#[derive(Clone, Copy)]
pub struct Move {
    pub mover: Half,
    /// The receiver, in a rendezvous.
    pub partner: Option<Half>,
}

impl Half {
    fn new(pid: Pid, transition: usize) -> Self {
        Self {
            pid: pid as u8,
            transition: transition as u32,
        }
    }
}

impl Code {
    fn first_operation(&self, transition: &Transition) -> &Operation {
        &self.operations[transition.statements[0].index()]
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
    fn is_provided(&mut self, code: &Code, node: &Node) -> bool {
        !node.has_provided
            || code.creations[node.proctype.index()]
                .provided
                .as_ref()
                .is_none_or(|it| it.get(self) != 0)
    }

    /// Appends the moves of the current process, which is at `node`.
    #[inline(always)]
    pub fn find_moves(&mut self, code: &Code, node: &Node) {
        if !self.is_provided(code, node) {
            return;
        }
        let first = self.moves.len();
        for (index, transition) in node
            .transitions
            .clone()
            .zip(&code.transitions[node.transitions.clone()])
        {
            if !transition.filters.iter().all(|filter| filter.passes(self)) {
                continue;
            }
            let yields = |earlier: &Move| {
                transition
                    .yields_to
                    .contains(&(earlier.mover.transition as usize))
            };
            if !transition.yields_to.is_empty() && self.moves[first..].iter().any(yields) {
                continue;
            }
            let is_open = match &transition.guard {
                Guard::Open => true,
                Guard::Test(condition) => condition.get(self) != 0,
                Guard::Else => self.moves.len() == first,
                Guard::Removal => self.pid + 1 == self.processes.len(),
                Guard::Channel => self.can_communicate(code, node, index, false),
            };
            if is_open {
                self.moves.push(Move {
                    mover: Half::new(self.pid, index),
                    partner: None,
                });
            }
        }
    }

    /// The transition that the current process takes at a node inside a `d_step`.
    #[inline]
    pub fn first_move(&mut self, code: &Code, node: &Node) -> Option<Move> {
        let index = node.transitions.clone().find(|&index| {
            let transition = &code.transitions[index];
            transition.filters.iter().all(|filter| filter.passes(self))
                && match &transition.guard {
                    Guard::Test(condition) => condition.get(self) != 0,
                    Guard::Channel => self.can_communicate(code, node, index, true),
                    Guard::Open | Guard::Else | Guard::Removal => true,
                }
        })?;
        Some(Move {
            mover: Half::new(self.pid, index),
            partner: None,
        })
    }

    /// Whether a send or a receive can go ahead alone. A rendezvous cannot: its sender appends one
    /// move for each receiver.
    fn can_communicate(&mut self, code: &Code, node: &Node, index: usize, in_d_step: bool) -> bool {
        let transition = &code.transitions[index];
        let (end, channel, is_open) = match code.first_operation(transition) {
            Operation::Send(sender) => {
                let Some(channel) = sender.open(self) else {
                    return false;
                };
                let capacity = self.buffer(channel).capacity;
                if capacity == 0 && (in_d_step || transition.then == Continuation::DStep) {
                    let label = "the receiver would have to move in the middle of it";
                    self.error(
                        "a `d_step` cannot send on a rendezvous channel",
                        sender.channel.span,
                        label,
                    );
                } else if capacity == 0 {
                    self.find_receivers(code, sender, channel, index);
                }
                (0, channel, self.length(channel) < capacity)
            }
            Operation::Receive(matcher, _) => {
                let Some(channel) = matcher.open(self) else {
                    return false;
                };
                (1, channel, matcher.find(self, channel).is_some())
            }
            _ => unreachable!("only a send or a receive has this guard"),
        };
        if let Some(users) = code
            .channel_users
            .as_ref()
            .filter(|_| self.buffer(channel).capacity > 0)
        {
            users[end].note(channel, self.pid, node.safety == Safety::Exclusive);
        }
        is_open
    }

    fn find_receivers(
        &mut self,
        code: &Code,
        sender: &Sender,
        channel: ChannelIndex,
        index: usize,
    ) {
        let mover = Half::new(self.pid, index);
        sender.compose(self, channel);
        let message = std::mem::take(&mut self.message);
        for pid in (0..self.processes.len()).filter(|&pid| pid != usize::from(mover.pid)) {
            let node = self.visit(code, pid);
            if !node.receives || !self.is_provided(code, node) {
                continue;
            }
            let first = self.moves.len();
            for index in node.transitions.clone() {
                let transition = &code.transitions[index];
                let Operation::Receive(matcher, _) = code.first_operation(transition) else {
                    continue;
                };
                let mut rivals = self.moves[first..]
                    .iter()
                    .filter_map(|earlier| earlier.partner);
                if !rivals.any(|rival| transition.yields_to.contains(&(rival.transition as usize)))
                    && matcher.open(self) == Some(channel)
                    && matcher.accepts(self, &message)
                {
                    self.moves.push(Move {
                        mover,
                        partner: Some(Half::new(pid, index)),
                    });
                }
            }
        }
        self.message = message;
        self.switch_to(mover.pid.into());
    }

    /// Whether the current process's steps at `node` are independent of all that others can do.
    #[inline]
    pub fn is_safe(&mut self, code: &Code, node: &Node) -> bool {
        match node.safety {
            Safety::Unsafe => false,
            Safety::Local => true,
            Safety::Exclusive => {
                code.transitions[node.transitions.clone()]
                    .iter()
                    .all(|transition| {
                        let (address, sends) = match code.first_operation(transition) {
                            Operation::Send(sender) => (&sender.channel, true),
                            Operation::Receive(matcher, _) => (&matcher.channel, false),
                            _ => return true,
                        };
                        // An error here might lie behind an escape; if not, `find_moves` meets it again.
                        let channel = self.open(address);
                        if self.fault.take().is_some() {
                            return false;
                        }
                        // The channel of a younger process may vanish before this one moves.
                        channel
                            .filter(|&channel| self.channels[channel].frame <= self.frame)
                            .is_some_and(|channel| {
                                let length = self.length(channel);
                                if sends {
                                    length < self.buffer(channel).capacity
                                } else {
                                    length > 0
                                }
                            })
                    })
            }
        }
    }

    pub fn can_move(&mut self, code: &Code, pid: Pid) -> bool {
        let first = self.moves.len();
        self.as_process(pid, |machine| {
            let node = machine.visit(code, pid);
            machine.find_moves(code, node);
        });
        self.moves.drain(first..).len() > 0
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
