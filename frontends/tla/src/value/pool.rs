//! Values that last for the whole run, each stored once and shared by all workers.

use std::hash::BuildHasher;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{Arena, Kind, Permanent, Value};

const SHARDS: usize = 64;

#[repr(align(128))]
struct Shard {
    table: HashTable<Permanent>,
    arena: Arena<'static>,
    /// For each block of the arena, a bit for each word at which an object starts.
    starts: Vec<Vec<u64>>,
}

pub struct Pool {
    shards: Vec<Mutex<Shard>>,
}

fn lock(shard: &Mutex<Shard>) -> MutexGuard<'_, Shard> {
    shard.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pool {
    /// A pool is never freed, which is what lets its handles be plain words.
    pub fn leaked() -> &'static Pool {
        let shard = |_| {
            Mutex::new(Shard {
                table: HashTable::new(),
                // SAFETY: the arena is leaked with the pool.
                arena: unsafe { Arena::new() },
                starts: Vec::new(),
            })
        };
        Box::leak(Box::new(Pool {
            shards: (0..SHARDS).map(shard).collect(),
        }))
    }

    #[inline]
    pub fn intern(&self, value: Value) -> Permanent {
        Permanent::of(value).unwrap_or_else(|| self.copy(value, &mut FxHashMap::default()))
    }

    pub fn integer(&self, number: i64) -> Permanent {
        match Value::small(number) {
            Some(small) => Permanent::known(small),
            None => self.object(Kind::Integer, &Value::halves(number).map(Permanent::known)),
        }
    }

    /// `copies` keeps environments, which share their tails, from being copied over and over.
    ///
    /// A thunk's copy lacks its mutable words: each worker has its own memo for a shared thunk.
    fn copy<'a>(
        &self,
        value: Value<'a>,
        copies: &mut FxHashMap<Value<'a>, Permanent>,
    ) -> Permanent {
        if let Some(permanent) = Permanent::of(value) {
            return permanent;
        }
        let kind = value.kind();
        if kind == Kind::Cell
            && let Some(&copy) = copies.get(&value)
        {
            return copy;
        }
        let items = value.items().iter();
        let items: SmallVec<[Permanent; 32]> = items.map(|&item| self.copy(item, copies)).collect();
        // SAFETY: each item is the original's, or a copy of the same kind.
        let copy = unsafe { self.typed_object(kind, &items) };
        if kind == Kind::Cell {
            copies.insert(value, copy);
        }
        copy
    }

    pub fn object(&self, kind: Kind, items: &[Permanent]) -> Permanent {
        assert!(!kind.has_typed_items());
        // SAFETY: nothing relies on the items of this kind.
        unsafe { self.typed_object(kind, items) }
    }

    /// # Safety
    ///
    /// The items must be what the kind's typed handle expects, if it has one.
    unsafe fn typed_object(&self, kind: Kind, items: &[Permanent]) -> Permanent {
        let hash_of = |kind: Kind, items: &[Permanent]| FxBuildHasher.hash_one((kind as u8, items));
        let hash = hash_of(kind, items);
        let Shard {
            table,
            arena,
            starts,
        } = &mut *lock(&self.shards[(hash >> 40) as usize % SHARDS]);
        let is_same = |known: &Permanent| known.items() == items && known.get().kind() == kind;
        let rehash = |known: &Permanent| hash_of(known.get().kind(), known.items());
        let make = || {
            // SAFETY: the arena is leaked and only ever added to, and the caller vouches for
            // the items.
            let object = unsafe { arena.permanent_object(kind, Permanent::get_all(items)) };
            note_start(starts, arena.position() - items.len() - 1);
            Permanent::known(object)
        };
        *table
            .entry(hash, is_same, rehash)
            .or_insert_with(make)
            .get()
    }

    /// The inverse of [`Permanent::bits`], for a word that has been through code which knows no
    /// values. `None` for a pointer that this pool has not handed out. It looks in every shard.
    pub fn decode(&self, bits: u64) -> Option<Permanent> {
        if let Some(inline) = Value::from_inline_bits(bits) {
            return Some(Permanent::known(inline));
        }
        let address = bits as usize & !(size_of::<u64>() - 1);
        let has_object = |shard: &Mutex<Shard>| {
            let Shard { arena, starts, .. } = &*lock(shard);
            let position = arena.position_of(address);
            position.is_some_and(|position| is_start(starts, position))
        };
        if !self.shards.iter().any(has_object) {
            return None;
        }
        // SAFETY: a permanent object starts at the address. If the tag is not that of its kind,
        // the handle is only asked for the header, and dropped.
        let value = unsafe { Value::from_bits(bits) };
        value.is(value.kind()).then(|| Permanent::known(value))
    }
}

/// The block, the word and the bit for a position in a shard's `starts`.
fn place_of(position: usize) -> (usize, usize, u64) {
    let (block, word) = (position >> 32, position & 0xffff_ffff);
    (block, word / 64, 1 << (word % 64))
}

fn note_start(starts: &mut Vec<Vec<u64>>, position: usize) {
    let (block, word, bit) = place_of(position);
    starts.resize(starts.len().max(block + 1), Vec::new());
    let words = &mut starts[block];
    words.resize(words.len().max(word + 1), 0);
    words[word] |= bit;
}

fn is_start(starts: &[Vec<u64>], position: usize) -> bool {
    let (block, word, bit) = place_of(position);
    let bits = starts.get(block).and_then(|words| words.get(word));
    bits.is_some_and(|bits| bits & bit != 0)
}
