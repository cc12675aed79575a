//! The names, spans and values with which results are explained.

mod actions;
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

use self::actions::Repertoire;
use self::text::quote;
use super::Model;
use crate::eval::{Machine, Mode};
use crate::syntax::is_identifier;
use crate::temporal::Proposition;
use crate::value::{Kind, Shown, Symbols, Value};

pub struct Explainer<'a> {
    model: &'a Model,
    machine: Mutex<Machine>,
    repertoire: OnceLock<Repertoire>,
}

impl Model {
    pub fn explainer(&self) -> Explainer<'_> {
        Explainer {
            model: self,
            machine: Mutex::new(self.muted_machine()),
            repertoire: OnceLock::new(),
        }
    }

    fn muted_machine(&self) -> Machine {
        let mut machine = Machine::new(self.runtime, self.layout);
        machine.is_muted = true;
        machine
    }
}

impl Explainer<'_> {
    fn machine(&self) -> MutexGuard<'_, Machine> {
        let mut machine = self.machine.lock().unwrap_or_else(PoisonError::into_inner);
        machine.state.catch_up();
        machine.begin(Mode::Trial, [&[], &[]], false);
        machine
    }

    fn repertoire(&self) -> &Repertoire {
        let find = || Repertoire::new(self.model.checks, &mut self.machine());
        self.repertoire.get_or_init(find)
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
        let variables = self.machine().variables(trimmed(state));
        fields(variables, &self.model.runtime.symbols)
    }

    /// Each action that is enabled, with whether it allows the step to `target`.
    pub fn chances(&self, source: &[Word], target: Option<&[Word]>) -> Vec<(String, bool)> {
        // Evaluating an action once more would repeat its effects.
        if self.model.is_sequential() {
            return Vec::new();
        }
        let (repertoire, mut chances) = (self.repertoire(), Vec::new());
        repertoire.steps(&mut self.machine(), source, &mut |instance, own| {
            let name = repertoire.instances[instance].name.clone();
            chances.push((name, target.map(trimmed) == Some(own)));
        });
        chances
    }

    pub fn origin(&self, formula: &Formula) -> Option<Span> {
        Some(self.model.checks.atoms.origin(formula)?.code.span)
    }

    pub fn quote(&self, formula: &Formula) -> Option<Quote> {
        let atoms = &self.model.checks.atoms;
        let machine = &mut self.machine();
        let Operator::Atom(atom) = formula.operator() else {
            return Some(quote(machine, atoms.origin(formula)?));
        };
        Some(match *atoms.propositions.get_index(atom.0 as usize)? {
            Proposition::State(written) | Proposition::Taken(written) => {
                quote(machine, atoms.origin(formula).unwrap_or(written))
            }
            Proposition::Breached(square) => {
                let mut negation = quote(machine, square);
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
            ..quote(&mut self.machine(), angle.arg(0))
        })
    }
}

pub(super) fn fields<N: ToString>(values: Vec<(N, Value)>, symbols: &Symbols) -> Fields {
    let field = |(name, value): (N, Value)| (name.to_string(), datum(value, symbols));
    values.into_iter().map(field).collect()
}

fn datum(value: Value, symbols: &Symbols) -> Datum {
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
