//! Reads the formulas to check on a transition system.

use lasso_diagnostics::{FileId, Problem, Sources, Span};
use lasso_engine::graph::StateId;
use lasso_engine::ltl::Formula;

use crate::lines::{header, lines};
use crate::parse::parse_formula;
use crate::system::TransitionSystem;

/// Whether every path from one of `starts` satisfies the formula.
#[derive(Clone, Debug)]
pub struct Query {
    pub formula: Formula,
    pub starts: Vec<StateId>,
    pub span: Span,
}

pub fn parse_queries(
    sources: &Sources,
    file: FileId,
    system: &mut TransitionSystem,
) -> Result<Vec<Query>, Problem> {
    let lines = lines(sources, file);
    let what = "the numbers of formulas for the initial states and for single states";
    let (first, [for_initial, for_single], rest) = header(&lines, what, sources, file)?;
    if rest.len() != for_initial + for_single {
        let message = format!(
            "expected {} formulas, found {}",
            for_initial + for_single,
            rest.len()
        );
        return Err(first.problem(message, what));
    }
    let mut queries = Vec::new();
    for (index, &line) in rest.iter().enumerate() {
        let (starts, text) = if index < for_initial {
            (system.graph.initial.clone(), line)
        } else {
            let (state, text) = line.split_number();
            (
                vec![StateId(state.index(system.graph.state_count(), "state")?)],
                text,
            )
        };
        let formula = parse_formula(sources, text.span, &mut system.names)?;
        queries.push(Query {
            formula,
            starts,
            span: text.span,
        });
    }
    Ok(queries)
}
