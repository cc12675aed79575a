//! Decides whether sends and receives can go ahead, and with whom.

use super::channels::{ChannelIndex, Port, Sender};
use super::moves::{Half, Move};
use super::nodes::{Node, Transition, channel_bit};
use super::operations::Operation;
use super::ownership::Touch;
use super::{Code, Machine, Pid};
use crate::program::Continuation;
use crate::reduce::{End, Safety};

impl Code {
    #[inline]
    fn first_operation(&self, transition: &Transition) -> &Operation {
        &self.operations[transition.statements[0].index()]
    }
}

impl Machine {
    /// Whether a send or a receive can go ahead alone. A rendezvous cannot: its sender appends one
    /// move for each receiver.
    pub fn can_communicate(
        &mut self,
        code: &Code,
        index: usize,
        touch: Touch,
        in_d_step: bool,
    ) -> bool {
        let transition = &code.transitions[index];
        let (end, channel, is_open) = match code.first_operation(transition) {
            Operation::Send(sender) => {
                let Some(channel) = sender.open(self) else {
                    return false;
                };
                let capacity = self.buffer(channel).capacity;
                if capacity == 0 && (in_d_step || transition.then == Continuation::DStep) {
                    let message = "a `d_step` cannot send on a rendezvous channel";
                    let label = "the receiver would have to move in the middle of it";
                    self.error(message, sender.channel.address.span, label);
                } else if capacity == 0 {
                    self.find_receivers(code, sender, channel, index);
                }
                (End::Send, channel, self.length(channel) < capacity)
            }
            Operation::Receive(matcher, _) => {
                let Some(channel) = matcher.open(self) else {
                    return false;
                };
                (End::Receive, channel, matcher.find(self, channel).is_some())
            }
            _ => unreachable!("only a send or a receive has this guard"),
        };
        if let Some(ownership) = &code.ownership
            && self.buffer(channel).capacity > 0
            && !self.is_probing
        {
            ownership.note_use(end, channel, self.pid, touch);
        }
        is_open
    }

    #[inline]
    fn find_receivers(
        &mut self,
        code: &Code,
        sender: &Sender,
        channel: ChannelIndex,
        index: usize,
    ) {
        let mover = Half::new(self.pid, index);
        sender.compose(self, channel);
        for pid in 0..self.processes.len() {
            let node = &code.nodes[self.location_at(self.processes[pid].frame).index()];
            if node.listens & channel_bit(channel) != 0 && pid != mover.pid() {
                self.as_process(pid, |it| it.offer(code, node, channel, mover));
            }
        }
    }

    /// Appends a move for each receive of the current process that takes the current message.
    fn offer(&mut self, code: &Code, node: &Node, channel: ChannelIndex, mover: Half) {
        if !self.is_provided(code, node) {
            return;
        }
        let message = std::mem::take(&mut self.message);
        let first = self.moves.len();
        for &(index, fixed) in &node.receives {
            if fixed.is_some_and(|other| other != channel) {
                continue;
            }
            let transition = &code.transitions[index];
            let mut rivals = self.moves[first..]
                .iter()
                .filter_map(|earlier| earlier.partner());
            if let Operation::Receive(matcher, _) = code.first_operation(transition)
                && !rivals.any(|rival| transition.yields_to.contains(&rival.transition()))
                && matcher.open(self) == Some(channel)
                && matcher.accepts(self, &message)
            {
                self.moves
                    .push(Move::rendezvous(mover, Half::new(self.pid, index)));
            }
        }
        self.message = message;
    }

    /// Makes the process the current one, and gives its node, if its steps there are independent of
    /// all that others can do.
    #[inline(always)]
    pub fn visit_if_safe<'a>(&mut self, code: &'a Code, pid: Pid) -> Option<&'a Node> {
        let node = &code.nodes[self.location_at(self.processes.get(pid)?.frame).index()];
        if node.safety == Safety::Unsafe {
            return None;
        }
        self.switch_to(pid);
        let mut ends = node.channel_ends.iter();
        ends.all(|(end, port)| self.is_ready(code, *end, port))
            .then_some(node)
    }

    /// Whether the end is the process's own, and need not wait for the other.
    #[inline]
    fn is_ready(&mut self, code: &Code, end: End, port: &Port) -> bool {
        let channel = self.peek(port);
        if self.fault.is_some() {
            // The error might lie behind an escape; if not, `find_moves` meets it again.
            self.fault = None;
            return false;
        }
        let Some((channel, ownership)) = channel.zip(code.ownership.as_ref()) else {
            return false;
        };
        // The channel of a younger process may vanish before this one moves.
        let is_lasting = self.channels[channel].frame <= self.frame;
        is_lasting
            && ownership.is_trusted(end, channel)
            && match end {
                End::Send => self.length(channel) < self.buffer(channel).capacity,
                End::Receive => self.length(channel) > 0,
            }
    }
}
