//! A worker's access to packed states. It records what was read, for the caches.

use std::hash::BuildHasher;
use std::sync::Arc;

use lasso_engine::base::words::{Word, assign};
use rustc_hash::FxBuildHasher;

use super::changes::Changes;
use super::packing::{Admission, Members, add_bits, nibble_at};
use super::{Answers, Form, Layout, Mask, Packing, Part, Patch, Question, Slot};
use super::{Topic, differs};
use crate::value::{Permanent, Pool, Value};

/// A set of up to this many nibbles is read nibble by nibble, which a cache follows fastest.
const SMALL_SET_NIBBLES: usize = 2;
const FIRST_VALUES: u32 = 1 << 12;
const RECENT_ELEMENTS: usize = 1 << 10;
const RECENT_CODES: usize = 1 << 12;

/// One thing that an evaluation read of the state, or of the primed state.
#[derive(Clone, Debug)]
pub enum Asked {
    /// These `bits` of the answer.
    Bits { question: Question, bits: u8 },
    /// Which elements a set has, apart from those that were `ignored`: given all that was asked
    /// before, their presence makes no difference.
    Scan {
        slot: Slot,
        primed: bool,
        ignored: Mask,
    },
}

#[derive(Clone, Copy, Default)]
struct Known {
    evaluation: u64,
    bits: u32,
    depth: u32,
}

pub struct Reader {
    pub layout: &'static Layout,
    pub packing: Arc<Packing>,
    pub words: [Vec<Word>; 2],
    /// Kept up by whoever consults a cache.
    pub answers: Answers,
    pub is_recording: bool,
    pub path: Vec<Asked>,
    /// How long a prefix of `path` the current computation has depended on.
    pub depth: u32,
    /// The runs of nibbles that were taken to be complete.
    pub relied_on: Vec<Part>,
    changes: Changes,
    evaluation: u64,
    /// For each nibble, and for the code of each slot.
    known: Vec<[Known; 3]>,
    known_codes: Vec<[Known; 2]>,
    /// For each slot, a copy of the start of its dictionary, which is quicker to read.
    first_values: Vec<Vec<Permanent>>,
    recent_codes: Vec<(Slot, Permanent, u32)>,
    /// Each with the version of the packing.
    recent_elements: Vec<((Slot, Permanent, usize), Admission)>,
}

impl Reader {
    pub fn new(layout: &'static Layout) -> Self {
        Self {
            layout,
            packing: layout.packing(),
            words: Default::default(),
            answers: Answers::default(),
            is_recording: false,
            path: Vec::new(),
            depth: 0,
            relied_on: Vec::new(),
            changes: Changes::default(),
            evaluation: 0,
            known: Vec::new(),
            known_codes: vec![Default::default(); layout.shape.len()],
            first_values: vec![Vec::new(); layout.shape.len()],
            recent_elements: vec![((0, Permanent::NONE, 0), Admission::Refused); RECENT_ELEMENTS],
            recent_codes: vec![(0, Permanent::NONE, 0); RECENT_CODES],
        }
    }

    /// Picks up the bits that other workers have added, which the next state may use.
    #[inline]
    pub fn catch_up(&mut self) {
        if self.layout.version() != self.packing.version {
            self.packing = self.layout.packing();
        }
    }

    #[inline]
    pub fn begin(&mut self, states: [&[Word]; 2], is_recording: bool) {
        for (own, given) in self.words.iter_mut().zip(states) {
            assign(own, given);
        }
        self.changes.clear();
        self.restart_path(is_recording);
    }

    /// Forgets what has been read.
    #[inline]
    pub fn restart_path(&mut self, is_recording: bool) {
        self.is_recording = is_recording;
        self.path.clear();
        self.relied_on.clear();
        self.depth = 0;
        self.evaluation += 1;
    }

    /// Makes `answers` those of these states. The second counts only in a pair.
    #[inline(always)]
    pub fn load_answers(&mut self, states: [&[Word]; 2], is_pair: bool) {
        self.answers.load(states, is_pair, &self.packing);
    }

    #[inline]
    pub fn states(&self) -> [&[Word]; 2] {
        [&self.words[0], &self.words[1]]
    }

