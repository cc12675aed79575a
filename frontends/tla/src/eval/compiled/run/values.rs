//! Numbers, sets and functions.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Operands, binary, unary};
use crate::code::Code;
use crate::eval::compiled::frame::Register;
use crate::eval::compiled::node::Operation;
use crate::eval::compiled::operand::Operand;
use crate::eval::functions::position_of;
use crate::eval::{Evaluation, lookup};
use crate::value::{Kind, Permanent, Value};

pub fn assemble(operation: Operation, operands: Operands) -> Operand {
    match operation {
        Operation::Force => unary(&operands, |ev, value| ev.force(value).ok()),
        Operation::Add => binary(&operands, |ev, [left, right]| {
            Some(
                ev.heap
                    .integer(left.as_integer()?.checked_add(right.as_integer()?)?),
            )
        }),
        Operation::Subtract => binary(&operands, |ev, [left, right]| {
            Some(
                ev.heap
                    .integer(left.as_integer()?.checked_sub(right.as_integer()?)?),
            )
        }),
        Operation::Range => binary(&operands, |ev, bounds| {
            let are_integers = bounds.iter().all(|bound| bound.as_integer().is_some());
            are_integers.then(|| ev.heap.joined(Kind::Interval, bounds, &[]))
        }),
        Operation::Union => binary(&operands, |ev, [left, right]| {
            ev.edited(true, left, right).ok()
        }),
        Operation::Difference => binary(&operands, |ev, [left, right]| {
            ev.edited(false, left, right).ok()
        }),
        Operation::Intersection => binary(&operands, |ev, [left, right]| {
            let (left, right) = (ev.check_set(left).ok()?, ev.check_set(right).ok()?);
            ev.intersection(left, right).ok()
        }),
        Operation::BigUnion => unary(&operands, |ev, sets| ev.union_of_all(sets).ok()),
        Operation::Powerset => of_sets(Kind::Powerset, operands),
        Operation::FunctionSet => of_sets(Kind::FunctionSet, operands),
        Operation::Product(domain) => product(domain, operands),
        Operation::Set { unites } => set(unites, operands),
        Operation::Entries(domain) => entries(domain, operands),
        Operation::Index { forces } => index(forces, operands[0], operands[1]),
        Operation::Component { index, of } => unary(&operands, move |_, whole| {
            let parts = whole.as_tuple().filter(|it| it.len() == of as usize)?;
            Some(parts[index as usize])
        }),
        Operation::Domain => unary(&operands, |ev, function| ev.domain(function).ok()),
        Operation::Except(register, text) => Operand::of(move |ev| {
            let function = operands[0].get(ev)?;
            update(ev, function, register, (&operands[1..], &text.0.args[1..]))
        }),
        _ => unreachable!("only operations on values come here"),
    }
}

fn of_sets(kind: Kind, operands: Operands) -> Operand {
    Operand::of(move |ev| {
        let start = ev.heap.height();
        for operand in &operands {
            let set = operand.get(ev).filter(|it| it.kind().is_set())?;
            ev.heap.push(set);
        }
        Some(ev.pop_object(kind, start))
    })
}

fn product(domain: Permanent, factors: Operands) -> Operand {
    Operand::of(move |ev| {
        let start = ev.heap.height();
        ev.heap.push(domain.get());
        for factor in &factors {
            let set = factor.get(ev)?;
            ev.heap.push(set);
        }
        Some(ev.pop_object(Kind::Product, start))
    })
}

/// An element of a set or, if the set `unites` them, a set of its elements.
#[inline(always)]
pub fn part_of_set<'a>(ev: &mut Evaluation<'a>, part: &Operand, unites: bool) -> Option<Value<'a>> {
    match unites {
        true => part.get(ev).filter(|it| it.kind().is_set()),
        false => part.settled(ev),
    }
}

#[inline(always)]
pub fn pop_set<'a>(ev: &mut Evaluation<'a>, start: usize, unites: bool) -> Option<Value<'a>> {
    match unites {
        true => ev.pop_union(start).ok(),
        false => Some(ev.pop_set(start)),
    }
}

