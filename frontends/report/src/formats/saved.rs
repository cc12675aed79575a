//! Reads a trace in the Informal Trace Format, whether Lasso wrote it or not.

use std::collections::BTreeSet;
use std::path::Path;

use lasso_diagnostics::{Datum, Fields, Problem};
use serde_json::{Map, Value};

use super::itf::VERSION;
use crate::console::show_problem;
use crate::exit::Exit;

pub struct SavedTrace {
    /// The row of the table of verdicts that it was a counterexample to.
    pub property: Option<String>,
    /// Never empty.
    pub states: Vec<Fields>,
    /// The step into each state, and then the one out of the last.
    pub(crate) steps: Vec<SavedStep>,
    pub loop_start: Option<usize>,
    pub(crate) is_exact: bool,
}

pub(crate) struct SavedStep {
    pub name: Option<String>,
    /// Each with its process.
    pub statements: Vec<(String, String)>,
}

impl SavedStep {
    fn of(meta: &Value) -> Self {
        let statements = meta["statements"].as_array().into_iter().flatten();
        let statement = |it: &Value| text(&it["process"]).zip(text(&it["statement"]));
        Self {
            name: text(&meta["action"]),
            statements: statements.filter_map(statement).collect(),
        }
    }
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

type Read<T> = Result<T, String>;

impl SavedTrace {
    /// Says what is wrong with a file that is no trace.
    pub fn read(path: &Path) -> Result<Self, Exit> {
        let bytes = std::fs::read(path).map_err(|error| error.to_string());
        bytes
            .and_then(|bytes| Self::parse(&bytes))
            .map_err(|reason| {
                let message = format!("cannot replay `{}`: {reason}", path.display());
                let problem = Problem::new("lasso::trace", message)
                    .help("`--replay` reads a trace in ITF, as `--trace-out` writes it");
                show_problem(problem);
                Exit::Other
            })
    }

    fn parse(bytes: &[u8]) -> Read<Self> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let document: Value = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
        let ours = &document["#meta"]["lasso"];
        if !ours.is_null() && ours["version"].as_u64().is_none_or(|it| it > VERSION) {
            let version = &ours["version"];
            return Err(format!(
                "it has version {version}, and this release reads up to {VERSION}"
            ));
        }
        let strings = |key: &str| {
            let items = ours[key].as_array().into_iter().flatten();
            items.filter_map(Value::as_str).collect()
        };
        let reader = Reader {
            names: strings("names"),
            names_as_strings: strings("namesAsStrings"),
        };
        let states = document["states"].as_array().filter(|it| !it.is_empty());
        let states = states.ok_or("it has no `states`")?;
        let loop_start = match &document["loop"] {
            Value::Null => None,
            given => {
                let index = given.as_u64().filter(|&index| index < states.len() as u64);
                Some(index.ok_or("`loop` is not the index of a state")? as usize)
            }
        };
        let state = |(state, number): (&Value, usize)| {
            let fields = state
                .as_object()
                .ok_or_else(|| "it is not an object".to_owned());
            let fields = fields.and_then(|fields| reader.fields(fields));
            fields.map_err(|reason| format!("in state {number}, {reason}"))
        };
        let steps = states
            .iter()
            .map(|it| &it["#meta"])
            .chain([&ours["closing"]]);
        Ok(Self {
            property: text(&ours["property"]),
            states: states.iter().zip(1..).map(state).collect::<Read<_>>()?,
            steps: steps.map(SavedStep::of).collect(),
            loop_start,
            is_exact: ours["exact"] != false,
        })
    }
}

struct Reader<'a> {
    names: BTreeSet<&'a str>,
    names_as_strings: BTreeSet<&'a str>,
}

impl Reader<'_> {
    fn fields(&self, fields: &Map<String, Value>) -> Read<Fields> {
        let field = |(name, value): (&String, &Value)| match name.starts_with('#') {
            true => Err(format!("`{name}` is no part of the format")),
            false => Ok((name.clone(), self.value(value)?)),
        };
        let fields = fields.iter().filter(|(name, _)| *name != "#meta");
        fields.map(field).collect()
    }

    fn each(&self, items: &[Value]) -> Read<Vec<Datum>> {
        items.iter().map(|item| self.value(item)).collect()
    }

    fn value(&self, value: &Value) -> Read<Datum> {
        Ok(match value {
            Value::Null => return Err("`null` is no value".to_owned()),
            Value::Bool(truth) => Datum::Boolean(*truth),
            Value::Number(number) => integer(&number.to_string())?,
            Value::String(name) if self.names_as_strings.contains(name.as_str()) => {
                Datum::Name(name.clone())
            }
            Value::String(text) => Datum::Text(text.clone()),
            Value::Array(items) => Datum::Sequence(self.each(items)?),
            Value::Object(fields) => self.object(fields)?,
        })
    }

    fn object(&self, fields: &Map<String, Value>) -> Read<Datum> {
        let only = fields.iter().next().filter(|_| fields.len() == 1);
        Ok(match only.map(|(tag, content)| (tag.as_str(), content)) {
            Some(("#bigint", Value::String(digits))) => integer(digits)?,
            Some(("#set", Value::Array(items))) => Datum::Set(self.each(items)?),
            Some(("#tup", Value::Array(items))) => Datum::Sequence(self.each(items)?),
            Some(("#map", Value::Array(entries))) => {
                let entry = |entry: &Value| match entry.as_array().map(Vec::as_slice) {
                    Some([key, value]) => Ok((self.value(key)?, self.value(value)?)),
                    _ => Err("an entry of a `#map` is not a pair".to_owned()),
                };
                Datum::Map(entries.iter().map(entry).collect::<Read<_>>()?)
            }
            Some(("#unserializable", Value::String(text)))
                if self.names.contains(text.as_str()) =>
            {
                Datum::Name(text.clone())
            }
            Some(("#unserializable", Value::String(text))) => Datum::Opaque(text.clone()),
            _ => Datum::Record(self.fields(fields)?),
        })
    }
}

fn integer(digits: &str) -> Read<Datum> {
    let number = digits.parse().map(Datum::Integer);
    number.map_err(|_| format!("`{digits}` is not an integer of 64 bits"))
}
