//! `TLCGet` and `TLCSet`. Each key has the value that it has in TLC with one worker, or is refused.

use lasso_engine::base::budget::Stop;

use super::files::unsupported;
use crate::eval::{Eval, Evaluation, Failure};
use crate::value::{Kind, Value};

const NAMED_REGISTER: &str = "s:";
const PROPERTY: &str = "-D";
/// The JVM sets the properties whose names start so.
const JVM_PROPERTIES: [&str; 9] = [
    "java.", "jdk.", "sun.", "os.", "user.", "file.", "line.", "path.", "native.",
];

pub fn get<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    ev.note_effect()?;
    let key = ev.text_of(args[0]).ok();
    let Some(key) = key.filter(|key| !key.starts_with(NAMED_REGISTER)) else {
        let help = "give it one with `TLCSet` first, as in an `ASSUME`";
        return register(ev, args[0])?.ok_or_else(|| no_value(ev, args[0], help));
    };
    if let Some(name) = key.strip_prefix(PROPERTY) {
        return property(ev, name);
    }
    let host = &ev.runtime.host;
    match key.as_str() {
        "level" => Ok(Value::count(ev.level() as usize)),
        "stats" => {
            let statistics = statistics(ev);
            ev.record(&statistics)
        }
        "all" | "all:named" => all_registers(ev, key == "all:named"),
        "config" | "revision" | "spec" => Ok(host.mutable().answers[key.as_str()].get()),
        // In a simulation, TLC gives this name to the number of the behavior.
        "diameter" if host.is_simulation => Ok(count(host.mutable().counts.distinct)),
        "distinct" | "queue" if host.is_simulation => {
            unsupported(&format!("`TLCGet(\"{key}\")` in a simulation"))
        }
        "diameter" | "generated" | "distinct" | "queue" | "duration" => {
            let named = statistics(ev).into_iter().find(|(name, _)| *name == key);
            Ok(named.expect("it is one of the statistics").1)
        }
        "action" => unsupported("`TLCGet(\"action\")`"),
        _ => {
            let help = "a register's key is a natural number, or a string that starts with `s:`";
            Err(no_value(ev, args[0], help))
        }
    }
}

fn no_value<'a>(ev: &Evaluation<'a>, key: Value<'a>, help: &str) -> Box<Failure> {
    let message = format!("`TLCGet({})` has no value", ev.show(key).briefly());
    Failure::new(message, "read here", help)
}

fn count<'a>(number: u64) -> Value<'a> {
    Value::count(number as usize)
}

fn statistics<'a>(ev: &Evaluation<'a>) -> Vec<(&'static str, Value<'a>)> {
    let host = &ev.runtime.host;
    let counts = host.mutable().counts;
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
fn property<'a>(ev: &mut Evaluation<'a>, name: &str) -> Eval<Value<'a>> {
    let value = ev.runtime.host.mutable().properties.get(name).cloned();
    match value {
        Some(value) => Ok(ev.string(&value)),
        None if JVM_PROPERTIES.iter().any(|start| name.starts_with(start)) => {
            unsupported(&format!("the JVM's own property `{name}`"))
        }
        None => Ok(ev.string(&format!("{PROPERTY}{name}"))),
    }
}

/// Each register with the sequence of its values on all workers, of which there is one.
fn all_registers<'a>(ev: &mut Evaluation<'a>, are_named: bool) -> Eval<Value<'a>> {
    let mut registers = ev.runtime.host.mutable().registers.clone();
    registers.retain(|key, _| (key.get().kind() == Kind::String) == are_named);
    let pairs: Vec<_> = registers
        .into_iter()
        .map(|(key, value)| (key.get(), ev.heap.tuple(&[value.get()])))
        .collect();
    ev.function_from(&pairs)
}

pub fn set<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    ev.note_effect()?;
    let host = &ev.runtime.host;
    let name = ev.text_of(args[0]).unwrap_or_default();
    let is_number = args[0].as_integer().is_some_and(|number| number >= 0);
    if is_number || name.starts_with(NAMED_REGISTER) {
        let (key, value) = (ev.storable(args[0])?, ev.storable(args[1])?);
        host.mutable().registers.insert(key, value);
    } else if let Some(name) = name.strip_prefix(PROPERTY) {
        let value = ev.printed(args[1])?;
        host.mutable().properties.insert(name.to_owned(), value);
    } else if name == "exit" {
        if args[1] == Value::TRUE && !ev.effects.is_muted() {
            host.mutable().wants_exit = true;
            host.progress.stop(Stop::Requested);
        }
    } else if name != "pause" {
        let wanted = "a natural number, \"exit\", \"pause\", or a string after `s:` or `-D`";
        return Err(ev.expected(wanted, args[0]));
    }
    Ok(Value::TRUE)
}

pub fn register<'a>(ev: &mut Evaluation<'a>, key: Value<'a>) -> Eval<Option<Value<'a>>> {
    ev.note_effect()?;
    let key = ev.storable(key)?;
    let registers = &ev.runtime.host.mutable().registers;
    Ok(registers.get(&key).map(|value| value.get()))
}
