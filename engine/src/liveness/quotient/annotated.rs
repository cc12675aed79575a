//! Reads the permutation of each edge out of the labels.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::graph::{Edge, Graph};
use crate::model::symmetry::{Permutation, Symmetry};

pub struct Annotated<'a> {
    pub graph: &'a Graph,
    pub symmetry: &'a Symmetry,
    /// Those that occur. Each takes an edge's real target to the stored one.
    pub permutations: IndexSet<Permutation, FxBuildHasher>,
    number_of_edge: Vec<u32>,
}

impl<'a> Annotated<'a> {
    pub fn new(graph: &'a Graph, symmetry: &'a Symmetry) -> Self {
        let mut permutations = IndexSet::from_iter([symmetry.identity()]);
        let mut known = FxHashMap::default();
        let number = |edge: Edge| {
            if !graph.contains(edge.target) {
                return 0;
            }
            let stored = graph.label(edge.target);
            *known.entry((edge.label, stored)).or_insert_with(|| {
                let step = graph.edge_labels.get(edge.label);
                let across = symmetry.across(step, graph.state_labels.get(stored));
                permutations.insert_full(across).0 as u32
            })
        };
        let number_of_edge = graph.all_edges().map(number).collect();
        Self {
            graph,
            symmetry,
            permutations,
            number_of_edge,
        }
    }

    /// The index of the edge's permutation.
    #[inline]
    pub fn number(&self, edge: usize) -> usize {
        self.number_of_edge[edge] as usize
    }

    pub fn permutation(&self, edge: usize) -> &Permutation {
        &self.permutations[self.number(edge)]
    }
}
