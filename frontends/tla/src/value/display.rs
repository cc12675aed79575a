//! Writes values as TLA+ expressions, in TLC's style.

use std::fmt::{self, Display, Formatter};

use lasso_diagnostics::write_string;

use super::{Kind, Symbols, Value};

/// How much of a value an error message quotes.
const BRIEF_CHARACTERS: usize = 160;

/// Whether TLC writes this key as a record's field. It does so for reserved words too.
fn is_name(key: &str) -> bool {
    let is_fairness = key.len() > 3 && (key.starts_with("WF_") || key.starts_with("SF_"));
    let is_word = key.chars().all(|it| it.is_alphanumeric() || it == '_');
    is_word && key.chars().any(char::is_alphabetic) && !is_fairness
}

#[derive(Clone, Copy)]
pub struct Shown<'s, 'a> {
    pub value: Value<'a>,
    pub symbols: &'s Symbols,
}

impl<'a> Shown<'_, 'a> {
    pub fn briefly(self) -> String {
        let mut text = self.to_string();
        if let Some((end, _)) = text.char_indices().nth(BRIEF_CHARACTERS) {
            text.replace_range(end.., "...");
        }
        text
    }

    fn of(self, value: Value<'a>) -> Self {
        Self { value, ..self }
    }

    fn list(self, f: &mut Formatter<'_>, values: &[Value<'a>], marks: [&str; 3]) -> fmt::Result {
        let [open, separator, close] = marks;
        f.write_str(open)?;
        for (index, &value) in values.iter().enumerate() {
            write!(
                f,
                "{}{}",
                if index == 0 { "" } else { separator },
                self.of(value)
            )?;
        }
        f.write_str(close)
    }

    /// A record, a set of records, or any other function that is not a tuple.
    fn entries(self, f: &mut Formatter<'_>, field_mark: &str) -> fmt::Result {
        let keys = self.value.item(0).items();
        let is_field = |&key| self.symbols.text(key).is_some_and(|text| is_name(&text));
        let is_record = keys.iter().all(is_field);
        let [open, separator, close] = if is_record {
            ["[", ", ", "]"]
        } else {
            ["(", " @@ ", ")"]
        };
        for (index, (&key, &entry)) in keys.iter().zip(self.value.entries()).enumerate() {
            f.write_str(if index == 0 { open } else { separator })?;
            match self.symbols.text(key).filter(|_| is_record) {
                Some(field) => write!(f, "{field}{field_mark}{}", self.of(entry))?,
                None => write!(f, "{} :> {}", self.of(key), self.of(entry))?,
            }
        }
        f.write_str(close)
    }
}

impl Display for Shown<'_, '_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let value = self.value;
        let item = |index| self.of(value.item(index));
        let is_tuple = || value.item(0) == Value::TUPLE;
        match value.kind() {
            Kind::Integer => write!(f, "{}", value.as_integer().unwrap_or_default()),
            Kind::Boolean => f.write_str(if value == Value::TRUE {
                "TRUE"
            } else {
                "FALSE"
            }),
            Kind::String => write_string(f, &self.symbols.text(value).unwrap_or_default()),
            Kind::Model => f.write_str(&self.symbols.model_name(value).unwrap_or_default()),
            Kind::Set => self.list(f, value.items(), ["{", ", ", "}"]),
            Kind::Function if is_tuple() => self.list(f, value.entries(), ["<<", ", ", ">>"]),
            Kind::Function => self.entries(f, " |-> "),
            Kind::Interval => write!(f, "{}..{}", item(0), item(1)),
            Kind::Naturals => f.write_str("Nat"),
            Kind::Integers => f.write_str("Int"),
            Kind::Reals => f.write_str("Real"),
            Kind::Strings => f.write_str("STRING"),
            Kind::Everything => f.write_str("Any"),
            Kind::Sequences => write!(f, "Seq({})", item(0)),
            Kind::Powerset => write!(f, "SUBSET {}", item(0)),
            Kind::KSubsets => write!(f, "kSubset({}, {})", item(1), item(0)),
            Kind::FunctionSet => write!(f, "[{} -> {}]", item(0), item(1)),
            Kind::Product if is_tuple() => self.list(f, value.entries(), ["(", " \\X ", ")"]),
            Kind::Product => self.entries(f, ": "),
            Kind::Union => self.list(f, value.items(), ["(", " \\cup ", ")"]),
            Kind::Difference => write!(f, "({} \\ {})", item(0), item(1)),
            Kind::Intersection => write!(f, "({} \\cap {})", item(0), item(1)),
            Kind::Filter => write!(f, "{{x \\in {} : ...}}", item(0)),
            Kind::LazyFunction => write!(f, "[x \\in {} |-> ...]", item(0)),
            Kind::Closure => f.write_str("LAMBDA ..."),
            Kind::Draft | Kind::Added | Kind::Removed => f.write_str("?"),
            Kind::Thunk | Kind::Cell | Kind::View | Kind::Marker => f.write_str("?"),
        }
    }
}
