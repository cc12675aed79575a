//! The models in which a counterexample to an inductive invariant is sought.

use lasso_diagnostics::Problem;

use super::{Model, Settings};
use crate::code::{Level, SharedClosure};
use crate::resolve::at_most;
use crate::spec::{Checks, Named};

/// The states that a search starts from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// All that satisfy the invariant. Any other that is found is one step away.
    Invariant,
    Init,
}

impl Model {
    /// A model that checks this invariant and those of the configuration, and nothing else.
    pub fn for_induction(&self, name: &str, start: Start) -> Result<Self, Box<Problem>> {
        let (own, invariant) = (self.checks, self.state_function(name, "an invariant")?);
        let is_listed = |it: &&Named| {
            own.entry_points
                .invariants
                .iter()
                .any(|n| n.text == it.name)
        };
        let others = own.invariants.iter().filter(is_listed).cloned();
        let checks = Checks {
            init: match start {
                Start::Invariant => vec![invariant.formula],
                Start::Init => own.init.clone(),
            },
            next: own.next,
            constraints: own.constraints.clone(),
            action_constraints: own.action_constraints.clone(),
            effect: own.effect.max(invariant.formula.code.facts.effect),
            invariants: [invariant].into_iter().chain(others).collect(),
            ..Checks::default()
        };
        let settings = Settings {
            check_deadlock: false,
            ..self.settings
        };
        let model = Self::new(self.runtime, Box::leak(Box::new(checks)), settings);
        model.map_err(|failure| self.runtime.explain(*failure).into())
    }

    pub(super) fn state_function(&self, name: &str, role: &str) -> Result<Named, Box<Problem>> {
        let program = self.runtime.program;
        let definition = program.by_name.get(name).map(|&id| program.definition(id));
        let Some(definition) = definition.filter(|it| it.parameters.is_empty()) else {
            let message =
                format!("the specification has no definition `{name}` without parameters");
            let problem = Problem::new("lasso::tla::config", message);
            let known = program.by_name.keys().map(String::as_str);
            return Err(problem.suggest(name, known).into());
        };
        at_most(Level::State, &definition.body, role)?;
        Ok(Named {
            name: name.to_owned(),
            formula: SharedClosure::global(&definition.body),
        })
    }
}
