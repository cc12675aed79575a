//! Deduplicates the share of a batch whose hashes fall to one owner, so it needs no lock.

use super::chunk::{Candidate, Chunk};
use super::memory::prefetch;
use super::records::{Records, same_state};
use super::table::{Probe, Table};

/// How many probes are in flight at once: enough to hide a cache miss.
const PREFETCH_GROUP: usize = 32;

/// A state seen for the first time in this batch.
#[derive(Clone, Copy)]
pub struct Fresh {
    pub chunk: u32,
    pub index: u32,
    pub ordinal: u32,
    position: usize,
}

/// Until the batch is numbered, the n-th fresh state goes by the store's length plus n.
#[derive(Default)]
#[repr(align(128))]
pub struct Shard {
    table: Table,
    pub fresh: Vec<Fresh>,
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

    pub fn deduplicate(&mut self, shard: usize, chunks: &[Chunk], keys: &Records, edges: bool) {
        self.fresh.clear();
        self.numbers.clear();
        self.table
            .reserve(chunks.iter().map(|chunk| chunk.parcels[shard].len()).sum());
        let known = keys.len();
        for (chunk_index, chunk) in chunks.iter().enumerate() {
            let parcel = &chunk.parcels[shard];
            for index in 0..parcel.len() {
                if index % PREFETCH_GROUP == 0 {
                    let group = index..parcel.len().min(index + PREFETCH_GROUP);
                    self.prefetch(group.map(|index| parcel.get(index).tag), keys);
                }
                let candidate = parcel.get(index);
                let key_of = |number: u32| match (number as usize).checked_sub(known) {
                    None => keys.get(number as usize),
                    Some(nth) => {
                        let Fresh { chunk, index, .. } = self.fresh[nth];
                        chunks[chunk as usize].parcels[shard]
                            .get(index as usize)
                            .key
                    }
                };
                let is_match = |number| same_state(key_of(number), candidate.key);
                let number = match self.table.probe(candidate.tag, is_match) {
                    Probe::Found(number) => number,
                    Probe::Vacant(position) => {
                        let number = (known + self.fresh.len()) as u32;
                        self.table.insert(position, candidate.tag, number);
                        let (chunk, index) = (chunk_index as u32, index as u32);
                        let ordinal = candidate.ordinal;
                        self.fresh.push(Fresh {
                            chunk,
                            index,
                            ordinal,
                            position,
                        });
                        number
                    }
                };
                if edges {
                    self.numbers.push(number);
                }
            }
        }
    }

    /// Loads the table's entries, then the stored states that they probably match.
    #[inline]
    fn prefetch(&self, tags: impl Iterator<Item = u32> + Clone, keys: &Records) {
        tags.clone().for_each(|tag| self.table.prefetch(tag));
        for tag in tags {
            if let Probe::Found(number) = self.table.probe(tag, |_| true)
                && (number as usize) < keys.len()
            {
                prefetch(&keys.get(number as usize)[0]);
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
        for number in self.numbers.iter_mut().filter(|number| **number >= known) {
            *number = self.final_numbers[(*number - known) as usize];
        }
    }
}
