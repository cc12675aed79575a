//! Deduplicates the share of a batch whose hashes fall to one owner, so it needs no lock.

use super::chunk::{Candidate, Chunk, Parcel};
use super::memory::prefetch;
use super::records::Records;
use super::table::{Position, Probe, Table};
use crate::model::Word;
use crate::words::{same_state, with_width};

/// A candidate's bucket is fetched twice this far ahead, and the state that it may equal this far.
const LOOKAHEAD: usize = 12;

/// A state seen for the first time in this batch.
#[derive(Clone, Copy)]
pub struct Fresh {
    pub chunk: u32,

    pub ordinal: u32,
    position: Position,
}

/// Until the batch is numbered, the n-th fresh state goes by the store's length plus n.
#[derive(Default)]
#[repr(align(128))]
pub struct Shard {
    table: Table,
    pub fresh: Vec<Fresh>,
    /// Their keys, as wide as the store's.
    pub fresh_keys: Vec<Word>,
    /// The number of every candidate of the batch, if edges are kept.
    pub numbers: Vec<u32>,
    final_numbers: Vec<u32>,
}

impl Shard {
    pub fn find(&self, candidate: Candidate<'_>, keys: &Records) -> Option<u32> {
        let is_match = |number| same_state(keys.get(number as usize), candidate.key);
        match self.table.probe(candidate.tag, is_match) {
            Probe::Found(number) => Some(number),
            Probe::Vacant(_) => None,
        }
    }

    /// The parcels' keys must be as wide as the store's.
    pub fn deduplicate(&mut self, shard: usize, chunks: &[Chunk], keys: &Records, edges: bool) {
        self.fresh.clear();
        self.fresh_keys.clear();
        self.numbers.clear();
        self.table
            .reserve(chunks.iter().map(|chunk| chunk.parcels[shard].len()).sum());
        for (chunk, parcel) in (0..).zip(chunks.iter().map(|chunk| &chunk.parcels[shard])) {
            with_width(
                keys.stride(),
                #[inline(always)]
                |width| self.take_in((chunk, parcel), (keys, width), edges),
            );
        }
    }

    #[inline(always)]
    fn take_in(
        &mut self,
        (chunk, parcel): (u32, &Parcel),
        (keys, width): (&Records, usize),
        keeps_numbers: bool,
    ) {
        let (known, stored, heads) = (keys.len(), keys.words(), &parcel.heads[..]);
        let first_heads = heads.iter().take(2 * LOOKAHEAD);
        first_heads.for_each(|&(tag, _)| self.table.prefetch(tag));
        let candidates = heads.iter().zip(parcel.keys.words().chunks_exact(width));
        for (index, (&(tag, ordinal), key)) in candidates.enumerate() {
            if let Some(&(later, _)) = heads.get(index + 2 * LOOKAHEAD) {
                self.table.prefetch(later);
            }
            if let Some(&(later, _)) = heads.get(index + LOOKAHEAD) {
                prefetch(stored, self.table.guess(later) as usize * width);
            }
            let is_match = |number: u32| {
                let number = number as usize;
                let among_fresh = (&self.fresh_keys[..], number.wrapping_sub(known));
                let (words, nth) =
                    std::hint::select_unpredictable(number < known, (stored, number), among_fresh);
                same_state(&words[nth * width..][..width], key)
            };
            let number = match self.table.probe(tag, is_match) {
                Probe::Found(number) => number,
                Probe::Vacant(position) => {
                    let number = (known + self.fresh.len()) as u32;
                    self.table.insert(position, tag, number);
                    self.fresh.push(Fresh {
                        chunk,
                        ordinal,
                        position,
                    });
                    self.fresh_keys.extend_from_slice(key);
                    number
                }
            };
            if keeps_numbers {
                self.numbers.push(number);
            }
        }
    }

    /// Replaces the provisional numbers, which start at `known`.
    pub fn renumber(&mut self, known: u32, number_of: impl Fn(&Fresh) -> u32) {
        self.final_numbers.clear();
        for fresh in &self.fresh {
            let number = number_of(fresh);
            self.table.renumber(fresh.position, number);
            self.final_numbers.push(number);
        }
        for number in &mut self.numbers {
            let replacement = self.final_numbers.get(number.wrapping_sub(known) as usize);
            *number = *replacement.unwrap_or(number);
        }
    }
}
