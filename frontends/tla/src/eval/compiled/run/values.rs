//! Numbers, sets and functions.

use std::sync::atomic::Ordering;

use super::{Outcome, bind, with_register};
use crate::code::Code;
use crate::eval::compiled::frame::Register;
use crate::eval::compiled::node::{Node, NodeRef, Operation};
use crate::eval::functions::position_of;
use crate::eval::{Evaluation, lookup};
use crate::value::{Kind, Permanent, Value};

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
    ev.force(value).ok()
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
        Operation::Domain => ev.domain(value).ok(),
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
    for factor in &node.children {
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
    for part in &node.children {
        let part = part_of_set(part, ev, unites)?;
        ev.heap.push(part);
    }
    pop_set(ev, start, unites)
}

#[inline(never)]
pub fn entries<'a>(node: &Node, ev: &mut Evaluation<'a>, domain: Permanent) -> Outcome<'a> {
    if let ([first, second], false) = (&*node.children, node.facts.may_defer) {
        let items = [domain.get(), first.settled(ev)?, second.settled(ev)?];
        return Some(ev.heap.joined(Kind::Function, items, &[]));
    }
    let (start, mut is_draft) = (ev.heap.height(), false);
    ev.heap.push(domain.get());
    for entry in &node.children {
        let entry = entry.settled(ev)?;
        is_draft |= entry.is_deferred();
        ev.heap.push(entry);
    }
    Some(ev.pop_function(start, is_draft))
}

#[inline(never)]
pub fn index<'a>(node: &Node, ev: &mut Evaluation<'a>, forces: bool) -> Outcome<'a> {
    let [function, key] = node.both(ev)?;
    match (function.as_tuple(), key.as_small()) {
        (Some(entries), Some(number)) => entries.get((number as usize).wrapping_sub(1)).copied(),
        _ => apply(ev, function, key, forces),
    }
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
    if !record.is(Kind::Function) {
        return apply(ev, record, key, forces);
    }
    let (domain, entries) = record.items().split_first()?;
    let (keys, mut position) = (domain.as_set()?, node.slot() as usize);
    if keys.get(position) != Some(&key) {
        position = keys.iter().position(|&it| it == key)?;
        node.slot.store(position as u32, Ordering::Relaxed);
    }
    entries.get(position).copied()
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
    if forces {
        ev.force(value).ok()
    } else {
        Some(value)
    }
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
    let function = if function.is_lazy() {
        settle(ev, function)?
    } else {
        function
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
