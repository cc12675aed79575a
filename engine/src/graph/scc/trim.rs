//! Removes the nodes that no cycle leads to, loops on single nodes aside.
//!
//! This is topological sorting (Kahn, 1962), and each node that it removes is a component of its
//! own. Unlike a depth-first search it knows many of the nodes that come next, so their edges are
//! read in bulk: the cache misses overlap, and the threads share them.

use std::collections::VecDeque;
use std::ops::Range;

use super::Component;
use crate::base::parallel::for_each_if;
use crate::graph::marks::{MarkedGraph, add_marks, share_a_mark};

const GONE: u32 = 0;
/// A node's count is this, plus one for each edge that still leads to it.
const FREE: u32 = 1;
/// A node with too many edges to count stays.
const UNCOUNTED: u32 = u32::MAX;

/// Small in the tests, so that their graphs take several rounds.
const BUNDLE_NODES: usize = if cfg!(test) { 2 } else { 1 << 10 };
const ROUND_NODES: usize = BUNDLE_NODES * 8;

/// `counts` is zero for what is gone or not among the `nodes`. It is so afterwards too, and
/// arbitrary otherwise. Removed nodes with loops are visited.
pub fn trim(
    graph: &impl MarkedGraph,
    nodes: &[u32],
    avoided: &[u64],
    counts: &mut [u32],
    mut visit: impl FnMut(Component<'_>),
) {
    let mut bundles = Vec::new();
    let mut round = Vec::new();
    for &node in nodes {
        counts[node as usize] = counts[node as usize].min(FREE);
    }
    for run in nodes.chunks(ROUND_NODES) {
        round.clear();
        round.extend(run.iter().filter(|&&node| counts[node as usize] != GONE));
        for bundle in gather(&mut bundles, graph, &round, avoided) {
            bundle.add_to(counts);
        }
    }

    let is_free = |node: &u32| counts[*node as usize] == FREE;
    let mut free: VecDeque<u32> = nodes.iter().copied().filter(is_free).collect();
    let mut marks = vec![0; graph.width()];
    while !free.is_empty() {
        round.clear();
        round.extend(free.drain(..free.len().min(ROUND_NODES)));
        round.iter().for_each(|&node| counts[node as usize] = GONE);
        for bundle in gather(&mut bundles, graph, &round, avoided) {
            bundle.take_from(counts, &mut free);
            bundle.visit_loops(graph, &mut marks, &mut visit);
        }
    }
}

fn gather<'a>(
    bundles: &'a mut Vec<Bundle>,
    graph: &impl MarkedGraph,
    nodes: &[u32],
    avoided: &[u64],
) -> &'a [Bundle] {
    let count = nodes.len().div_ceil(BUNDLE_NODES);
    if bundles.len() < count {
        bundles.resize_with(count, Bundle::default);
    }
    let tasks = bundles.iter_mut().zip(nodes.chunks(BUNDLE_NODES));
    for_each_if(count > 1, tasks, |_, (bundle, nodes)| {
        bundle.fill(graph, nodes, avoided)
    });
    &bundles[..count]
}

/// The edges out of some nodes, except those with an avoided mark.
#[derive(Default)]
#[repr(align(128))]
struct Bundle {
    ranges: Vec<Range<usize>>,
    /// Of the edges that are not loops.
    targets: Vec<u32>,
    /// Each loop's node and edge.
    loops: Vec<(u32, usize)>,
}

impl Bundle {
    fn fill(&mut self, graph: &impl MarkedGraph, nodes: &[u32], avoided: &[u64]) {
        self.ranges.clear();
        self.targets.clear();
        self.loops.clear();
        self.ranges
            .extend(nodes.iter().map(|&node| graph.edges(node)));
        let avoids_some = avoided.iter().any(|&word| word != 0);
        for (&node, edges) in nodes.iter().zip(&self.ranges) {
            for edge in edges.clone() {
                if avoids_some && share_a_mark(graph.marks(node, edge), avoided) {
                    continue;
                }
                match graph.target(edge) {
                    target if target == node => self.loops.push((node, edge)),
                    target => self.targets.push(target),
                }
            }
        }
    }

    fn add_to(&self, counts: &mut [u32]) {
        for &target in &self.targets {
            if let Some(count) = counts.get_mut(target as usize) {
                *count = count.saturating_add(u32::from(*count != GONE));
            }
        }
    }

    fn take_from(&self, counts: &mut [u32], free: &mut VecDeque<u32>) {
        for &target in &self.targets {
            if let Some(count) = counts.get_mut(target as usize) {
                *count -= u32::from(*count != GONE && *count != UNCOUNTED);
                if *count == FREE {
                    free.push_back(target);
                }
            }
        }
    }

    fn visit_loops(
        &self,
        graph: &impl MarkedGraph,
        marks: &mut [u64],
        mut visit: impl FnMut(Component<'_>),
    ) {
        for loops in self.loops.chunk_by(|left, right| left.0 == right.0) {
            marks.fill(0);
            for &(node, edge) in loops {
                add_marks(marks, graph.marks(node, edge));
            }
            visit(Component {
                nodes: &[loops[0].0],
                marks,
                is_single_loop: loops.len() == 1,
            });
        }
    }
}
