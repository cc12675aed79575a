//! Finds the reachable states from which no behaviour is fair. Liveness says nothing about them.
//!
//! This runs after every pass, so it avoids a search for components. If each enabled actor can
//! take a step, then every bottom component is fair, and one scan of the edges shows that there
//! are no such states. Otherwise sweeps find most of the states that lead to a fair cycle, and only
//! the rest are split into components.

use rayon::prelude::*;

use super::conditions::{Condition, split};
use crate::base::limits::TooLarge;
use crate::graph::marks::Rows;
use crate::graph::{Graph, Labels, StateId};
use crate::liveness::{has_behaviour, on_fair_cycles};
use crate::ltl::Formula;
use crate::model::atoms::Atom;
use crate::verdict::{Task, Undecided, limit};

/// Sweeps go on while each settles one in this many of the open states.
const WORTHWHILE_SHARE: usize = 16;
/// Without a state to rest in, fair cycles are first sought in one in this many of the states.
const SAMPLE_SHARE: usize = 32;
const STATES_PER_TASK: usize = 1 << 14;

#[derive(Clone, Debug)]
pub enum Unfair {
    /// No behaviour at all satisfies the assumption.
    Everything(Option<DeadEnds>),
    Some(DeadEnds),
}

#[derive(Clone, Debug)]
pub struct DeadEnds {
    /// How many states have no fair continuation.
    pub count: usize,
    /// The nearest of them in which an enabled actor has no step, or else the nearest of all.
    pub example: StateId,
    pub unmet: Option<Condition>,
}

/// What the assumption rules out altogether. For an assumption that is more than weak and strong
/// fairness, some dead ends may be missed.
pub fn unfair_part(graph: &Graph, task: &Task) -> Result<Option<Unfair>, Undecided> {
    task.in_pool(|| find(graph, &task.assumption).map_err(limit))
}

fn find(graph: &Graph, assumption: &Formula) -> Result<Option<Unfair>, TooLarge> {
    let (conditions, others) = split(assumption);
    let demands = Demands::new(graph, &conditions);
    let states = 0..graph.state_count() as u32;
    if states.is_empty() || (others.is_empty() && demands.are_all_possible()) {
        return Ok(None);
    }
    let may_rest = |state| others.is_empty() && demands.allow_rest(StateId(state));
    let without_fair_cycle = without_fair_cycle(graph, assumption, states.map(may_rest).collect())?;
    let dead_ends = without_fair_cycle.first().map(|&nearest| {
        let mut states = without_fair_cycle.iter().copied();
        let unmet = states.find_map(|state| Some((state, demands.impossible(state)?)));
        DeadEnds {
            count: without_fair_cycle.len(),
            example: unmet.map_or(nearest, |(state, _)| state),
            unmet: unmet.map(|(_, index)| conditions[index].clone()),
        }
    });
    let is_empty = without_fair_cycle.len() == graph.state_count()
        || (!others.is_empty() && !has_behaviour(graph, assumption)?);
    Ok(match dead_ends {
        _ if is_empty => Some(Unfair::Everything(dead_ends)),
        dead_ends => dead_ends.map(Unfair::Some),
    })
}

/// For each label, the conditions whose actors it shows to be enabled or taken.
struct Demands<'a> {
    graph: &'a Graph,
    enabled: Rows,
    taken: Rows,
}

impl<'a> Demands<'a> {
    fn new(graph: &'a Graph, conditions: &[Condition]) -> Self {
        let rows = |labels: &Labels, atom: fn(&Condition) -> Atom| {
            let mut rows = Rows::new(labels.iter().len(), conditions.len());
            for (row, atoms) in labels.iter().enumerate() {
                let shown =
                    (0..conditions.len()).filter(|&it| atoms.contains(atom(&conditions[it])));
                shown.for_each(|mark| rows.set(row, mark));
            }
            rows
        };
        Self {
            graph,
            enabled: rows(&graph.state_labels, |condition| condition.actor.enabled),
            taken: rows(&graph.edge_labels, |condition| condition.actor.taken),
        }
    }

