//! Where each value lies among the bits of a state.
//!
//! A state is the hidden globals, padded to whole words; the other globals; and one frame for each
//! process, oldest first. A frame starts with the process's location, which also tells its type,
//! and location 0 ends the list. Every width is a power of two and every value is aligned to its
//! width, so none straddles two words.

use std::collections::BTreeMap;

use lasso_engine::base::words::Word;

use crate::program::{
    Continuation, Initial, Initializer, Meaning, ProctypeId, Program, Scalar, VariableId,
};

/// A value, or the first of an array of them. The default has no bits, and reads as zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cell {
    pub offset: u32,
    /// All ones if `offset` counts from a process's frame, or else zero.
    frame_mask: u32,
    pub width: u32,
    mask: u32,
    /// The sign bit, for a signed value.
    sign: u32,
}

impl Cell {
    #[inline(always)]
    pub fn position(&self, frame: u32) -> u32 {
        self.offset + (frame & self.frame_mask)
    }

    #[inline(always)]
    pub fn element(self, index: u32) -> Self {
        Self {
            offset: self.offset + index * self.width,
            ..self
        }
    }

    #[inline(always)]
    pub fn load(&self, words: &[Word], frame: u32) -> i32 {
        let position = self.position(frame);
        self.cut((words[position as usize / 64] >> (position % 64)) as i32)
    }

    #[inline(always)]
    pub fn store(&self, words: &mut [Word], frame: u32, value: i32) {
        let position = self.position(frame);
        let word = &mut words[position as usize / 64];
        *word &= !(Word::from(self.mask) << (position % 64));
        *word |= Word::from(value.cast_unsigned() & self.mask) << (position % 64);
    }

    /// What is left of a value once it has been stored here.
    #[inline(always)]
    pub fn cut(&self, value: i32) -> i32 {
        ((value.cast_unsigned() & self.mask) ^ self.sign)
            .wrapping_sub(self.sign)
            .cast_signed()
    }
}

/// Zeroes this many bits from a position on.
#[inline]
pub fn clear(words: &mut [Word], mut position: u32, bits: u32) {
    let end = position + bits;
    while position < end {
        let count = (64 - position % 64).min(end - position);
        words[position as usize / 64] &= !(Word::MAX >> (64 - count) << (position % 64));
        position += count;
    }
}

/// The storage of one channel. Each field is an array with an element for each message.
#[derive(Debug)]
pub struct Buffer {
    /// The variable and its element that the channel was declared as.
    pub variable: VariableId,
    pub element: u32,
    pub channel_type: usize,
    pub capacity: u32,
    pub length: Cell,
    pub fields: Vec<Cell>,
}

#[derive(Debug, Default)]
pub struct Frame {
    pub bits: u32,
    pub priority: Cell,
    /// Indices of buffers.
    pub buffers: std::ops::Range<usize>,
}

#[derive(Debug, Default)]
pub struct Layout {
    pub variables: Vec<Cell>,
    /// Those of the globals come first.
    pub buffers: Vec<Buffer>,
    pub global_buffers: usize,
    pub frames: Vec<Frame>,
    /// A location, at the start of a frame.
    pub location: Cell,
    /// The frames of the claim and the trace assertion, which hold only a location.
    pub claim: u32,
    pub monitor: u32,
    pub last_mover: Option<Cell>,
    pub hidden_words: usize,
    pub first_frame: u32,
}

/// What a cell is for.
#[derive(Clone, Copy)]
enum Slot {
    Variable(VariableId),
    Length(usize),
    Field(usize, usize),
    Priority(ProctypeId),
    Claim,
    Monitor,
    LastMover,
}

/// The arrays to be placed in one region, by width.
#[derive(Default)]
struct Region(BTreeMap<u32, Vec<(Slot, Scalar, u32)>>);

impl Region {
    fn add(&mut self, slot: Slot, scalar: Scalar, elements: u32) {
        self.0
            .entry(scalar.bits.next_power_of_two())
            .or_default()
            .push((slot, scalar, elements));
    }

    fn widest(&self) -> u32 {
        self.0.keys().next_back().copied().unwrap_or(1)
    }

    /// Takes the widest array that is aligned at this offset.
    fn take(&mut self, offset: u32) -> Option<(Slot, Scalar, u32)> {
        let mut aligned = self
            .0
            .iter_mut()
            .rev()
            .filter(|(width, _)| offset.is_multiple_of(**width));
        aligned.find_map(|(_, arrays)| arrays.pop())
    }

    fn is_empty(&self) -> bool {
        self.0.values().all(Vec::is_empty)
    }
}

