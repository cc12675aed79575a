//! Writes a trace in the Informal Trace Format (Apalache's ADR-015).
//!
//! The format writes a model value as a string. So that nothing is lost, `#meta` lists the strings
//! that stand for one; a name that also occurs as a real string is written as unserialisable.

use std::collections::BTreeSet;

use lasso_diagnostics::{Datum, Sources};
use serde_json::{Map, Value, json};

use super::json::location;
use crate::language::Move;
use crate::{Counterexample, Results};

/// Of what Lasso adds to `#meta`. Later releases read every earlier version.
pub const VERSION: u64 = 1;

pub fn document(results: &Results, counterexample: &Counterexample) -> Value {
    let frames = &counterexample.frames;
    let mut words = Words::default();
    let values = frames.iter().flat_map(|frame| &frame.variables);
    values.for_each(|(_, value)| words.gather(value));
    let states = frames.iter().enumerate().map(|(index, frame)| {
        let mut meta = Map::from_iter([("index".to_owned(), json!(index))]);
        meta.extend(step(frame.step.as_ref(), &results.sources));
        let fields = frame.variables.iter();
        let fields = fields.map(|(name, value)| (name.clone(), words.value(value)));
        Value::from_iter(
            [("#meta".to_owned(), meta.into())]
                .into_iter()
                .chain(fields),
        )
    });
    let names = frames.iter().take(1).flat_map(|frame| &frame.variables);
    let mut document = json!({
        "#meta": {
            "format": "ITF",
            "source": results.model,
            "description": counterexample.headline,
            "lasso": {
                "version": VERSION,
                "property": counterexample.property,
                "names": words.names,
                "namesAsStrings": Vec::from_iter(words.names.difference(&words.texts)),
            },
        },
        "vars": Vec::from_iter(names.map(|(name, _)| name)),
        "states": Vec::from_iter(states),
    });
    if let Some(closing) = &counterexample.closing {
        document["#meta"]["lasso"]["closing"] = step(Some(closing), &results.sources).into();
    }
    if let Some(loop_start) = counterexample.loop_start {
        document["#meta"]["lasso"]["exact"] = json!(counterexample.is_exact);
        document["loop"] = json!(loop_start);
    }
    document
}

fn step(step: Option<&Move>, sources: &Sources) -> Map<String, Value> {
    let mut fields = Map::new();
    fields.insert("action".to_owned(), json!(step.map(|step| &step.name)));
    let Some(step) = step else {
        return fields;
    };
    fields.insert("location".to_owned(), location(step.span, sources));
    if !step.events.is_empty() {
        let events = step.events.iter().map(|event| {
            json!({
                "process": event.process,
                "statement": event.statement,
                "location": location(Some(event.span), sources),
            })
        });
        fields.insert("statements".to_owned(), events.collect());
    }
    fields
}

#[derive(Default)]
struct Words<'a> {
    names: BTreeSet<&'a str>,
    texts: BTreeSet<&'a str>,
}

impl<'a> Words<'a> {
    fn gather(&mut self, value: &'a Datum) {
        match value {
            Datum::Name(name) => _ = self.names.insert(name),
            Datum::Text(text) => _ = self.texts.insert(text),
            Datum::Set(items) | Datum::Sequence(items) => {
                items.iter().for_each(|item| self.gather(item));
            }
            Datum::Record(fields) => {
                for (name, value) in fields {
                    self.texts
                        .extend(is_reserved(name).then_some(name.as_str()));
                    self.gather(value);
                }
            }
            Datum::Map(entries) => {
                let parts = entries.iter().flat_map(|(key, value)| [key, value]);
                parts.for_each(|part| self.gather(part));
            }
            Datum::Boolean(_) | Datum::Integer(_) | Datum::Opaque(_) => {}
        }
    }

    fn value(&self, value: &Datum) -> Value {
        let each = |items: &[Datum]| Value::from_iter(items.iter().map(|item| self.value(item)));
        match value {
            Datum::Boolean(truth) => json!(truth),
            Datum::Integer(number) => json!({ "#bigint": number.to_string() }),
            Datum::Text(text) => json!(text),
            Datum::Name(name) if !self.texts.contains(name.as_str()) => json!(name),
            Datum::Name(text) | Datum::Opaque(text) => json!({ "#unserializable": text }),
            Datum::Set(elements) => json!({ "#set": each(elements) }),
            Datum::Sequence(items) => each(items),
            Datum::Record(fields) if fields.iter().any(|(name, _)| is_reserved(name)) => {
                let entries = fields
                    .iter()
                    .map(|(name, it)| json!([name, self.value(it)]));
                json!({ "#map": Value::from_iter(entries) })
            }
            Datum::Record(fields) => {
                Value::from_iter(fields.iter().map(|(name, it)| (name, self.value(it))))
            }
            Datum::Map(entries) => {
                let entry = |(key, it): &(Datum, Datum)| json!([self.value(key), self.value(it)]);
                json!({ "#map": Value::from_iter(entries.iter().map(entry)) })
            }
        }
    }
}

fn is_reserved(field: &str) -> bool {
    field.starts_with('#')
}
