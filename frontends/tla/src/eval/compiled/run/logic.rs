//! Connectives and tests.

use std::cmp::Ordering;

use super::{Operands, binary};
use crate::eval::Evaluation;
use crate::eval::compiled::node::OnMismatch;
use crate::eval::compiled::operand::Operand;
use crate::value::Value;

pub fn junction(decisive: bool, is_exhaustive: bool, parts: Operands) -> Operand {
    let [decided, neutral] = [decisive, !decisive];
    if is_exhaustive {
        return Operand::of(move |ev| {
            let mut is_decided = false;
            for part in &parts {
                is_decided |= part.truth(ev)? == decisive;
            }
            Some(Value::boolean(is_decided == decisive))
        });
    }
    Operand::of(move |ev| {
        let [decided, neutral] = [decided, neutral].map(Value::boolean);
        for part in &parts {
            let value = part.get(ev)?;
            if value != neutral {
                return (value == decided).then_some(value);
            }
        }
        Some(neutral)
    })
}

pub fn case(parts: Operands) -> Operand {
    if let [guard, arm, otherwise] = *parts {
        return Operand::of(move |ev| if guard.truth(ev)? { &arm } else { &otherwise }.get(ev));
    }
    Operand::of(move |ev| {
        let (arms, otherwise) = parts.as_chunks();
        for [guard, arm] in arms {
            if guard.truth(ev)? {
                return arm.get(ev);
            }
        }
        otherwise[0].get(ev)
    })
}

pub fn negation(operand: Operand) -> Operand {
    Operand::of(move |ev| Some(Value::boolean(!operand.truth(ev)?)))
}

pub fn equivalence(left: Operand, right: Operand) -> Operand {
    Operand::of(move |ev| Some(Value::boolean(left.truth(ev)? == right.truth(ev)?)))
}

pub fn equation(on_mismatch: OnMismatch, left: Operand, right: Operand) -> Operand {
    if let Operand::Constant(constant) = right {
        return Operand::of(move |ev| {
            let left = left.get(ev)?;
            equal(ev, [left, constant.get()], on_mismatch)
        });
    }
    binary(&[left, right], move |ev, sides| {
        equal(ev, sides, on_mismatch)
    })
}

#[inline(always)]
fn equal<'a>(
    ev: &mut Evaluation<'a>,
    [left, right]: [Value<'a>; 2],
    on_mismatch: OnMismatch,
) -> Option<Value<'a>> {
    if left.is_scalar_like(right) {
        return Some(Value::boolean(left == right));
    }
    equal_in_general(ev, [left, right], on_mismatch).map(Value::boolean)
}

#[inline(never)]
fn equal_in_general<'a>(
    ev: &mut Evaluation<'a>,
    [left, right]: [Value<'a>; 2],
    on_mismatch: OnMismatch,
) -> Option<bool> {
    let is_strict = match on_mismatch {
        OnMismatch::Error => true,
        OnMismatch::FalseIfLenient => !ev.is_lenient,
        OnMismatch::False => false,
    };
    match is_strict && !left.is_deferred() && !right.is_deferred() {
        true => ev.equal(left, right).ok(),
        false => ev.equal_deferred(left, right, is_strict).ok(),
    }
}

pub fn comparison(order: Ordering, wanted: bool, operands: &[Operand]) -> Operand {
    binary(operands, move |_, [left, right]| {
        let found = left.as_integer()?.cmp(&right.as_integer()?);
        Some(Value::boolean((found == order) == wanted))
    })
}

pub fn membership(element: Operand, set: Operand) -> Operand {
    if let Operand::Constant(constant) = set
        && let Some(elements @ [first, ..]) = constant.get().as_set()
        && elements.len() <= 16
        && elements.iter().all(|&it| it.is_scalar_like(*first))
    {
        return Operand::of(move |ev| {
            let (element, elements) = (element.get(ev)?, constant.get().items());
            match element.is_scalar_like(elements[0]) {
                true => Some(Value::boolean(elements.contains(&element))),
                false => is_member(ev, [element, constant.get()]),
            }
        });
    }
    binary(&[element, set], is_member)
}

#[inline(never)]
fn is_member<'a>(ev: &mut Evaluation<'a>, [element, set]: [Value<'a>; 2]) -> Option<Value<'a>> {
    ev.work += 2;
    let is_member = match element.is_lazy() || set.is_deferred() {
        true => ev.is_member_deferred(element, set),
        false => ev.is_member(element, set),
    };
    is_member.ok().map(Value::boolean)
}

pub fn inclusion(operands: &[Operand]) -> Operand {
    binary(operands, |ev, [subset, set]| {
        ev.work += 4;
        ev.is_subset(subset, set).ok().map(Value::boolean)
    })
}
