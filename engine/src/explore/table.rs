//! An open-addressing table from a state's hash to its number. The states live elsewhere.
//!
//! An entry holds 32 bits of the hash, which also fix its home position, so the table grows
//! without looking at a state.

use super::memory::{prefetch, zeroed_table};
use crate::model::Word;

const EMPTY: u64 = 0;

/// Expects a trimmed state, so that padding does not change the hash.
#[inline]
pub fn hash_state(words: &[Word]) -> u64 {
    let fold = |value: u64, odd: u64| {
        let product = u128::from(value) * u128::from(odd);
        (product >> 64) as u64 ^ product as u64
    };
    let absorb = |hash: u64, word: &Word| fold(hash ^ word, 0x9e37_79b9_7f4a_7c15);
    fold(
        words.iter().fold(0x2545_f491_4f6c_dd1d, absorb),
        0xd6e8_feb8_6659_fd93,
    )
}

#[derive(Debug)]
pub struct Table {
    /// The tag above the number plus one.
    entries: Vec<u64>,
    len: usize,
}

pub enum Probe {
    Found(u32),
    Vacant(usize),
}

impl Default for Table {
    fn default() -> Self {
        Self {
            entries: vec![EMPTY; 16],
            len: 0,
        }
    }
}

impl Table {
    #[inline]
    fn home(&self, tag: u32) -> usize {
        ((u64::from(tag) * self.entries.len() as u64) >> 32) as usize
    }

    #[inline]
    pub fn prefetch(&self, tag: u32) {
        prefetch(&self.entries[self.home(tag)]);
    }

    /// Finds the first number with this tag that `is_match` accepts.
    #[inline]
    pub fn probe(&self, tag: u32, mut is_match: impl FnMut(u32) -> bool) -> Probe {
        let mut position = self.home(tag);
        loop {
            let entry = self.entries[position];
            if entry == EMPTY {
                return Probe::Vacant(position);
            }
            if (entry >> 32) as u32 == tag && is_match(entry as u32 - 1) {
                return Probe::Found(entry as u32 - 1);
            }
            position += 1;
            if position == self.entries.len() {
                position = 0;
            }
        }
    }

    /// Fills a vacant position. Room must have been made by [`Table::reserve`].
    #[inline]
    pub fn insert(&mut self, position: usize, tag: u32, number: u32) {
        self.entries[position] = u64::from(tag) << 32 | u64::from(number + 1);
        self.len += 1;
    }

    #[inline]
    pub fn renumber(&mut self, position: usize, number: u32) {
        let entry = &mut self.entries[position];
        *entry = *entry >> 32 << 32 | u64::from(number + 1);
    }

    /// Positions stay valid until the next call.
    pub fn reserve(&mut self, additional: usize) {
        let needed = self.len + additional;
        if needed * 4 <= self.entries.len() * 3 {
            return;
        }
        let old = std::mem::replace(&mut self.entries, zeroed_table(needed * 5 / 2));
        for entry in old.into_iter().filter(|&entry| entry != EMPTY) {
            if let Probe::Vacant(position) = self.probe((entry >> 32) as u32, |_| false) {
                self.entries[position] = entry;
            }
        }
    }
}
