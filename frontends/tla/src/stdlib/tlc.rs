//! The TLC module.

use std::time::{SystemTime, UNIX_EPOCH};

use itertools::Itertools;

use super::{higher_order, native};
use crate::code::{Code, Effect, Level};
use crate::eval::{Env, Eval, Evaluator, Failure, Native, Run};
use crate::value::{Kind, Value};

pub static TLC: &[Native] = &[
    native("Print", 2, |m, args| print(m, args).map(|()| args[1])).with_effect(Effect::Prints),
    native("PrintT", 1, |m, args| print(m, args).map(|()| Value::TRUE)).with_effect(Effect::Prints),
    Native::new("Assert", &[0, 0], Run::Lazy(assert)),
    native("JavaTime", 0, time).with_effect(Effect::Stateful),
    native("TLCGet", 1, super::registers::get).with_effect(Effect::Stateful),
    native("TLCSet", 2, super::registers::set).with_effect(Effect::Stateful),
    native(":>", 2, single),
    native("@@", 2, merge),
    native("Permutations", 1, permutations),
    higher_order("SortSeq", &[0, 2], sort),
    native("RandomElement", 1, super::random::element).with_effect(Effect::Random),
    native("Any", 0, |m, _| Ok(m.arena.object(Kind::Everything, &[]))),
    native("ToString", 1, |m, args| {
        m.printed(args[0]).map(|text| m.string(&text))
    }),
    native("TLCEval", 1, |m, args| m.settle(args[0])),
];

/// Its effect keeps it out of the caches, since the level is no part of a state.
pub static LEVEL: Native = Native {
    level: Level::State,
    ..native("TLCGet", 0, |m, _| {
        m.note_effect().map(|()| Value::count(m.level() as usize))
    })
    .with_effect(Effect::Prints)
};

pub fn print(m: &mut Evaluator, values: &[Value]) -> Eval<()> {
    m.note_effect()?;
    let texts: Vec<String> = values.iter().map(|&value| m.printed(value)).try_collect()?;
    if !m.is_muted {
        (m.runtime.host.printer)(&texts.join("  "));
    }
    Ok(())
}

fn assert(m: &mut Evaluator, args: &'static [Code], env: Env) -> Eval<Value> {
    if m.truth(&args[0], env)? {
        return Ok(Value::TRUE);
    }
    let message = m.eval(&args[1], env)?;
    let message = m.text_of(message).or_else(|_| m.printed(message))?;
    let help = "the trace leads to the state in which it fails";
    let mut failure = Failure::new(
        format!("assertion failed: {message}"),
        "this is false",
        help,
    );
    failure.is_assertion = true;
    Err(failure.at(args[0].span))
}

fn time(m: &mut Evaluator, _: &[Value]) -> Eval<Value> {
    m.note_effect()?;
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default();
    Ok(Value::count(now.as_secs() as usize))
}

fn single(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let (key, value) = (m.settle(args[0])?, m.settle(args[1])?);
    let domain = m.arena.object(Kind::Set, &[key]);
    Ok(m.function(domain, &[value]))
}

pub fn pairs(function: Value) -> impl Iterator<Item = (Value, Value)> {
    function
        .entries()
        .iter()
        .enumerate()
        .map(move |(index, &value)| (function.key(index), value))
}

fn merge(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let (left, right) = (m.listed_function(args[0])?, m.listed_function(args[1])?);
    m.function_from(&pairs(left).chain(pairs(right)).collect_vec())
}

/// The ways to order a set's elements, in sorted order.
pub fn orderings(m: &mut Evaluator, set: Value) -> Eval<impl Iterator<Item = Vec<Value>> + use<>> {
    let elements = m.elements(set)?;
    m.check_length((1..=elements.len()).fold(1, usize::saturating_mul))?;
    Ok(elements.iter().copied().permutations(elements.len()))
}

fn permutations(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let domain = m.list(args[0])?;
    let functions = orderings(m, domain)?
        .map(|images| m.function(domain, &images))
        .collect_vec();
    Ok(m.arena.object(Kind::Set, &functions))
}

/// An insertion sort, as in TLC: the order is the user's, and need not be total.
fn sort(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let mut sorted: Vec<Value> = Vec::new();
    for &entry in m.sequence(args[0])? {
        let mut position = sorted.len();
        while position > 0 && m.satisfies(args[1], &[entry, sorted[position - 1]])? {
            position -= 1;
        }
        sorted.insert(position, entry);
    }
    Ok(m.arena.tuple(&sorted))
}
