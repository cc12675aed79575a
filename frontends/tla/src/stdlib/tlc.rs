//! The TLC module.

use std::time::{SystemTime, UNIX_EPOCH};

use itertools::Itertools;

use super::{higher_order, native};
use crate::code::{Code, Effect, Env, Level};
use crate::eval::{Eval, Evaluation, Failure, Native, Run, check_length};
use crate::value::{Kind, Value};

pub static TLC: &[Native] = &[
    native("Print", 2, |ev, args| print(ev, args).map(|()| args[1])).with_effect(Effect::Prints),
    native("PrintT", 1, |ev, args| {
        print(ev, args).map(|()| Value::TRUE)
    })
    .with_effect(Effect::Prints),
    Native::new("Assert", &[0, 0], Run::Lazy(assert)),
    native("JavaTime", 0, time).with_effect(Effect::Stateful),
    native("TLCGet", 1, super::registers::get).with_effect(Effect::Stateful),
    native("TLCSet", 2, super::registers::set).with_effect(Effect::Stateful),
    native(":>", 2, single),
    native("@@", 2, merge),
    native("Permutations", 1, permutations),
    higher_order("SortSeq", &[0, 2], sort),
    native("RandomElement", 1, super::random::element).with_effect(Effect::Random),
    native("Any", 0, |ev, _| Ok(ev.heap.object(Kind::Everything, &[]))),
    native("ToString", 1, |ev, args| {
        ev.printed(args[0]).map(|text| ev.string(&text))
    }),
    native("TLCEval", 1, |ev, args| ev.settle(args[0])),
];

/// Its effect keeps it out of the caches, since the level is no part of a state.
pub static LEVEL: Native = Native {
    level: Level::State,
    ..native("TLCGet", 0, |ev, _| {
        ev.note_effect().map(|()| Value::count(ev.level() as usize))
    })
    .with_effect(Effect::Prints)
};

pub fn print<'a>(ev: &mut Evaluation<'a>, values: &[Value<'a>]) -> Eval<()> {
    ev.note_effect()?;
    let texts: Vec<String> = values
        .iter()
        .map(|&value| ev.printed(value))
        .try_collect()?;
    if !ev.effects.is_muted() {
        (ev.runtime.host.printer)(&texts.join("  "));
    }
    Ok(())
}

fn assert<'a>(ev: &mut Evaluation<'a>, args: &'static [Code], env: Env<'a>) -> Eval<Value<'a>> {
    // TLC evaluates the message even if the condition holds, and so meets its errors.
    let (holds, message) = (ev.truth(&args[0], env)?, ev.eval(&args[1], env)?);
    if holds {
        return Ok(Value::TRUE);
    }
    let message = ev.text_of(message).or_else(|_| ev.printed(message))?;
    let help = "the trace leads to the state in which it fails";
    let mut failure = Failure::new(
        format!("assertion failed: {message}"),
        "this is false",
        help,
    );
    failure.is_assertion = true;
    Err(failure.at(args[0].span))
}

fn time<'a>(ev: &mut Evaluation<'a>, _: &[Value<'a>]) -> Eval<Value<'a>> {
    ev.note_effect()?;
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default();
    Ok(Value::count(now.as_secs() as usize))
}

fn single<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let (key, value) = (ev.settle(args[0])?, ev.settle(args[1])?);
    let domain = ev.heap.object(Kind::Set, &[key]);
    Ok(ev.heap.function(domain, &[value]))
}

pub fn pairs<'a>(function: Value<'a>) -> impl Iterator<Item = (Value<'a>, Value<'a>)> {
    function
        .entries()
        .iter()
        .enumerate()
        .map(move |(index, &value)| (function.key(index), value))
}

fn merge<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let (left, right) = (ev.listed_function(args[0])?, ev.listed_function(args[1])?);
    ev.function_from(&pairs(left).chain(pairs(right)).collect_vec())
}

/// The ways to order a set's elements, in sorted order.
pub fn orderings<'a>(
    ev: &mut Evaluation<'a>,
    set: Value<'a>,
) -> Eval<impl Iterator<Item = Vec<Value<'a>>> + use<'a>> {
    let elements = ev.elements(set)?;
    check_length((1..=elements.len()).fold(1, usize::saturating_mul))?;
    Ok(elements.iter().copied().permutations(elements.len()))
}

fn permutations<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let domain = ev.list(args[0])?;
    let functions = orderings(ev, domain)?
        .map(|images| ev.heap.function(domain, &images))
        .collect_vec();
    Ok(ev.heap.object(Kind::Set, &functions))
}

/// An insertion sort, as in TLC: the order is the user's, and need not be total.
fn sort<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let mut sorted: Vec<Value> = Vec::new();
    for &entry in ev.sequence(args[0])? {
        let mut position = sorted.len();
        while position > 0 && ev.satisfies(args[1], &[entry, sorted[position - 1]])? {
            position -= 1;
        }
        sorted.insert(position, entry);
    }
    Ok(ev.heap.tuple(&sorted))
}
