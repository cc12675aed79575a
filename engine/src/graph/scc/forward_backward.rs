//! Grows a strongly connected set by passes over the nodes in order, which read memory in order.

use crate::graph::marks::{MarkedGraph, has_mark, set_mark, share_a_mark};

/// Each pass follows any number of edges that lead to higher numbers, but only one that does not.
const MAX_PASSES: usize = 12;

/// Some of the `candidates`, each of which can both reach the `members` and be reached from them,
/// by way of candidates and without an `avoided` mark. They keep their order.
pub fn round_trips(
    graph: &impl MarkedGraph,
    members: &[u32],
    mut candidates: Vec<u32>,
    avoided: &[u64],
) -> Vec<u32> {
    let targets = |node: u32| {
        let edges = graph.edges(node);
        let usable = edges.filter(move |&edge| !share_a_mark(graph.marks(node, edge), avoided));
        let targets = usable.map(|edge| graph.target(edge) as usize);
        targets.filter(|&target| target < graph.node_count())
    };
    let no_nodes = || vec![0_u64; graph.node_count().div_ceil(64)];

    let mut reached = no_nodes();
    members
        .iter()
        .flat_map(|&node| targets(node))
        .for_each(|next| set_mark(&mut reached, next));
    settle(candidates.clone(), |node| {
        let is_reached = has_mark(&reached, node as usize);
        if is_reached {
            targets(node).for_each(|target| set_mark(&mut reached, target));
        }
        is_reached
    });
    candidates.retain(|&node| has_mark(&reached, node as usize));

    let mut returns = no_nodes();
    members
        .iter()
        .for_each(|&node| set_mark(&mut returns, node as usize));
    settle(candidates.iter().rev().copied().collect(), |node| {
        let does_return = targets(node).any(|target| has_mark(&returns, target));
        if does_return {
            set_mark(&mut returns, node as usize);
        }
        does_return
    });
    candidates.retain(|&node| has_mark(&returns, node as usize));
    candidates
}

/// Offers each node to `settles` again and again, until it does or no other has.
fn settle(mut open: Vec<u32>, mut settles: impl FnMut(u32) -> bool) {
    for _ in 0..MAX_PASSES {
        let before = open.len();
        open.retain(|&node| !settles(node));
        if open.len() == before {
            break;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::marks::{MarkedEdge, Rows, StoredGraph};

    #[test]
    fn only_nodes_on_a_way_out_and_back_are_found() {
        // Node 4 cannot return, node 5 is not reached, and node 6 only over an avoided edge.
        let successors: [&[u32]; 7] = [&[3, 4, 6], &[0], &[1], &[2, 7], &[], &[0], &[0]];
        let mut graph = StoredGraph {
            first_edge: vec![0],
            edges: Vec::new(),
            rows: Rows::new(2, 1),
        };
        graph.rows.set(1, 0);
        for targets in successors {
            let edge = |&target: &u32| MarkedEdge {
                target,
                row: u32::from(target == 6),
            };
            graph.edges.extend(targets.iter().map(edge));
            graph.first_edge.push(graph.edges.len());
        }
        assert_eq!(round_trips(&graph, &[0], (1..7).collect(), &[1]), [1, 2, 3]);
    }

    #[test]
    fn an_edge_to_the_first_unexplored_node_does_not_count() {
        const NODES: u32 = u64::BITS;
        let edge = |target| MarkedEdge { target, row: 0 };
        let graph = StoredGraph {
            first_edge: (0..=NODES as usize).map(|node| 2 * node).collect(),
            edges: (0..NODES)
                .flat_map(|node| [edge(node + 1), edge(0)])
                .collect(),
            rows: Rows::new(1, 1),
        };
        let others = Vec::from_iter(1..NODES);
        assert_eq!(round_trips(&graph, &[0], others.clone(), &[0]), others);
    }
}
