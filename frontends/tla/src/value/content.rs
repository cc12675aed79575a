//! Hashes and compares settled values by what they hold, wherever they are stored.

use std::cmp::Ordering;

use super::Value;

/// Spreads the bits of a word, and leaves zero as it is.
#[inline]
pub fn scramble(word: u64) -> u64 {
    let product = u128::from(word) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

/// Leaves out a function's domain, which seldom tells it from its neighbours.
#[inline]
pub fn content_hash(value: Value) -> u64 {
    if value.is_object() {
        hash_of_object(value)
    } else {
        scramble(value.bits())
    }
}

fn hash_of_object(object: Value) -> u64 {
    let items = if object.is(super::Kind::Function) {
        object.entries()
    } else {
        object.items()
    };
    let absorb = |hash: u64, &item: &Value| {
        scramble(
            hash ^ if item.is_object() {
                hash_of_object(item)
            } else {
                item.bits()
            },
        )
    };
    items.iter().fold(items.len() as u64, absorb)
}

/// Unlike `=`, this is never an error.
#[inline]
pub fn is_identical<'a>(left: Value<'a>, right: Value<'a>) -> bool {
    left == right || left.is_object() && right.is_object() && have_identical_items(left, right)
}

fn have_identical_items<'a>(left: Value<'a>, right: Value<'a>) -> bool {
    let mut pairs = left.items().iter().zip(right.items());
    left.kind() == right.kind()
        && left.items().len() == right.items().len()
        && pairs.all(|(&left, &right)| is_identical(left, right))
}

/// An arbitrary total order of lists of permanent values, which does not depend on where they are.
pub fn content_order<'a>(left: &[Value<'a>], right: &[Value<'a>]) -> Ordering {
    let Some((left, right)) = left.iter().zip(right).find(|(left, right)| left != right) else {
        return left.len().cmp(&right.len());
    };
    match (left.is_object(), right.is_object()) {
        (true, true) => (left.kind().cmp(&right.kind()))
            .then_with(|| content_order(left.items(), right.items())),
        (false, false) => left.bits().cmp(&right.bits()),
        (left, right) => left.cmp(&right),
    }
}