    #[inline]
    pub fn form(&self, slot: Slot) -> &'static Form {
        self.layout.shape.form(slot)
    }

    fn record(&mut self, asked: Asked) {
        self.path.push(asked);
        self.depth = self.path.len() as u32;
    }

    #[inline]
    fn rely_on(&mut self, part: Part) {
        if self.is_recording && self.relied_on.last() != Some(&part) {
            self.relied_on.push(part);
        }
    }

    fn note(&mut self, nibble: u32, topic: Topic, bits: u32) {
        if self.known.len() <= nibble as usize {
            self.known.resize(nibble as usize + 1, Default::default());
        }
        let known = &mut self.known[nibble as usize][topic as usize];
        if known.evaluation != self.evaluation {
            *known = Known {
                evaluation: self.evaluation,
                bits: 0,
                depth: 0,
            };
        }
        if bits & !known.bits == 0 {
            self.depth = self.depth.max(known.depth);
        } else {
            known.bits |= bits;
            known.depth = self.path.len() as u32 + 1;
            let question = Question::nibble(nibble, topic);
            self.record(Asked::Bits {
                question,
                bits: bits as u8,
            });
        }
    }

    /// The slot's value if it is stored whole, and `None` if it has its usual form.
    #[inline(always)]
    pub fn whole(&mut self, slot: Slot, primed: bool) -> Option<Permanent> {
        if self.is_recording {
            self.note_code(slot, primed);
        }
        let code = self.packing.code(slot, &self.words[usize::from(primed)]);
        let index = code.checked_sub(1)? as usize;
        let known = self.first_values[slot as usize].get(index).copied();
        Some(known.unwrap_or_else(|| self.later_value(slot, code)))
    }

    #[inline(never)]
    fn later_value(&mut self, slot: Slot, code: u32) -> Permanent {
        let values = &mut self.first_values[slot as usize];
        if code <= FIRST_VALUES {
            let next = (values.len() as u32 + 1..).map_while(|it| self.layout.try_value(slot, it));
            values.extend(next.take(code as usize - values.len()));
        }
        self.layout.value(slot, code)
    }

    #[inline]
    fn note_code(&mut self, slot: Slot, primed: bool) {
        let known = self.known_codes[slot as usize][usize::from(primed)];
        match known.evaluation == self.evaluation {
            true => self.depth = self.depth.max(known.depth),
            false => self.note_new_code(slot, primed),
        }
    }

    fn note_new_code(&mut self, slot: Slot, primed: bool) {
        let outer_depth = std::mem::take(&mut self.depth);
        self.rely_on(Part::Code(slot));
        // Codes that were handed out together are used together, and so share the last node.
        for index in (0..self.packing.slot(slot).code.len()).rev() {
            self.note(self.packing.slot(slot).code[index], Topic::of(primed), 0xf);
        }
        self.known_codes[slot as usize][usize::from(primed)] = Known {
            evaluation: self.evaluation,
            bits: 0,
            depth: self.depth,
        };
        self.depth = self.depth.max(outer_depth);
    }

    pub fn is_changed(&mut self, slot: Slot) -> bool {
        if self.is_recording {
            self.note(slot / 4, Topic::Changes, 0xf);
        }
        differs(
            &self.packing.slot(slot).mask,
            &self.words[0],
            &self.words[1],
        )
    }

    #[inline]
    fn admission(&mut self, slot: Slot, element: Value) -> Admission {
        let Some(permanent) = Permanent::of(element) else {
            return self.packing.admission(slot, element);
        };
        let key = (slot, permanent, self.packing.version);
        let index = FxBuildHasher.hash_one((slot, permanent)) as usize % RECENT_ELEMENTS;
        let recent = &mut self.recent_elements[index];
        if recent.0 != key {
            *recent = (key, self.packing.admission(slot, element));
        }
        recent.1
    }

    /// For a set in its usual form: whether it has the element, if one bit can tell.
    pub fn has(&mut self, slot: Slot, primed: bool, element: Value, pool: &Pool) -> Option<bool> {
        // A bit for an element that was never there is worth having only as a question.
        let bit = match self.admission(slot, element) {
            Admission::Known(index) => self.packing.member_bit(slot, index),
            Admission::Possible(_) if !self.is_recording => return Some(false),
            _ => self.bit_for(slot, element, pool)?,
        };
        if self.is_recording {
            self.note(bit / 4, Topic::of(primed), 1 << (bit % 4));
        }
        Some(nibble_at(&self.words[usize::from(primed)], bit / 4) >> (bit % 4) & 1 == 1)
    }

    /// For a set in its usual form: its elements in order, each with its bit, and the place in
    /// `path` where some of them may be marked as ignored.
    pub fn scan(&mut self, slot: Slot, primed: bool) -> (Members, Option<u32>) {
        let (mut elements, words) = (Members::new(), &self.words[usize::from(primed)]);
        (self.packing).for_each_member(slot, words, |element, bit| elements.push((element, bit)));
        (elements, self.note_members(slot, primed, &[]))
    }

    /// Says that all of a set's elements have been read, but for those with an `ignored` bit.
    #[inline]
    pub fn note_members(&mut self, slot: Slot, primed: bool, ignored: &[Word]) -> Option<u32> {
        if !self.is_recording {
            return None;
        }
        let nibbles = self.packing.slot(slot).members.len();
        if nibbles > SMALL_SET_NIBBLES {
            let ignored = Mask::from_slice(ignored);
            self.record(Asked::Scan {
                slot,
                primed,
                ignored,
            });
            return Some(self.depth - 1);
        }
        for index in 0..nibbles {
            self.note(
                self.packing.slot(slot).members[index],
                Topic::of(primed),
                0xf,
            );
        }
        self.rely_on(Part::Members(slot));
        None
    }

    /// Says that a slot has been read, with all that is below it.
    #[inline]
    pub fn note_all_of(&mut self, slot: Slot, primed: bool) {
        if !self.is_recording || self.whole(slot, primed).is_some() {
            return;
        }
        match self.form(slot) {
            Form::Plain(_) => {}
            Form::Set => drop(self.note_members(slot, primed, &[])),
            Form::Entries { slots, .. } => {
                slots.clone().for_each(|it| self.note_all_of(it, primed))
            }
        }
    }

    pub fn ignore(&mut self, scan: u32, bit: u32) {
        if let Asked::Scan { ignored, .. } = &mut self.path[scan as usize] {
            add_bits(ignored, bit, 1);
        }
    }

    /// The bit that stands for a settled element of a set slot, if it has or can get one.
    pub fn bit_for(&mut self, slot: Slot, element: Value, pool: &Pool) -> Option<u32> {
        loop {
            match self.admission(slot, element) {
                Admission::Known(index) => return Some(self.packing.member_bit(slot, index)),
                Admission::Refused => return None,
                Admission::Possible(_) | Admission::Incomparable => {
                    let (shape, element) = (&self.layout.shape, pool.intern(element));
                    self.packing = self
                        .layout
                        .extend(|packing| packing.admit(shape, slot, element));
                }
            }
        }
    }

    /// The code of a value that is stored whole, with room made for it.
    #[inline(always)]
    pub fn code_for(&mut self, slot: Slot, value: Permanent) -> u32 {
        let index = FxBuildHasher.hash_one((slot, value)) as usize % RECENT_CODES;
        if (self.recent_codes[index].0, self.recent_codes[index].1) != (slot, value) {
            self.recent_codes[index] = (slot, value, self.find_code(slot, value));
        }
        self.recent_codes[index].2
    }

    #[inline(never)]
    fn find_code(&mut self, slot: Slot, value: Permanent) -> u32 {
        let code = self.layout.code(slot, value);
        if !self.packing.holds(slot, code) {
            let shape = &self.layout.shape;
            self.packing = self
                .layout
                .extend(|packing| packing.make_room(shape, slot, code));
        }
        code
    }

    pub fn write_member(&mut self, bit: u32, is_member: bool) {
        self.changes.write(bit, 1, is_member.into());
    }

    #[inline(always)]
    pub fn write_code(&mut self, slot: Slot, mut code: u32) {
        self.rely_on(Part::Code(slot));
        for &nibble in &self.packing.slot(slot).code {
            self.changes.write(nibble * 4, 0xf, Word::from(code & 0xf));
            code >>= 4;
        }
    }

    /// Zeroes the slot, and every slot below it.
    pub fn erase(&mut self, slot: Slot) {
        self.write_code(slot, 0);
        if let Form::Set = self.form(slot) {
            self.rely_on(Part::Members(slot));
            for &(word, mask) in &self.packing.slot(slot).member_words {
                self.changes.write(word as u32 * 64, mask, 0);
            }
        }
        self.layout
            .shape
            .children(slot)
            .for_each(|child| self.erase(child));
    }

    /// Drops what has been written of a step that failed.
    pub fn abandon_step(&mut self) {
        self.changes.clear();
    }

    /// Ends the step that is being written. It gets at least one patch.
    pub fn finish_step(&mut self, patches: &mut Vec<Patch>) {
        self.changes.finish(patches);
    }
}
