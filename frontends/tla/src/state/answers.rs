//! A pair of states spread out, a byte for each question that a cache can ask of them.

use lasso_engine::base::words::{Word, with_width};

use super::{Packing, Part, Shape, Slot, word_at};

const PRIMED: u32 = 1 << 12;
const CHANGED: u32 = 2 << 12;
const LOW_NIBBLES: Word = 0x0f0f_0f0f_0f0f_0f0f;

/// Its answer is a number below 16.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Question(pub u32);

impl Question {
    /// Every question's number is below this.
    pub const END: u32 = 3 << 12;

    /// A word's even nibbles come before its odd ones, since two masks can spread them so.
    pub fn nibble(nibble: u32, primed: bool) -> Self {
        let within_word = nibble % 2 * 8 + nibble % 16 / 2;
        Self(u32::from(primed) * PRIMED + nibble / 16 * 16 + within_word)
    }

    /// Whether the slot differs between the two states.
    pub fn changed(slot: Slot) -> Self {
        Self(CHANGED + slot)
    }
}

pub struct Answers {
    bytes: Box<[u8; Question::END as usize]>,
    changed: Vec<Slot>,
}

impl Default for Answers {
    fn default() -> Self {
        Self {
            bytes: Box::new([0; _]),
            changed: Vec::new(),
        }
    }
}

impl Answers {
    #[inline]
    pub fn to(&self, question: Question) -> usize {
        usize::from(self.bytes[question.0 as usize] & 0xf)
    }

    #[inline(always)]
    pub fn load(&mut self, state: &[Word], primed: bool, packing: &Packing) {
        let first = Question::nibble(0, primed).0 as usize;
        let (words, _) = self.bytes[first..].as_chunks_mut::<16>();
        with_width(
            packing.word_count(),
            #[inline(always)]
            |width| {
                for (index, bytes) in words[..width].iter_mut().enumerate() {
                    let word = word_at(state, index);
                    bytes[..8].copy_from_slice(&(word & LOW_NIBBLES).to_le_bytes());
                    bytes[8..].copy_from_slice(&(word >> 4 & LOW_NIBBLES).to_le_bytes());
                }
            },
        );
    }

    pub fn load_changes(&mut self, [from, to]: [&[Word]; 2], packing: &Packing, shape: &Shape) {
        let changes = &mut self.bytes[CHANGED as usize..];
        self.changed
            .drain(..)
            .for_each(|slot| changes[slot as usize] = 0);
        for word in 0..packing.word_count() {
            let mut bits = word_at(from, word) ^ word_at(to, word);
            while bits != 0 {
                let nibble = bits.trailing_zeros() as usize / 4;
                bits &= !(0xf << (4 * nibble));
                let (Part::Code(slot) | Part::Members(slot)) = packing.owners[word * 16 + nibble];
                for whole in shape.lineage(slot) {
                    changes[whole as usize] = 1;
                    self.changed.push(whole);
                }
            }
        }
    }
}
