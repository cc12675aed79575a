//! Random choices: `RandomElement`, and the Randomization module.

use itertools::Itertools;
use rand::Rng;
use rand::seq::index::sample;

use super::native;
use super::numbers::integers;
use crate::code::Effect;
use crate::eval::{Eval, Evaluator, Native, Size};
use crate::value::{Kind, Value};

/// From a set larger than this, elements are drawn one by one rather than from a list.
const MAX_LISTED_SOURCE: u64 = 100_000;

pub static RANDOMIZATION: &[Native] = &[
    native("RandomSubset", 2, subset).with_effect(Effect::Random),
    native("RandomSetOfSubsets", 3, set_of_subsets).with_effect(Effect::Random),
];

pub fn element(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    m.note_effect()?;
    let set = m.check_set(args[0])?;
    let host = &m.runtime.host;
    // These can be far too large to list, and their parts are independent.
    match set.kind() {
        _ if m.bound(set).is_none_or(|size| size == 0) => {}
        Kind::Interval => {
            let (low, high) = integers(m, set.items())?;
            let number = host.mutable().random.random_range(low..=high);
            return Ok(m.arena.integer(number));
        }
        Kind::Powerset => return with_chance(m, set.item(0), 0.5),
        Kind::FunctionSet => {
            let domain = m.list(set.item(0))?;
            let values: Vec<_> = domain
                .items()
                .iter()
                .map(|_| element(m, &[set.item(1)]))
                .try_collect()?;
            return Ok(m.function(domain, &values));
        }
        Kind::Product => {
            let values: Vec<_> = set
                .entries()
                .iter()
                .map(|&factor| element(m, &[factor]))
                .try_collect()?;
            return Ok(m.arena.joined(Kind::Function, [set.item(0)], &values));
        }
        _ => {}
    }
    match m.elements(set)? {
        [] => Err(m.expected("a set with an element", set)),
        elements => Ok(elements[host.mutable().random.random_range(0..elements.len())]),
    }
}

fn with_chance(m: &mut Evaluator, set: Value, chance: f64) -> Eval<Value> {
    let mut elements = m.elements(set)?.to_vec();
    elements.retain(|_| m.runtime.host.mutable().random.random_bool(chance));
    Ok(m.arena.object(Kind::Set, &elements))
}

fn count_of(m: &Evaluator, value: Value) -> Eval<usize> {
    let count =
        usize::try_from(m.integer_of(value)?).map_err(|_| m.expected("a natural number", value))?;
    m.check_length(count).map(|()| count)
}

fn subset(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    m.note_effect()?;
    let count = count_of(m, args[0])?;
    let is_sparse = |size: u64| size > MAX_LISTED_SOURCE.max(2 * count as u64);
    if !matches!(m.size(args[1]), Some(Size::Finite(size)) if is_sparse(size)) {
        let elements = m.elements(args[1])?;
        let indices = sample(
            &mut m.runtime.host.mutable().random,
            elements.len(),
            count.min(elements.len()),
        );
        return m.listed_set(indices.iter().map(|index| elements[index]));
    }
    let mut chosen = m.listed_set([])?;
    while chosen.items().len() < count {
        let drawn: Vec<_> = (chosen.items().len()..count)
            .map(|_| element(m, &args[1..]))
            .try_collect()?;
        chosen = m.listed_set(chosen.items().iter().copied().chain(drawn))?;
    }
    Ok(chosen)
}

fn set_of_subsets(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    m.note_effect()?;
    let (count, mean, set) = (
        count_of(m, args[0])?,
        count_of(m, args[1])?,
        m.list(args[2])?,
    );
    if mean > set.items().len() {
        return Err(m.expected("a mean size no greater than the set's", args[1]));
    }
    let chance = mean as f64 / set.items().len().max(1) as f64;
    let subsets: Vec<_> = (0..count)
        .map(|_| with_chance(m, set, chance))
        .try_collect()?;
    m.listed_set(subsets)
}
