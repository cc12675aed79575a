//! What all workers share about the encoding: the slots' dictionaries and the current packing.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Form, Packing, Shape, Slot};
use crate::value::Permanent;

const SHARDS: usize = 64;

type Codes = FxHashMap<(Slot, Permanent), u32>;

#[derive(Default)]
#[repr(align(128))]
struct Shard(Mutex<Codes>);

/// Something that a layout must have room for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Need {
    Whole(Slot, Permanent),
    Member(Slot, Permanent),
}

pub struct Layout {
    pub shape: Shape,
    /// For each slot, the values of its codes from 1 on.
    values: Vec<boxcar::Vec<Permanent>>,
    codes: Vec<Shard>,
    packing: Mutex<Arc<Packing>>,
    version: AtomicUsize,
}

impl Layout {
    pub fn leaked(shape: Shape) -> &'static Layout {
        Box::leak(Box::new(Self::new(shape)))
    }

    pub fn new(shape: Shape) -> Self {
        Self {
            values: (0..shape.len()).map(|_| boxcar::Vec::new()).collect(),
            codes: (0..SHARDS).map(|_| Shard::default()).collect(),
            packing: Mutex::new(Arc::new(Packing::new(&shape))),
            version: AtomicUsize::new(0),
            shape,
        }
    }

    /// The value of a code other than 0.
    #[inline]
    pub fn value(&self, slot: Slot, code: u32) -> Permanent {
        self.values[slot as usize][code as usize - 1]
    }

    /// `None` if another thread is still adding it.
    pub fn try_value(&self, slot: Slot, code: u32) -> Option<Permanent> {
        self.values[slot as usize].get(code as usize - 1).copied()
    }

    /// The code of a value that is stored whole.
    pub fn code(&self, slot: Slot, value: Permanent) -> u32 {
        if matches!(self.shape.form(slot), Form::Plain(first) if *first == value) {
            return 0;
        }
        let mut codes = self.codes_like(slot, value);
        let next = || self.values[slot as usize].push(value) as u32 + 1;
        *codes.entry((slot, value)).or_insert_with(next)
    }

    /// The same, for a value that is not the slot's first, if it has a code already.
    pub fn known_code(&self, slot: Slot, value: Permanent) -> Option<u32> {
        self.codes_like(slot, value).get(&(slot, value)).copied()
    }

    fn codes_like(&self, slot: Slot, value: Permanent) -> MutexGuard<'_, Codes> {
        let shard = &self.codes[(FxBuildHasher.hash_one((slot, value)) >> 40) as usize % SHARDS];
        shard.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn provide_for(&self, need: Need) {
        match need {
            Need::Member(slot, element) => {
                self.extend(|packing| packing.admit(&self.shape, slot, element));
            }
            Need::Whole(slot, value) => {
                let code = self.code(slot, value);
                if !self.packing().holds(slot, code) {
                    self.extend(|packing| packing.make_room(&self.shape, slot, code));
                }
            }
        }
    }

    #[inline]
    pub fn version(&self) -> usize {
        self.version.load(Ordering::Acquire)
    }

    pub fn packing(&self) -> Arc<Packing> {
        self.packing
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    /// Workers read their own snapshots, so a change is made to a copy.
    pub fn extend(&self, change: impl FnOnce(&mut Packing)) -> Arc<Packing> {
        let mut shared = self.packing.lock().unwrap_or_else(PoisonError::into_inner);
        let packing = Arc::make_mut(&mut shared);
        change(packing);
        packing.version += 1;
        self.version.store(packing.version, Ordering::Release);
        shared.clone()
    }
}
