//! The names of atoms.

use indexmap::IndexSet;
use lasso_engine::ltl::Formula;
use lasso_engine::model::atoms::{Atom, AtomSet};

/// Numbers names as they are met, unless the list is closed.
#[derive(Clone, Debug, Default)]
pub struct Names {
    names: IndexSet<String>,
    closed: bool,
}

impl Names {
    /// From now on, other names are errors.
    pub fn close(&mut self) {
        self.closed = true;
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn find(&self, name: &str) -> Option<Atom> {
        self.names
            .get_index_of(name)
            .map(|index| Atom(index as u32))
    }

    pub fn add(&mut self, name: impl Into<String>) -> Atom {
        Atom(self.names.insert_full(name.into()).0 as u32)
    }

    pub fn get(&self, atom: Atom) -> &str {
        &self.names[atom.0 as usize]
    }

    /// In the order of their atoms.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// The name as a formula spells it: in quotes if it could be taken for anything else.
    pub fn spelt(&self, atom: Atom) -> String {
        let name = self.get(atom);
        let is_plain = name.starts_with(|first: char| first.is_ascii_lowercase())
            && name
                .chars()
                .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
            && !["true", "false"].contains(&name);
        if is_plain {
            name.to_owned()
        } else {
            quoted(name)
        }
    }

    pub fn formula(&self, formula: &Formula) -> String {
        formula.text(&|atom| self.spelt(atom))
    }

    /// The atoms that are true, as in `{a, b}`.
    pub fn set(&self, atoms: &AtomSet) -> String {
        format!(
            "{{{}}}",
            Vec::from_iter(atoms.iter().map(|atom| self.spelt(atom))).join(", ")
        )
    }
}

/// A string literal as formulas, HOA and DOT all write it.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// The text of a string literal.
pub fn unquoted(literal: &str) -> String {
    let mut characters = literal[1..literal.len() - 1].chars();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        let escaped = (character == '\\').then(|| characters.next()).flatten();
        match escaped {
            Some(escaped @ ('"' | '\\')) => text.push(escaped),
            other => text.extend([character].into_iter().chain(other)),
        }
    }
    text
}
