//! Labels each state as safe or not, by asking the model again.
//!
//! A search that has passed says that all are. Asking again keeps that out of what is trusted.

use std::num::NonZeroUsize;
use std::ops::Range;

use lasso_engine::base::budget::Budget;
use lasso_engine::base::words::Word;
use lasso_engine::graph::{Graph, StateId};
use lasso_engine::model::atoms::AtomSet;
use lasso_engine::model::{DynSink, Model, Sink, Step};
use lasso_engine::verdict::space::Space;

use crate::letters::states;
use crate::limits::{Unwritten, heed};
use crate::threads::in_shares;

/// Ignores the steps, and knows the state's level.
struct Discard(u32);

impl Sink for Discard {
    fn label(&mut self, _: &AtomSet) {}

    fn step(&mut self, _: Step<'_>) {}

    fn stutter(&mut self) {}

    fn level(&self) -> u32 {
        self.0
    }
}

/// Whether the model finds no fault in each state, nor in its steps.
pub fn safe_states<M: Model>(
    model: &M,
    space: &Space,
    graph: &Graph,
    workers: NonZeroUsize,
    budget: &Budget,
) -> Result<Vec<bool>, Unwritten> {
    let levels = levels(graph);
    let label_all = |share: Range<usize>| {
        let mut worker = model.worker();
        let label = |index: usize| {
            heed(budget)?;
            let state = space.state(StateId(index as u32));
            Ok(has_no_fault(model, &mut worker, state, levels[index]))
        };
        share.map(label).collect()
    };
    in_shares(levels.len(), workers, &label_all)
}

fn has_no_fault<M: Model>(model: &M, worker: &mut M::Worker, state: &[Word], level: u32) -> bool {
    model.inspect(worker, state, level).is_ok()
        && (model.expand(worker, state, &mut DynSink(&mut Discard(level)))).is_ok()
}

/// The states are numbered breadth first.
fn levels(graph: &Graph) -> Vec<u32> {
    let mut levels = vec![u32::MAX; graph.state_count()];
    let lower = |levels: &mut [u32], state: StateId, level: u32| {
        if let Some(known) = levels.get_mut(state.0 as usize) {
            *known = level.min(*known);
        }
    };
    (graph.initial.iter()).for_each(|&state| lower(&mut levels, state, 1));
    for state in states(graph) {
        let next = levels[state.0 as usize].saturating_add(1);
        graph
            .edges(state)
            .for_each(|edge| lower(&mut levels, edge.target, next));
    }
    levels
}
