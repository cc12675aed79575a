//! Reads the edges of nodes that are known to lie in one component, on all threads.

use super::{CLOSED, UNSEEN};
use crate::base::parallel::for_each_if;
use crate::graph::marks::{MarkedGraph, add_marks, share_a_mark};

/// Small in the tests, so that their graphs make several parts.
const PART_NODES: usize = if cfg!(test) { 2 } else { 1 << 12 };

/// Of some of the nodes.
pub struct Interior {
    /// Those of the edges that stay in the component.
    pub marks: Vec<u64>,
    /// The nodes with an edge to one that is neither closed nor known to be in the component.
    pub exits: Vec<u32>,
}

impl Interior {
    /// The component has the nodes whose place is `first` or later.
    pub fn of(
        graph: &impl MarkedGraph,
        nodes: &[u32],
        (places, first): (&[u32], u32),
        avoided: &[u64],
    ) -> Vec<Self> {
        let empty = |_| Self {
            marks: vec![0; graph.width()],
            exits: Vec::new(),
        };
        let mut parts = Vec::from_iter(nodes.chunks(PART_NODES).map(empty));
        let tasks = parts.iter_mut().zip(nodes.chunks(PART_NODES));
        for_each_if(nodes.len() > PART_NODES, tasks, |_, (part, nodes)| {
            // A copy of its own, since the parts' would share cache lines.
            let mut inside = part.marks.clone();
            for &node in nodes {
                let mut is_exit = false;
                for edge in graph.edges(node) {
                    let place = places
                        .get(graph.target(edge) as usize)
                        .map_or(CLOSED, |&it| it);
                    let marks = graph.marks(node, edge);
                    if place == CLOSED || share_a_mark(marks, avoided) {
                        continue;
                    }
                    match (first..UNSEEN).contains(&place) {
                        true => add_marks(&mut inside, marks),
                        false => is_exit = true,
                    }
                }
                part.exits.extend(is_exit.then_some(node));
            }
            part.marks = inside;
        });
        parts
    }
}
