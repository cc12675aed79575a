//! Nested depth-first search, as a check on the searches by components.
//!
//! The graph is degeneralised on the fly: a node is paired with the number of marks that have
//! been seen in order, and the pair is accepting when that is all of them. The inner search from
//! an accepting pair starts when the outer one leaves it, and no pair is entered by two of them.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::fair_cycle::Accepting;
use super::marks::{MarkedGraph, has_mark, set_mark};

/// A node, and how many marks have been seen.
type Pair = (u32, usize);

/// Finds the nodes of a cycle that has all the `marks` and can be reached from `starts`.
pub fn nested_search(
    graph: &impl MarkedGraph,
    starts: &[u32],
    marks: Range<usize>,
) -> Option<Accepting> {
    let (mut outer, mut inner) = (Walk::new(graph, &marks), Walk::new(graph, &marks));
    for &start in starts {
        outer.enter((start, 0));
        while let Some(event) = outer.step() {
            let Event::Left(seed @ (_, level)) = event else {
                continue;
            };
            if level == marks.len() && inner.returns_to(seed) {
                let mut all = vec![0; graph.width()];
                marks.clone().for_each(|mark| set_mark(&mut all, mark));
                let nodes = inner.path.iter().map(|&((node, _), _)| node).collect();
                return Some(Accepting {
                    nodes,
                    avoided: vec![0; graph.width()],
                    marks: all,
                });
            }
        }
    }
    None
}

enum Event {
    Reached(Pair),
    Left(Pair),
}

struct Walk<'a, G> {
    graph: &'a G,
    marks: &'a Range<usize>,
    seen: FxHashSet<Pair>,
    path: Vec<(Pair, Range<usize>)>,
}

impl<'a, G: MarkedGraph> Walk<'a, G> {
    fn new(graph: &'a G, marks: &'a Range<usize>) -> Self {
        Self {
            graph,
            marks,
            seen: FxHashSet::default(),
            path: Vec::new(),
        }
    }

    fn enter(&mut self, pair: Pair) {
        if (pair.0 as usize) < self.graph.node_count() && self.seen.insert(pair) {
            self.path.push((pair, self.graph.edges(pair.0)));
        }
    }

    fn step(&mut self) -> Option<Event> {
        let &mut ((node, level), ref mut edges) = self.path.last_mut()?;
        let Some(edge) = edges.next() else {
            self.path.pop();
            return Some(Event::Left((node, level)));
        };
        let level = if level == self.marks.len() { 0 } else { level };
        let row = self.graph.marks(node, edge);
        let gained = self
            .marks
            .clone()
            .skip(level)
            .take_while(|&mark| has_mark(row, mark));
        let target = (self.graph.target(edge), level + gained.count());
        self.enter(target);
        Some(Event::Reached(target))
    }

    /// If true, the path is a cycle through `seed`.
    fn returns_to(&mut self, seed: Pair) -> bool {
        self.enter(seed);
        let mut events = std::iter::from_fn(|| self.step());
        events.any(|event| matches!(event, Event::Reached(pair) if pair == seed))
    }
}