fn cell(scalar: Scalar, offset: u32, is_local: bool) -> Cell {
    Cell {
        offset,
        frame_mask: if is_local { u32::MAX } else { 0 },
        width: scalar.bits.next_power_of_two(),
        mask: u32::MAX >> (32 - scalar.bits),
        sign: u32::from(scalar.meaning == Meaning::Signed) << (scalar.bits - 1),
    }
}

fn counter(max: u32) -> Scalar {
    Scalar::unsigned(max.max(1).ilog2() + 1)
}

impl Layout {
    pub fn new(program: &Program, has_claim: bool, has_last_mover: bool) -> Self {
        let resting = program
            .locations
            .iter()
            .filter(|it| it.within != Continuation::DStep)
            .count();
        let location = counter(resting as u32 - 1);
        let mut layout = Self {
            location: cell(location, 0, true),
            ..Self::default()
        };
        layout
            .variables
            .resize(program.variables.len(), Cell::default());

        let (mut hidden, mut globals) = (Region::default(), Region::default());
        let mut frames: Vec<Region> = program
            .proctypes
            .iter()
            .map(|_| Region::default())
            .collect();
        for (id, variable) in (0..).map(VariableId).zip(&program.variables) {
            let region = match variable.owner {
                Some(owner) => &mut frames[owner.index()],
                None if variable.is_hidden => &mut hidden,
                None => &mut globals,
            };
            region.add(Slot::Variable(id), variable.scalar, variable.elements());
        }
        globals.add(Slot::Claim, location, u32::from(has_claim));
        globals.add(
            Slot::Monitor,
            location,
            u32::from(program.trace_assertion().is_some()),
        );
        if has_last_mover {
            globals.add(Slot::LastMover, Scalar::BYTE, 1);
        }
        layout.add_buffers(program, &program.initializers, &mut globals);
        layout.global_buffers = layout.buffers.len();
        for (id, region) in program.proctype_ids().zip(&mut frames) {
            let first = layout.buffers.len();
            layout.add_buffers(program, &program.proctypes[id].initializers, region);
            layout.frames.push(Frame {
                buffers: first..layout.buffers.len(),
                ..Frame::default()
            });
            if program.uses_priorities {
                region.add(Slot::Priority(id), Scalar::BYTE, 1);
            }
        }

        let location_width = layout.location.width;
        let alignment = frames
            .iter()
            .map(Region::widest)
            .fold(location_width, u32::max);
        let hidden_bits = layout.place(hidden, 0, false).next_multiple_of(64);
        layout.hidden_words = hidden_bits as usize / 64;
        layout.first_frame = layout
            .place(globals, hidden_bits, false)
            // The default cell reads the first word, so there always is one.
            .max(1)
            .next_multiple_of(alignment);
        for (index, region) in frames.into_iter().enumerate() {
            layout.frames[index].bits = layout
                .place(region, location_width, true)
                .next_multiple_of(alignment);
        }
        layout
    }

    fn add_buffers(
        &mut self,
        program: &Program,
        initializers: &[Initializer],
        region: &mut Region,
    ) {
        for &Initializer {
            variable,
            ref initial,
            ..
        } in initializers
        {
            let &Initial::Channel(channel_type) = initial else {
                continue;
            };
            let declared = &program.channel_types[channel_type];
            let capacity = declared.capacity;
            for element in 0..program.variables[variable].elements() {
                let buffer = self.buffers.len();
                region.add(Slot::Length(buffer), counter(capacity), capacity.min(1));
                for (field, &scalar) in declared.fields.iter().enumerate() {
                    region.add(Slot::Field(buffer, field), scalar, capacity);
                }
                let fields = vec![Cell::default(); declared.fields.len()];
                let length = Cell::default();
                self.buffers.push(Buffer {
                    variable,
                    element,
                    channel_type,
                    capacity,
                    length,
                    fields,
                });
            }
        }
    }

    /// Places a region from this offset on, and gives its end.
    fn place(&mut self, mut region: Region, mut offset: u32, is_local: bool) -> u32 {
        while !region.is_empty() {
            let Some((slot, scalar, elements)) = region.take(offset) else {
                offset += 1;
                continue;
            };
            let cell = cell(scalar, offset, is_local);
            match slot {
                Slot::Variable(variable) => self.variables[variable.index()] = cell,
                Slot::Length(buffer) => self.buffers[buffer].length = cell,
                Slot::Field(buffer, field) => self.buffers[buffer].fields[field] = cell,
                Slot::Priority(proctype) => self.frames[proctype.index()].priority = cell,
                Slot::Claim => self.claim = offset,
                Slot::Monitor => self.monitor = offset,
                Slot::LastMover => self.last_mover = Some(cell),
            }
            offset += elements * cell.width;
        }
        offset
    }
}
