//! Decides one query on a transition system, and explains the answer.

use itertools::Itertools;
use lasso_engine::base::limits::TooLarge;
use lasso_engine::graph::{Graph, Lasso, StateId};
use lasso_engine::liveness::{Decision, Plan, Route};
use lasso_engine::ltl::Formula;
use lasso_engine::verdict::path_check::violates;

use crate::queries::Query;
use crate::system::TransitionSystem;

pub struct Answer<'a> {
    system: &'a TransitionSystem,
    query: &'a Query,
    plan: Plan,
    decision: Decision,
}

impl TransitionSystem {
    /// Makes the query's states the initial ones, and checks its formula from there.
    pub fn answer<'a>(
        &'a mut self,
        query: &'a Query,
        route: Route,
    ) -> Result<Answer<'a>, TooLarge> {
        self.graph.initial.clone_from(&query.starts);
        let no_assumption = Formula::constant(true);
        let plan = Plan::new(&no_assumption, std::slice::from_ref(&query.formula), route)?;
        let decision = plan.decide(&self.graph)?;
        if let Some((_, lasso)) = &decision.violation {
            let is_genuine = violates(&self.graph, lasso, &no_assumption, &query.formula);
            assert!(is_genuine, "a counterexample failed its replay");
        }
        Ok(Answer {
            system: self,
            query,
            plan,
            decision,
        })
    }
}

impl Answer<'_> {
    pub fn holds(&self) -> bool {
        self.decision.violation.is_none()
    }

    /// The formula as it was parsed, its plan, and how much was built.
    pub fn plan(&self) -> String {
        let (names, sizes) = (&self.system.names, self.decision.sizes);
        format!(
            "Formula: {}\n{}Built: {} automaton states, {} product states, {} product edges\n",
            names.formula(&self.query.formula),
            self.plan.explain(&|atom| names.spelt(atom)),
            sizes.automaton_states,
            sizes.product_states,
            sizes.product_edges,
        )
    }

    /// The plan, the automata and products, and the counterexample if there is one.
    pub fn details(&self) -> Result<String, TooLarge> {
        let TransitionSystem { graph, names } = self.system;
        let mut text = self.plan() + &self.plan.describe_products(graph, &|a| names.spelt(a))?;
        if let Some((_, lasso)) = &self.decision.violation {
            text += &self.counterexample(graph, lasso);
        }
        Ok(text)
    }

    fn counterexample(&self, graph: &Graph, lasso: &Lasso) -> String {
        let line = |state: StateId| {
            let atoms = graph.state_labels.get(graph.label(state));
            format!("    s{} {}\n", state.0, self.system.names.set(atoms))
        };
        let mut lines = lasso.steps().map(|(state, _)| line(state));
        let stem = lines.by_ref().take(lasso.stem.len()).join("");
        format!(
            "Counterexample:\n  Stem:\n{stem}  Loop:\n{}",
            lines.join("")
        )
    }
}
