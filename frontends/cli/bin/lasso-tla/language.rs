//! TLA+ as a language whose results can be explained.

use lasso_cli::{Chance, Language, Move};
use lasso_diagnostics::{Fields, Quote, Sources, Span};
use lasso_engine::base::words::Word;
use lasso_engine::explain::Condition;
use lasso_engine::ltl::Formula;
use lasso_engine::model::ActionId;
use lasso_engine::verdict::replay::Trace;
use lasso_tla::{Explainer, Model};

pub struct Tla<'a> {
    pub model: &'a Model,
    pub explainer: Explainer<'a>,
}

impl Language for Tla<'_> {
    fn sources(&self) -> &Sources {
        self.explainer.sources()
    }

    fn variables(&self, state: &[Word]) -> Fields {
        self.explainer.variables(state)
    }

    fn aliases<'s>(&'s self, trace: &'s Trace) -> Box<dyn Iterator<Item = Fields> + 's> {
        Box::new(self.model.aliases(trace).into_iter().flatten())
    }

    fn initial_move(&self) -> Move {
        Move {
            name: "Initial predicate".to_owned(),
            span: Some(self.model.initial_action().span),
            events: Vec::new(),
        }
    }

    fn step(&self, _: &[Word], action: ActionId) -> Move {
        let action = self.model.action(action);
        let name = action.as_ref().map(|action| self.model.action_name(action));
        Move {
            name: name.unwrap_or_else(|| "Action".to_owned()),
            span: action.map(|action| action.span),
            events: Vec::new(),
        }
    }

    fn chances(&self, source: &[Word], taken: Option<(ActionId, &[Word])>) -> Vec<Chance> {
        let chances = self
            .explainer
            .chances(source, taken.map(|(_, target)| target));
        let chance = |(actor, is_taken)| Chance { actor, is_taken };
        chances.into_iter().map(chance).collect()
    }

    fn origin(&self, formula: &Formula) -> Option<Span> {
        self.explainer.origin(formula)
    }

    fn quote(&self, formula: &Formula) -> Option<Quote> {
        self.explainer.quote(formula)
    }

    fn actor(&self, condition: &Condition, _: &[Word]) -> Option<Quote> {
        self.explainer.actor(condition)
    }
}
