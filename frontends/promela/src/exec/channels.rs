//! Sends, receives and polls.

use std::sync::atomic::{AtomicU32, Ordering};

use super::layout::Buffer;
use super::machine::{Channel, Machine, Pid};
use super::values::{Address, Compiler, Value};
use crate::program::{Field, Pattern};

/// A position in `Machine::channels`.
pub type ChannelIndex = usize;

pub struct Sender {
    pub channel: Address,
    pub values: Box<[Value]>,
    pub is_sorted: bool,
}

pub struct Matcher {
    pub channel: Address,
    pub fields: usize,
    /// Each with the position of its field.
    expected: Box<[(usize, Value)]>,
    stores: Box<[(usize, Address)]>,
    is_random: bool,
}

impl Machine {
    #[inline]
    pub fn open(&mut self, address: &Address) -> Option<ChannelIndex> {
        let number = address.get(self);
        let index = (number as usize).wrapping_sub(1);
        if index < self.channels.len() {
            return Some(index);
        }
        let label = match number {
            0 => "it has not been given one, as by `= [1] of { byte }`",
            _ => "its channel ended with the process that declared it",
        };
        self.error("this variable holds no channel", address.span, label);
        None
    }

    /// Like `open`, for a statement that has this many fields.
    #[inline]
    pub fn open_for(&mut self, address: &Address, fields: usize) -> Option<ChannelIndex> {
        let channel = self.open(address)?;
        if self.buffer(channel).fields.len() != fields {
            self.wrong_field_count(channel, address, fields);
            return None;
        }
        Some(channel)
    }

    #[cold]
    fn wrong_field_count(&mut self, channel: ChannelIndex, address: &Address, fields: usize) {
        let message = format!(
            "this channel's messages have {} field(s)",
            self.buffer(channel).fields.len()
        );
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
    #[inline]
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
            channel: compiler.address(&pattern.channel),
            fields: pattern.fields.len(),
            expected: expected.into(),
            stores: stores.into(),
            is_random: pattern.is_random,
        }
    }

    #[inline]
    pub fn open(&self, machine: &mut Machine) -> Option<ChannelIndex> {
        machine.open_for(&self.channel, self.fields)
    }

    /// The slot of the message that a receive would take.
    #[inline]
    pub fn find(&self, machine: &mut Machine, channel: ChannelIndex) -> Option<u32> {
        let length = machine.length(channel);
        (0..if self.is_random {
            length
        } else {
            length.min(1)
        })
            .find(|&slot| {
                let mut expected = self.expected.iter();
                expected.all(|(field, value)| {
                    value.get(machine) == machine.field(channel, slot, *field)
                })
            })
    }

    pub fn accepts(&self, machine: &mut Machine, message: &[i32]) -> bool {
        self.expected
            .iter()
            .all(|(field, value)| Some(&value.get(machine)) == message.get(*field))
    }

    /// A poll may leave out the last fields.
    pub fn poll(&self, machine: &mut Machine) -> bool {
        let Some(channel) = machine.open(&self.channel) else {
            return false;
        };
        let buffer = machine.buffer(channel);
        if buffer.capacity == 0 {
            self.cannot_poll(machine);
        } else if buffer.fields.len() < self.fields {
            machine.wrong_field_count(channel, &self.channel, self.fields);
        } else {
            return self.find(machine, channel).is_some();
        }
        false
    }

    fn cannot_poll(&self, machine: &mut Machine) {
        let label = "it never holds a message";
        machine.error(
            "a rendezvous channel cannot be polled",
            self.channel.span,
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

/// Who has tried to use one end of each channel, anywhere in the search. `xs` and `xr` are not taken
/// on trust: a search that relied on a false one is of no worth, and this tells.
pub struct EndUsers([AtomicU32; 256]);

impl EndUsers {
    const PID: u32 = 0xff;
    const SHARED: u32 = 1 << 8;
    const RELIED_ON: u32 = 1 << 9;

    pub fn new() -> Self {
        Self([const { AtomicU32::new(0) }; 256])
    }

    #[inline]
    pub fn note(&self, channel: ChannelIndex, pid: Pid, relies: bool) {
        let user = pid as u32 + 1;
        // Nearly always nothing changes, and then nothing is written.
        _ = self.0[channel].fetch_update(Ordering::Relaxed, Ordering::Relaxed, |old| {
            let first = old & Self::PID;
            let users = if first == 0 || first == user {
                user
            } else {
                Self::SHARED
            };
            let new = old | users | if relies { Self::RELIED_ON } else { 0 };
            (new != old).then_some(new)
        });
    }

    pub fn is_contradicted(&self) -> bool {
        let both = Self::SHARED | Self::RELIED_ON;
        self.0
            .iter()
            .any(|users| users.load(Ordering::Relaxed) & both == both)
    }
}
