//! Writes a trace in the Informal Trace Format (Apalache's ADR-015).
//!
//! The format writes a model value as a string. So that nothing is lost, `#meta` lists the strings
//! that stand for one; a name that also occurs as a real string is written as unserialisable.

use std::collections::BTreeSet;

use lasso_diagnostics::{Datum, Sources};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::location::location;
use super::streamed::{Array, Object};
use crate::findings::{Counterexample, Findings};
use crate::language::Move;

/// Of what Lasso adds to `#meta`. Later releases read every earlier version.
pub const VERSION: u64 = 1;

pub fn document<'a>(
    findings: &'a Findings,
    counterexample: &'a Counterexample,
) -> impl Serialize + 'a {
    let frames = &counterexample.frames;
    let mut strings = Strings::default();
    let values = frames.iter().flat_map(|frame| frame.variables);
    values.for_each(|(_, value)| strings.gather(&value));
    let names = frames.iter().take(1).flat_map(|frame| frame.variables);
    let mut before = json!({
        "#meta": {
            "format": "ITF",
            "source": findings.model,
            "description": counterexample.headline,
            "lasso": {
                "version": VERSION,
                "property": counterexample.property,
                "names": strings.names,
                "namesAsStrings": Vec::from_iter(strings.names.difference(&strings.texts)),
            },
        },
        "vars": Vec::from_iter(names.map(|(name, _)| name)),
    });
    let mut after = json!({});
    if let Some(closing) = &counterexample.closing {
        before["#meta"]["lasso"]["closing"] = step(Some(closing), &findings.sources).into();
    }
    if let Some(loop_start) = counterexample.loop_start {
        before["#meta"]["lasso"]["exact"] = json!(counterexample.is_exact);
        after["loop"] = json!(loop_start);
    }
    let states = frames.iter().enumerate().map(move |(index, frame)| {
        let mut meta = Map::from_iter([("index".to_owned(), json!(index))]);
        meta.extend(step(frame.step.as_ref(), &findings.sources));
        let mut state = Map::from_iter([("#meta".to_owned(), meta.into())]);
        let fields = frame.variables.into_iter();
        state.extend(fields.map(|(name, value)| (name, strings.value(&value))));
        state
    });
    Object {
        before,
        streamed: ("states", Array(states)),
        after,
    }
}

fn step(step: Option<&Move>, sources: &Sources) -> Map<String, Value> {
    let mut fields = Map::new();
    fields.insert("action".to_owned(), json!(step.map(|step| &step.name)));
    let Some(step) = step else {
        return fields;
    };
    fields.insert("location".to_owned(), location(step.span, sources));
    if let Some(labelled) = &step.labelled {
        fields.insert("process".to_owned(), json!(labelled.process));
        fields.insert("procedure".to_owned(), json!(labelled.procedure));
        fields.insert("label".to_owned(), json!(labelled.label));
    }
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

#[derive(Clone, Default)]
struct Strings {
    names: BTreeSet<String>,
    texts: BTreeSet<String>,
}

impl Strings {
    fn gather(&mut self, value: &Datum) {
        match value {
            Datum::Name(name) => _ = self.names.insert(name.clone()),
            Datum::Text(text) => _ = self.texts.insert(text.clone()),
            Datum::Set(items) | Datum::Sequence(items) => {
                items.iter().for_each(|item| self.gather(item));
            }
            Datum::Record(fields) => fields.iter().for_each(|(_, value)| self.gather(value)),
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
