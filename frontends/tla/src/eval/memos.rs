//! Values that an evaluation has found, for as long as the variables that they read stay.
//!
//! The tables are not cleared between evaluations, so they hold raw words. Invariant: an entry's
//! stamp was issued since the arena was last cleared, or is not in force.

use std::marker::PhantomData;

use rustc_hash::FxHashMap;

use super::heap::Heap;
use crate::code::{DefinitionId, Memo};
use crate::state::{Reader, Slot};
use crate::value::{Brand, Permanent, Value};

/// What a computation has read of the variables, which decides how long its result stays valid.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Dependence {
    Nothing,
    Current,
    Next,
}

impl Dependence {
    /// That of reading a variable.
    #[inline]
    pub fn of(primed: bool) -> Self {
        if primed { Self::Next } else { Self::Current }
    }
}

/// An even number. What was found under a prime has that of the next state, plus one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp<'a>(usize, Brand<'a>);

impl Stamp<'_> {
    /// Older than any that is issued.
    pub const NEVER: Self = Self(0, PhantomData);

    #[inline]
    pub fn number(self) -> usize {
        self.0
    }
}

/// A memo is valid while the stamp that it was given is in force.
#[derive(Clone, Copy)]
pub struct Stamps<'a> {
    pub evaluation: Stamp<'a>,
    pub current: Stamp<'a>,
    pub next: Stamp<'a>,
}

/// What a memo is filed under.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// One without parameters or locals.
    Definition(DefinitionId),
    /// The value of a slot, perhaps primed.
    Slot(Slot, bool),
    /// An object and an argument: for shared thunks, recursive functions and lazy sets.
    Object(Value<'a>, Value<'a>),
}

/// A memo whose value may have been freed.
#[derive(Clone, Copy, Default)]
struct Entry {
    bits: u64,
    stamp: usize,
    depth: u32,
}

pub struct Memos<'a> {
    stamps: Stamps<'a>,
    last_stamp: usize,
    dependence: Dependence,
    definitions: Vec<Entry>,
    slots: Vec<[Entry; 2]>,
    objects: FxHashMap<(u64, u64), Entry>,
    /// The listed forms of constant sets.
    listings: FxHashMap<Permanent, Permanent>,
}

impl<'a> Memos<'a> {
    pub fn new(definitions: usize, slots: usize) -> Self {
        // An entry that was never filled has stamp 0, which is thus never in force.
        let first = Stamp(2, PhantomData);
        Self {
            stamps: Stamps {
                evaluation: first,
                current: first,
                next: first,
            },
            last_stamp: first.0,
            dependence: Dependence::Nothing,
            definitions: vec![Entry::default(); definitions],
            slots: vec![Default::default(); slots],
            objects: FxHashMap::default(),
            listings: FxHashMap::default(),
        }
    }

    /// With `keeps_current`, only what depends on the next state goes out of force. Returns the
    /// numbers of the stamps of the two states.
    #[inline]
    pub fn reset(&mut self, keeps_current: bool) -> [usize; 2] {
        if !self.objects.is_empty() {
            self.objects.clear();
        }
        match keeps_current {
            true => drop(self.renew_next()),
            false => self.renew_all(),
        }
        [self.stamps.current.0, self.last_stamp]
    }

