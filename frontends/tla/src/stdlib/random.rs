//! Random choices: `RandomElement`, and the Randomization module.

use itertools::Itertools;
use rand::Rng;
use rand::seq::index::sample;

use super::native;
use super::numbers::integers;
use crate::code::Effect;
use crate::eval::{Eval, Evaluation, Native, Size, check_length, exact_size, size_bound};
use crate::value::{Kind, Value};

/// From a set larger than this, elements are drawn one by one rather than from a list.
const MAX_LISTED_SOURCE: u64 = 100_000;

pub static RANDOMIZATION: &[Native] = &[
    native("RandomSubset", 2, subset).with_effect(Effect::Random),
    native("RandomSetOfSubsets", 3, set_of_subsets).with_effect(Effect::Random),
];

pub fn element<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    ev.note_effect()?;
    let set = ev.check_set(args[0])?;
    let host = &ev.runtime.host;
    // These can be far too large to list, and their parts are independent.
    match set.kind() {
        _ if size_bound(set).is_none_or(|size| size == 0) => {}
        Kind::Interval => {
            let (low, high) = integers(ev, set.items())?;
            let number = host.mutable().random.random_range(low..=high);
            return Ok(ev.heap.integer(number));
        }
        Kind::Powerset => return with_chance(ev, set.item(0), 0.5),
        Kind::FunctionSet => {
            let domain = ev.list(set.item(0))?;
            let values: Vec<_> = domain
                .items()
                .iter()
                .map(|_| element(ev, &[set.item(1)]))
                .try_collect()?;
            return Ok(ev.heap.function(domain, &values));
        }
        Kind::Product => {
            let values: Vec<_> = set
                .entries()
                .iter()
                .map(|&factor| element(ev, &[factor]))
                .try_collect()?;
            return Ok(ev.heap.joined(Kind::Function, [set.item(0)], &values));
        }
        _ => {}
    }
    match ev.elements(set)? {
        [] => Err(ev.expected("a set with an element", set)),
        elements => Ok(elements[host.mutable().random.random_range(0..elements.len())]),
    }
}

fn with_chance<'a>(ev: &mut Evaluation<'a>, set: Value<'a>, chance: f64) -> Eval<Value<'a>> {
    let mut elements = ev.elements(set)?.to_vec();
    elements.retain(|_| ev.runtime.host.mutable().random.random_bool(chance));
    Ok(ev.heap.object(Kind::Set, &elements))
}

fn count_of<'a>(ev: &Evaluation<'a>, value: Value<'a>) -> Eval<usize> {
    let count = usize::try_from(ev.integer_of(value)?)
        .map_err(|_| ev.expected("a natural number", value))?;
    check_length(count).map(|()| count)
}

fn subset<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    ev.note_effect()?;
    let count = count_of(ev, args[0])?;
    let is_sparse = |size: u64| size > MAX_LISTED_SOURCE.max(2 * count as u64);
    if !matches!(exact_size(args[1]), Some(Size::Finite(size)) if is_sparse(size)) {
        let elements = ev.elements(args[1])?;
        let indices = sample(
            &mut ev.runtime.host.mutable().random,
            elements.len(),
            count.min(elements.len()),
        );
        return ev.listed_set(indices.iter().map(|index| elements[index]));
    }
    let mut chosen = ev.listed_set([])?;
    while chosen.items().len() < count {
        let drawn: Vec<_> = (chosen.items().len()..count)
            .map(|_| element(ev, &args[1..]))
            .try_collect()?;
        chosen = ev.listed_set(chosen.items().iter().copied().chain(drawn))?;
    }
    Ok(chosen)
}

fn set_of_subsets<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    ev.note_effect()?;
    let (count, mean, set) = (
        count_of(ev, args[0])?,
        count_of(ev, args[1])?,
        ev.list(args[2])?,
    );
    if mean > set.items().len() {
        return Err(ev.expected("a mean size no greater than the set's", args[1]));
    }
    let chance = mean as f64 / set.items().len().max(1) as f64;
    let subsets: Vec<_> = (0..count)
        .map(|_| with_chance(ev, set, chance))
        .try_collect()?;
    ev.listed_set(subsets)
}
