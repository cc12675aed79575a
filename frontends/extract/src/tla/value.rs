//! What is known of a TLA+ value, and the finite part of that.

use itertools::Itertools;
use lasso_diagnostics::Datum;
use lasso_its_checker::Polynomial;

use crate::path::as_number;

/// A range is listed only if it has no more elements than these.
const MAX_LISTED: i64 = 32;

/// Two unknown values that have the same identity are the same.
pub type Identity = usize;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Integer(Polynomial),
    Boolean(bool),
    /// A string or a model value, as it is written.
    Atom(String),
    /// Also a tuple or a record. Its keys are sorted.
    Function(Vec<(Key, Value)>),
    /// An element may be there twice.
    Set(Vec<Value>),
    /// The integers between the bounds that there are.
    Range(Option<Polynomial>, Option<Polynomial>),
    /// Of which only the length is known.
    Sequence(Polynomial, Identity),
    Unknown(Identity),
}

/// A value that is known in full, in a normal form.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Integer(i64),
    Boolean(bool),
    Atom(String),
    Function(Vec<(Key, Key)>),
    Set(Vec<Key>),
}

impl Key {
    pub fn field(name: &str) -> Self {
        Self::Atom(Datum::Text(name.to_owned()).to_string())
    }

    /// `None` if it has an infinite set in it.
    pub fn of(datum: &Datum) -> Option<Self> {
        let function =
            |pairs: Option<Vec<_>>| Some(Self::Function(pairs?.into_iter().sorted().collect()));
        match datum {
            Datum::Boolean(truth) => Some(Self::Boolean(*truth)),
            Datum::Integer(number) => Some(Self::Integer(*number)),
            Datum::Text(text) => Some(Self::field(text)),
            Datum::Name(name) => Some(Self::Atom(name.clone())),
            Datum::Opaque(_) => None,
            Datum::Set(elements) => Self::set(elements.iter().map(Self::of)),
            Datum::Sequence(entries) => function(
                (1..)
                    .zip(entries)
                    .map(|(at, it)| Some((Self::Integer(at), Self::of(it)?)))
                    .collect(),
            ),
            Datum::Record(fields) => function(
                fields
                    .iter()
                    .map(|(name, it)| Some((Self::field(name), Self::of(it)?)))
                    .collect(),
            ),
            Datum::Map(pairs) => function(
                pairs
                    .iter()
                    .map(|(key, it)| Self::of(key).zip(Self::of(it)))
                    .collect(),
            ),
        }
    }

    fn set(elements: impl Iterator<Item = Option<Self>>) -> Option<Self> {
        let elements = elements.collect::<Option<Vec<_>>>()?;
        Some(Self::Set(elements.into_iter().sorted().dedup().collect()))
    }

    pub fn value(&self) -> Value {
        match self {
            Self::Integer(number) => Value::Integer(Polynomial::constant(*number)),
            Self::Boolean(truth) => Value::Boolean(*truth),
            Self::Atom(text) => Value::Atom(text.clone()),
            Self::Function(pairs) => Value::Function(
                pairs
                    .iter()
                    .map(|(key, it)| (key.clone(), it.value()))
                    .collect(),
            ),
            Self::Set(elements) => Value::Set(elements.iter().map(Self::value).collect()),
        }
    }

    pub fn text(&self) -> String {
        match self {
            Self::Integer(number) => number.to_string(),
            Self::Boolean(truth) => Datum::Boolean(*truth).to_string(),
            Self::Atom(text) => text.clone(),
            Self::Function(pairs) => {
                let mut pairs = pairs
                    .iter()
                    .map(|(key, it)| format!("{} :> {}", key.text(), it.text()));
                format!("({})", pairs.join(" @@ "))
            }
            Self::Set(elements) => format!("{{{}}}", elements.iter().map(Self::text).join(", ")),
        }
    }

    fn has_integer(&self) -> bool {
        match self {
            Self::Integer(_) => true,
            Self::Boolean(_) | Self::Atom(_) => false,
            Self::Function(pairs) => pairs.iter().any(|(_, it)| it.has_integer()),
            Self::Set(elements) => elements.iter().any(Self::has_integer),
        }
    }
}