fn set(unites: bool, parts: Operands) -> Operand {
    Operand::of(move |ev| {
        let start = ev.heap.height();
        for part in &parts {
            let part = part_of_set(ev, part, unites)?;
            ev.heap.push(part);
        }
        pop_set(ev, start, unites)
    })
}

fn entries(domain: Permanent, entries: Operands) -> Operand {
    let kind = |is_draft| {
        if is_draft {
            Kind::Draft
        } else {
            Kind::Function
        }
    };
    if let [first, second] = *entries {
        return Operand::of(move |ev| {
            let items = [domain.get(), first.settled(ev)?, second.settled(ev)?];
            let is_draft = items[1].is_deferred() || items[2].is_deferred();
            Some(ev.heap.joined(kind(is_draft), items, &[]))
        });
    }
    Operand::of(move |ev| {
        let (start, mut is_draft) = (ev.heap.height(), false);
        ev.heap.push(domain.get());
        for entry in &entries {
            let entry = entry.settled(ev)?;
            is_draft |= entry.is_deferred();
            ev.heap.push(entry);
        }
        Some(ev.pop_object(kind(is_draft), start))
    })
}

fn index(forces: bool, function: Operand, key: Operand) -> Operand {
    match key {
        Operand::Constant(key) if !key.get().is_object() && key.get().as_small().is_none() => {
            field(forces, function, key)
        }
        _ => Operand::of(move |ev| {
            let (function, key) = (function.get(ev)?, key.settled(ev)?);
            if let (Some(entries), Some(number)) = (function.as_tuple(), key.as_small()) {
                return entries.get((number as usize).wrapping_sub(1)).copied();
            }
            apply(ev, function, key, forces)
        }),
    }
}

/// Looks first where the key was the last time, since most records here have one shape.
fn field(forces: bool, record: Operand, key: Permanent) -> Operand {
    let last_position = AtomicUsize::new(0);
    Operand::of(move |ev| {
        let (record, key) = (record.get(ev)?, key.get());
        if !record.is(Kind::Function) {
            return apply(ev, record, key, forces);
        }
        let (keys, entries) = (record.item(0).as_set()?, record.entries());
        let mut position = last_position.load(Ordering::Relaxed);
        if keys.get(position) != Some(&key) {
            position = position_of(record.item(0), keys.len(), key)?;
            last_position.store(position, Ordering::Relaxed);
        }
        entries.get(position).copied()
    })
}

#[inline(never)]
fn apply<'a>(
    ev: &mut Evaluation<'a>,
    function: Value<'a>,
    key: Value<'a>,
    forces: bool,
) -> Option<Value<'a>> {
    if function.is(Kind::Function) {
        return lookup(function, key);
    }
    ev.work += 1;
    let value = ev.apply_deferred(function, key).ok()?;
    if forces {
        ev.force(value).ok()
    } else {
        Some(value)
    }
}

/// What is left of the path and then the new value, each with its text.
type Path<'p> = (&'p [Operand], &'static [Code]);

fn update<'a>(
    ev: &mut Evaluation<'a>,
    old: Value<'a>,
    register: Register,
    (operands, texts): Path,
) -> Option<Value<'a>> {
    if let [value] = operands {
        return ev.with_register(register, |ev| {
            ev.bind_register(register, old);
            value.settled(ev)
        });
    }
    let function = ev.open_view(old);
    let function = ev.settle(function).ok()?;
    let key = operands[0].settled(ev)?;
    if !function.is(Kind::Function) && !function.is(Kind::Draft) {
        return None;
    }
    let entries = function.entries();
    let Some(index) = position_of(function.item(0), entries.len(), key) else {
        ev.note_idle_update(texts[0].span);
        return Some(function);
    };
    let entry = update(ev, entries[index], register, (&operands[1..], &texts[1..]))?;
    Some(ev.with_entry(function, index, entry))
}
