//! Connectives and tests.

use std::cmp::Ordering;

use super::Outcome;
use super::values::{field_of, place_of_handle};
use crate::eval::Evaluation;
use crate::eval::compiled::node::{Junction, Node, OnMismatch};
use crate::value::{Permanent, Value};

#[inline(never)]
pub fn junction<'a>(node: &Node, ev: &mut Evaluation<'a>, junction: &Junction) -> Outcome<'a> {
    let mut negated = junction.negated;
    for part in node.children {
        if part.truth(ev)? ^ (negated & 1 == 1) == junction.decisive {
            return Some(Value::boolean(junction.decisive));
        }
        negated >>= 1;
    }
    Some(Value::boolean(!junction.decisive))
}

#[inline(never)]
pub fn exhaustive_junction<'a>(
    node: &Node,
    ev: &mut Evaluation<'a>,
    junction: &Junction,
) -> Outcome<'a> {
    let (mut negated, mut is_decided) = (junction.negated, false);
    for part in node.children {
        is_decided |= part.truth(ev)? ^ (negated & 1 == 1) == junction.decisive;
        negated >>= 1;
    }
    Some(Value::boolean(is_decided == junction.decisive))
}

#[inline(never)]
pub fn case<'a>(node: &Node, ev: &mut Evaluation<'a>) -> Outcome<'a> {
    let (arms, otherwise) = node.children.as_chunks();
    let mut chosen = otherwise[0];
    for &[guard, arm] in arms {
        if guard.truth(ev)? {
            chosen = arm;
            break;
        }
    }
    chosen.get(ev)
}

#[inline(never)]
pub fn negation<'a>(node: &Node, ev: &mut Evaluation<'a>) -> Outcome<'a> {
    Some(Value::boolean(!node.children[0].truth(ev)?))
}

#[inline(never)]
pub fn equivalence<'a>(node: &Node, ev: &mut Evaluation<'a>) -> Outcome<'a> {
    let [left, right] = node.both(ev)?;
    Some(Value::boolean(left.as_boolean()? == right.as_boolean()?))
}

#[inline(never)]
pub fn equation<'a>(node: &Node, ev: &mut Evaluation<'a>, on_mismatch: OnMismatch) -> Outcome<'a> {
    let [left, right] = node.both(ev)?;
    equal(ev, left, right, on_mismatch)
}

#[inline(never)]
pub fn field_is<'a>(
    node: &Node,
    ev: &mut Evaluation<'a>,
    key: Permanent,
    value: Permanent,
) -> Outcome<'a> {
    let field = field_of(node, ev, key.get(), true)?;
    equal(ev, field, value.get(), OnMismatch::Error)
}

#[inline(always)]
fn equal<'a>(
    ev: &mut Evaluation<'a>,
    left: Value<'a>,
    right: Value<'a>,
    on_mismatch: OnMismatch,
) -> Outcome<'a> {
    match left.is_scalar_like(right) {
        true => Some(Value::boolean(left == right)),
        false => equal_in_general(ev, left, right, on_mismatch),
    }
}

#[inline(never)]
fn equal_in_general<'a>(
    ev: &mut Evaluation<'a>,
    left: Value<'a>,
    right: Value<'a>,
    on_mismatch: OnMismatch,
) -> Outcome<'a> {
    let is_strict = match on_mismatch {
        OnMismatch::Error => true,
        OnMismatch::FalseIfLenient => !ev.is_lenient,
        OnMismatch::False => false,
    };
    let is_equal = match is_strict && !left.is_deferred() && !right.is_deferred() {
        true => ev.equal(left, right),
        false => ev.equal_deferred(left, right, is_strict),
    };
    is_equal.ok().map(Value::boolean)
}

#[inline(never)]
pub fn comparison<'a>(
    node: &Node,
    ev: &mut Evaluation<'a>,
    order: Ordering,
    wanted: bool,
) -> Outcome<'a> {
    let [left, right] = node.both(ev)?;
    let found = left.as_integer()?.cmp(&right.as_integer()?);
    Some(Value::boolean((found == order) == wanted))
}

#[inline(never)]
pub fn is_among<'a>(node: &Node, ev: &mut Evaluation<'a>, set: Permanent) -> Outcome<'a> {
    let (element, elements) = (node.children[0].get(ev)?, set.get().items());
    let is_it = |found, &other: &Value<'a>| found | (other == element);
    match element.is_scalar_like(elements[0]) {
        true => Some(Value::boolean(elements.iter().fold(false, is_it))),
        false => is_member(ev, element, set.get()),
    }
}

#[inline(never)]
pub fn membership<'a>(node: &Node, ev: &mut Evaluation<'a>) -> Outcome<'a> {
    let [element, set] = node.both(ev)?;
    is_member(ev, element, set)
}

#[inline(never)]
pub fn is_in_domain<'a>(node: &Node, ev: &mut Evaluation<'a>) -> Outcome<'a> {
    let [key, function] = node.both(ev)?;
    match (function.as_listed_function(), key.as_small()) {
        (Some((Value::TUPLE, entries)), Some(number)) => {
            Some(Value::boolean((1..=entries.len() as i64).contains(&number)))
        }
        (Some((domain, _)), _) if place_of_handle(domain, key).is_some() => Some(Value::TRUE),
        _ => {
            let domain = ev.domain(function).ok()?;
            ev.is_member(key, domain).ok().map(Value::boolean)
        }
    }
}

#[inline(never)]
fn is_member<'a>(ev: &mut Evaluation<'a>, element: Value<'a>, set: Value<'a>) -> Outcome<'a> {
    // Even if the set has been read whole, its bit is found sooner than its place.
    if let Some((slot, primed)) = set.as_view()
        && element.is_listed()
        && ev.is_editable(set)
        && let Some(has) = ev.reader.has(slot, primed, element, ev.runtime.pool)
    {
        return Some(Value::boolean(has));
    }
    let is_member = match element.is_lazy() || set.is_deferred() {
        true => ev.is_member_deferred(element, set),
        false => ev.is_member(element, set),
    };
    is_member.ok().map(Value::boolean)
}
