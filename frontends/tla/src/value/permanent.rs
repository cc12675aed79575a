//! Handles that outlive every arena, and that any thread may read.

use super::Value;

/// An inline value, or an object of a pool, whose items are permanent in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Permanent(u64);

impl Permanent {
    pub const FALSE: Self = Self(Value::FALSE.bits());
    pub const TRUE: Self = Self(Value::TRUE.bits());
    pub const NONE: Self = Self(Value::NONE.bits());
    pub const TUPLE: Self = Self(Value::TUPLE.bits());

    /// `None` for an object in an arena, which a pool would have to intern.
    #[inline]
    pub fn of(value: Value) -> Option<Self> {
        value.is_permanent().then_some(Self(value.bits()))
    }

    /// Of a value that is known to be permanent. Panics if it is not.
    #[inline]
    pub(super) fn known(value: Value) -> Self {
        Self::of(value).expect("the value is permanent")
    }

    #[inline]
    pub fn boolean(truth: bool) -> Self {
        Self::known(Value::boolean(truth))
    }

    #[inline]
    pub fn count(number: usize) -> Self {
        Self::known(Value::count(number))
    }

    /// Of a slot of the current state.
    pub fn view(slot: u32) -> Self {
        Self::known(Value::view(slot, false))
    }

    #[inline]
    pub fn bits(self) -> u64 {
        self.0
    }

    /// The same value, for use among those of any arena.
    #[inline]
    pub fn get<'a>(self) -> Value<'a> {
        // SAFETY: these are the bits of a permanent value.
        unsafe { Value::from_bits(self.0) }
    }

    #[inline]
    pub fn get_all<'a>(all: &[Self]) -> &[Value<'a>] {
        // SAFETY: both types are transparent over the same bits, and each element could `get`.
        unsafe { std::slice::from_raw_parts(all.as_ptr().cast(), all.len()) }
    }

    /// Panics unless this is an object.
    #[inline]
    pub fn items(self) -> &'static [Self] {
        let items = self.get().items();
        // SAFETY: a pool makes its objects of permanent items, and the layouts are the same.
        unsafe { std::slice::from_raw_parts(items.as_ptr().cast(), items.len()) }
    }

    /// The values of a function.
    #[inline]
    pub fn entries(self) -> &'static [Self] {
        &self.items()[1..]
    }
}
