//! Sends, receives and polls.

use super::layout::Buffer;
use super::value::address::Address;
use super::value::{Compiler, Value};
use super::{Channel, Machine};
use crate::program::{Field, Pattern, Place};

/// A position in `Machine::channels`.
pub type ChannelIndex = usize;

/// Where a statement finds its channel.
pub struct Port {
    pub address: Address,
    /// The channel, if it is always the same.
    pub fixed: Option<ChannelIndex>,
}

impl Compiler<'_> {
    pub fn port(self, place: &Place) -> Port {
        Port {
            address: self.address(place),
            fixed: self.fixed_channels.index(self.program, place),
        }
    }
}

pub struct Sender {
    pub channel: Port,
    pub values: Box<[Value]>,
    pub is_sorted: bool,
}

pub struct Matcher {
    pub channel: Port,
    pub fields: usize,
    /// Each with the position of its field.
    expected: Box<[(usize, Value)]>,
    stores: Box<[(usize, Address)]>,
    is_random: bool,
}

impl Machine {
    /// The port's channel, with no fault if it has none.
    #[inline(always)]
    pub fn peek(&mut self, port: &Port) -> Option<ChannelIndex> {
        port.fixed.or_else(
            #[inline(always)]
            || {
                let index = (port.address.get(self) as usize).wrapping_sub(1);
                (index < self.channels.len()).then_some(index)
            },
        )
    }

    #[inline(always)]
    fn open(&mut self, port: &Port) -> Option<ChannelIndex> {
        let channel = self.peek(port);
        if channel.is_none() {
            self.no_channel(&port.address);
        }
        channel
    }

    /// Like `open`, for a look at the channel's length or its messages.
    #[inline]
    pub fn probe(&mut self, port: &Port) -> Option<ChannelIndex> {
        let channel = self.open(port)?;
        if let Some(ownership) = self.code.ownership.as_ref().filter(|_| !self.is_probing) {
            ownership.note_probe(channel);
        }
        Some(channel)
    }

    /// Like `open`, for a statement that has this many fields.
    #[inline(always)]
    fn open_for(&mut self, port: &Port, fields: usize) -> Option<ChannelIndex> {
        let channel = self.open(port)?;
        if self.buffer(channel).fields.len() != fields {
            self.wrong_field_count(channel, &port.address, fields);
            return None;
        }
        Some(channel)
    }

    #[cold]
    fn no_channel(&mut self, address: &Address) {
        let label = match address.get(self) {
            0 => "it has not been given one, as by `= [1] of { byte }`",
            _ => "its channel ended with the process that declared it",
        };
        self.error("this variable holds no channel", address.span, label);
    }

    #[cold]
    fn wrong_field_count(&mut self, channel: ChannelIndex, address: &Address, fields: usize) {
        let expected = self.buffer(channel).fields.len();
        let message = format!("this channel's messages have {expected} field(s)");
        self.error(message, address.span, format!("used with {fields}"));
    }

    #[inline]
    pub fn buffer(&self, channel: ChannelIndex) -> &Buffer {
        &self.code.layout.buffers[self.channels[channel].buffer]
    }

    #[inline]
    pub fn length(&self, channel: ChannelIndex) -> u32 {
        match self.buffer(channel) {
            Buffer { capacity: 0, .. } => 0,
            buffer => buffer
                .length
                .load(&self.words, self.channels[channel].frame)
                .cast_unsigned(),
        }
    }

    #[inline]
    pub fn field(&self, channel: ChannelIndex, slot: u32, field: usize) -> i32 {
        self.buffer(channel).fields[field]
            .element(slot)
            .load(&self.words, self.channels[channel].frame)
    }

    /// Puts the current message into the buffer, which has room.
    fn insert(&mut self, channel: ChannelIndex, is_sorted: bool) {
        let length = self.length(channel);
        let is_greater = |&slot: &u32| {
            let stored = (0..self.message.len()).map(|field| self.field(channel, slot, field));
            stored.gt(self.message.iter().copied())
        };
        let slot = if is_sorted {
            (0..length).find(is_greater).unwrap_or(length)
        } else {
            length
        };
        let Channel { buffer, frame } = self.channels[channel];
        let buffer = &self.code.layout.buffers[buffer];
        for (field, &value) in buffer.fields.iter().zip(&self.message) {
            for later in (slot..length).rev() {
                let moved = field.element(later).load(&self.words, frame);
                field
                    .element(later + 1)
                    .store(&mut self.words, frame, moved);
            }
            field.element(slot).store(&mut self.words, frame, value);
        }
        buffer
            .length
            .store(&mut self.words, frame, length.cast_signed() + 1);
    }

