//! What one line of a log says, in the specification's terms.

use std::collections::BTreeSet;

use itertools::Itertools;
use lasso_diagnostics::closest;
use serde_json::{Map, Value as Json};

use super::actions::{ActionName, NamedActions};
use super::file::{LogFile, Malformed};
use crate::code::Variable;

const MAX_LISTED_NAMES: usize = 20;
const MAX_PATH_LENGTH: usize = 64;

/// An action, and a pattern for some of its arguments.
pub struct Call {
    pub action: ActionName,
    pub arguments: Vec<(usize, Json)>,
}

#[derive(Default)]
pub struct Line {
    /// It describes the first state, and no step.
    pub is_initial: bool,
    pub call: Option<Call>,
    /// Patterns for variables after the step. One variable may have several.
    pub facts: Vec<(usize, Json)>,
}

impl Line {
    pub fn is_silent(&self) -> bool {
        !self.is_initial && self.call.is_none() && self.facts.is_empty()
    }
}

/// The names that a log may use.
pub struct Vocabulary<'a> {
    pub actions: &'a NamedActions,
    pub variables: &'a [Variable],
    /// Of the initial predicate.
    pub initial: &'a str,
}

pub fn unknown<'n>(what: &str, name: &str, known: impl Iterator<Item = &'n str>) -> Malformed {
    let known = Vec::from_iter(known);
    let help = match closest(name, known.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None if known.is_empty() => "there is none".to_owned(),
        None if known.len() > MAX_LISTED_NAMES => {
            format!("there are {}, ...", known[..MAX_LISTED_NAMES].join(", "))
        }
        None => format!("there are {}", known.join(", ")),
    };
    Malformed::new(format!("{what} `{name}`")).help(help)
}

/// Takes `role[a].term` apart into `role`, `a` and `term`.
fn split_path(path: &str) -> Option<(&str, Vec<String>)> {
    let word_end = |text: &str| text.find(['[', '.']).unwrap_or(text.len());
    let (name, mut rest) = path.split_at(word_end(path));
    let mut keys = Vec::new();
    while !rest.is_empty() {
        let key;
        if let Some(field) = rest.strip_prefix('.') {
            (key, rest) = field.split_at(word_end(field));
        } else if let Some(quoted) = rest.strip_prefix("[\"") {
            (key, rest) = quoted.split_once("\"]")?;
        } else {
            (key, rest) = rest.strip_prefix('[')?.split_once(']')?;
        }
        keys.push(key.to_owned());
    }
    (keys.len() <= MAX_PATH_LENGTH).then_some((name, keys))
}

impl Vocabulary<'_> {
    /// The fields that mean nothing here are added to `ignored`.
    pub fn line(
        &self,
        file: &LogFile,
        index: usize,
        ignored: &mut BTreeSet<String>,
    ) -> Result<Line, Malformed> {
        let fields = file.object(index)?;
        let line = match file.is_itf() {
            true => self.itf_state(fields, index),
            false => self.fields(fields, ignored),
        };
        line.map_err(|malformed| malformed.at(file.place(index)))
    }

    fn variable(&self, name: &str) -> Option<usize> {
        self.variables.iter().position(|it| it.name == name)
    }

    fn fact(&self, path: &str, pattern: Json) -> Result<(usize, Json), Malformed> {
        let (name, keys) = split_path(path).ok_or_else(|| {
            let help = "name an entry as in `role[a]` or `log[a][1].term`";
            Malformed::new(format!("`{path}` is no variable or entry")).help(help)
        })?;
        let names = self.variables.iter().map(|it| it.name.as_str());
        let variable = self
            .variable(name)
            .ok_or_else(|| unknown("the specification has no variable", name, names))?;
        let within = |inner, key| Json::Object(Map::from_iter([(key, inner)]));
        Ok((variable, keys.into_iter().rfold(pattern, within)))
    }

    fn itf_state(&self, fields: Map<String, Json>, index: usize) -> Result<Line, Malformed> {
        // The name only helps to explain a mismatch, so one that is not known is no error.
        let name = fields.get("#meta").and_then(|meta| meta["action"].as_str());
        let action = name.and_then(|name| self.actions.find(name.split('(').next()?));
        let call = action.filter(|_| index > 0).map(|action| Call {
            action,
            arguments: Vec::new(),
        });
        let variables = fields
            .into_iter()
            .filter(|(name, _)| name != "#meta" && !name.starts_with("mbt::"));
        Ok(Line {
            is_initial: index == 0,
            call,
            facts: variables
                .map(|(name, value)| self.fact(&name, value))
                .try_collect()?,
        })
    }

    fn fields(
        &self,
        fields: Map<String, Json>,
        ignored: &mut BTreeSet<String>,
    ) -> Result<Line, Malformed> {
        let (mut line, mut name, mut arguments) = (Line::default(), None, None);
        for (key, value) in fields {
            match (key.as_str(), value) {
                (_, Json::Null) => {}
                ("action" | "event", Json::String(text)) if name.is_none() => name = Some(text),
                ("action" | "event", _) => {
                    return Err(Malformed::new(format!(
                        "`{key}` must be the one name of an action"
                    )));
                }
                ("args" | "event_args", given) => arguments = Some(given),
                ("state", Json::Object(entries)) => {
                    for (path, pattern) in entries {
                        line.facts.push(self.fact(&path, pattern)?);
                    }
                }
                ("state", _) => {
                    return Err(Malformed::new("`state` must be an object of variables"));
                }
                (path, pattern)
                    if path
                        .split(['[', '.'])
                        .next()
                        .and_then(|it| self.variable(it))
                        .is_some() =>
                {
                    line.facts.push(self.fact(path, pattern)?);
                }
                _ => _ = ignored.insert(key),
            }
        }
        let Some(name) = name else {
            return match arguments {
                Some(_) => Err(Malformed::new(
                    "it has `args`, but no `action` that they belong to",
                )),
                None => Ok(line),
            };
        };
        match self.actions.find(&name) {
            Some(action) => line.call = Some(self.call(&name, action, arguments)?),
            None if name == self.initial || name == "Init" => line.is_initial = true,
            None => {
                return Err(unknown(
                    "the specification has no action",
                    &name,
                    self.actions.names(),
                ));
            }
        }
        Ok(line)
    }

    fn call(&self, name: &str, action: ActionName, given: Option<Json>) -> Result<Call, Malformed> {
        let parameters = || self.actions.parameters(action);
        let mut arguments: Vec<(usize, Json)> = match given {
            None => Vec::new(),
            Some(Json::Array(items)) if items.len() <= parameters().len() => {
                items.into_iter().enumerate().collect()
            }
            Some(Json::Array(items)) => {
                let (given, taken) = (items.len(), parameters().len());
                return Err(Malformed::new(format!(
                    "it has {given} `args`, but `{name}` takes {taken}"
                )));
            }
            Some(Json::Object(fields)) => {
                let placed = fields.into_iter().map(|(key, pattern)| {
                    match parameters().position(|it| it == key) {
                        Some(index) => Ok((index, pattern)),
                        None => Err(unknown(
                            &format!("`{name}` has no parameter"),
                            &key,
                            parameters(),
                        )),
                    }
                });
                placed.try_collect()?
            }
            Some(_) => {
                return Err(Malformed::new(
                    "`args` must be an array, or an object of parameters",
                ));
            }
        };
        arguments.retain(|(_, pattern)| !pattern.is_null());
        Ok(Call { action, arguments })
    }
}
