//! Copies the new states of a batch to their places in the store. Those that one chunk found have
//! consecutive numbers, so each chunk is a task of its own.

use super::chunk::Chunk;
use super::numbering::Numbering;
use super::shard::Shard;
use crate::base::words::{Word, copy_padded};

pub const NO_PARENT: u32 = u32::MAX;

/// Where the states that one chunk found go.
pub struct Places<'a> {
    pub keys: &'a mut [Word],
    /// Empty if the model has no keys.
    pub concrete: &'a mut [Word],
    pub parents: &'a mut [u32],
}

impl Places<'_> {
    pub fn fill(self, index: usize, chunk: &Chunk, shards: &[Shard], numbering: &Numbering) {
        let numbers = numbering.numbers_in(index);
        if numbers.is_empty() {
            return;
        }
        let width = self.keys.len() / numbers.len();
        for shard in shards {
            for (fresh, key) in shard.fresh_in(index, width) {
                let nth = (numbering.number_of(fresh) - numbers.start) as usize;
                copy_padded(&mut self.keys[nth * width..][..width], key);
            }
        }

        let ordinals = || numbering.fresh_ordinals(index);
        if !self.concrete.is_empty() {
            let width = self.concrete.len() / numbers.len();
            for (place, ordinal) in self.concrete.chunks_exact_mut(width).zip(ordinals()) {
                copy_padded(place, chunk.targets.get(ordinal as usize));
            }
        }

        if chunk.expansions.is_empty() {
            return self.parents.fill(NO_PARENT);
        }
        let mut source = 0;
        for (parent, ordinal) in self.parents.iter_mut().zip(ordinals()) {
            while chunk
                .expansions
                .get(source)
                .is_some_and(|done| done.end <= ordinal)
            {
                source += 1;
            }
            *parent = chunk.sources.start + source as u32;
        }
    }
}
