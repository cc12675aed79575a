//! A log as a list of JSON objects: the lines of NDJSON, or the states of a trace in ITF.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use lasso_diagnostics::{decode_text, note_input};
use serde_json::{Map, Value as Json};

use super::pattern::quoted;

const MAX_BYTES: u64 = 2 << 30;

/// Why a file is no log.
#[derive(Debug)]
pub struct Malformed {
    /// As in `line 7`.
    pub place: Option<String>,
    pub message: String,
    pub help: Option<String>,
}

impl Malformed {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self {
            place: None,
            message: message.into(),
            help: None,
        }
    }

    pub(super) fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }

    pub(super) fn at(self, place: String) -> Self {
        Self {
            place: Some(place),
            ..self
        }
    }

    /// `line` is where the JSON starts in the file.
    fn of_syntax(error: &serde_json::Error, line: usize) -> Self {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        let place = format!("line {}", line + error.line().saturating_sub(1));
        Self::new(format!(
            "this is not JSON: {cause}, at column {}",
            error.column()
        ))
        .at(place)
    }
}

pub enum LogFile {
    /// Each line that is not blank, with its number. One is parsed whenever it is needed, since
    /// that takes less than to keep it.
    Lines(String, Vec<(usize, Range<usize>)>),
    Itf(Vec<Json>),
}

fn read(path: &Path) -> io::Result<String> {
    note_input(path);
    let mut bytes = Vec::new();
    File::open(path)?
        .take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        let limit = MAX_BYTES >> 30;
        return Err(io::Error::other(format!(
            "it is over the limit of {limit} GiB"
        )));
    }
    decode_text(&bytes)
}

/// The states, if the text is one JSON document that has some.
fn itf_states(text: &str) -> Result<Option<Vec<Json>>, Malformed> {
    let mut documents = serde_json::Deserializer::from_str(text).into_iter::<Json>();
    let is_spread = text.trim_start().lines().next().map(str::trim) == Some("{");
    match documents.next() {
        Some(Ok(Json::Object(mut fields))) if documents.next().is_none() => {
            match fields.remove("states") {
                Some(Json::Array(states)) => Ok(Some(states)),
                _ => Ok(None),
            }
        }
        Some(Err(error)) if is_spread => Err(Malformed::of_syntax(&error, 1)),
        _ => Ok(None),
    }
}

impl LogFile {
    pub fn read(path: &Path) -> Result<Self, Malformed> {
        let text =
            read(path).map_err(|error| Malformed::new(format!("it cannot be read: {error}")))?;
        let file = match itf_states(&text)? {
            Some(states) => Self::Itf(states),
            None => {
                let (mut lines, mut start) = (Vec::new(), 0);
                for (number, line) in (1..).zip(text.split_inclusive('\n')) {
                    if !line.trim().is_empty() {
                        lines.push((number, start..start + line.trim_end().len()));
                    }
                    start += line.len();
                }
                Self::Lines(text, lines)
            }
        };
        match file.len() {
            0 => Err(Malformed::new("it is empty, so there is nothing to check")),
            _ => Ok(file),
        }
    }

    pub fn is_itf(&self) -> bool {
        matches!(self, Self::Itf(_))
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Lines(_, lines) => lines.len(),
            Self::Itf(states) => states.len(),
        }
    }

    /// What the file is a list of.
    pub fn unit(&self) -> &'static str {
        if self.is_itf() { "state" } else { "line" }
    }

    /// As an editor counts the lines, or else from 1.
    pub fn number(&self, index: usize) -> usize {
        match self {
            Self::Lines(_, lines) => lines[index].0,
            Self::Itf(_) => index + 1,
        }
    }

    pub fn place(&self, index: usize) -> String {
        format!("{} {}", self.unit(), self.number(index))
    }

    pub fn excerpt(&self, index: usize) -> String {
        match self {
            Self::Lines(text, lines) => quoted(text[lines[index].1.clone()].trim()),
            Self::Itf(states) => quoted(&states[index]),
        }
    }

    pub fn json(&self, index: usize) -> Result<Cow<'_, Json>, Malformed> {
        match self {
            Self::Lines(text, lines) => {
                let (number, range) = &lines[index];
                let parsed = serde_json::from_str(&text[range.clone()]);
                parsed
                    .map(Cow::Owned)
                    .map_err(|error| Malformed::of_syntax(&error, *number))
            }
            Self::Itf(states) => Ok(Cow::Borrowed(&states[index])),
        }
    }

    pub fn object(&self, index: usize) -> Result<Map<String, Json>, Malformed> {
        match self.json(index)?.into_owned() {
            Json::Object(fields) => Ok(fields),
            _ => Err(Malformed::new("this is not a JSON object").at(self.place(index))),
        }
    }
}