    /// The first condition whose actor is enabled in the state, but taken by none of its edges.
    #[inline]
    fn impossible(&self, state: StateId) -> Option<usize> {
        let enabled = self.enabled.get(self.graph.label(state).0);
        enabled.iter().enumerate().find_map(|(index, &word)| {
            let mut edges = self.graph.edges(state);
            let mut missing = word;
            while missing != 0 {
                let Some(edge) = edges.next() else {
                    return Some(index * 64 + missing.trailing_zeros() as usize);
                };
                missing &= !self.taken.get(edge.label.0)[index];
            }
            None
        })
    }

    fn are_all_possible(&self) -> bool {
        let states = (0..self.graph.state_count() as u32).into_par_iter();
        let states = states.with_min_len(STATES_PER_TASK).map(StateId);
        states.all(|state| {
            !self.graph.edge_range(state).is_empty() && self.impossible(state).is_none()
        })
    }

    /// Whether staying in the state for ever is possible, and fair because nothing is enabled.
    #[inline]
    fn allow_rest(&self, state: StateId) -> bool {
        let enabled = self.enabled.get(self.graph.label(state).0);
        let mut edges = self.graph.edges(state);
        enabled.iter().all(|&word| word == 0) && edges.any(|edge| edge.target == state)
    }
}

/// The states that reach no fair cycle, given some that are known to reach one.
fn without_fair_cycle(
    graph: &Graph,
    assumption: &Formula,
    mut is_safe: Vec<bool>,
) -> Result<Vec<StateId>, TooLarge> {
    let mut open: Vec<StateId> = (0..graph.state_count() as u32).map(StateId).collect();
    let add_cycles = |among: &[StateId], is_safe: &mut [bool]| {
        for index in on_fair_cycles(&graph.restricted_to(among), assumption)? {
            is_safe[among[index as usize].0 as usize] = true;
        }
        Ok(())
    };
    if !is_safe.contains(&true) {
        add_cycles(&open[..open.len() / SAMPLE_SHARE], &mut is_safe)?;
    }
    sweep(graph, &mut open, &mut is_safe);
    add_cycles(&open, &mut is_safe)?;
    spread_backwards(graph, &open, &mut is_safe);
    open.retain(|state| !is_safe[state.0 as usize]);
    Ok(open)
}

/// Settles states that have a safe successor, and leaves the others in `open`, in order.
fn sweep(graph: &Graph, open: &mut Vec<StateId>, is_safe: &mut [bool]) {
    let mut settle = |state: &StateId| {
        let mut targets = graph.edges(*state).map(|edge| edge.target);
        let index = state.0 as usize;
        is_safe[index] = is_safe[index] || targets.any(|target| is_safe[target.0 as usize]);
        is_safe[index]
    };
    loop {
        let before = open.len();
        for _ in 0..2 {
            open.reverse();
            open.retain(|state| !settle(state));
        }
        if before - open.len() <= before / WORTHWHILE_SHARE {
            return;
        }
    }
}

/// Makes safe each of the `open` states that can reach a safe one.
fn spread_backwards(graph: &Graph, open: &[StateId], is_safe: &mut [bool]) {
    let reversed = |&source: &StateId| graph.edges(source).map(move |it| (it.target, source));
    let mut edges: Vec<(StateId, StateId)> = open.iter().flat_map(reversed).collect();
    edges.par_sort_unstable();
    let targets = edges
        .chunk_by(|one, other| one.0 == other.0)
        .map(|run| run[0].0);
    let mut pending: Vec<StateId> = targets.filter(|it| is_safe[it.0 as usize]).collect();
    while let Some(target) = pending.pop() {
        let into = &edges[edges.partition_point(|edge| edge.0 < target)..];
        for &(_, source) in into.iter().take_while(|edge| edge.0 == target) {
            if !std::mem::replace(&mut is_safe[source.0 as usize], true) {
                pending.push(source);
            }
        }
    }
}
