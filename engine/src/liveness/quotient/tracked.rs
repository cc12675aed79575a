//! The quotient, with each state once for each placement of the tracked points.
//!
//! An atom about those points means the same all along a path, so this is an ordinary graph for
//! a formula that is about no others.

use indexmap::IndexSet;

use super::annotated::Annotated;
use super::cases::{Case, atoms_in};
use crate::base::budget::Budget;
use crate::base::limits::{Limit, TooLarge};
use crate::graph::paths::Hop;
use crate::graph::{Edge, Graph, StateId};
use crate::model::atoms::{Atom, AtomSet};
use crate::model::symmetry::Permutation;

/// The target of an edge whose own target has not been expanded.
const NOWHERE: StateId = StateId(u32::MAX);

pub struct Tracked<'a> {
    quotient: &'a Graph,
    /// A node's edges are in the order of those of its state.
    pub graph: Graph,
    placement_count: u32,
}

impl<'a> Tracked<'a> {
    pub fn new(annotated: &Annotated<'a>, case: &Case, budget: &Budget) -> Result<Self, TooLarge> {
        let (quotient, count) = (annotated.graph, case.placements.len());
        if quotient.state_count().saturating_mul(count) >= NOWHERE.0 as usize {
            return Err(Limit::ProductEdges.exceeded());
        }
        let node = |state: StateId, placement: usize| match quotient.contains(state) {
            true => StateId(state.0 * count as u32 + placement as u32),
            false => NOWHERE,
        };
        let (names, moves) = (local_names(annotated, case), moves(annotated, case));
        let mut graph = Graph {
            // An edge permutes the placements, so each of a reachable state is reached.
            is_all_reachable: quotient.is_all_reachable,
            ..Graph::default()
        };
        for &state in &quotient.initial {
            graph.initial.extend((0..count).map(|it| node(state, it)));
        }
        let mut edges = Vec::new();
        for state in (0..quotient.state_count() as u32).map(StateId) {
            if budget.is_tight() {
                graph.move_to(&budget.scratch);
            }
            for (placement, names) in names.iter().enumerate() {
                for (index, edge) in quotient.edge_range(state).zip(quotient.edges(state)) {
                    let atoms = renamed(quotient.edge_labels.get(edge.label), names);
                    let moved = moves[annotated.number(index) * count + placement];
                    edges.push(Edge {
                        target: node(edge.target, moved as usize),
                        label: graph.edge_labels.intern(&atoms),
                    });
                }
                let atoms = renamed(quotient.state_labels.get(quotient.label(state)), names);
                let label = graph.state_labels.intern(&atoms);
                graph.push_state(label, edges.drain(..));
            }
        }
        Ok(Self {
            quotient,
            graph,
            placement_count: count as u32,
        })
    }

    pub fn state(&self, node: u32) -> StateId {
        StateId(node / self.placement_count)
    }

    /// The edge of the quotient that one of this graph copies.
    pub fn origin(&self, hop: Hop) -> usize {
        let nth = hop.edge - self.graph.edge_range(StateId(hop.source)).start;
        self.quotient.edge_range(self.state(hop.source)).start + nth
    }
}

/// For each placement: each atom of the case, with what a stored state calls it there.
fn local_names(annotated: &Annotated<'_>, case: &Case) -> Vec<Vec<(Atom, Atom)>> {
    let atoms = atoms_in(&case.assumption).chain(atoms_in(&case.property));
    let atoms = IndexSet::<Atom>::from_iter(atoms);
    let names = |way: &Permutation| {
        let pair = |&atom: &Atom| (atom, annotated.symmetry.image(atom, way));
        atoms.iter().map(pair).collect()
    };
    case.placements.values().map(names).collect()
}

/// For each permutation of an edge, and then for each placement: the one that follows.
fn moves(annotated: &Annotated<'_>, case: &Case) -> Vec<u32> {
    let mut moves = Vec::new();
    for permutation in &annotated.permutations {
        for points in case.placements.keys() {
            let moved = case.placements.get_index_of(&permutation.of_all(points));
            moves.push(moved.expect("an edge's permutation is in the group") as u32);
        }
    }
    moves
}

#[inline]
fn renamed(label: &AtomSet, names: &[(Atom, Atom)]) -> AtomSet {
    let shown = names.iter().filter(|&&(_, local)| label.contains(local));
    shown.map(|&(atom, _)| atom).collect()
}
