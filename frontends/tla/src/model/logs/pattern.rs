//! Compares what a log says of a value with the value.
//!
//! JSON has fewer kinds than TLA+, so the value decides how it is read: a string may be a model
//! value, and an array a set. `null` says nothing, and an object speaks only of its own keys.

use serde_json::{Map, Value as Json};

use crate::value::{Kind, Shown, Symbols, Value};

const MAX_QUOTED: usize = 160;

/// The innermost place where the two differ.
pub struct Difference {
    /// The way there, as in `[a].term`.
    pub path: String,
    pub logged: String,
    /// `None` if the function has no such key.
    pub actual: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Matcher<'s> {
    pub symbols: &'s Symbols,
    /// As in ITF: an object has all the keys, and an array is a sequence.
    pub is_exact: bool,
}

pub fn integer_in(pattern: &Json) -> Option<i64> {
    match pattern {
        Json::Number(number) => {
            // Below 2⁵³ a float that is whole stands for just one integer.
            let is_whole = |it: &f64| it.fract() == 0.0 && it.abs() < 9e15;
            number
                .as_i64()
                .or(number.as_f64().filter(is_whole).map(|it| it as i64))
        }
        Json::Object(fields) if fields.len() == 1 => fields.get("#bigint")?.as_str()?.parse().ok(),
        _ => None,
    }
}

/// The tag and the content of one of ITF's special objects.
fn tagged(fields: &Map<String, Json>) -> Option<(&str, &Json)> {
    let (tag, content) = fields.iter().next().filter(|_| fields.len() == 1)?;
    let is_known = ["#bigint", "#set", "#tup", "#map", "#unserializable"].contains(&tag.as_str());
    is_known.then_some((tag, content))
}

pub fn quoted(text: impl ToString) -> String {
    let mut text = text.to_string();
    if let Some((end, _)) = text.char_indices().nth(MAX_QUOTED) {
        text.replace_range(end.., "...");
    }
    text
}

/// Whether each item on either side fits one on the other. Lists in the same order take one pass.
fn cover_each_other(patterns: usize, values: usize, fits: impl Fn(usize, usize) -> bool) -> bool {
    let covers = |count: usize, others: usize, fits: &dyn Fn(usize, usize) -> bool| {
        (0..count).all(|one| {
            let start = one.min(others);
            (start..others)
                .chain(0..start)
                .any(|other| fits(one, other))
        })
    };
    values <= patterns
        && covers(patterns, values, &fits)
        && covers(values, patterns, &|value, pattern| fits(pattern, value))
}

