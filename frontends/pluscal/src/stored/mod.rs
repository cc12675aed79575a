//! Compares a stored translation with a fresh one by meaning.
//!
//! Two that agree have the same behaviours and meet the same errors. Layout, parentheses, the order
//! of variables and the ways to say that they are unchanged do not count.

mod difference;
mod term;

use std::ops::Range;

use indexmap::IndexMap;
use lasso_diagnostics::{SourceMap, Span};
use lasso_tla_syntax::ast::{File, Name, Unit};
use rustc_hash::FxHashSet;

use self::difference::Kind;
pub use self::difference::{Difference, misplaced, stale};
use self::term::Term;

/// The declarations and definitions that stand in one range of a file.
#[derive(Default)]
pub struct Definitions(IndexMap<String, (Span, Term)>);

#[derive(Default)]
pub struct Comparison {
    pub differences: Vec<Difference>,
    /// From the stored definitions that agree to the fresh ones.
    pub map: SourceMap,
    /// For each of their assertions whose line has moved, the stored message and the fresh one.
    pub messages: Vec<(String, String)>,
}

impl Definitions {
    pub fn new(file: &File, range: Range<usize>) -> Self {
        let mut definitions = Self::default();
        let mut pending = Vec::from_iter(file.modules.iter().flat_map(|it| &it.units).rev());
        let mut unnamed = 0;
        while let Some(unit) = pending.pop() {
            if let Unit::Module(inner) = unit {
                pending.extend(inner.units.iter().rev());
            }
            for (name, span, term) in term::of_unit(unit, &range) {
                unnamed += usize::from(name.is_none());
                let name = name.unwrap_or_else(|| format!("{} {unnamed}", term.head));
                definitions.0.insert(name, (span, term));
            }
        }
        definitions
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn compare_with(&self, mut fresh: Self) -> Comparison {
        // Before 2019 the translator wrote this action out in `Next`.
        if !self.0.contains_key(TERMINATING)
            && let Some((_, action)) = fresh.0.shift_remove(TERMINATING)
            && let Some((_, next)) = fresh.0.get_mut("Next")
        {
            next.inline(TERMINATING, &action);
        }
        let (mut comparison, used) = (Comparison::default(), self.used_by(&fresh));
        let difference = |text: &str, span: Span, kind| {
            let text = text.to_owned();
            let name = Name { text, span };
            Difference { name, kind }
        };
        for (text, (span, stored)) in &self.0 {
            let kind = match fresh.0.get(text) {
                Some((fresh_span, fresh)) if stored == fresh => {
                    comparison.map.add(span.range(), *fresh_span);
                    comparison.pair(stored, fresh);
                    continue;
                }
                Some(_) => Kind::Changed,
                None if used.contains(text.as_str()) || is_translators(text) => Kind::OnlyStored,
                None => Kind::Addition,
            };
            comparison.differences.push(difference(text, *span, kind));
        }
        let lacking = fresh.0.iter().filter(|(it, _)| !self.0.contains_key(*it));
        let lacking = lacking.map(|(text, (span, _))| difference(text, *span, Kind::OnlyFresh));
        comparison.differences.extend(lacking);
        comparison
    }

    /// All that is mentioned by the definitions that the other has too, or by those that they use.
    fn used_by(&self, other: &Self) -> FxHashSet<&str> {
        let shared = self.0.iter().filter(|(it, _)| other.0.contains_key(*it));
        let mut pending = Vec::from_iter(shared.map(|(_, (_, term))| term));
        let mut used = FxHashSet::default();
        while let Some(term) = pending.pop() {
            pending.extend(&term.parts);
            if used.insert(term.head.as_str()) {
                pending.extend(self.0.get(&term.head).map(|(_, term)| term));
            }
        }
        used
    }
}

const TERMINATING: &str = "Terminating";

/// Whether the translator may write it, although no definition uses it.
fn is_translators(name: &str) -> bool {
    let names = ["ProcSet", "Termination", "CONSTANT defaultInitValue"];
    names.contains(&name) || name.starts_with("VARIABLE ")
}

/// The rest of the module, or its configuration, may need the additions. They go before the first
/// unit of the fresh tree that starts at or after `end`.
pub fn move_additions(differences: &[Difference], stored: File, fresh: &mut File, end: usize) {
    let additions = differences.iter().filter(|it| it.is_addition());
    let starts = FxHashSet::from_iter(additions.map(|it| it.name.span.start));
    for (stored, fresh) in stored.modules.into_iter().zip(&mut fresh.modules) {
        let is_added = |it: &Unit| start_of(it).is_some_and(|start| starts.contains(&start));
        let is_before = |it: &Unit| start_of(it).is_some_and(|start| (start as usize) < end);
        let place = fresh
            .units
            .iter()
            .rposition(is_before)
            .map_or(0, |it| it + 1);
        (fresh.units).splice(place..place, stored.units.into_iter().filter(is_added));
    }
}

fn start_of(unit: &Unit) -> Option<u32> {
    let span = match unit {
        Unit::Variables(names) => names.first()?.span,
        Unit::Constants(all) | Unit::Recursive(all) => all.first()?.name.span,
        Unit::Definition { definition, .. } => definition.name.span,
        Unit::Instance { instance, .. } => instance.span,
        Unit::Assumption { body, .. } => body.span,
        _ => return None,
    };
    Some(span.start)
}

impl Comparison {
    fn pair(&mut self, stored: &Term, fresh: &Term) {
        for (stored, fresh) in stored.parts.iter().zip(&fresh.parts) {
            self.pair(stored, fresh);
        }
        self.map.add(stored.span.range(), fresh.span);
        if stored.message != fresh.message {
            self.messages
                .extend(stored.message.clone().zip(fresh.message.clone()));
        }
    }
}
