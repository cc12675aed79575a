//! A pair of states spread out, a byte for each question that a cache can ask of them.
//!
//! Each line is about one word of the state, of the primed state, and of the flags that say which
//! slots differ between the two.

use lasso_engine::base::words::{Word, with_width};

use super::{Packing, word_at};

pub(super) const LINE: usize = 64;
const BYTES: usize = 256 * LINE;
const LOW_NIBBLES: Word = 0x0f0f_0f0f_0f0f_0f0f;

/// Whose nibbles a question is about.
#[derive(Clone, Copy)]
pub enum Topic {
    State,
    Primed,
    /// A bit for each slot.
    Changes,
}

impl Topic {
    #[inline]
    pub fn of(primed: bool) -> Self {
        if primed { Self::Primed } else { Self::State }
    }
}

/// Its answer is a number below 16.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Question(pub u32);

impl Question {
    /// Every question's number is below this.
    pub const END: u32 = 255 * LINE as u32;

    /// A word's even nibbles come before its odd ones, since two masks can spread them so.
    #[inline]
    pub fn nibble(nibble: u32, topic: Topic) -> Self {
        let within_word = nibble % 2 * 8 + nibble % 16 / 2;
        Self(nibble / 16 * LINE as u32 + topic as u32 * 16 + within_word)
    }
}

pub struct Answers {
    bytes: Box<[u8; BYTES]>,
}

impl Default for Answers {
    fn default() -> Self {
        let bytes = vec![0; BYTES].try_into().expect("the lengths agree");
        Self { bytes }
    }
}

impl Answers {
    #[inline(always)]
    pub fn to(&self, question: Question) -> usize {
        usize::from(self.bytes[question.0 as usize % BYTES] & 0xf)
    }

    /// The second state counts only in a pair.
    #[inline(always)]
    pub fn load(&mut self, states: [&[Word]; 2], is_pair: bool, packing: &Packing) {
        self.spread(Topic::State, states[0], packing.word_count());
        if is_pair {
            self.load_step(states, packing);
        }
    }

    fn load_step(&mut self, states: [&[Word]; 2], packing: &Packing) {
        self.spread(Topic::Primed, states[1], packing.word_count());
        let flags = packing.changed_slots(states);
        self.spread(Topic::Changes, &flags, packing.flag_words());
    }

    #[inline(always)]
    fn spread(&mut self, topic: Topic, words: &[Word], width: usize) {
        let (lines, _) = self.bytes.as_chunks_mut::<LINE>();
        with_width(
            width,
            #[inline(always)]
            |width| {
                for (index, line) in lines[..width].iter_mut().enumerate() {
                    let (word, bytes) = (word_at(words, index), &mut line[topic as usize * 16..]);
                    bytes[..8].copy_from_slice(&(word & LOW_NIBBLES).to_le_bytes());
                    bytes[8..16].copy_from_slice(&(word >> 4 & LOW_NIBBLES).to_le_bytes());
                }
            },
        );
    }
}
