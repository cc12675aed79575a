//! Short paths and cycles, by breadth-first searches.

use super::condition::Condition;
use super::fair_cycle::Accepting;
use super::marks::{MarkedGraph, add_marks, share_a_mark};

/// An edge, with the node that it leaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hop {
    pub source: u32,
    pub edge: usize,
}

/// For each node, whether it can be reached from `starts`.
pub fn reachable(graph: &impl MarkedGraph, starts: &[u32]) -> Vec<bool> {
    let mut reached = vec![false; graph.node_count()];
    starts
        .iter()
        .for_each(|&start| reached[start as usize] = true);
    // One pass in order reads memory in order. Nodes that it has passed are caught up on at once.
    let mut pending = Vec::new();
    for cursor in 0..graph.node_count() as u32 {
        pending.extend(reached[cursor as usize].then_some(cursor));
        while let Some(source) = pending.pop() {
            for edge in graph.edges(source) {
                let target = graph.target(edge);
                if reached.get(target as usize) == Some(&false) {
                    reached[target as usize] = true;
                    pending.extend((target < cursor).then_some(target));
                }
            }
        }
    }
    reached
}

/// A shortest path from one of `starts` into a component that they reach, and where it ends.
pub fn stem_to(graph: &impl MarkedGraph, starts: &[u32], goal: &Accepting) -> (Vec<Hop>, u32) {
    let inside = membership(graph, goal);
    if let Some(&start) = starts.iter().find(|&&start| inside(start)) {
        return (Vec::new(), start);
    }
    let stem = Paths::new(graph).shortest(starts, |_| true, |hop| inside(graph.target(hop.edge)));
    let end = graph.target(stem[stem.len() - 1].edge);
    (stem, end)
}

/// A cycle from `start` that meets the condition. It heads for the nearest mark that helps, and
/// for home as soon as no other is needed.
pub fn accepted_cycle(
    graph: &impl MarkedGraph,
    component: &Accepting,
    condition: &Condition,
    start: u32,
) -> Vec<Hop> {
    let marks = |hop: Hop| graph.marks(hop.source, hop.edge);
    let inside = membership(graph, component);
    let usable =
        |hop: Hop| inside(graph.target(hop.edge)) && !share_a_mark(marks(hop), &component.avoided);
    let unavoidable = |source: u32| {
        let hops = graph.edges(source).map(|edge| Hop { source, edge });
        let mut shared = vec![u64::MAX; graph.width()];
        for hop in hops.filter(|&hop| usable(hop)) {
            shared
                .iter_mut()
                .zip(marks(hop))
                .for_each(|(word, marks)| *word &= marks);
        }
        shared
    };
    let mut paths = Paths::new(graph);
    let mut cycle: Vec<Hop> = Vec::new();
    let mut seen = vec![0; graph.width()];
    loop {
        let here = cycle.last().map_or(start, |hop| graph.target(hop.edge));
        add_marks(&mut seen, &unavoidable(here));
        let leg = if !condition.is_met_by(&seen) {
            let wanted = condition.wanted(&component.marks, &seen);
            let mut leg = paths.shortest(&[here], usable, |hop| share_a_mark(marks(hop), &wanted));
            // If any way onwards has the mark, the next leg may choose the way.
            leg.pop_if(|last| share_a_mark(&unavoidable(last.source), &wanted));
            leg
        } else if here != start || cycle.is_empty() {
            paths.shortest(&[here], usable, |hop| graph.target(hop.edge) == start)
        } else {
            return cycle;
        };
        leg.iter().for_each(|&hop| add_marks(&mut seen, marks(hop)));
        cycle.extend(leg);
    }
}

fn membership(graph: &impl MarkedGraph, component: &Accepting) -> impl Fn(u32) -> bool {
    let mut inside = vec![false; graph.node_count()];
    component
        .nodes
        .iter()
        .for_each(|&node| inside[node as usize] = true);
    move |node| inside.get(node as usize) == Some(&true)
}

struct Visit {
    node: u32,
    /// The earlier visit from which the node was reached, and by which edge.
    origin: Option<(u32, usize)>,
}

struct Paths<'a, G> {
    graph: &'a G,
    seen: Vec<bool>,
    visits: Vec<Visit>,
}

impl<'a, G: MarkedGraph> Paths<'a, G> {
    fn new(graph: &'a G) -> Self {
        Self {
            graph,
            seen: vec![false; graph.node_count()],
            visits: Vec::new(),
        }
    }

    /// A shortest path of usable edges that ends with a goal edge. There must be one.
    fn shortest(
        &mut self,
        starts: &[u32],
        usable: impl Fn(Hop) -> bool,
        is_goal: impl Fn(Hop) -> bool,
    ) -> Vec<Hop> {
        for visit in self.visits.drain(..) {
            self.seen[visit.node as usize] = false;
        }
        starts
            .iter()
            .for_each(|&node| self.visit(Visit { node, origin: None }));
        let mut head = 0;
        while let Some(&Visit { node: source, .. }) = self.visits.get(head as usize) {
            for edge in self
                .graph
                .edges(source)
                .filter(|&edge| usable(Hop { source, edge }))
            {
                if is_goal(Hop { source, edge }) {
                    return self.path_ending_with((head, edge));
                }
                self.visit(Visit {
                    node: self.graph.target(edge),
                    origin: Some((head, edge)),
                });
            }
            head += 1;
        }
        unreachable!("an accepting component is reachable, connected and has its marks")
    }

    fn visit(&mut self, visit: Visit) {
        if let Some(seen @ false) = self.seen.get_mut(visit.node as usize) {
            *seen = true;
            self.visits.push(visit);
        }
    }

    fn path_ending_with(&self, last: (u32, usize)) -> Vec<Hop> {
        let visit = |index: u32| &self.visits[index as usize];
        let steps = std::iter::successors(Some(last), |&(index, _)| visit(index).origin);
        let mut path: Vec<Hop> = steps
            .map(|(index, edge)| Hop {
                source: visit(index).node,
                edge,
            })
            .collect();
        path.reverse();
        path
    }
}
