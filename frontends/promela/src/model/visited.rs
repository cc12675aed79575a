//! The states visited inside one indivisible step, each with the call that visited it.
//!
//! They lie side by side, since one step can meet millions while the other workers wait for it.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use lasso_engine::base::words::Word;
use rustc_hash::FxBuildHasher;

/// What the table spends on a state, beside its words.
const OVERHEAD_WORDS: usize = 8;

struct Entry {
    hash: u64,
    place: Range<usize>,
    call: u64,
}

#[derive(Default)]
pub struct Visited {
    entries: HashTable<Entry>,
    words: Vec<Word>,
}

impl Visited {
    pub fn visiting_call(&self, state: &[Word]) -> Option<u64> {
        let is_match = |entry: &Entry| self.words[entry.place.clone()] == *state;
        let entry = self.entries.find(FxBuildHasher.hash_one(state), is_match)?;
        Some(entry.call)
    }

    /// The state must be new.
    pub fn insert(&mut self, state: &[Word], call: u64) {
        let hash = FxBuildHasher.hash_one(state);
        let place = self.words.len()..self.words.len() + state.len();
        self.words.extend_from_slice(state);
        let entry = Entry { hash, place, call };
        self.entries.insert_unique(hash, entry, |entry| entry.hash);
    }

    pub fn retain_calls(&mut self, is_kept: impl Fn(u64) -> bool) {
        self.entries.retain(|entry| is_kept(entry.call));
        let mut kept = Vec::from_iter(&mut self.entries);
        kept.sort_unstable_by_key(|entry| entry.place.start);
        let mut end = 0;
        for Entry { place, .. } in kept {
            self.words.copy_within(place.clone(), end);
            *place = end..end + place.len();
            end = place.end;
        }
        self.words.truncate(end);
    }

    pub fn size_in_words(&self) -> usize {
        self.words.len() + self.entries.len() * OVERHEAD_WORDS
    }
}

#[cfg(test)]
mod tests {
    use std::collections::btree_map::{BTreeMap, Entry};

    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn it_agrees_with_a_plain_map() {
        let mut random = SmallRng::seed_from_u64(0);
        let (mut met, mut plain) = (Visited::default(), BTreeMap::new());
        for call in 0..5_000 {
            let length = random.random_range(1..5);
            let state = Vec::from_iter((0..length).map(|_| random.random_range(0..4)));
            assert_eq!(met.visiting_call(&state), plain.get(&state).copied());
            if let Entry::Vacant(entry) = plain.entry(state) {
                met.insert(entry.key(), call);
                entry.insert(call);
            }
            if call % 100 == 0 {
                met.retain_calls(|call| call % 3 == 0);
                plain.retain(|_, call| *call % 3 == 0);
            }
            let size = plain.keys().map(|state| state.len() + OVERHEAD_WORDS).sum();
            assert_eq!(met.size_in_words(), size);
        }
    }
}