    /// Makes a stored message the current one. A slot that is left empty is zeroed.
    fn fetch(&mut self, channel: ChannelIndex, slot: u32, removes: bool) {
        let last = self.length(channel) - 1;
        let Channel { buffer, frame } = self.channels[channel];
        let buffer = &self.code.layout.buffers[buffer];
        self.message.clear();
        self.message.extend(
            buffer
                .fields
                .iter()
                .map(|field| field.element(slot).load(&self.words, frame)),
        );
        if !removes {
            return;
        }
        for field in &buffer.fields {
            for earlier in slot..last {
                let moved = field.element(earlier + 1).load(&self.words, frame);
                field.element(earlier).store(&mut self.words, frame, moved);
            }
            field.element(last).store(&mut self.words, frame, 0);
        }
        buffer
            .length
            .store(&mut self.words, frame, last.cast_signed());
    }
}

impl Sender {
    #[inline(always)]
    pub fn open(&self, machine: &mut Machine) -> Option<ChannelIndex> {
        machine.open_for(&self.channel, self.values.len())
    }

    /// Makes the values, cut to the channel's types, the current message.
    pub fn compose(&self, machine: &mut Machine, channel: ChannelIndex) {
        let mut message = std::mem::take(&mut machine.message);
        message.clear();
        for (field, value) in self.values.iter().enumerate() {
            let value = value.get(machine);
            message.push(machine.buffer(channel).fields[field].cut(value));
        }
        machine.message = message;
    }

    /// On a rendezvous channel, the message stays current for the receive that follows.
    pub fn send(&self, machine: &mut Machine) -> Option<ChannelIndex> {
        let channel = self.open(machine)?;
        self.compose(machine, channel);
        if machine.buffer(channel).capacity > 0 {
            machine.insert(channel, self.is_sorted);
        }
        Some(channel)
    }
}

impl Matcher {
    pub fn new(compiler: Compiler, pattern: &Pattern) -> Self {
        let (mut expected, mut stores) = (Vec::new(), Vec::new());
        for (position, field) in pattern.fields.iter().enumerate() {
            match field {
                Field::Match(value) => expected.push((position, compiler.value(value))),
                Field::Store(place) => stores.push((position, compiler.address(place))),
                Field::Ignore => {}
            }
        }
        Self {
            channel: compiler.port(&pattern.channel),
            fields: pattern.fields.len(),
            expected: expected.into(),
            stores: stores.into(),
            is_random: pattern.is_random,
        }
    }

    #[inline(always)]
    pub fn open(&self, machine: &mut Machine) -> Option<ChannelIndex> {
        machine.open_for(&self.channel, self.fields)
    }

    /// The slot of the message that a receive would take.
    #[inline]
    pub fn find(&self, machine: &mut Machine, channel: ChannelIndex) -> Option<u32> {
        let length = machine.length(channel);
        let slots = if self.is_random {
            length
        } else {
            length.min(1)
        };
        (0..slots).find(|&slot| {
            let mut expected = self.expected.iter();
            expected
                .all(|(field, value)| value.get(machine) == machine.field(channel, slot, *field))
        })
    }

    pub fn accepts(&self, machine: &mut Machine, message: &[i32]) -> bool {
        self.expected
            .iter()
            .all(|(field, value)| Some(&value.get(machine)) == message.get(*field))
    }

    /// A poll may leave out the last fields.
    pub fn poll(&self, machine: &mut Machine) -> bool {
        let Some(channel) = machine.probe(&self.channel) else {
            return false;
        };
        let buffer = machine.buffer(channel);
        if buffer.capacity == 0 {
            self.cannot_poll(machine);
        } else if buffer.fields.len() < self.fields {
            machine.wrong_field_count(channel, &self.channel.address, self.fields);
        } else {
            return self.find(machine, channel).is_some();
        }
        false
    }

    fn cannot_poll(&self, machine: &mut Machine) {
        let label = "it never holds a message";
        machine.error(
            "a rendezvous channel cannot be polled",
            self.channel.address.span,
            label,
        );
    }

    /// On a rendezvous channel, this takes the current message.
    pub fn receive(&self, machine: &mut Machine, removes: bool) -> Option<ChannelIndex> {
        let channel = self.open(machine)?;
        if machine.buffer(channel).capacity > 0 {
            let slot = self.find(machine, channel)?;
            machine.fetch(channel, slot, removes);
        } else if !removes {
            self.cannot_poll(machine);
        }
        let message = std::mem::take(&mut machine.message);
        for (field, address) in &self.stores {
            address.set(machine, message[*field]);
        }
        machine.message = message;
        Some(channel)
    }
}
