//! One-word handles for the objects that hold code or locals.
//!
//! Invariant: only this module makes objects of these kinds, and a pool copies them item for item.
//! So the kind of an object proves what its items are, and they are read without further checks.

use super::{Code, Level};
use crate::value::{Arena, Kind, Permanent, Pool, Value};

/// Code as an item. To everything but [`code_at`] it is an integer.
#[inline]
fn code_item<'a>(code: &'static Code) -> Value<'a> {
    Value::count(std::ptr::from_ref(code).expose_provenance() / 2)
}

/// # Safety
///
/// The object must have an item from [`code_item`] at this index.
#[inline]
unsafe fn code_at(object: Value, index: usize) -> &'static Code {
    // SAFETY: the item is the address of a static reference, which is even, with a tag of 1.
    unsafe { &*std::ptr::with_exposed_provenance(object.word(index).bits() as usize - 1) }
}

/// # Safety
///
/// The object must have an environment at this index.
#[inline]
unsafe fn env_at(object: Value<'_>, index: usize) -> Env<'_> {
    // SAFETY: the caller vouches for the item.
    Env(unsafe { object.word(index) })
}

/// The locals that code sees: a chain of cells, each a value and the rest, that ends in
/// [`Value::NONE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Env<'a>(Value<'a>);

impl<'a> Env<'a> {
    pub const EMPTY: Self = Self(Value::NONE);

    #[inline]
    pub fn bind(self, value: Value<'a>, arena: &mut Arena<'a>) -> Self {
        // SAFETY: these are the items of a cell.
        Self(unsafe { arena.typed_object(Kind::Cell, [value, self.0], &[], 0) })
    }

    /// The innermost local and the others.
    #[inline]
    pub fn split(self) -> Option<(Value<'a>, Self)> {
        // SAFETY: an environment that is not empty is a cell.
        (self != Self::EMPTY).then(|| unsafe { (self.0.word(0), env_at(self.0, 1)) })
    }

    #[inline]
    fn cell(self) -> (Value<'a>, Self) {
        self.split()
            .expect("code sees only the locals that are bound")
    }

    /// Without this many of the innermost locals.
    #[inline]
    pub fn outer(self, cells: u32) -> Self {
        (0..cells).fold(self, |env, _| env.cell().1)
    }

    #[inline]
    pub fn local(self, index: u32) -> Value<'a> {
        self.outer(index).cell().0
    }

    pub(super) fn share(self, pool: &Pool) -> SharedEnv {
        SharedEnv(pool.intern(self.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SharedEnv(Permanent);

impl SharedEnv {
    pub const EMPTY: Self = Self(Permanent::NONE);

    #[inline]
    pub fn get<'a>(self) -> Env<'a> {
        Env(self.0.get())
    }
}

/// An argument or a definition that is evaluated when it is needed: its code and environment.
#[derive(Clone, Copy)]
pub struct Thunk<'a>(Value<'a>);

impl<'a> Thunk<'a> {
    #[inline]
    pub fn new(code: &'static Code, env: Env<'a>, arena: &mut Arena<'a>) -> Self {
        // If the thunk opens a new block, this understates its position, which is the safe side.
        let position = Value::count(arena.position() + 1);
        let (none, zero) = (Value::NONE, Value::count(0));
        let words = [code_item(code), env.0, none, zero, zero, position, none];
        // SAFETY: these are the two items of a thunk, and the words that `LocalThunk` names.
        Self(unsafe { arena.typed_object(Kind::Thunk, words, &[], words.len() - 2) })
    }

    #[inline]
    pub fn of(value: Value<'a>) -> Option<Self> {
        value.is(Kind::Thunk).then_some(Self(value))
    }

    #[inline]
    pub fn value(self) -> Value<'a> {
        self.0
    }

    #[inline]
    pub fn code(self) -> &'static Code {
        // SAFETY: see `Thunk::new`.
        unsafe { code_at(self.0, 0) }
    }

    #[inline]
    pub fn env(self) -> Env<'a> {
        // SAFETY: see `Thunk::new`.
        unsafe { env_at(self.0, 1) }
    }

    /// `None` for a thunk in the pool, which all workers share and none may change.
    #[inline]
    pub fn local(self) -> Option<LocalThunk<'a>> {
        (!self.0.is_permanent()).then_some(LocalThunk(self.0))
    }
}

/// A value that stays valid while its stamp is in force.
#[derive(Clone, Copy)]
pub struct Memo<'a> {
    pub value: Value<'a>,
    pub stamp: usize,
    /// How much of the recorded path it depended on.
    pub depth: u32,
}

/// A thunk in an arena, which has mutable words after its items.
#[derive(Clone, Copy)]
pub struct LocalThunk<'a>(Value<'a>);

#[derive(Clone, Copy)]
enum Field {
    Value = 2,
    Stamp,
    Depth,
    Position,
    Level,
}

