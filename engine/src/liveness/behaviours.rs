//! Questions about what a graph can do, as opposed to what it must.

use super::letters::LetteredGraph;
use super::quotient::Quotient;
use super::{Plan, Route};
use crate::base::limits::TooLarge;
use crate::graph::fair_cycle::fair_cores;
use crate::graph::{Graph, StateId};
use crate::ltl::Formula;

/// A behaviour is sought among this many of the first states, and then this many times as many.
const FIRST_SAMPLE: usize = 1 << 10;
const SAMPLE_GROWTH: usize = 8;

fn plan_for(formula: &Formula) -> Result<Plan, TooLarge> {
    Plan::new(formula, &[Formula::constant(false)], Route::default())
}

/// Whether some infinite path from an initial state satisfies the formula.
pub(crate) fn has_behaviour(graph: &Graph, formula: &Formula) -> Result<bool, TooLarge> {
    let plan = plan_for(formula)?;
    let has_one = |graph: &Graph| match Quotient::of(graph) {
        Some(quotient) => quotient.violates(formula, &Formula::constant(false)),
        None => Ok(plan.find_violation(graph)?.is_some()),
    };
    let mut size = FIRST_SAMPLE;
    while size * 2 < graph.state_count() {
        let first = Vec::from_iter((0..size as u32).map(StateId));
        if has_one(&graph.restricted_to(&first))? {
            return Ok(true);
        }
        size *= SAMPLE_GROWTH;
    }
    has_one(graph)
}

/// States, reachable or not, that include all those on cycles which meet the assumption. For weak
/// and strong fairness there are no others.
pub(crate) fn on_fair_cycles(graph: &Graph, assumption: &Formula) -> Result<Vec<u32>, TooLarge> {
    if let Some(quotient) = Quotient::of(graph) {
        return quotient.on_fair_cycles(assumption);
    }
    let plan = plan_for(assumption)?;
    let model = LetteredGraph::new(graph, &plan.terms, &plan.predicates);
    let states = Vec::from_iter(0..graph.state_count() as u32);
    Ok(fair_cores(&model, &states, &plan.condition(plan.fairness)))
}
