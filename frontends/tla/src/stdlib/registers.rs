//! `TLCGet` and `TLCSet`. Each key has the value that it has in TLC with one worker, or is refused.

use lasso_engine::base::budget::Stop;

use super::files::unsupported;
use super::tlc::{register, text};
use crate::eval::{Eval, Failure, Machine};
use crate::value::{Kind, Value};

const NAMED_REGISTER: &str = "s:";
const PROPERTY: &str = "-D";
/// The JVM sets the properties whose names start so.
const JVM_PROPERTIES: [&str; 9] = [
    "java.", "jdk.", "sun.", "os.", "user.", "file.", "line.", "path.", "native.",
];

pub fn get(m: &mut Machine, args: &[Value]) -> Eval<Value> {
    m.note_effect()?;
    let key = m.text_of(args[0]).ok();
    let Some(key) = key.filter(|key| !key.starts_with(NAMED_REGISTER)) else {
        let help = "give it one with `TLCSet` first, as in an `ASSUME`";
        return register(m, args[0])?.ok_or_else(|| no_value(m, args[0], help));
    };
    if let Some(name) = key.strip_prefix(PROPERTY) {
        return property(m, name);
    }
    let host = &m.runtime.host;
    match key.as_str() {
        "level" => Ok(Value::count(m.level() as usize)),
        "stats" => {
            let statistics = statistics(m);
            m.record(&statistics)
        }
        "all" | "all:named" => all_registers(m, key == "all:named"),
        "config" | "revision" | "spec" => Ok(host.changing().answers[key.as_str()]),
        // In a simulation, TLC gives this name to the number of the behavior.
        "diameter" if host.is_simulation => Ok(count(host.changing().counts.distinct)),
        "distinct" | "queue" if host.is_simulation => {
            unsupported(&format!("`TLCGet(\"{key}\")` in a simulation"))
        }
        "diameter" | "generated" | "distinct" | "queue" | "duration" => {
            let named = statistics(m).into_iter().find(|(name, _)| *name == key);
            Ok(named.expect("it is one of the statistics").1)
        }
        "action" => unsupported("`TLCGet(\"action\")`"),
        _ => {
            let help = "a register's key is a natural number, or a string that starts with `s:`";
            Err(no_value(m, args[0], help))
        }
    }
}

fn no_value(m: &Machine, key: Value, help: &str) -> Box<Failure> {
    let message = format!("`TLCGet({})` has no value", m.show(key).briefly());
    Failure::new(message, "read here", help)
}

fn count(number: u64) -> Value {
    Value::count(number as usize)
}

fn statistics(m: &Machine) -> Vec<(&'static str, Value)> {
    let host = &m.runtime.host;
    let counts = host.changing().counts;
    let mut fields = vec![
        ("generated", counts.generated),
        ("duration", host.started.elapsed().as_secs()),
        ("worker", 0),
    ];
    if host.is_simulation {
        fields.push(("traces", counts.distinct));
    } else {
        fields.extend([
            ("diameter", u64::from(counts.depth.max(1))),
            ("distinct", counts.distinct),
            ("queue", counts.queued),
            ("initial", counts.initial),
        ]);
    }
    let field = |(name, number)| (name, count(number));
    fields.into_iter().map(field).collect()
}

/// As in TLC, one that is not set has its key for a value.
fn property(m: &mut Machine, name: &str) -> Eval<Value> {
    let value = m.runtime.host.changing().properties.get(name).cloned();
    match value {
        Some(value) => Ok(m.string(&value)),
        None if JVM_PROPERTIES.iter().any(|start| name.starts_with(start)) => {
            unsupported(&format!("the JVM's own property `{name}`"))
        }
        None => Ok(m.string(&format!("{PROPERTY}{name}"))),
    }
}

/// Each register with the sequence of its values on all workers, of which there is one.
fn all_registers(m: &mut Machine, are_named: bool) -> Eval<Value> {
    let mut registers = m.runtime.host.changing().registers.clone();
    registers.retain(|key, _| (key.kind() == Kind::String) == are_named);
    let pairs: Vec<_> = registers
        .into_iter()
        .map(|(key, value)| (key, m.arena.tuple(&[value])))
        .collect();
    m.function_from(&pairs)
}

pub fn set(m: &mut Machine, args: &[Value]) -> Eval<Value> {
    m.note_effect()?;
    let host = &m.runtime.host;
    let name = m.text_of(args[0]).unwrap_or_default();
    let is_number = args[0].as_integer().is_some_and(|number| number >= 0);
    if is_number || name.starts_with(NAMED_REGISTER) {
        let (key, value) = (m.storable(args[0])?, m.storable(args[1])?);
        host.changing().registers.insert(key, value);
    } else if let Some(name) = name.strip_prefix(PROPERTY) {
        let value = text(m, args[1])?;
        host.changing().properties.insert(name.to_owned(), value);
    } else if name == "exit" {
        if args[1] == Value::TRUE && !m.is_muted {
            host.changing().wants_exit = true;
            host.progress.stop(Stop::Requested);
        }
    } else if name != "pause" {
        let wanted = "a natural number, \"exit\", \"pause\", or a string after `s:` or `-D`";
        return Err(m.expected(wanted, args[0]));
    }
    Ok(Value::TRUE)
}
