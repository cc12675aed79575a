//! Numbers, sets and functions.

use std::hint::select_unpredictable;
use std::sync::atomic::Ordering;

use super::{Outcome, bind, with_register};
use crate::code::Code;
use crate::eval::compiled::frame::Register;
use crate::eval::compiled::node::{Node, NodeRef, Operation};
use crate::eval::functions::position_of;
use crate::eval::{Evaluation, lookup};
use crate::state::Form;
use crate::value::{Kind, Permanent, Value};

const MAX_SCANNED: usize = 8;

#[inline(never)]
pub fn settle<'a>(ev: &mut Evaluation<'a>, value: Value<'a>) -> Outcome<'a> {
    match value.is_deferred() {
        true => Some(value),
        false => ev.settle(value).ok(),
    }
}

#[inline(never)]
pub fn force<'a>(node: &Node, ev: &mut Evaluation<'a>) -> Outcome<'a> {
    let value = node.children[0].get(ev)?;
    forced(ev, value, true)
}

#[inline(always)]
fn forced<'a>(ev: &mut Evaluation<'a>, value: Value<'a>, forces: bool) -> Outcome<'a> {
    match value.is_lazy() && forces {
        true => force_lazy(ev, value),
        false => Some(value),
    }
}

#[inline(never)]
fn force_lazy<'a>(ev: &mut Evaluation<'a>, value: Value<'a>) -> Outcome<'a> {
    match value.as_view() {
        Some((slot, primed)) => ev.read(slot, primed).ok(),
        None => ev.force(value).ok(),
    }
}

#[inline(never)]
pub fn open<'a>(node: &Node, ev: &mut Evaluation<'a>) -> Outcome<'a> {
    let value = node.children[0].get(ev)?;
    Some(ev.open_view(value))
}

#[inline(never)]
pub fn domain<'a>(node: &Node, ev: &mut Evaluation<'a>) -> Outcome<'a> {
    let function = node.children[0].get(ev)?;
    match function.as_listed_function() {
        Some((domain, entries)) => Some(ev.heap.keys(domain, entries.len())),
        None => ev.domain(function).ok(),
    }
}

#[inline(never)]
pub fn sum<'a>(node: &Node, ev: &mut Evaluation<'a>) -> Outcome<'a> {
    let [left, right] = node.both(ev)?;
    let (left, right) = (left.as_integer()?, right.as_integer()?);
    let result = match node.operation {
        Operation::Add => left.checked_add(right),
        _ => left.checked_sub(right),
    };
    Some(ev.heap.integer(result?))
}

#[inline(never)]
pub fn unary<'a>(node: &Node, ev: &mut Evaluation<'a>) -> Outcome<'a> {
    let value = node.children[0].get(ev)?;
    match node.operation {
        Operation::BigUnion => ev.union_of_all(value).ok(),
        Operation::Component { index, of } => {
            let parts = value.as_tuple().filter(|it| it.len() == of as usize)?;
            Some(parts[index as usize])
        }
        _ => value
            .kind()
            .is_set()
            .then(|| ev.heap.object(Kind::Powerset, &[value])),
    }
}

#[inline(never)]
pub fn binary<'a>(node: &Node, ev: &mut Evaluation<'a>) -> Outcome<'a> {
    let operands @ [left, right] = node.both(ev)?;
    match node.operation {
        Operation::Union => ev.edited(true, left, right).ok(),
        Operation::Difference => ev.edited(false, left, right).ok(),
        Operation::Subset => ev.is_subset(left, right).ok().map(Value::boolean),
        Operation::Range => {
            left.as_integer().and(right.as_integer())?;
            Some(ev.heap.joined(Kind::Interval, operands, &[]))
        }
        _ if !left.kind().is_set() || !right.kind().is_set() => None,
        Operation::Intersection => ev.intersection(left, right).ok(),
        _ => Some(ev.heap.joined(Kind::FunctionSet, operands, &[])),
    }
}

#[inline(never)]
pub fn product<'a>(node: &Node, ev: &mut Evaluation<'a>, domain: Permanent) -> Outcome<'a> {
    let start = ev.heap.height();
    ev.heap.push(domain.get());
    for factor in node.children {
        let set = factor.get(ev)?;
        ev.heap.push(set);
    }
    Some(ev.heap.pop_object(Kind::Product, start))
}

/// An element of a set or, if the set `unites` them, a set of its elements.
#[inline(always)]
pub fn part_of_set<'a>(part: &Node, ev: &mut Evaluation<'a>, unites: bool) -> Outcome<'a> {
    let value = part.get(ev)?;
    match unites {
        true => Some(value).filter(|it| it.kind().is_set()),
        false if value.is_lazy() => settle(ev, value),
        false => Some(value),
    }
}

#[inline(always)]
pub fn pop_set<'a>(ev: &mut Evaluation<'a>, start: usize, unites: bool) -> Outcome<'a> {
    match unites {
        true => ev.pop_union(start).ok(),
        false => Some(ev.pop_set(start)),
    }
}

#[inline(never)]
pub fn set<'a>(node: &Node, ev: &mut Evaluation<'a>, unites: bool) -> Outcome<'a> {
    let start = ev.heap.height();
    for part in node.children {
        let part = part_of_set(part, ev, unites)?;
        ev.heap.push(part);
    }
    pop_set(ev, start, unites)
}

