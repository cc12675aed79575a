//! The Json module. Sets and sequences become arrays, and other functions objects.

use std::path::Path;

use itertools::Itertools;
use serde_json::Value as Json;

use super::files::{io_failure, read, write};
use super::{Native, native, tlc};
use crate::code::Effect;
use crate::eval::{Eval, Machine};
use crate::value::{Kind, Symbols, Value};

pub static JSON: &[Native] = &[
    native("ToJson", 1, to_text),
    native("ToJsonArray", 1, to_text),
    native("ToJsonObject", 1, to_text),
    native("JsonSerialize", 2, |m, args| {
        serialize(m, args[0], &args[1..], "")
    })
    .with_effect(Effect::Stateful),
    native("ndJsonSerialize", 2, |m, args| {
        m.sequence(args[1])
            .and_then(|lines| serialize(m, args[0], lines, "\n"))
    })
    .with_effect(Effect::Stateful),
    native("JsonDeserialize", 1, deserialize).with_effect(Effect::Random),
    native("ndJsonDeserialize", 1, deserialize_lines).with_effect(Effect::Random),
];

pub fn to_json(value: Value, symbols: &Symbols) -> Json {
    let all = |items: &[Value]| items.iter().map(|&item| to_json(item, symbols)).collect();
    let text = |value| match symbols.text(value) {
        Some(text) => text.into_owned(),
        None => crate::value::Shown { value, symbols }.to_string(),
    };
    match (value.kind(), value.as_tuple()) {
        (_, Some(entries)) => Json::Array(all(entries)),
        (Kind::Set, _) => Json::Array(all(value.items())),
        (Kind::Function, _) => Json::Object(
            tlc::pairs(value)
                .map(|(key, entry)| (text(key), to_json(entry, symbols)))
                .collect(),
        ),
        (Kind::Boolean, _) => value.as_boolean().into(),
        (Kind::Integer, _) => value.as_integer().into(),
        _ => text(value).into(),
    }
}

fn json_of(m: &mut Machine, value: Value) -> Eval<Json> {
    Ok(to_json(m.settle(value)?, &m.runtime.symbols))
}

fn to_text(m: &mut Machine, args: &[Value]) -> Eval<Value> {
    let text = json_of(m, args[0])?.to_string();
    Ok(m.string(&text))
}

fn serialize(m: &mut Machine, path: Value, values: &[Value], ending: &str) -> Eval<Value> {
    let texts: Vec<_> = values
        .iter()
        .map(|&value| json_of(m, value))
        .try_collect()?;
    let text = texts.iter().map(|json| format!("{json}{ending}")).join("");
    write(m, path, &text, false)
}

fn from_json(m: &mut Machine, json: &Json, path: &Path) -> Eval<Value> {
    match json {
        Json::Bool(truth) => Ok(Value::boolean(*truth)),
        Json::String(text) => Ok(m.string(text)),
        Json::Array(items) => {
            let entries: Vec<_> = items
                .iter()
                .map(|item| from_json(m, item, path))
                .try_collect()?;
            Ok(m.arena.tuple(&entries))
        }
        Json::Object(fields) => {
            let field =
                |(name, item): (&String, &Json)| Ok((m.string(name), from_json(m, item, path)?));
            let pairs: Vec<_> = fields.iter().map(field).collect::<Eval<_>>()?;
            m.function_from(&pairs)
        }
        Json::Null | Json::Number(_) => match json.as_i64() {
            Some(number) => Ok(m.arena.integer(number)),
            None => Err(io_failure(
                "read",
                path,
                format!("TLA+ has no value for `{json}`"),
            )),
        },
    }
}

fn deserialize(m: &mut Machine, args: &[Value]) -> Eval<Value> {
    let (path, text) = read(m, args[0])?;
    let json = serde_json::from_str(&text).map_err(|error| io_failure("read", &path, error))?;
    from_json(m, &json, &path)
}

fn deserialize_lines(m: &mut Machine, args: &[Value]) -> Eval<Value> {
    let (path, text) = read(m, args[0])?;
    let mut entries = Vec::new();
    for json in serde_json::Deserializer::from_str(&text).into_iter() {
        entries.push(from_json(
            m,
            &json.map_err(|error| io_failure("read", &path, error))?,
            &path,
        )?);
    }
    Ok(m.arena.tuple(&entries))
}
