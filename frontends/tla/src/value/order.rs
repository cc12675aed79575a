//! TLC's order on values, which decides what `CHOOSE` picks and what may be compared at all.

use std::cell::Cell;
use std::cmp::Ordering;

use super::{Kind, Value, scramble};

/// Two values whose equality TLA+ leaves open, such as a number and a string.
#[derive(Clone, Copy, Debug)]
pub struct Mismatch<'a>(pub Value<'a>, pub Value<'a>);

/// Up to this length, looking for the very handle is quicker than a binary search.
const SCAN_LIMIT: usize = 16;

const REMEMBERED_PAIRS: usize = 1 << 11;

thread_local! {
    static RECENT_PAIRS: [Cell<([u64; 2], Ordering)>; REMEMBERED_PAIRS] =
        const { [const { Cell::new(([0; 2], Ordering::Equal)) }; _] };
}

const RANKED_SETS: [Kind; 4] = [Kind::Set, Kind::Naturals, Kind::Integers, Kind::Reals];

/// Compares settled values: by size, then by domain, then entry by entry.
#[inline]
pub fn compare<'a>(left: Value<'a>, right: Value<'a>) -> Result<Ordering, Mismatch<'a>> {
    if left == right {
        return Ok(Ordering::Equal);
    }
    if let (Some(left), Some(right)) = (left.as_small(), right.as_small()) {
        return Ok(left.cmp(&right));
    }
    if let (Some(left), Some(right)) = (left.as_symbol(), right.as_symbol()) {
        return Ok(left.cmp(&right));
    }
    if left.is_untyped_model() && right.is_untyped_model() {
        return Ok(left.bits().cmp(&right.bits()));
    }
    match left.is_object() && right.is_object() && left.is_permanent() && right.is_permanent() {
        true => compare_permanent(left, right),
        false => compare_others(left, right),
    }
}

/// The same few messages and tuples are compared over and over, and are never freed.
fn compare_permanent<'a>(left: Value<'a>, right: Value<'a>) -> Result<Ordering, Mismatch<'a>> {
    let pair = [left.bits(), right.bits()];
    let index = scramble(pair[0] ^ pair[1].rotate_left(32)) as usize % REMEMBERED_PAIRS;
    let (known, order) = RECENT_PAIRS.with(|recent| recent[index].get());
    if (known[0], known[1]) == (pair[0], pair[1]) {
        return Ok(order);
    }
    let order = compare_others(left, right)?;
    RECENT_PAIRS.with(|recent| recent[index].set((pair, order)));
    Ok(order)
}

fn compare_others<'a>(left: Value<'a>, right: Value<'a>) -> Result<Ordering, Mismatch<'a>> {
    if left.is(Kind::Function) && right.is(Kind::Function) {
        return compare_functions(left, right);
    }
    let mismatch = Mismatch(left, right);
    match (left.as_model(), right.as_model()) {
        (Some((_, a)), Some((_, b))) if a != b && a != 0 && b != 0 => return Err(mismatch),
        (Some(left), Some(right)) => return Ok(left.cmp(&right)),
        (Some((_, 0)), None) => return Ok(Ordering::Less),
        (None, Some((_, 0))) => return Ok(Ordering::Greater),
        _ => {}
    }
    match (left.kind(), right.kind()) {
        (Kind::Set, Kind::Set) => compare_items(left.items(), right.items()),
        (Kind::Boolean, Kind::Boolean) => Ok(left.as_boolean().cmp(&right.as_boolean())),
        (Kind::Integer, Kind::Integer) => Ok(left.as_integer().cmp(&right.as_integer())),
        (Kind::String, Kind::String) if left.is_object() && right.is_object() => {
            compare_items(left.items(), right.items())
        }
        (Kind::String, Kind::String) => Ok(left.is_object().cmp(&right.is_object())),
        // A listed set is smaller than an infinite one, and `Nat` comes before `Int`.
        (a, b) if a != b && [a, b].iter().all(|kind| RANKED_SETS.contains(kind)) => Ok(a.cmp(&b)),
        (Kind::Sequences, Kind::Sequences) | (Kind::Powerset, Kind::Powerset) => {
            compare(left.item(0), right.item(0)).map_err(|_| mismatch)
        }
        // Sets too large to list are known to be equal only if they are built alike.
        (a, b) if a == b && a.is_set() && a != Kind::Filter => {
            let order = compare_items(left.items(), right.items());
            order.ok().filter(|order| order.is_eq()).ok_or(mismatch)
        }
        _ => Err(mismatch),
    }
}

#[inline]
fn compare_items<'a>(left: &[Value<'a>], right: &[Value<'a>]) -> Result<Ordering, Mismatch<'a>> {
    if left.len() != right.len() {
        return Ok(left.len().cmp(&right.len()));
    }
    for (&left, &right) in left.iter().zip(right) {
        let order = compare(left, right)?;
        if order.is_ne() {
            return Ok(order);
        }
    }
    Ok(Ordering::Equal)
}

fn compare_functions<'a>(left: Value<'a>, right: Value<'a>) -> Result<Ordering, Mismatch<'a>> {
    let size = left.entries().len();
    if left.item(0) != right.item(0) && size == right.entries().len() {
        for index in 0..size {
            let order = compare(left.key(index), right.key(index));
            let order = order.map_err(|_| Mismatch(left, right))?;
            if order.is_ne() {
                return Ok(order);
            }
        }
    }
    compare_items(left.entries(), right.entries())
}

/// Where a value is among a set's elements, or else where it would go.
#[inline]
pub fn position_in<'a>(
    elements: &[Value<'a>],
    value: Value<'a>,
) -> Result<Result<usize, usize>, Mismatch<'a>> {
    if elements.len() <= SCAN_LIMIT
        && value.is_permanent()
        && let Some(index) = elements.iter().position(|&element| element == value)
    {
        return Ok(Ok(index));
    }
    let (mut low, mut high) = (0, elements.len());
    while low < high {
        let middle = low.midpoint(high);
        match compare(value, elements[middle])? {
            Ordering::Less => high = middle,
            Ordering::Equal => return Ok(Ok(middle)),
            Ordering::Greater => low = middle + 1,
        }
    }
    Ok(Err(low))
}

/// Sorts values and moves the distinct ones to the front. Returns how many those are.
///
/// A merge sort of our own, because the library's sorts cannot pass on a failed comparison.
pub fn sort_set<'a>(values: &mut [Value<'a>]) -> Result<usize, Mismatch<'a>> {
    if values.len() < 2 {
        return Ok(values.len());
    }
    let middle = values.len() / 2;
    let left_len = sort_set(&mut values[..middle])?;
    let right_end = middle + sort_set(&mut values[middle..])?;
    if compare(values[left_len - 1], values[middle])?.is_lt() {
        values.copy_within(middle..right_end, left_len);
        return Ok(left_len + right_end - middle);
    }
    let left = smallvec::SmallVec::<[Value; 32]>::from_slice(&values[..left_len]);
    let (mut next_left, mut next_right, mut len) = (0, middle, 0);
    while next_left < left.len() && next_right < right_end {
        let order = compare(left[next_left], values[next_right])?;
        values[len] = if order.is_le() {
            left[next_left]
        } else {
            values[next_right]
        };
        next_left += usize::from(order.is_le());
        next_right += usize::from(order.is_ge());
        len += 1;
    }
    let rest_of_left = &left[next_left..];
    values[len..len + rest_of_left.len()].copy_from_slice(rest_of_left);
    values.copy_within(next_right..right_end, len);
    Ok(len + rest_of_left.len() + right_end - next_right)
}
