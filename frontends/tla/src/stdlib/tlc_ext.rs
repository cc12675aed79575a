//! The native operators of TLCExt.

use std::hash::BuildHasher;

use lasso_engine::base::words::trimmed;
use rustc_hash::FxBuildHasher;

use super::{Native, Run, native, tlc};
use crate::code::{Code, Effect, Level};
use crate::eval::{Env, Eval, Machine};
use crate::value::Value;

pub static TLC_EXT: &[Native] = &[
    native("AssertEq", 2, assert_equal).with_effect(Effect::Prints),
    Native::new("AssertError", &[0, 0], Run::Lazy(assert_error)),
    native("TLCGetOrDefault", 2, |m, args| {
        Ok(tlc::register(m, args[0])?.unwrap_or(args[1]))
    })
    .with_effect(Effect::Stateful),
    native("TLCModelValue", 1, |m, args| {
        Ok(m.runtime.symbols.model(&m.text_of(args[0])?))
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

fn assert_equal(m: &mut Machine, args: &[Value]) -> Eval<Value> {
    let are_equal = m.equal(args[0], args[1])?;
    if !are_equal {
        args.chunks(1).try_for_each(|side| tlc::print(m, side))?;
    }
    Ok(Value::boolean(are_equal))
}

/// The expected message is in TLC's words, so any error will do.
fn assert_error(m: &mut Machine, args: &'static [Code], env: Env) -> Eval<Value> {
    Ok(Value::boolean(
        m.attempt(|m| m.eval_settled(&args[1], env)).is_err(),
    ))
}

/// As in TLC, a constant expression is evaluated once for each key, even if it has parameters.
fn cache(m: &mut Machine, args: &'static [Code], env: Env) -> Eval<Value> {
    let expression = &args[0];
    if expression.facts.level > Level::State {
        return m.eval(expression, env);
    }
    let key = m.eval(&args[1], env)?;
    let key = (Value::code(expression), m.storable(key)?);
    if expression.facts.level == Level::State {
        return m.memoise_for(key, |m| m.eval(expression, env));
    }
    let memos = &m.runtime.host.memos;
    if let Some(value) = memos.cached(key) {
        return Ok(value);
    }
    // This is its only evaluation, so what it prints is not a repetition.
    let was_muted = std::mem::take(&mut m.is_muted);
    let result = m.eval_settled(expression, env);
    m.is_muted = was_muted;
    let value = result?;
    // What cannot be listed may refer to this evaluation's state.
    Ok(m.storable(value)
        .map_or(value, |kept| memos.cache(key, kept)))
}

/// Only a simulation evaluates the argument, and only for its effects.
fn defer(m: &mut Machine, args: &'static [Code], env: Env) -> Eval<Value> {
    if m.runtime.host.is_simulation {
        m.eval(&args[0], env)?;
    }
    Ok(Value::TRUE)
}

fn fingerprint(m: &mut Machine, args: &[Value]) -> Eval<Value> {
    let value = m.settle(args[0])?;
    let hash = FxBuildHasher.hash_one(m.show(value).to_string());
    Ok(m.arena.integer((hash as i32).into()))
}

fn definition_by_name(m: &mut Machine, args: &[Value]) -> Eval<Value> {
    m.note_effect()?;
    let program = m.runtime.program;
    let named = program
        .by_name
        .get(&m.text_of(args[0])?)
        .map(|&id| program.definition(id));
    match named.filter(|definition| definition.parameters.is_empty()) {
        Some(definition) => m.nested(|m| m.eval(&definition.body, Value::NONE)),
        None => Err(m.expected("the name of a definition without parameters", args[0])),
    }
}

fn counterexample(m: &mut Machine, _: &[Value]) -> Eval<Value> {
    m.note_effect()?;
    Ok(m.runtime.host.changing().answers["CounterExample"])
}

fn trace(m: &mut Machine, _: &[Value]) -> Eval<Value> {
    m.note_effect()?;
    let last = trimmed(&m.state.words[0]).to_vec();
    let states: Vec<_> = {
        let parents = &m.runtime.host.changing().parents;
        let last = parents.contains_key(&last).then_some(last);
        std::iter::successors(last, |state| parents.get(state)?.clone()).collect()
    };
    let mut reader = Machine::new(m.runtime, m.state.layout);
    let records: Vec<_> = states
        .iter()
        .rev()
        .map(|state| reader.state_record(state))
        .collect();
    Ok(m.arena.tuple(&records))
}
