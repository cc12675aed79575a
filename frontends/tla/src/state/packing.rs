//! Where each slot's bits are. It only ever grows.

use std::sync::Arc;

use hashbrown::HashTable;
use lasso_engine::base::words::Word;
use smallvec::SmallVec;

use super::shape::MAX_SLOTS;
use super::{Shape, Slot};
use crate::value::{Permanent, Value, content_hash, is_identical, position_in};

/// Nibbles for set elements, over all slots. Sets with other elements go to the dictionary.
const MAX_MEMBER_NIBBLES: usize = 256;
/// Beyond this many, numbers or names are usually spread too thinly to deserve a bit each.
const MAX_SCALAR_MEMBERS: usize = 32;

/// A bit for each slot that a cache can ask about.
pub type Flags = [Word; MAX_SLOTS.div_ceil(64)];

pub type Mask = SmallVec<[Word; 2]>;

/// Elements, each with its bit.
pub type Members = SmallVec<[(Permanent, u32); 16]>;

/// One of the two runs of nibbles that a slot can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Code(Slot),
    Members(Slot),
}

impl Part {
    /// Small, and different for each.
    #[inline]
    pub fn number(&self) -> usize {
        match *self {
            Self::Code(slot) => 2 * slot as usize,
            Self::Members(slot) => 2 * slot as usize + 1,
        }
    }
}

/// The elements of a set slot that have a bit, which is the one at their index.
#[derive(Clone, Default)]
pub struct Universe {
    pub sorted: Vec<Permanent>,
    pub index_of_rank: Vec<u32>,
    pub rank_of_index: Vec<u32>,
    /// Each element with its index, by content.
    indices: HashTable<(Permanent, u32)>,
    /// Set when an element could not be compared with the others.
    is_closed: bool,
}

#[derive(Clone, Default)]
pub struct SlotBits {
    /// Least significant first.
    pub code: Vec<u32>,
    pub members: Vec<u32>,
    /// The same as masks, each with the index of its word, in rising order.
    pub member_words: Vec<(usize, Word)>,
    /// All the bits of the slot and of the slots below it.
    pub mask: Mask,
    pub universe: Arc<Universe>,
}

#[derive(Clone, Default)]
pub struct Packing {
    pub slots: Vec<SlotBits>,
    /// Whose each nibble is.
    pub owners: Vec<Part>,
    /// For each nibble, its slot and those that this is a part of.
    lineages: Vec<Flags>,
    pub version: usize,
    member_nibbles: usize,
}

#[derive(Clone, Copy)]
pub enum Admission {
    Known(u32),
    /// It would take this rank.
    Possible(usize),
    Incomparable,
    /// For good: nothing that leads to a refusal is ever undone.
    Refused,
}

impl Packing {
    pub fn new(shape: &Shape) -> Self {
        Self {
            slots: vec![SlotBits::default(); shape.len()],
            ..Self::default()
        }
    }

    #[inline]
    pub fn slot(&self, slot: Slot) -> &SlotBits {
        &self.slots[slot as usize]
    }

    #[inline]
    pub fn word_count(&self) -> usize {
        self.owners.len().div_ceil(16)
    }

    /// How many words of [`Flags`] are in use.
    #[inline]
    pub fn flag_words(&self) -> usize {
        self.slots.len().min(MAX_SLOTS).div_ceil(64)
    }

    #[inline(always)]
    pub fn changed_slots(&self, [from, to]: [&[Word]; 2]) -> Flags {
        let mut flags = Flags::default();
        for (word, lineages) in self.lineages.chunks(16).enumerate() {
            for bit in ones(changed_nibbles(word_at(from, word), word_at(to, word))) {
                flags = std::array::from_fn(|index| flags[index] | lineages[bit / 4][index]);
            }
        }
        flags
    }

    pub fn holds(&self, slot: Slot, code: u32) -> bool {
        u64::from(code) >> (4 * self.slot(slot).code.len()) == 0
    }