impl Matcher<'_> {
    pub fn fits(self, pattern: &Json, value: Value<'_>) -> bool {
        match pattern {
            Json::Null => true,
            Json::Bool(truth) => value.as_boolean() == Some(*truth),
            Json::Number(_) => integer_in(pattern).is_some_and(|it| value.as_integer() == Some(it)),
            Json::String(text) => self.is_named(value, text),
            Json::Array(items) if value.is(Kind::Set) => {
                !self.is_exact && self.fits_set(items, value)
            }
            Json::Array(items) => self.fits_sequence(items, value),
            Json::Object(fields) => match tagged(fields) {
                Some(("#set", Json::Array(items))) => self.fits_set(items, value),
                Some(("#tup", Json::Array(items))) => self.fits_sequence(items, value),
                Some(("#map", Json::Array(pairs))) => self.fits_map(pairs, value),
                Some(("#unserializable", Json::String(text))) => self.is_named(value, text),
                Some(_) => integer_in(pattern).is_some_and(|it| value.as_integer() == Some(it)),
                None => self.fits_entries(fields, value),
            },
        }
    }

    fn is_named(self, value: Value<'_>, name: &str) -> bool {
        match value.kind() {
            Kind::String => self.symbols.text(value).is_some_and(|text| text == name),
            Kind::Model if self.symbols.is_spelled(name) => self.symbols.model(name).get() == value,
            Kind::Model => self
                .symbols
                .model_name(value)
                .is_some_and(|own| own == name),
            _ => false,
        }
    }

    fn fits_sequence(self, items: &[Json], value: Value<'_>) -> bool {
        value.as_tuple().is_some_and(|entries| {
            let mut pairs = items.iter().zip(entries);
            entries.len() == items.len() && pairs.all(|(item, &entry)| self.fits(item, entry))
        })
    }

    fn fits_set(self, items: &[Json], value: Value<'_>) -> bool {
        value.as_set().is_some_and(|elements| {
            let fits = |item: usize, element: usize| self.fits(&items[item], elements[element]);
            cover_each_other(items.len(), elements.len(), fits)
        })
    }

    fn fits_map(self, pairs: &[Json], value: Value<'_>) -> bool {
        let fits = |pair: usize, index: usize| match pairs[pair].as_array().map(Vec::as_slice) {
            Some([key, entry]) => {
                self.fits(key, value.key(index)) && self.fits(entry, value.entries()[index])
            }
            _ => false,
        };
        value.is(Kind::Function) && cover_each_other(pairs.len(), value.entries().len(), fits)
    }

    fn fits_entries(self, fields: &Map<String, Json>, value: Value<'_>) -> bool {
        let fits = |(key, field): (&String, &Json)| match self.entry(value, key) {
            Some(entry) => self.fits(field, entry),
            None => field.is_null(),
        };
        value.is(Kind::Function)
            && (!self.is_exact || fields.len() == value.entries().len())
            && fields.iter().all(fits)
    }

    /// A key that is no string or model value is written as in TLA+.
    fn entry<'a>(self, function: Value<'a>, key: &str) -> Option<Value<'a>> {
        let (entries, number) = (function.entries(), key.parse::<i64>().ok());
        if function.item(0) == Value::TUPLE {
            return entries
                .get(usize::try_from(number?).ok()?.checked_sub(1)?)
                .copied();
        }
        let without_blanks = |text: &str| text.replace(' ', "");
        let is_wanted = |&value: &Value<'a>| match value.kind() {
            Kind::Integer => value.as_integer() == number,
            Kind::String | Kind::Model => self.is_named(value, key),
            Kind::Boolean => self.text_of(value).eq_ignore_ascii_case(key),
            _ => without_blanks(&self.text_of(value)) == without_blanks(key),
        };
        Some(entries[function.item(0).items().iter().position(is_wanted)?])
    }

    fn text_of(self, value: Value<'_>) -> String {
        let symbols = self.symbols;
        Shown { value, symbols }.to_string()
    }

    /// `None` if the pattern fits.
    pub fn difference(self, pattern: &Json, value: Value<'_>) -> Option<Difference> {
        if self.fits(pattern, value) {
            return None;
        }
        let below = |key: String, mut inner: Difference| {
            inner.path.insert_str(0, &format!("[{key}]"));
            inner
        };
        let in_entry = |(key, field): (&String, &Json)| {
            let inner = match self.entry(value, key) {
                Some(entry) => self.difference(field, entry)?,
                None => Some(self.whole(field, None)).filter(|_| !field.is_null())?,
            };
            Some(below(key.clone(), inner))
        };
        let inner = match (pattern, value.as_tuple()) {
            (Json::Object(fields), _) if value.is(Kind::Function) && tagged(fields).is_none() => {
                fields.iter().find_map(in_entry)
            }
            (Json::Array(items), Some(entries)) if items.len() == entries.len() => {
                let mut pairs = (1..).zip(items.iter().zip(entries));
                pairs.find_map(|(index, (item, &entry)): (usize, _)| {
                    Some(below(index.to_string(), self.difference(item, entry)?))
                })
            }
            _ => None,
        };
        inner.or_else(|| Some(self.whole(pattern, Some(value))))
    }

    fn whole(self, pattern: &Json, value: Option<Value<'_>>) -> Difference {
        Difference {
            path: String::new(),
            logged: integer_in(pattern).map_or_else(|| quoted(pattern), quoted),
            actual: value.map(|value| quoted(self.text_of(value))),
        }
    }
}