#[inline(never)]
pub fn entries<'a>(node: &Node, ev: &mut Evaluation<'a>, domain: Permanent) -> Outcome<'a> {
    let kind = |entries: &[Value]| match entries.iter().any(|it| it.is_deferred()) {
        true => Kind::Draft,
        false => Kind::Function,
    };
    match node.children {
        [first, second] => {
            let items = [domain.get(), first.settled(ev)?, second.settled(ev)?];
            return Some(ev.heap.joined(kind(&items[1..]), items, &[]));
        }
        [first, second, third] => {
            let (first, second) = (first.settled(ev)?, second.settled(ev)?);
            let items = [domain.get(), first, second, third.settled(ev)?];
            return Some(ev.heap.joined(kind(&items[1..]), items, &[]));
        }
        _ => {}
    }
    let (start, mut is_draft) = (ev.heap.height(), false);
    ev.heap.push(domain.get());
    for entry in node.children {
        let entry = entry.settled(ev)?;
        is_draft |= entry.is_deferred();
        ev.heap.push(entry);
    }
    Some(ev.pop_function(start, is_draft))
}

#[inline(never)]
pub fn index<'a>(node: &Node, ev: &mut Evaluation<'a>, forces: bool) -> Outcome<'a> {
    let [function, key] = node.both(ev)?;
    let entry = match (function.as_listed_function(), key.as_small()) {
        (Some((Value::TUPLE, entries)), Some(number)) => {
            entries.get((number as usize).wrapping_sub(1))
        }
        (Some((domain, entries)), _) if let Some(index) = place_of_handle(domain, key) => {
            entries.get(index)
        }
        _ => return apply(ev, function, key, forces),
    };
    forced(ev, *entry?, forces)
}

/// Where this very handle is in a small set.
#[inline(always)]
pub fn place_of_handle<'a>(set: Value<'a>, element: Value<'a>) -> Option<usize> {
    let elements = set.as_set().filter(|it| it.len() <= MAX_SCANNED)?;
    // Where it is cannot be foreseen, so all are compared.
    let note = |found, (place, &other)| select_unpredictable(other == element, place, found);
    Some(elements.iter().enumerate().fold(usize::MAX, note)).filter(|&place| place != usize::MAX)
}

#[inline(never)]
pub fn field<'a>(
    node: &Node,
    ev: &mut Evaluation<'a>,
    key: Permanent,
    forces: bool,
) -> Outcome<'a> {
    field_of(node, ev, key.get(), forces)
}

/// Looks first where the key was the last time, since most records here have one shape.
#[inline(always)]
pub fn field_of<'a>(
    node: &Node,
    ev: &mut Evaluation<'a>,
    key: Value<'a>,
    forces: bool,
) -> Outcome<'a> {
    let record = node.children[0].get(ev)?;
    let Some((domain, entries)) = record.as_listed_function() else {
        return field_of_other(node, ev, [record, key], forces);
    };
    forced(
        ev,
        *entries.get(place_of_field(node, domain, key)?)?,
        forces,
    )
}

#[inline(always)]
fn place_of_field<'a>(node: &Node, domain: Value<'a>, key: Value<'a>) -> Option<usize> {
    let (keys, mut position) = (domain.as_set()?, node.slot() as usize);
    if keys.get(position) != Some(&key) {
        position = keys.iter().position(|&it| it == key)?;
        node.slot.store(position as u32, Ordering::Relaxed);
    }
    Some(position)
}

#[inline(never)]
fn field_of_other<'a>(
    node: &Node,
    ev: &mut Evaluation<'a>,
    [record, key]: [Value<'a>; 2],
    forces: bool,
) -> Outcome<'a> {
    if let Some((slot, primed)) = record.as_view()
        && let Form::Entries { domain, slots } = ev.reader.form(slot)
        && ev.reader.whole(slot, primed).is_none()
    {
        let slot = slots.start + place_of_field(node, domain.get(), key)? as u32;
        return match forces {
            true => ev.read(slot, primed).ok(),
            false => Some(Value::view(slot, primed)),
        };
    }
    apply(ev, record, key, forces)
}

#[inline(never)]
fn apply<'a>(
    ev: &mut Evaluation<'a>,
    function: Value<'a>,
    key: Value<'a>,
    forces: bool,
) -> Outcome<'a> {
    let key = ev.settle(key).ok()?;
    if function.is(Kind::Function) {
        return lookup(function, key);
    }
    let value = ev.apply_deferred(function, key).ok()?;
    forced(ev, value, forces)
}

#[inline(never)]
pub fn except<'a>(
    node: &Node,
    ev: &mut Evaluation<'a>,
    register: Register,
    text: &'static Code,
) -> Outcome<'a> {
    let function = node.children[0].get(ev)?;
    update(
        ev,
        function,
        register,
        (&node.children[1..], &text.args[1..]),
    )
}

/// `path` is what is left of the keys and then the new value, each with its text.
fn update<'a>(
    ev: &mut Evaluation<'a>,
    old: Value<'a>,
    register: Register,
    (path, texts): (&[NodeRef], &[Code]),
) -> Outcome<'a> {
    if let [value] = path {
        return with_register(ev, register, |ev| {
            bind(ev, register, old);
            value.settled(ev)
        });
    }
    let function = ev.open_view(old);
    let function = match function.as_listed_function() {
        Some(_) => function,
        None => settle(ev, function)?,
    };
    let key = path[0].settled(ev)?;
    if !function.is(Kind::Function) && !function.is(Kind::Draft) {
        return None;
    }
    let entries = function.entries();
    let Some(index) = position_of(function.item(0), entries.len(), key) else {
        ev.note_idle_update(texts[0].span);
        return Some(function);
    };
    let entry = update(ev, entries[index], register, (&path[1..], &texts[1..]))?;
    Some(ev.with_entry(function, index, entry))
}
