//! All edges among the states that a trial has expanded. Any fair cycle in them is the model's.

use rustc_hash::FxHashMap;

use crate::base::words::hash_state;
use crate::graph::{Edge, Graph, LabelId, Labels, StateId};
use crate::model::atoms::AtomSet;
use crate::search::explorer::Successors;
use crate::search::tree::StateTree;
use crate::verdict::replay::Visited;

/// Most targets are never visited, so an edge holds only a hash of its target's key.
#[derive(Default)]
pub struct Subgraph {
    state_labels: Labels,
    edge_labels: Labels,
    /// For each state, its label and where its edges end.
    sources: Vec<(LabelId, usize)>,
    edges: Vec<(u64, LabelId)>,
}

impl Subgraph {
    /// States must be added in the order of their numbers.
    pub fn add(&mut self, tree: &StateTree, source: StateId, successors: &Successors) {
        for (index, successor) in successors.list.iter().enumerate() {
            let target = hash_state(successors.target(index).identity());
            self.edges
                .push((target, self.edge_labels.intern(&successor.atoms)));
        }
        if successors.stutters {
            let label = self.edge_labels.intern(&AtomSet::new());
            self.edges.push((hash_state(tree.key(source)), label));
        }
        let label = self.state_labels.intern(&successors.atoms);
        self.sources.push((label, self.edges.len()));
    }

    pub fn into_graph(self, tree: &StateTree) -> Graph {
        let states = (0..self.sources.len() as u32).map(StateId);
        let by_hash = FxHashMap::from_iter(states.clone().map(|it| (hash_state(tree.key(it)), it)));
        let mut graph = Graph {
            initial: states.filter(|&it| tree.parent(it).is_none()).collect(),
            state_labels: self.state_labels,
            edge_labels: self.edge_labels,
            ..Graph::default()
        };
        let mut start = 0;
        for (label, end) in self.sources {
            let edges = self.edges[start..end].iter().filter_map(|&(hash, label)| {
                let target = *by_hash.get(&hash)?;
                Some(Edge { target, label })
            });
            graph.push_state(label, edges);
            start = end;
        }
        graph
    }
}
