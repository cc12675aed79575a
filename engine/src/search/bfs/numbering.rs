//! Numbers the new states of a batch in the order of the steps that found them.

use std::ops::Range;

use super::chunk::Chunk;
use super::shard::{Fresh, Shard};

/// One bit for each step of a batch, set where it found a new state. A state's number is its rank.
#[derive(Default)]
pub struct Numbering {
    bits: Vec<u64>,
    first_word_of_chunk: Vec<usize>,
    first_number_in_word: Vec<u32>,
}

impl Numbering {
    pub fn assign(&mut self, known: u32, chunks: &[Chunk], shards: &[Shard]) {
        self.bits.clear();
        self.first_word_of_chunk.clear();
        self.first_word_of_chunk.push(0);
        for chunk in chunks {
            self.bits
                .resize(self.bits.len() + chunk.step_count().div_ceil(64), 0);
            self.first_word_of_chunk.push(self.bits.len());
        }
        for fresh in shards.iter().flat_map(|shard| &shard.fresh) {
            let word = self.word_of(fresh);
            self.bits[word] |= 1 << (fresh.ordinal % 64);
        }
        self.first_number_in_word.clear();
        let mut next = known;
        for word in &self.bits {
            self.first_number_in_word.push(next);
            next += word.count_ones();
        }
        self.first_number_in_word.push(next);
    }

    /// The numbers of the states that a chunk found.
    pub fn numbers_in(&self, chunk: usize) -> Range<u32> {
        let first = |chunk: usize| self.first_number_in_word[self.first_word_of_chunk[chunk]];
        first(chunk)..first(chunk + 1)
    }

    #[inline]
    fn word_of(&self, fresh: &Fresh) -> usize {
        self.first_word_of_chunk[fresh.chunk as usize] + fresh.ordinal as usize / 64
    }

    #[inline]
    pub fn number_of(&self, fresh: &Fresh) -> u32 {
        let word = self.word_of(fresh);
        let earlier = self.bits[word] & ((1 << (fresh.ordinal % 64)) - 1);
        self.first_number_in_word[word] + earlier.count_ones()
    }

    pub fn fresh_ordinals(&self, chunk: usize) -> impl Iterator<Item = u32> {
        let words = self.first_word_of_chunk[chunk]..self.first_word_of_chunk[chunk + 1];
        self.bits[words]
            .iter()
            .enumerate()
            .flat_map(|(index, &word)| {
                let without_lowest = |bits: &u64| Some(bits & bits.wrapping_sub(1));
                std::iter::successors(Some(word), without_lowest)
                    .take_while(|&bits| bits != 0)
                    .map(move |bits| index as u32 * 64 + bits.trailing_zeros())
            })
    }
}