    #[inline]
    pub fn code(&self, slot: Slot, words: &[Word]) -> u32 {
        match self.slot(slot).code[..] {
            [] => 0,
            [only] => nibble_at(words, only),
            ref nibbles => {
                (nibbles.iter().rev()).fold(0, |code, &at| code << 4 | nibble_at(words, at))
            }
        }
    }

    /// The slot must have room for the code, and `words` for the slot.
    #[inline]
    pub fn set_code(&self, slot: Slot, mut code: u32, words: &mut [Word]) {
        for &nibble in &self.slot(slot).code {
            let (word, shift) = (&mut words[nibble as usize / 16], nibble % 16 * 4);
            *word = *word & !(0xf << shift) | Word::from(code & 0xf) << shift;
            code >>= 4;
        }
    }

    /// Shows the elements whose bits are on, in order, each with its bit.
    #[inline]
    pub fn for_each_member(
        &self,
        slot: Slot,
        words: &[Word],
        mut show: impl FnMut(Permanent, u32),
    ) {
        let SlotBits {
            members: nibbles,
            universe,
            ..
        } = self.slot(slot);
        let mut ranks = [0_u64; MAX_MEMBER_NIBBLES / 16];
        for (first, nibbles) in (0..).step_by(64).zip(nibbles.chunks(16)) {
            let gather = |bits, &nibble: &u32| bits << 4 | u64::from(nibble_at(words, nibble));
            for offset in ones(nibbles.iter().rfold(0, gather)) {
                let rank = universe.rank_of_index[first + offset] as usize;
                ranks[rank / 64] |= 1 << (rank % 64);
            }
        }
        for (word, &bits) in ranks[..nibbles.len().div_ceil(16)].iter().enumerate() {
            for rank in ones(bits).map(|offset| word * 64 + offset) {
                let bit = self.member_bit(slot, universe.index_of_rank[rank]);
                show(universe.sorted[rank], bit);
            }
        }
    }

    /// The element that a bit of a set slot stands for.
    pub fn member_at(&self, slot: Slot, bit: u32) -> Permanent {
        let SlotBits {
            members: nibbles,
            universe,
            ..
        } = self.slot(slot);
        let index = nibbles.partition_point(|&nibble| nibble < bit / 4) * 4 + bit as usize % 4;
        universe.sorted[universe.rank_of_index[index] as usize]
    }

    /// An element's bit, counted from the start of the state.
    #[inline]
    pub fn member_bit(&self, slot: Slot, index: u32) -> u32 {
        self.slot(slot).members[index as usize / 4] * 4 + index % 4
    }

    #[inline]
    pub fn admission(&self, slot: Slot, element: Value) -> Admission {
        let universe = &self.slot(slot).universe;
        let is_it = |&(known, _): &(Permanent, u32)| is_identical(known.get(), element);
        match universe.indices.find(content_hash(element), is_it) {
            Some(&(_, index)) => Admission::Known(index),
            None => self.admission_of_unseen(universe, element),
        }
    }

    pub fn known_bit(&self, slot: Slot, element: Permanent) -> Option<u32> {
        match self.admission(slot, element.get()) {
            Admission::Known(index) => Some(self.member_bit(slot, index)),
            _ => None,
        }
    }

    fn admission_of_unseen(&self, universe: &Universe, element: Value) -> Admission {
        let size = universe.sorted.len();
        let has_room = (!size.is_multiple_of(4) || self.member_nibbles < MAX_MEMBER_NIBBLES)
            && (element.is_object() || size < MAX_SCALAR_MEMBERS);
        match position_in(Permanent::get_all(&universe.sorted), element) {
            Ok(Ok(rank)) => Admission::Known(universe.index_of_rank[rank]),
            _ if universe.is_closed || !has_room => Admission::Refused,
            Ok(Err(rank)) => Admission::Possible(rank),
            Err(_) => Admission::Incomparable,
        }
    }

