//! What a job that has passed adds to the run's certificate.

use lasso_certificate::{Claim, Part, Specification, safe_states};
use lasso_diagnostics::Problem;
use lasso_engine::base::budget::Budget;
use lasso_engine::ltl::Formula;
use lasso_engine::model::Model;
use lasso_engine::verdict::space::Space;
use lasso_report::console::show_problem;
use lasso_report::{Exit, Subject};

use crate::certifier::{Certifier, show_unwritten};

/// What only a job's language knows of its certificate.
pub struct Evidence<M> {
    /// The job's model, with no output of its own, since each state is evaluated once more.
    pub model: M,
    /// The rows of the table of verdicts that a state without a fault stands for.
    pub safety: Vec<String>,
    /// What limits the meaning of the verdicts, such as a constraint.
    pub notes: Vec<String>,
    pub specification: Option<Specification>,
}

/// A search that has passed, and kept its graph.
pub struct Witness<'a> {
    pub space: &'a Space,
    pub(super) subject: Subject<'a>,
    pub(super) certifier: &'a mut Certifier,
    pub(super) budget: &'a Budget,
}

impl Witness<'_> {
    pub fn certify<M: Model>(self, evidence: Evidence<&M>) -> Result<(), Exit> {
        let Subject { task, names, .. } = self.subject;
        let graph = self.space.graph.as_ref().ok_or_else(no_graph)?;
        let is_safe = safe_states(evidence.model, self.space, graph, task.workers, self.budget);
        let claim = |(name, property): (&String, &Formula)| Claim {
            name: name.clone(),
            formula: Formula::implies(task.assumption.clone(), property.clone()),
        };
        let part = Part {
            graph,
            notes: evidence.notes,
            safety: evidence.safety,
            is_safe: is_safe.map_err(show_unwritten)?,
            claims: names.iter().zip(&task.properties).map(claim).collect(),
            specification: evidence.specification,
        };
        self.certifier.add(part, task.workers, self.budget)
    }
}

pub(super) fn no_graph() -> Exit {
    let message = "the search has not kept every state, so there is no certificate";
    show_problem(Problem::new("lasso::certificate", message));
    Exit::Other
}
