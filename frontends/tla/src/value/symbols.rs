//! The strings and model values of a specification, ranked in the order in which they are added.

use std::borrow::Cow;
use std::sync::{PoisonError, RwLock};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Arena, Kind, Permanent, Pool, Value};

#[derive(Default)]
pub struct Symbols {
    words: IndexSet<String, FxBuildHasher>,
    /// The names of model values that are made during a run.
    late_models: RwLock<IndexSet<String>>,
}

/// Late model values rank after every word.
const FIRST_LATE_RANK: usize = 1 << 32;

/// The type of opaque values, and the first character of their names.
const OPAQUE: u8 = b'<';

impl Symbols {
    pub fn add(&mut self, word: &str) -> Permanent {
        let known = self.words.get_index_of(word);
        let rank = known.unwrap_or_else(|| self.words.insert_full(word.to_owned()).0);
        Permanent::known(Value::symbol(rank))
    }

    pub fn is_spelled(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    /// A string made during a run. One that no file spells is ranked by its characters, so that
    /// its place does not depend on which worker made it first.
    pub fn string<'a>(&self, text: &str, arena: &mut Arena<'a>) -> Value<'a> {
        if let Some(rank) = self.words.get_index_of(text) {
            return Value::symbol(rank);
        }
        let characters: Vec<_> = text.chars().map(|c| Value::count(c as usize)).collect();
        arena.object(Kind::String, &characters)
    }

    pub fn permanent_string(&self, text: &str, pool: &Pool) -> Permanent {
        if let Some(rank) = self.words.get_index_of(text) {
            return Permanent::known(Value::symbol(rank));
        }
        let characters: Vec<_> = text.chars().map(|c| Permanent::count(c as usize)).collect();
        pool.object(Kind::String, &characters)
    }

    pub fn model(&self, name: &str) -> Permanent {
        let rank = self.words.get_index_of(name).unwrap_or_else(|| {
            let mut late = self
                .late_models
                .write()
                .unwrap_or_else(PoisonError::into_inner);
            FIRST_LATE_RANK + late.insert_full(name.to_owned()).0
        });
        let family = match name.as_bytes() {
            [OPAQUE, .., b'>'] => OPAQUE,
            [family, b'_', _, ..] => *family,
            _ => 0,
        };
        Permanent::known(Value::model(rank, family))
    }

    /// Stands for data that TLA+ has no value for, such as a fraction in a log. As a typed model
    /// value it can be stored and copied, but computing with it is an error.
    pub fn opaque(&self, text: &str) -> Permanent {
        self.model(&format!("<{text}>"))
    }

    pub fn opaque_text(&self, value: Value) -> Option<String> {
        value.as_model().filter(|&(_, family)| family == OPAQUE)?;
        let name = self.model_name(value)?;
        Some(name.strip_prefix('<')?.strip_suffix('>')?.to_owned())
    }

    pub fn text(&self, string: Value) -> Option<Cow<'_, str>> {
        if let Some(rank) = string.as_symbol() {
            return Some(Cow::Borrowed(&self.words[rank]));
        }
        let character = |item: &Value| char::from_u32(item.as_count() as u32);
        string
            .is(Kind::String)
            .then(|| string.items().iter().filter_map(character).collect())
    }

    pub fn model_name(&self, model: Value) -> Option<String> {
        let (rank, _) = model.as_model()?;
        let late = self
            .late_models
            .read()
            .unwrap_or_else(PoisonError::into_inner);
        self.words
            .get_index(rank)
            .or_else(|| late.get_index(rank - FIRST_LATE_RANK))
            .cloned()
    }
}
