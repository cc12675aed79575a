//! The temporary values of an evaluation, and a stack for the items of those under construction.

use super::{Eval, Failure};
use crate::code::{Code, Env, Lambda, Thunk};
use crate::value::{Arena, Kind, Value};

/// The most elements that are ever held as one set.
pub const MAX_LISTED: u64 = 5_000_000;

#[inline]
pub fn check_length(length: usize) -> Eval<()> {
    if length as u64 <= MAX_LISTED {
        return Ok(());
    }
    let message = format!("this has more than {MAX_LISTED} elements");
    Err(Failure::limit(message, "use smaller constants"))
}

/// What a function with these keys has as its first item.
pub(super) fn as_domain<'a>(set: Value<'a>) -> Value<'a> {
    let counts_up = set
        .items()
        .iter()
        .enumerate()
        .all(|(index, &key)| key == Value::count(index + 1));
    if counts_up { Value::TUPLE } else { set }
}

pub struct Heap<'a> {
    arena: Arena<'a>,
    stack: Vec<Value<'a>>,
}

impl<'a> Heap<'a> {
    pub(super) fn new(arena: Arena<'a>) -> Self {
        Self {
            arena,
            stack: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn arena(&mut self) -> &mut Arena<'a> {
        &mut self.arena
    }

    /// Says that something outside the heap now holds one of its values.
    #[inline]
    pub(super) fn pin(&mut self) {
        self.arena.pin();
    }

    #[inline]
    pub fn object(&mut self, kind: Kind, items: &[Value<'a>]) -> Value<'a> {
        self.arena.object(kind, items)
    }

    /// An object whose items are those of `head` and then those of `rest`.
    #[inline]
    pub fn joined<const N: usize>(
        &mut self,
        kind: Kind,
        head: [Value<'a>; N],
        rest: &[Value<'a>],
    ) -> Value<'a> {
        self.arena.joined(kind, head, rest)
    }

    #[inline]
    pub fn integer(&mut self, number: i64) -> Value<'a> {
        self.arena.integer(number)
    }

    #[inline]
    pub fn tuple(&mut self, entries: &[Value<'a>]) -> Value<'a> {
        self.arena.tuple(entries)
    }

    /// A function from a listed set and its settled values.
    pub fn function(&mut self, domain: Value<'a>, values: &[Value<'a>]) -> Value<'a> {
        self.arena
            .joined(Kind::Function, [as_domain(domain)], values)
    }

    /// The domain of a function with this first item and this many entries, as a set.
    pub fn keys(&mut self, domain: Value<'a>, size: usize) -> Value<'a> {
        match domain {
            Value::TUPLE => self
                .arena
                .object(Kind::Interval, &[1, size].map(Value::count)),
            _ => domain,
        }
    }

    #[inline]
    pub fn bind(&mut self, env: Env<'a>, value: Value<'a>) -> Env<'a> {
        env.bind(value, &mut self.arena)
    }

    #[inline]
    pub(super) fn thunk(&mut self, code: &'static Code, env: Env<'a>) -> Value<'a> {
        Thunk::new(code, env, &mut self.arena).value()
    }

    pub(super) fn operator(&mut self, lambda: &'static Code, env: Env<'a>) -> Value<'a> {
        Lambda::new(lambda, env, &mut self.arena).value()
    }

    #[inline]
    pub(super) fn height(&self) -> usize {
        self.stack.len()
    }

    #[inline]
    pub(super) fn push(&mut self, item: Value<'a>) {
        self.stack.push(item);
    }

    #[inline]
    pub(super) fn extend(&mut self, items: impl IntoIterator<Item = Value<'a>>) {
        self.stack.extend(items);
    }

    #[inline]
    pub(super) fn extend_from_slice(&mut self, items: &[Value<'a>]) {
        self.stack.extend_from_slice(items);
    }

    /// Pushes the stack's items from `start` on once more.
    #[inline]
    pub(super) fn duplicate(&mut self, start: usize) {
        self.stack.extend_from_within(start..);
    }

    #[inline]
    pub(super) fn truncate(&mut self, height: usize) {
        self.stack.truncate(height);
    }

    /// The stack's items from `start` on.
    #[inline]
    pub(super) fn pushed(&mut self, start: usize) -> &mut [Value<'a>] {
        &mut self.stack[start..]
    }

    #[inline]
    pub(super) fn check_listing(&self, start: usize) -> Eval<()> {
        check_length(self.stack.len() - start)
    }

    /// Makes an object of the stack's items from `start` on, and pops them.
    #[inline]
    pub(super) fn pop_object(&mut self, kind: Kind, start: usize) -> Value<'a> {
        let object = self.arena.object(kind, &self.stack[start..]);
        self.stack.truncate(start);
        object
    }
}