    /// Gives an element a bit if it can have one, or else makes its refusal last.
    pub(super) fn admit(&mut self, shape: &Shape, slot: Slot, element: Permanent) {
        let admission = self.admission(slot, element.get());
        let universe = Arc::make_mut(&mut self.slots[slot as usize].universe);
        let index = universe.sorted.len();
        match admission {
            Admission::Known(_) | Admission::Refused => {}
            Admission::Incomparable => universe.is_closed = true,
            Admission::Possible(rank) => {
                universe.sorted.insert(rank, element);
                universe.index_of_rank.insert(rank, index as u32);
                universe.rank_of_index.push(0);
                let rehash = |&(known, _): &(Permanent, u32)| content_hash(known.get());
                universe.indices.insert_unique(
                    content_hash(element.get()),
                    (element, index as u32),
                    rehash,
                );
                for (rank, &index) in (0..).zip(&universe.index_of_rank) {
                    universe.rank_of_index[index as usize] = rank;
                }
                if index.is_multiple_of(4) {
                    self.add_nibble(shape, Part::Members(slot));
                }
            }
        }
    }

    pub(super) fn make_room(&mut self, shape: &Shape, slot: Slot, code: u32) {
        while !self.holds(slot, code) {
            self.add_nibble(shape, Part::Code(slot));
        }
    }

    fn add_nibble(&mut self, shape: &Shape, owner: Part) {
        let nibble = self.owners.len() as u32;
        self.owners.push(owner);
        let (Part::Code(slot) | Part::Members(slot)) = owner;
        let bits = &mut self.slots[slot as usize];
        if let Part::Members(_) = owner {
            bits.members.push(nibble);
            let (word, mask) = (nibble as usize / 16, 0xf << (nibble % 16 * 4));
            match bits.member_words.last_mut() {
                Some((last, known)) if *last == word => *known |= mask,
                _ => bits.member_words.push((word, mask)),
            }
            self.member_nibbles += 1;
        } else {
            bits.code.push(nibble);
        }
        let mut lineage = Flags::default();
        for whole in shape.lineage(slot).map(|whole| whole as usize) {
            add_bits(&mut self.slots[whole].mask, nibble * 4, 0xf);
            if let Some(word) = lineage.get_mut(whole / 64) {
                *word |= 1 << (whole % 64);
            }
        }
        self.lineages.push(lineage);
    }
}

/// The positions of the bits that are on.
#[inline]
pub fn ones(bits: u64) -> impl Iterator<Item = usize> {
    let without_lowest = |bits: &u64| Some(bits & bits.wrapping_sub(1));
    let left = std::iter::successors(Some(bits), without_lowest).take_while(|&bits| bits != 0);
    left.map(|bits| bits.trailing_zeros() as usize)
}

pub fn add_bits(mask: &mut Mask, first_bit: u32, bits: Word) {
    let word = first_bit as usize / 64;
    if mask.len() <= word {
        mask.resize(word + 1, 0);
    }
    mask[word] |= bits << (first_bit % 64);
}

#[inline]
pub fn word_at(words: &[Word], index: usize) -> Word {
    words.get(index).copied().unwrap_or(0)
}

#[inline]
pub fn nibble_at(words: &[Word], nibble: u32) -> u32 {
    (word_at(words, nibble as usize / 16) >> (nibble % 16 * 4)) as u32 & 0xf
}

/// The lowest bit of each nibble that differs.
#[inline]
pub fn changed_nibbles(old: Word, new: Word) -> Word {
    let pairs = (old ^ new) | (old ^ new) >> 1;
    (pairs | pairs >> 2) & 0x1111_1111_1111_1111
}

/// Whether two states differ in any bit of the mask.
#[inline]
pub fn differs(mask: &[Word], left: &[Word], right: &[Word]) -> bool {
    let mut words = mask.iter().enumerate();
    words.any(|(index, mask)| (word_at(left, index) ^ word_at(right, index)) & mask != 0)
}

/// A change to one word of a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Patch {
    pub keep: Word,
    pub set: Word,
    pub word: u32,
    /// In a list of several steps' patches, whether this is the last of its step.
    pub ends_step: bool,
}

#[inline]
pub fn apply_patches(words: &mut Vec<Word>, patches: &[Patch]) {
    for patch in patches {
        let index = patch.word as usize;
        if words.len() <= index {
            words.resize(index + 1, 0);
        }
        words[index] = words[index] & patch.keep | patch.set;
    }
}
