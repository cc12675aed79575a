//! Compares a stored translation with a fresh one by meaning.
//!
//! Two that agree have the same behaviours and meet the same errors. Layout, parentheses, the order
//! of variables and the ways to say that they are unchanged do not count.

mod term;

use std::ops::Range;

use indexmap::IndexMap;
use lasso_diagnostics::{SourceMap, Span};
use lasso_tla_syntax::ast::{File, Name, Unit};

use self::term::Term;

/// The declarations and definitions that stand in one range of a file.
#[derive(Default)]
pub struct Definitions(IndexMap<String, (Span, Term)>);

pub enum Difference {
    Changed(Name),
    OnlyStored(Name),
    OnlyFresh(Name),
}

impl Difference {
    pub fn name(&self) -> &Name {
        let (Self::Changed(name) | Self::OnlyStored(name) | Self::OnlyFresh(name)) = self;
        name
    }
}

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
        let mut comparison = Comparison::default();
        let name = |text: &str, span: Span| Name {
            text: text.to_owned(),
            span,
        };
        for (text, (span, stored)) in &self.0 {
            match fresh.0.get(text) {
                Some((fresh_span, fresh)) if stored == fresh => {
                    comparison.map.add(span.range(), *fresh_span);
                    comparison.pair(stored, fresh);
                }
                Some(_) => comparison
                    .differences
                    .push(Difference::Changed(name(text, *span))),
                None => comparison
                    .differences
                    .push(Difference::OnlyStored(name(text, *span))),
            }
        }
        let lacking = fresh.0.iter().filter(|(it, _)| !self.0.contains_key(*it));
        let lacking = lacking.map(|(text, (span, _))| Difference::OnlyFresh(name(text, *span)));
        comparison.differences.extend(lacking);
        comparison
    }
}

const TERMINATING: &str = "Terminating";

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
