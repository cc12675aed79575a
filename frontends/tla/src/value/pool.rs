//! Values that last for the whole run, each stored once and shared by all workers.

use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{Arena, Kind, Value};

const SHARDS: usize = 64;

#[repr(align(128))]
struct Shard {
    table: HashTable<Value>,
    arena: Arena,
}

pub struct Pool {
    shards: Vec<Mutex<Shard>>,
}

impl Pool {
    /// A pool is never freed, which is what lets its handles be plain words.
    pub fn leaked() -> &'static Pool {
        let shard = |_| {
            Mutex::new(Shard {
                table: HashTable::new(),
                arena: Arena::new(),
            })
        };
        Box::leak(Box::new(Pool {
            shards: (0..SHARDS).map(shard).collect(),
        }))
    }

    #[inline]
    pub fn intern(&self, value: Value) -> Value {
        if value.is_permanent() {
            value
        } else {
            self.copy(value, &mut FxHashMap::default())
        }
    }

    pub fn integer(&self, number: i64) -> Value {
        Value::small(number).unwrap_or_else(|| self.object(Kind::Integer, &Value::halves(number)))
    }

    /// `copies` keeps environments, which share their tails, from being copied over and over.
    fn copy(&self, value: Value, copies: &mut FxHashMap<Value, Value>) -> Value {
        if value.is_permanent() {
            return value;
        }
        let kind = value.kind();
        if kind == Kind::Cell
            && let Some(&copy) = copies.get(&value)
        {
            return copy;
        }
        // A shared thunk keeps its code and environment; each worker has its own memo for it.
        let items = if kind == Kind::Thunk {
            &value.items()[..2]
        } else {
            value.items()
        };
        let items: SmallVec<[Value; 32]> =
            items.iter().map(|&item| self.copy(item, copies)).collect();
        let copy = self.object(kind, &items);
        if kind == Kind::Cell {
            copies.insert(value, copy);
        }
        copy
    }

    /// The object with these items, which must be permanent.
    pub fn object(&self, kind: Kind, items: &[Value]) -> Value {
        let hash_of = |kind: Kind, items: &[Value]| FxBuildHasher.hash_one((kind as u8, items));
        let hash = hash_of(kind, items);
        let shard = &self.shards[(hash >> 40) as usize % SHARDS];
        let Shard { table, arena } = &mut *shard.lock().unwrap_or_else(PoisonError::into_inner);
        let is_same = |known: &Value| known.items() == items && known.kind() == kind;
        let entry = table.entry(hash, is_same, |known| hash_of(known.kind(), known.items()));
        *entry
            .or_insert_with(|| arena.permanent_object(kind, items))
            .get()
    }
}