    #[inline]
    pub fn fresh_stamp(&mut self) -> Stamp<'a> {
        self.last_stamp += 2;
        Stamp(self.last_stamp, PhantomData)
    }

    #[inline]
    pub fn stamps(&self) -> Stamps<'a> {
        self.stamps
    }

    #[inline(always)]
    pub fn stamp_for(&self, dependence: Dependence) -> Stamp<'a> {
        *match dependence {
            Dependence::Nothing => &self.stamps.evaluation,
            Dependence::Current => &self.stamps.current,
            Dependence::Next => &self.stamps.next,
        }
    }

    #[inline]
    pub fn restore(&mut self, stamps: Stamps<'a>) {
        self.stamps = stamps;
    }

    /// Puts every memo out of force.
    #[inline]
    pub fn renew_all(&mut self) {
        self.stamps.evaluation = self.fresh_stamp();
        self.renew_current();
        self.renew_next();
    }

    /// The unprimed variables have changed.
    #[inline]
    pub fn renew_current(&mut self) {
        self.stamps.current = self.fresh_stamp();
    }

    /// The primed variables have changed. Returns the stamp for when they have changed back.
    #[inline]
    pub fn renew_next(&mut self) -> Stamp<'a> {
        let fresh = self.fresh_stamp();
        std::mem::replace(&mut self.stamps.next, fresh)
    }

    #[inline]
    pub fn restore_next(&mut self, stamp: Stamp<'a>) {
        self.stamps.next = stamp;
    }

    #[inline]
    pub fn dependence(&self) -> Dependence {
        self.dependence
    }

    #[inline]
    pub fn replace_dependence(&mut self, dependence: Dependence) -> Dependence {
        std::mem::replace(&mut self.dependence, dependence)
    }

    #[inline]
    pub fn depend_on(&mut self, dependence: Dependence) {
        self.dependence = self.dependence.max(dependence);
    }

    /// The stamp for the result of the computation at hand.
    #[inline]
    pub fn stamp_of_result(&self, primed: bool) -> usize {
        match self.dependence {
            Dependence::Nothing => self.stamps.evaluation.0,
            Dependence::Current => self.stamps.current.0,
            Dependence::Next => self.stamps.next.0 + usize::from(primed),
        }
    }

    /// Whether the memo was made in this evaluation, and without reading a variable.
    #[inline]
    pub fn is_of_no_variable(&self, memo: Memo<'a>) -> bool {
        memo.stamp == self.stamps.evaluation.0
    }

    /// Whether a memo is in force. If so, the caller now depends on what the memo did.
    #[inline]
    fn rely_on(&mut self, (stamp, depth): (usize, u32), primed: bool, reader: &mut Reader) -> bool {
        if stamp == self.stamps.current.0 && !primed {
            self.depend_on(Dependence::Current);
        } else if stamp == self.stamps.next.0 + usize::from(primed) {
            self.depend_on(Dependence::Next);
        } else if stamp != self.stamps.evaluation.0 {
            return false;
        }
        reader.depth = reader.depth.max(depth);
        true
    }

    /// The value of a memo that is kept elsewhere, if it is still valid.
    #[inline]
    pub fn reuse(
        &mut self,
        memo: Memo<'a>,
        primed: bool,
        reader: &mut Reader,
    ) -> Option<Value<'a>> {
        let is_valid = self.rely_on((memo.stamp, memo.depth), primed, reader);
        is_valid.then_some(memo.value)
    }

    #[inline(always)]
    pub fn recall(
        &mut self,
        subject: Subject<'a>,
        primed: bool,
        reader: &mut Reader,
    ) -> Option<Value<'a>> {
        let entry = match subject {
            Subject::Definition(DefinitionId(id)) => self.definitions[id as usize],
            Subject::Slot(slot, primed) => self.slots[slot as usize][usize::from(primed)],
            Subject::Object(object, argument) => {
                *self.objects.get(&(object.bits(), argument.bits()))?
            }
        };
        let is_valid = self.rely_on((entry.stamp, entry.depth), primed, reader);
        // SAFETY: its stamp is in force, so the arena has not been cleared, and `store` pinned it.
        is_valid.then(|| unsafe { Value::from_bits(entry.bits) })
    }

    #[inline(always)]
    pub fn store(&mut self, subject: Subject<'a>, memo: Memo<'a>, heap: &mut Heap<'a>) {
        assert!(
            memo.stamp <= self.last_stamp + 1,
            "the stamp has been issued"
        );
        let entry = Entry {
            bits: memo.value.bits(),
            stamp: memo.stamp,
            depth: memo.depth,
        };
        match subject {
            Subject::Definition(DefinitionId(id)) => self.definitions[id as usize] = entry,
            Subject::Slot(slot, primed) => self.slots[slot as usize][usize::from(primed)] = entry,
            Subject::Object(object, argument) => {
                self.objects.insert((object.bits(), argument.bits()), entry);
            }
        }
        // An object in a key must stay too, or another might get its address.
        if memo.value.is_object() || matches!(subject, Subject::Object(..)) {
            heap.pin();
        }
    }

    pub fn listing(&self, set: Permanent) -> Option<Permanent> {
        self.listings.get(&set).copied()
    }

    pub fn store_listing(&mut self, set: Permanent, listed: Permanent) {
        self.listings.insert(set, listed);
    }
}
