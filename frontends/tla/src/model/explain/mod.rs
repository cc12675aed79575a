//! The names, spans and values with which results are explained.

mod actions;
mod control;
mod culprit;
mod fair_pass;
mod idle;
mod spelling;
mod text;

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use lasso_diagnostics::{Datum, Fields, Quote, Sources, Span};
use lasso_engine::base::words::{Word, trimmed};
use lasso_engine::explain::Condition;
use lasso_engine::ltl::{Formula, Operator};
use lasso_tla_syntax::is_identifier;

use self::actions::ActionCatalog;
pub(super) use self::text::quote;
use super::Model;
use crate::code::SharedClosure;
use crate::eval::Evaluator;
use crate::spec::Proposition;
use crate::value::{Kind, Permanent, Shown, Symbols, Value};

pub struct Explainer<'a> {
    model: &'a Model,
    evaluator: Mutex<Evaluator>,
    catalog: OnceLock<ActionCatalog>,
}

impl Model {
    pub fn explainer(&self) -> Explainer<'_> {
        Explainer {
            model: self,
            evaluator: Mutex::new(self.muted_evaluator()),
            catalog: OnceLock::new(),
        }
    }

    pub(super) fn muted_evaluator(&self) -> Evaluator {
        let mut evaluator = Evaluator::new(self.runtime, self.layout);
        evaluator.effects_mut().replace_muted(true);
        evaluator
    }
}

impl Explainer<'_> {
    fn evaluator(&self) -> MutexGuard<'_, Evaluator> {
        let mut evaluator = self
            .evaluator
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        evaluator.reader_mut().catch_up();
        evaluator
    }

    fn catalog(&self) -> &ActionCatalog {
        let checks = self.model.checks;
        let find = || self.evaluator().trial(|ev| ActionCatalog::new(checks, ev));
        self.catalog.get_or_init(find)
    }

    fn quoted(&self, formula: SharedClosure) -> Quote {
        self.evaluator().trial(|ev| quote(ev, formula.get()))
    }

    pub fn sources(&self) -> &Sources {
        &self.model.runtime.sources
    }

    /// What the configuration asks to be checked, in its order.
    pub fn property_names(&self) -> &[String] {
        &self.model.checks.names
    }

    pub fn checks_deadlock(&self) -> bool {
        self.model.settings.check_deadlock
    }

    pub fn variables(&self, state: &[Word]) -> Fields {
        let variables = self.evaluator().variables(trimmed(state));
        fields(variables, &self.model.runtime.symbols)
    }

    /// Each action that is enabled, with whether it allows the step to `target`.
    pub fn chances(&self, source: &[Word], target: Option<&[Word]>) -> Vec<(String, bool)> {
        // Evaluating an action once more would repeat its effects.
        if self.model.is_stateful() {
            return Vec::new();
        }
        let (catalog, mut chances) = (self.catalog(), Vec::new());
        catalog.steps(&mut self.evaluator(), source, &mut |instance, own| {
            let name = catalog.instances[instance].name.clone();
            chances.push((name, target.map(trimmed) == Some(own)));
        });
        chances
    }

    pub fn origin(&self, formula: &Formula) -> Option<Span> {
        Some(self.model.checks.atoms.origin(formula)?.code.span)
    }

    pub fn quote(&self, formula: &Formula) -> Option<Quote> {
        let atoms = &self.model.checks.atoms;
        let Operator::Atom(atom) = formula.operator() else {
            return Some(self.quoted(atoms.origin(formula)?));
        };
        Some(match *atoms.propositions.get_index(atom.0 as usize)? {
            Proposition::State(written) | Proposition::Taken(written) => {
                self.quoted(atoms.origin(formula).unwrap_or(written))
            }
            Proposition::Breached(square) => {
                let mut negation = self.quoted(square);
                negation.text.insert(0, '~');
                negation
            }
        })
    }

    /// The action of a `WF` or an `SF`, with the place of the whole.
    pub fn actor(&self, condition: &Condition) -> Option<Quote> {
        let propositions = &self.model.checks.atoms.propositions;
        let taken = propositions.get_index(condition.actor.taken.0 as usize)?;
        let Proposition::Taken(angle) = *taken else {
            return None;
        };
        Some(Quote {
            span: Some(angle.code.span),
            ..self.quoted(angle.arg(0))
        })
    }
}

pub(super) fn fields(values: Vec<(&str, Permanent)>, symbols: &Symbols) -> Fields {
    let field = |(name, value): (&str, Permanent)| (name.to_owned(), datum(value.get(), symbols));
    values.into_iter().map(field).collect()
}

pub(super) fn datum(value: Value, symbols: &Symbols) -> Datum {
    let each = |items: &[Value]| Vec::from_iter(items.iter().map(|&item| datum(item, symbols)));
    match value.kind() {
        Kind::Integer => Datum::Integer(value.as_integer().unwrap_or_default()),
        Kind::Boolean => Datum::Boolean(value == Value::TRUE),
        Kind::String => Datum::Text(symbols.text(value).unwrap_or_default().into_owned()),
        Kind::Model => Datum::Name(symbols.model_name(value).unwrap_or_default()),
        Kind::Set => Datum::Set(each(value.items())),
        Kind::Function if value.item(0) == Value::TUPLE => Datum::Sequence(each(value.entries())),
        Kind::Function => {
            let (keys, entries) = (value.item(0).items(), each(value.entries()));
            let names = keys.iter().map(|&key| {
                Some(
                    symbols
                        .text(key)
                        .filter(|it| is_identifier(it))?
                        .into_owned(),
                )
            });
            match names.collect::<Option<Vec<String>>>() {
                Some(names) => Datum::Record(names.into_iter().zip(entries).collect()),
                None => Datum::Map(each(keys).into_iter().zip(entries).collect()),
            }
        }
        _ => Datum::Opaque(Shown { value, symbols }.to_string()),
    }
}
