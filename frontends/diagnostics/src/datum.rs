//! Values and pieces of source in a form that no language owns, for traces and explanations.

use std::fmt::{self, Display, Formatter, Write};

use serde::{Deserialize, Serialize};

use crate::Span;

/// A state's variables, or the fields that are shown in their place.
pub type Fields = Vec<(String, Datum)>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Datum {
    Boolean(bool),
    Integer(i64),
    Text(String),
    /// A model value or an `mtype`.
    Name(String),
    /// A set that is not listed, such as `Nat`.
    Opaque(String),
    Set(Vec<Datum>),
    Sequence(Vec<Datum>),
    Record(Fields),
    Map(Vec<(Datum, Datum)>),
}

/// Part of a model's text, with bound variables replaced by their values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Quote {
    pub text: String,
    pub span: Option<Span>,
    /// Each variable that was replaced, with its value.
    pub bindings: Vec<(String, String)>,
}

impl Quote {
    /// The text without a pair of parentheses that encloses all of it.
    pub fn bare(&self) -> &str {
        let inner = self
            .text
            .strip_prefix('(')
            .and_then(|it| it.strip_suffix(')'));
        let depth_after = |depth: usize, character| match character {
            '(' => Some(depth + 1),
            ')' => depth.checked_sub(1),
            _ => Some(depth),
        };
        let is_balanced = |inner: &&str| inner.chars().try_fold(0, depth_after) == Some(0);
        inner.filter(is_balanced).map_or(&self.text, str::trim)
    }
}

impl Datum {
    /// The one form of all those that stand for the same value.
    pub fn normalised(self) -> Datum {
        let each = |items: Vec<Datum>| Vec::from_iter(items.into_iter().map(Datum::normalised));
        match self {
            Self::Set(elements) => {
                let mut elements = each(elements);
                elements.sort();
                elements.dedup();
                Self::Set(elements)
            }
            Self::Sequence(items) => {
                let positions = (1..).map(Self::Integer);
                Self::Map(positions.zip(each(items)).collect())
            }
            Self::Record(fields) => {
                let entry = |(name, value)| (Self::Text(name), value);
                Self::Map(fields.into_iter().map(entry).collect()).normalised()
            }
            Self::Map(entries) => {
                let entry = |(key, value): (Datum, Datum)| (key.normalised(), value.normalised());
                let mut entries = Vec::from_iter(entries.into_iter().map(entry));
                entries.sort();
                Self::Map(entries)
            }
            scalar => scalar,
        }
    }

    /// What opens, separates and closes the parts of a compound, in TLA+.
    pub fn punctuation(&self) -> Option<[&'static str; 3]> {
        match self {
            Self::Set(_) => Some(["{", ", ", "}"]),
            Self::Sequence(_) => Some(["<<", ", ", ">>"]),
            Self::Record(_) => Some(["[", ", ", "]"]),
            Self::Map(_) => Some(["(", " @@ ", ")"]),
            _ => None,
        }
    }

    /// The parts of a compound, each with what is written before it.
    pub fn parts(&self) -> Vec<(String, &Datum)> {
        match self {
            Self::Set(items) | Self::Sequence(items) => {
                items.iter().map(|item| (String::new(), item)).collect()
            }
            Self::Record(fields) => {
                let fields = fields.iter();
                fields
                    .map(|(name, it)| (format!("{name} |-> "), it))
                    .collect()
            }
            Self::Map(entries) => {
                let entries = entries.iter();
                entries
                    .map(|(key, it)| (format!("{key} :> "), it))
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Display for Datum {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boolean(truth) => f.write_str(if *truth { "TRUE" } else { "FALSE" }),
            Self::Integer(number) => write!(f, "{number}"),
            Self::Text(text) => write_string(f, text),
            Self::Name(text) | Self::Opaque(text) => f.write_str(text),
            _ => {
                let [open, separator, close] = self.punctuation().unwrap_or_default();
                f.write_str(open)?;
                for (index, (lead, part)) in self.parts().into_iter().enumerate() {
                    let separator = if index == 0 { "" } else { separator };
                    write!(f, "{separator}{lead}{part}")?;
                }
                f.write_str(close)
            }
        }
    }
}

/// As a TLA+ string literal.
pub fn write_string(f: &mut Formatter<'_>, text: &str) -> fmt::Result {
    f.write_char('"')?;
    for character in text.chars() {
        match character {
            '"' | '\\' => write!(f, "\\{character}")?,
            '\n' => f.write_str("\\n")?,
            '\t' => f.write_str("\\t")?,
            '\r' => f.write_str("\\r")?,
            '\x0c' => f.write_str("\\f")?,
            _ => f.write_char(character)?,
        }
    }
    f.write_char('"')
}
