//! The native operators of TLCExt.

use std::hash::BuildHasher;

use lasso_engine::base::words::trimmed;
use rustc_hash::FxBuildHasher;

use super::registers::register;
use super::{native, tlc};
use crate::code::{Code, Effect, Env, Level};
use crate::eval::{Eval, Evaluation, Evaluator, Native, Run};
use crate::value::Value;

pub static TLC_EXT: &[Native] = &[
    native("AssertEq", 2, assert_equal).with_effect(Effect::Prints),
    Native::new("AssertError", &[0, 0], Run::Lazy(assert_error)),
    native("TLCGetOrDefault", 2, |ev, args| {
        Ok(register(ev, args[0])?.unwrap_or(args[1]))
    })
    .with_effect(Effect::Stateful),
    native("TLCModelValue", 1, |ev, args| {
        Ok(ev.runtime.symbols.model(&ev.text_of(args[0])?).get())
    }),
    Native::new("TLCCache", &[0, 0], Run::Lazy(cache)),
    Native::new("TLCDefer", &[0], Run::Lazy(defer)),
    native("TLCFP", 1, fingerprint),
    native("TLCEvalDefinition", 1, definition_by_name).with_effect(Effect::Stateful),
    native("CounterExample", 0, counterexample).with_effect(Effect::Stateful),
    Native {
        level: Level::State,
        ..native("Trace", 0, trace).with_effect(Effect::Historic)
    },
];

fn assert_equal<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let are_equal = ev.equal(args[0], args[1])?;
    if !are_equal {
        args.chunks(1).try_for_each(|side| tlc::print(ev, side))?;
    }
    Ok(Value::boolean(are_equal))
}

/// The expected message is in TLC's words, so any error will do.
fn assert_error<'a>(
    ev: &mut Evaluation<'a>,
    args: &'static [Code],
    env: Env<'a>,
) -> Eval<Value<'a>> {
    Ok(Value::boolean(
        ev.attempt(|ev| ev.eval_settled(&args[1], env)).is_err(),
    ))
}

/// As in TLC, a constant expression is evaluated once for each key, even if it has parameters.
fn cache<'a>(ev: &mut Evaluation<'a>, args: &'static [Code], env: Env<'a>) -> Eval<Value<'a>> {
    let expression = &args[0];
    if expression.facts.level > Level::State {
        return ev.eval(expression, env);
    }
    // Under symmetry, only a value that the watch has passed may stand in for an evaluation.
    let owner = match ev.is_watch_strict() {
        Some(false) if expression.facts.effect == Effect::None => return ev.eval(expression, env),
        Some(true) if expression.facts.effect == Effect::None => &args[1],
        _ => expression,
    };
    let key = ev.eval(&args[1], env)?;
    let key = (owner.identity(), ev.storable(key)?);
    if expression.facts.level == Level::State {
        return ev.memoise_for((key.0.get(), key.1.get()), |ev| ev.eval(expression, env));
    }
    let results = &ev.runtime.host.results;
    if let Some(value) = results.cached(key) {
        return Ok(value.get());
    }
    // This is its only evaluation, so what it prints is not a repetition.
    let was_muted = ev.effects.replace_muted(false);
    let result = ev.eval_settled(expression, env);
    ev.effects.replace_muted(was_muted);
    let value = result?;
    // What cannot be listed may refer to this evaluation's state.
    Ok(ev
        .storable(value)
        .map_or(value, |kept| results.cache(key, kept).get()))
}

/// Only a simulation evaluates the argument, and only for its effects.
fn defer<'a>(ev: &mut Evaluation<'a>, args: &'static [Code], env: Env<'a>) -> Eval<Value<'a>> {
    if ev.runtime.host.is_simulation {
        ev.eval(&args[0], env)?;
    }
    Ok(Value::TRUE)
}

fn fingerprint<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let value = ev.settle(args[0])?;
    let hash = FxBuildHasher.hash_one(ev.show(value).to_string());
    Ok(ev.heap.integer((hash as i32).into()))
}

fn definition_by_name<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    ev.note_effect()?;
    let program = ev.runtime.program;
    let named = program
        .by_name
        .get(&ev.text_of(args[0])?)
        .map(|&id| program.definition(id));
    match named.filter(|definition| definition.parameters.is_empty()) {
        Some(definition) => ev.nested(|ev| ev.eval(&definition.body, Env::EMPTY)),
        None => Err(ev.expected("the name of a definition without parameters", args[0])),
    }
}

fn counterexample<'a>(ev: &mut Evaluation<'a>, _: &[Value<'a>]) -> Eval<Value<'a>> {
    ev.note_effect()?;
    Ok(ev.runtime.host.mutable().answers["CounterExample"].get())
}

fn trace<'a>(ev: &mut Evaluation<'a>, _: &[Value<'a>]) -> Eval<Value<'a>> {
    ev.note_effect()?;
    let last = trimmed(&ev.reader.words[0]).to_vec();
    let states: Vec<_> = {
        let parents = &ev.runtime.host.mutable().parents;
        let last = parents.contains_key(&last).then_some(last);
        std::iter::successors(last, |state| parents.get(state)?.clone()).collect()
    };
    let mut evaluator = Evaluator::new(ev.runtime, ev.reader.layout);
    let records: Vec<_> = states
        .iter()
        .rev()
        .map(|state| evaluator.state_record(state).get())
        .collect();
    Ok(ev.heap.tuple(&records))
}