impl<'a> LocalThunk<'a> {
    #[inline]
    fn get(self, field: Field) -> Value<'a> {
        // SAFETY: `Thunk::new` has written a word for each field.
        unsafe { self.0.word(field as usize) }
    }

    #[inline]
    fn set_count(self, field: Field, count: usize) {
        // SAFETY: each field is a mutable word, and a count is no object.
        unsafe { self.0.set_word(field as usize, Value::count(count)) }
    }

    /// Its stamp is 0 until one is set.
    #[inline]
    pub fn memo(self) -> Memo<'a> {
        Memo {
            value: self.get(Field::Value),
            stamp: self.get(Field::Stamp).as_count(),
            depth: self.get(Field::Depth).as_count() as u32,
        }
    }

    #[inline]
    pub fn set_memo(self, memo: Memo<'a>, arena: &mut Arena<'a>) {
        // SAFETY: the field is a mutable word, and the write is noted below.
        unsafe { self.0.set_word(Field::Value as usize, memo.value) };
        arena.note_write(self.get(Field::Position).as_count());
        self.set_count(Field::Stamp, memo.stamp);
        self.set_count(Field::Depth, memo.depth as usize);
    }

    /// Calls `find` only the first time.
    #[inline]
    pub(super) fn level(self, find: impl FnOnce() -> Level) -> Level {
        if self.get(Field::Level) == Value::NONE {
            self.set_count(Field::Level, find() as usize);
        }
        Level::ALL[self.get(Field::Level).as_count()]
    }
}

/// An operator as an argument: its body, its environment, and the `LAMBDA` itself.
#[derive(Clone, Copy)]
pub struct Lambda<'a>(Value<'a>);

impl<'a> Lambda<'a> {
    pub fn new(lambda: &'static Code, env: Env<'a>, arena: &mut Arena<'a>) -> Self {
        let items = [code_item(&lambda.args[0]), env.0, code_item(lambda)];
        // SAFETY: these are the items of an operator.
        Self(unsafe { arena.typed_object(Kind::Closure, items, &[], 0) })
    }

    #[inline]
    pub fn of(value: Value<'a>) -> Option<Self> {
        value.is(Kind::Closure).then_some(Self(value))
    }

    #[inline]
    pub fn value(self) -> Value<'a> {
        self.0
    }

    #[inline]
    pub fn body(self) -> &'static Code {
        // SAFETY: see `Lambda::new`.
        unsafe { code_at(self.0, 0) }
    }

    #[inline]
    pub fn env(self) -> Env<'a> {
        // SAFETY: see `Lambda::new`.
        unsafe { env_at(self.0, 1) }
    }

    /// The `LAMBDA` itself, whose facts fit the environment.
    #[inline]
    pub fn code(self) -> &'static Code {
        // SAFETY: see `Lambda::new`.
        unsafe { code_at(self.0, 2) }
    }
}

/// A filter or a function whose body is evaluated later: its set, code, environment and origin.
#[derive(Clone, Copy)]
pub struct Suspension<'a>(Value<'a>);

impl<'a> Suspension<'a> {
    const ITEMS: usize = 4;

    pub fn new(
        kind: Kind,
        set: Value<'a>,
        (code, env): (&'static Code, Env<'a>),
        origin: usize,
        arena: &mut Arena<'a>,
    ) -> Self {
        assert!(matches!(kind, Kind::Filter | Kind::LazyFunction));
        let items = [set, code_item(code), env.0, Value::count(origin)];
        // SAFETY: these are the items of either kind.
        Self(unsafe { arena.typed_object(kind, items, &[], 0) })
    }

    #[inline]
    pub fn filter(value: Value<'a>) -> Option<Self> {
        value.is(Kind::Filter).then_some(Self(value))
    }

    #[inline]
    pub fn function(value: Value<'a>) -> Option<Self> {
        value.is(Kind::LazyFunction).then_some(Self(value))
    }

    #[inline]
    pub fn value(self) -> Value<'a> {
        self.0
    }

    /// The base of a filter, or the domain of a function.
    #[inline]
    pub fn set(self) -> Value<'a> {
        self.0.item(0)
    }

    #[inline]
    pub fn code(self) -> &'static Code {
        // SAFETY: see `Suspension::new`.
        unsafe { code_at(self.0, 1) }
    }

    #[inline]
    pub fn env(self) -> Env<'a> {
        // SAFETY: see `Suspension::new`.
        unsafe { env_at(self.0, 2) }
    }

    #[inline]
    pub fn origin(self) -> usize {
        self.0.item(3).as_count()
    }

    /// The keys and values that `EXCEPT` has given a function, in turn.
    #[inline]
    pub fn updates(self) -> &'a [Value<'a>] {
        &self.0.items()[Self::ITEMS..]
    }

    pub fn with_updates(self, updates: &[Value<'a>], arena: &mut Arena<'a>) -> Self {
        let items: [_; Suspension::ITEMS] = std::array::from_fn(|index| self.0.item(index));
        // SAFETY: the leading items are those of an object of the same kind.
        Self(unsafe { arena.typed_object(self.0.kind(), items, updates, 0) })
    }
}
