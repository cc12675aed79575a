//! A map from small numbers to numbers, which turns into an array once enough of it is used.

use rustc_hash::FxHashMap;

/// With one key in this many in use, the speed of an array is worth its size.
const DENSE_FROM_ONE_IN: usize = 32;

pub enum Table {
    Sparse {
        entries: FxHashMap<u32, u32>,
        key_count: usize,
    },
    /// Holds each value plus one, so that untouched pages of zeros cost no memory.
    Dense(Vec<u32>),
}

impl Table {
    pub fn new(key_count: usize) -> Self {
        Self::Sparse {
            entries: FxHashMap::default(),
            key_count,
        }
    }

    #[inline]
    pub fn get(&self, key: u32) -> Option<u32> {
        match self {
            Self::Dense(values) => values[key as usize].checked_sub(1),
            Self::Sparse { entries, .. } => entries.get(&key).copied(),
        }
    }

    #[inline]
    pub fn insert(&mut self, key: u32, value: u32) {
        match self {
            Self::Dense(values) => values[key as usize] = value + 1,
            Self::Sparse { entries, key_count } => {
                entries.insert(key, value);
                if entries.len() * DENSE_FROM_ONE_IN >= *key_count {
                    let mut values = vec![0; *key_count];
                    entries
                        .iter()
                        .for_each(|(&key, &value)| values[key as usize] = value + 1);
                    *self = Self::Dense(values);
                }
            }
        }
    }
}
