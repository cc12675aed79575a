//! The certificate for the formulas that hold of a transition system.

use std::num::NonZeroUsize;

use indexmap::IndexMap;
use lasso_certificate::{Claim, Part};
use lasso_driver::Certifier;
use lasso_engine::base::budget::Budget;
use lasso_engine::graph::{Graph, StateId};
use lasso_ltl::Query;
use lasso_report::Exit;
use lasso_report::console::check_outputs;

use crate::flags::Check;

pub struct Holding {
    pub graph: Graph,
    /// Each with its text.
    pub claims: Vec<(String, Query)>,
}

/// Does what the flags ask for, and gives the lines to print.
pub fn certify(check: &Check, Holding { mut graph, claims }: Holding) -> Result<String, Exit> {
    let budget = &Budget::default();
    let Some(mut certifier) = Certifier::new(&check.certificates, budget)? else {
        return Ok(String::new());
    };
    let outputs = [&check.file, &check.certificates.certificate].map(|it| it.as_deref());
    check_outputs(&Vec::from_iter(outputs.into_iter().flatten()))?;
    let mut by_starts: IndexMap<Vec<StateId>, Vec<Claim>> = IndexMap::new();
    for (
        name,
        Query {
            formula, starts, ..
        },
    ) in claims
    {
        by_starts
            .entry(starts)
            .or_default()
            .push(Claim { name, formula });
    }
    for (starts, claims) in by_starts {
        let names = Vec::from_iter(starts.iter().map(|state| format!("s{}", state.0)));
        graph.initial = starts;
        let part = Part {
            graph: &graph,
            notes: vec![format!("From the states {{{}}}.", names.join(", "))],
            // A transition system has no safety checks to fail.
            safety: Vec::new(),
            is_safe: vec![true; graph.state_count()],
            claims,
            specification: None,
        };
        certifier.add(part, NonZeroUsize::MIN, budget)?;
    }
    let verdict = certifier.finish(budget)?;
    Ok(verdict.map_or_else(String::new, |text| text + "\n"))
}
