//! A value as the page gets it: a tree, in which a part that the step has kept is only an index.

use std::collections::BTreeMap;

use lasso_diagnostics::Datum;
use serde_json::{Value, json};

type Parts<'a> = Vec<(Option<String>, &'a Datum)>;

/// The kind of a compound, and its parts with their keys.
fn parts_of(value: &Datum) -> Option<(&'static str, Parts<'_>)> {
    Some(match value {
        Datum::Set(items) => ("set", items.iter().map(|it| (None, it)).collect()),
        Datum::Sequence(items) => ("sequence", items.iter().map(|it| (None, it)).collect()),
        Datum::Record(fields) => {
            let fields = fields.iter().map(|(name, it)| (Some(name.clone()), it));
            ("record", fields.collect())
        }
        Datum::Map(entries) => {
            let entries = entries.iter().map(|(key, it)| (Some(key.to_string()), it));
            ("map", entries.collect())
        }
        _ => return None,
    })
}

/// For each new part, the index of the old one that it is, or takes the place of.
fn counterparts(kind: &str, old: &Parts<'_>, new: &Parts<'_>) -> Vec<Option<usize>> {
    match kind {
        "set" => {
            let known = BTreeMap::from_iter(old.iter().map(|(_, it)| *it).zip(0..));
            new.iter().map(|(_, it)| known.get(it).copied()).collect()
        }
        "sequence" if old.len() == new.len() => (0..new.len()).map(Some).collect(),
        // It is more likely a queue than an array, so its items may have moved.
        "sequence" => {
            let mut next = 0;
            let find = |part| {
                next += old[next..].iter().position(|it| it == part)? + 1;
                Some(next - 1)
            };
            new.iter().map(find).collect()
        }
        _ => {
            let known = BTreeMap::from_iter(old.iter().map(|(key, _)| key).zip(0..));
            new.iter().map(|(key, _)| known.get(key).copied()).collect()
        }
    }
}

/// Null if nothing has changed. `values.js` reads this.
pub fn delta(old: Option<&Datum>, new: &Datum) -> Value {
    if old == Some(new) {
        return Value::Null;
    }
    let Some((kind, parts)) = parts_of(new) else {
        return new.to_string().into();
    };
    let earlier = old.and_then(parts_of).filter(|(own, _)| *own == kind);
    let earlier = earlier.map(|(_, parts)| parts).unwrap_or_default();
    let encode = |((key, part), index): (&(Option<String>, &Datum), Option<usize>)| match delta(
        index.map(|index| earlier[index].1),
        part,
    ) {
        Value::Null => json!(index),
        changed => json!([key, changed, index]),
    };
    let encoded = parts.iter().zip(counterparts(kind, &earlier, &parts));
    json!({ "kind": kind, "parts": Value::from_iter(encoded.map(encode)) })
}
