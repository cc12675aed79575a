//! TLA+ as a language whose results can be explained.

use lasso_diagnostics::{Fields, Quote, Sources, Span};
use lasso_engine::base::words::Word;
use lasso_engine::explain::{Condition, Strength};
use lasso_engine::ltl::Formula;
use lasso_engine::model::ActionId;
use lasso_engine::model::atoms::Atom;
use lasso_engine::verdict::replay::Trace;
use lasso_report::{EnabledActor, Language, Move, TraceStyle};
use lasso_tla::{Explainer, Loaded, Model};

use crate::algorithm::Algorithms;
use crate::messages::Messages;

pub struct Tla<'a> {
    pub loaded: &'a Loaded,
    pub model: &'a Model,
    pub explainer: Explainer<'a>,
    pub algorithms: Algorithms<'a>,
    pub messages: &'a Messages,
    pub style: TraceStyle,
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
            ..Move::default()
        }
    }

    fn step(&self, _: &[Word], action: ActionId) -> Move {
        let Some(action) = self.model.action(action) else {
            return Move {
                name: "Action".to_owned(),
                ..Move::default()
            };
        };
        let name = self.model.action_name(&action);
        Move {
            labelled: self.algorithms.step(&action, &name),
            name,
            span: Some(action.span),
            events: Vec::new(),
        }
    }

    fn enabled_actors(
        &self,
        source: &[Word],
        taken: Option<(ActionId, &[Word])>,
    ) -> Vec<EnabledActor> {
        let target = taken.map(|(_, target)| target);
        let actors = self.explainer.chances(source, target).into_iter();
        let enabled = |(actor, is_taken)| EnabledActor { actor, is_taken };
        actors.map(enabled).collect()
    }

    fn atom_name(&self, atom: Atom) -> String {
        self.model.atom_name(atom)
    }

    fn origin(&self, formula: &Formula) -> Option<Span> {
        Some(self.sources().origin(self.explainer.origin(formula)?))
    }

    fn quote(&self, formula: &Formula) -> Option<Quote> {
        self.explainer.quote(formula)
    }

    fn actor(&self, condition: &Condition, _: &[Word]) -> Option<Quote> {
        Some(self.algorithms.actor(self.explainer.actor(condition)?))
    }

    fn fairness_to(&self, actor: &str, strength: Strength) -> Option<String> {
        self.algorithms.fairness_to(actor, strength)
    }

    fn weakened(&self, origin: Span) -> Option<String> {
        self.algorithms.weakened(origin)
    }

    fn positions(&self, variables: &Fields) -> Vec<(String, Span)> {
        self.algorithms.positions(variables)
    }
}
