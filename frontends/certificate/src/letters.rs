//! The letter of each edge: the atoms of its source together with its own.

use indexmap::IndexSet;
use lasso_engine::graph::{Graph, StateId};
use lasso_engine::model::atoms::{Atom, AtomSet};
use rustc_hash::FxBuildHasher;

use crate::bytes::Bytes;

pub struct LetteredGraph<'a> {
    pub graph: &'a Graph,
    pub letters: Vec<AtomSet>,
    /// In the order of [`Graph::all_edges`].
    pub letter_of_edge: Vec<u32>,
}

impl<'a> LetteredGraph<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let mut labels = IndexSet::<_, FxBuildHasher>::default();
        let mut letter_of_edge = Vec::with_capacity(graph.edge_count());
        for state in states(graph) {
            for edge in graph.edges(state) {
                let (letter, _) = labels.insert_full((graph.label(state), edge.label));
                letter_of_edge.push(letter as u32);
            }
        }
        let union = |(of_state, of_edge)| {
            (graph.state_labels.get(of_state)).union(graph.edge_labels.get(of_edge))
        };
        Self {
            graph,
            letters: labels.into_iter().map(union).collect(),
            letter_of_edge,
        }
    }

    pub fn write(&self, is_safe: &[bool], out: &mut Bytes) {
        let graph = self.graph;
        out.list(&graph.initial, |out, state| out.wide(state.0.into()));
        out.list(&self.letters, |out, letter| out.bytes(&bit_row(letter)));
        out.list(is_safe, |out, &is_safe| out.number(is_safe.into()));
        out.list(states(graph), |out, state| {
            out.number(graph.edges(state).len());
        });
        let edges = graph.all_edges().zip(&self.letter_of_edge);
        out.list(edges, |out, (edge, &letter)| {
            out.wide(edge.target.0.into());
            out.wide(letter.into());
        });
    }
}

pub fn states(graph: &Graph) -> impl ExactSizeIterator<Item = StateId> + use<> {
    (0..graph.state_count() as u32).map(StateId)
}

fn bit_row(letter: &AtomSet) -> Vec<u8> {
    let mut row = Vec::new();
    for Atom(atom) in letter.iter() {
        row.resize(atom as usize / 8 + 1, 0);
        row[atom as usize / 8] |= 1 << (atom % 8);
    }
    row
}