impl Value {
    pub fn key(&self) -> Option<Key> {
        match self {
            Self::Integer(number) => as_number(number).map(Key::Integer),
            Self::Boolean(truth) => Some(Key::Boolean(*truth)),
            Self::Atom(text) => Some(Key::Atom(text.clone())),
            Self::Function(pairs) => {
                let pairs = pairs.iter().map(|(key, it)| Some((key.clone(), it.key()?)));
                pairs.collect::<Option<_>>().map(Key::Function)
            }
            Self::Set(_) | Self::Range(..) => Key::set(self.elements()?.iter().map(Self::key)),
            Self::Sequence(..) | Self::Unknown(_) => None,
        }
    }

    pub fn elements(&self) -> Option<Vec<Self>> {
        match self {
            Self::Set(elements) => Some(elements.clone()),
            Self::Range(Some(low), Some(high)) => {
                let (low, high) = (as_number(low)?, as_number(high)?);
                let elements = (low..=high).map(|it| Key::Integer(it).value());
                (high.checked_sub(low)? < MAX_LISTED).then(|| elements.collect())
            }
            _ => None,
        }
    }

    /// The distinct elements of a set that is known in full.
    pub fn keys(&self) -> Option<Vec<Key>> {
        match self.key()? {
            Key::Set(keys) => Some(keys),
            _ => None,
        }
    }

    /// Of a tuple or a sequence.
    pub fn length(&self) -> Option<Polynomial> {
        match self {
            Self::Sequence(length, _) => Some(length.clone()),
            Self::Function(pairs) => {
                let is_tuple = (1..)
                    .zip(pairs)
                    .all(|(index, (key, _))| *key == Key::Integer(index));
                is_tuple.then(|| Polynomial::constant(pairs.len()))
            }
            _ => None,
        }
    }
}

/// The finite part of a value. Each integer and length in it is a variable of the system.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Integer,
    Known(Key),
    Function(Vec<(Key, Shape)>),
    Sequence,
    Unknown,
}

/// Structures that nest deeper than this may grow for ever.
const MAX_DEPTH: usize = 4;

pub fn entry_name(name: &str, key: &Key) -> String {
    let text = key.text();
    let field = text.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    match field
        .filter(|it| !it.is_empty() && it.chars().all(|it| it.is_alphanumeric() || it == '_'))
    {
        Some(field) => format!("{name}.{field}"),
        None => format!("{name}[{text}]"),
    }
}

pub fn length_name(name: &str) -> String {
    format!("Len({name})")
}

impl Shape {
    /// Adds the integers of the value, with their names.
    pub fn of(
        value: &Value,
        name: &str,
        depth: usize,
        integers: &mut Vec<(String, Polynomial)>,
    ) -> Self {
        match value {
            Value::Integer(number) => {
                integers.push((name.to_owned(), number.clone()));
                Self::Integer
            }
            Value::Sequence(length, _) => {
                integers.push((length_name(name), length.clone()));
                Self::Sequence
            }
            Value::Function(pairs) if depth < MAX_DEPTH => {
                let entry = |(key, it): &(Key, Value)| {
                    (
                        key.clone(),
                        Self::of(it, &entry_name(name, key), depth + 1, integers),
                    )
                };
                Self::Function(pairs.iter().map(entry).collect())
            }
            Value::Function(_) => Self::Unknown,
            // Sets of integers are too many to be control states.
            _ => value
                .key()
                .filter(|it| !it.has_integer())
                .map_or(Self::Unknown, Self::Known),
        }
    }

    /// Each part that is no function, with its name.
    pub fn leaves(&self, name: &str) -> Vec<(String, &Self)> {
        match self {
            Self::Function(pairs) => pairs
                .iter()
                .flat_map(|(key, it)| it.leaves(&entry_name(name, key)))
                .collect(),
            _ => vec![(name.to_owned(), self)],
        }
    }
}
