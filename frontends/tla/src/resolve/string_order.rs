//! Ranks words as TLC does, which decides what `CHOOSE` picks among strings and model values.
//!
//! TLC numbers each text when it first meets it, in one table for names and strings. It meets the
//! configuration's values, then the language's own words, then the tokens of every module in the
//! order of parsing, and only then the contents of strings, imported modules first.

use std::cell::LazyCell;
use std::path::Path;

use indexmap::IndexMap;
use lasso_diagnostics::read_text;
use lasso_engine::base::identity::Identity;
use lasso_tla_syntax::{ast, is_identifier, string_value};
use rustc_hash::FxHashSet;

use super::outline::Outline;
use crate::value::Symbols;

const LANGUAGE: &str = r"[ . ' ^ / * - + = \lnot ~ \neg \land /\ \lor \/ ~> => [] <> ENABLED
    UNCHANGED SUBSET UNION DOMAIN ^+ ^* ^# \cdot \equiv <=> -+-> /= # \subseteq \in \notin < \leq <=
    =< > \geq >= \times \X \ \intersect \cap \union \cup ... .. | || && & $$ $ ?? %% % \mod ## ++ --
    ** // ^^ @@ !! |- |= -| =| <: :> := ::= STRING FALSE TRUE BOOLEAN @";

/// Deeper imports are an error, which name resolution reports.
const MAX_DEPTH: usize = 1000;

/// One search must keep one order, which also places the fields of a checkpoint's states.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum StringOrder {
    #[default]
    Tlc,
    /// That of a checkpoint which names no order: names and strings alike rank as they are read,
    /// and a module is read when name resolution reaches it.
    AsRead,
}

impl StringOrder {
    const TLC: &str = "TLC's order of strings";

    /// The order in which to continue the checkpoints of this root module.
    pub fn of_checkpoints(saved: &[Identity], root: &Path) -> Self {
        let text = LazyCell::new(|| read_text(root).unwrap_or_default());
        let own = Vec::from_iter(saved.iter().filter(|it| it.has_part(&*text)));
        if own.is_empty() || own.iter().any(|it| it.has_part(Self::TLC)) {
            Self::Tlc
        } else {
            Self::AsRead
        }
    }

    pub fn add_to(self, identity: &mut Identity) {
        if self == Self::Tlc {
            identity.add("the order of strings", Self::TLC);
        }
    }
}

pub fn rank_as_read(file: &ast::File, symbols: &mut Symbols) {
    for token in file.words.iter().flatten() {
        if token.starts_with('"') {
            symbols.add(&string_value(token));
        } else if is_identifier(token) {
            symbols.add(token);
        }
    }
}

/// The modules in use, in the order in which SANY parses them.
pub struct Modules(IndexMap<&'static str, Outline>);

impl Modules {
    /// `read` gives an empty outline for a module that is missing.
    pub fn reached_from(root: &'static str, read: impl FnMut(&'static str) -> Outline) -> Self {
        let mut search = Search {
            read,
            parsed: IndexMap::new(),
            extended: FxHashSet::default(),
            instantiated: FxHashSet::default(),
        };
        search.parse(root);
        search.follow_extends(root, 0);
        search.follow_instances(root, 0);
        Self(search.parsed)
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.0.keys().copied().collect()
    }

    pub fn rank_words(&self, symbols: &mut Symbols) {
        let tokens = self.0.values().flat_map(|it| it.tokens.iter().copied());
        for word in LANGUAGE.split_whitespace().chain(tokens) {
            symbols.add(word);
        }
        if let Some((root, _)) = self.0.first() {
            self.rank_strings(root, 0, &mut FxHashSet::default(), symbols);
        }
    }

    fn rank_strings(
        &self,
        name: &'static str,
        depth: usize,
        visited: &mut FxHashSet<&str>,
        symbols: &mut Symbols,
    ) {
        let is_new = depth < MAX_DEPTH && visited.insert(name);
        let Some(outline) = self.0.get(name).filter(|_| is_new) else {
            return;
        };
        for import in outline.extends.iter().chain(&outline.instances) {
            self.rank_strings(import, depth + 1, visited, symbols);
        }
        for text in &outline.strings {
            symbols.add(text);
        }
    }
}

/// SANY parses an instantiated module only when no extended one is outstanding.
struct Search<R> {
    read: R,
    parsed: IndexMap<&'static str, Outline>,
    extended: FxHashSet<&'static str>,
    instantiated: FxHashSet<&'static str>,
}

impl<R: FnMut(&'static str) -> Outline> Search<R> {
    fn parse(&mut self, name: &'static str) {
        self.parsed.entry(name).or_insert_with(|| (self.read)(name));
    }

    fn follow_extends(&mut self, name: &'static str, depth: usize) {
        if depth == MAX_DEPTH || !self.extended.insert(name) {
            return;
        }
        let extends = self.parsed[name].extends.clone();
        extends.iter().for_each(|module| self.parse(module));
        for module in extends {
            self.follow_extends(module, depth + 1);
        }
    }

    fn follow_instances(&mut self, name: &'static str, depth: usize) {
        let is_new = depth < MAX_DEPTH && self.instantiated.insert(name);
        let Some(outline) = self.parsed.get(name).filter(|_| is_new) else {
            return;
        };
        let (extends, instances) = (outline.extends.clone(), outline.instances.clone());
        for module in &instances {
            self.parse(module);
            self.follow_extends(module, 0);
        }
        for module in extends.into_iter().chain(instances) {
            self.follow_instances(module, depth + 1);
        }
    }
}
