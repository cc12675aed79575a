//! Splits part of a graph into strongly connected components, gathering their marks on the way.
//!
//! Invariant: each entry of the root stack holds the marks of all edges merged into its partial
//! component. This is Dijkstra's algorithm as in Renault et al., LPAR 2013. All stacks are on the
//! heap, because one path can be millions of states long.
//!
//! In a giant component a depth-first search misses the cache at every step. So once a partial
//! component has grown large, most of the rest is found by sweeping over the nodes in order.
//! And once the search has strayed through many nodes on no cycle, such nodes are trimmed.

mod forward_backward;
mod interior;
mod trim;

use self::forward_backward::round_trips;
use self::interior::Interior;
use self::trim::trim;
use super::marks::{MarkedGraph, add_marks, share_a_mark};

/// Outside the part being split, or in a component that is complete.
const CLOSED: u32 = 0;
const UNSEEN: u32 = u32::MAX;

/// A partial component is large from this many nodes on, and one in this many of those to split.
const LARGE_SIZE: usize = 1 << 12;
const LARGE_SHARE: usize = 128;

/// Sweeps are given up after one that absorbs fewer than one in this many of the nodes.
const WORTHWHILE_SHARE: usize = 32;

/// At each multiple of this depth the search first follows the edges that close cycles. Otherwise
/// it could visit a whole component before it knew any large part of it.
const LOOK_BACK_DEPTH: usize = 8;

/// A component with at least one edge.
pub struct Component<'a> {
    pub nodes: &'a [u32],
    pub marks: &'a [u64],
    /// Whether it has only one edge, and so no smaller cycle.
    pub is_single_loop: bool,
}

struct Frame {
    next_edge: usize,
    edges_left: u32,
    node: u32,
}

struct Root<'g> {
    place: u32,
    /// Saturates: all that matters is whether there are none, one or more.
    edge_count: u32,
    /// The marks of the edge by which the search came here.
    entry: &'g [u64],
}

pub struct SccFinder<'g, G> {
    graph: &'g G,
    width: usize,
    /// For each node [`CLOSED`], [`UNSEEN`] or its place in `live`, counted from 1.
    places: Vec<u32>,
    live: Vec<u32>,
    path: Vec<Frame>,
    roots: Vec<Root<'g>>,
    root_marks: Vec<u64>,
    /// How many nodes the search went down to, only to find each a component of its own.
    strays: usize,
}

impl<'g, G: MarkedGraph> SccFinder<'g, G> {
    pub fn new(graph: &'g G) -> Self {
        let (live, path, roots, root_marks) = Default::default();
        let places = vec![CLOSED; graph.node_count()];
        Self {
            graph,
            width: graph.width(),
            places,
            live,
            path,
            roots,
            root_marks,
            strays: 0,
        }
    }

    /// Visits the components that `nodes` form without the edges that have an `avoided` mark.
    pub fn split(&mut self, nodes: &[u32], avoided: &[u64], visit: impl FnMut(Component<'_>)) {
        let large = LARGE_SIZE.max(nodes.len() / LARGE_SHARE);
        self.split_sweeping_from(large, nodes, avoided, visit);
    }

    fn split_sweeping_from(
        &mut self,
        mut large: usize,
        nodes: &[u32],
        avoided: &[u64],
        mut visit: impl FnMut(Component<'_>),
    ) {
        for &node in nodes {
            self.places[node as usize] = UNSEEN;
        }
        self.strays = 0;
        let mut has_peeled = false;
        // Most edges lead to higher numbers, so from the back the search stays shallow and local.
        for &node in nodes.iter().rev() {
            if self.places[node as usize] != UNSEEN || self.close_alone(node, avoided, &mut visit) {
                continue;
            }
            self.enter(node, &[]);
            let mut swept_place = 0;
            while let Some(root) = self.roots.last() {
                let members = &self.live[root.place as usize - 1..];
                if members.len() >= large && root.place > swept_place {
                    swept_place = root.place;
                    if self.absorb(swept_place, nodes, avoided) < nodes.len() / WORTHWHILE_SHARE {
                        large = usize::MAX;
                    }
                }
                let frame = self.path.pop().expect("each root is on the path");
                self.advance(frame, avoided, &mut visit);
            }
            if !has_peeled && self.strays >= large {
                has_peeled = true;
                self.trim(nodes, avoided, &mut visit);
            }
        }
    }

    /// Closes a node whose edges, loops aside, all lead to closed ones. No node may be live.
    #[inline(always)]
    fn close_alone(
        &mut self,
        node: u32,
        avoided: &[u64],
        visit: &mut impl FnMut(Component<'_>),
    ) -> bool {
        let (mut open, mut loops, mut last_loop) = (0, 0, 0);
        self.places[node as usize] = CLOSED;
        for edge in self.graph.edges(node) {
            let is_loop = self.graph.target(edge) == node;
            open |= self.place_of_target(edge);
            loops += u32::from(is_loop);
            last_loop = std::hint::select_unpredictable(is_loop, edge, last_loop);
        }
        if open != CLOSED || loops > 1 {
            self.places[node as usize] = UNSEEN;
            return false;
        }
        let marks = (loops == 1).then(|| self.graph.marks(node, last_loop));
        if let Some(marks) = marks.filter(|marks| !share_a_mark(marks, avoided)) {
            visit(Component {
                nodes: &[node],
                marks,
                is_single_loop: true,
            });
        }
        true
    }

    /// Closes the unseen nodes that no cycle leads to. No node may be live.
    #[cold]
    fn trim(&mut self, nodes: &[u32], avoided: &[u64], visit: impl FnMut(Component<'_>)) {
        trim(self.graph, nodes, avoided, &mut self.places, visit);
        for &node in nodes {
            if self.places[node as usize] != CLOSED {
                self.places[node as usize] = UNSEEN;
            }
        }
    }

    /// Adds unseen nodes that are known to belong to the topmost partial component, whose root
    /// is at `place`, and returns how many. Only the edges that lead out of it are left to follow.
    #[cold]
    fn absorb(&mut self, place: u32, nodes: &[u32], avoided: &[u64]) -> usize {
        let unseen = nodes
            .iter()
            .copied()
            .filter(|&node| self.places[node as usize] == UNSEEN);
        let members = &self.live[place as usize - 1..];
        let absorbed = round_trips(self.graph, members, unseen.collect(), avoided);
        for &node in absorbed.iter().rev() {
            self.live.push(node);
            self.places[node as usize] = self.live.len() as u32;
        }
        for interior in Interior::of(self.graph, &absorbed, (&self.places, place), avoided)
            .iter()
            .rev()
        {
            // An absorbed node lies on a cycle with another, so there are two edges at least.
            (0..2).for_each(|_| self.close_cycle(place, &interior.marks));
            interior
                .exits
                .iter()
                .rev()
                .for_each(|&node| self.push_frame(node));
        }
        absorbed.len()
    }

    #[inline]
    fn enter(&mut self, node: u32, entry: &'g [u64]) {
        self.make_live(node);
        let place = self.live.len() as u32;
        self.roots.push(Root {
            place,
            edge_count: 0,
            entry,
        });
        self.root_marks
            .resize(self.root_marks.len() + self.width, 0);
    }

    fn look_back(&mut self, node: u32, avoided: &[u64]) {
        for edge in self.graph.edges(node) {
            let (place, marks) = (self.place_of_target(edge), self.graph.marks(node, edge));
            let is_earlier = place != CLOSED && place < self.places[node as usize];
            if is_earlier && !share_a_mark(marks, avoided) {
                self.close_cycle(place, marks);
            }
        }
    }

    #[inline]
    fn place_of_target(&self, edge: usize) -> u32 {
        self.places
            .get(self.graph.target(edge) as usize)
            .copied()
            .unwrap_or(CLOSED)
    }

    #[inline]
    fn make_live(&mut self, node: u32) {
        self.live.push(node);
        self.places[node as usize] = self.live.len() as u32;
        self.push_frame(node);
    }

    #[inline]
    fn push_frame(&mut self, node: u32) {
        let edges = self.graph.edges(node);
        self.path.push(Frame {
            next_edge: edges.start,
            edges_left: edges.len() as u32,
            node,
        });
    }

    /// Follows a node's edges until one leads somewhere new, or else leaves the node.
    #[inline]
    fn advance(&mut self, frame: Frame, avoided: &[u64], visit: &mut impl FnMut(Component<'_>)) {
        let Frame {
            next_edge,
            edges_left,
            node,
        } = frame;
        let end = next_edge + edges_left as usize;
        for edge in next_edge..end {
            let place = self.place_of_target(edge);
            if place == CLOSED {
                continue;
            }
            let marks = self.graph.marks(node, edge);
            if share_a_mark(marks, avoided) {
                continue;
            }
            if place == UNSEEN {
                let edges_left = (end - edge - 1) as u32;
                self.path.push(Frame {
                    next_edge: edge + 1,
                    edges_left,
                    node,
                });
                let target = self.graph.target(edge);
                self.enter(target, marks);
                if self.path.len().is_multiple_of(LOOK_BACK_DEPTH) {
                    self.look_back(target, avoided);
                }
                return;
            }
            self.close_cycle(place, marks);
        }
        self.leave(node, visit);
    }

    /// Adds an edge to the partial component that holds `place`, which absorbs all those above.
    #[inline(always)]
    fn close_cycle(&mut self, place: u32, marks: &[u64]) {
        while self.roots[self.roots.len() - 1].place > place {
            self.merge_top_roots();
        }
        let top = self.roots.len() - 1;
        self.roots[top].edge_count = self.roots[top].edge_count.saturating_add(1);
        add_marks(&mut self.root_marks[top * self.width..], marks);
    }

    fn merge_top_roots(&mut self) {
        let merged = self.roots.pop().expect("there are two roots");
        let top = self.roots.len() - 1;
        self.roots[top].edge_count = self.roots[top].edge_count.saturating_add(1);
        let (kept, above) = self.root_marks[top * self.width..].split_at_mut(self.width);
        add_marks(kept, above);
        add_marks(kept, merged.entry);
        self.root_marks.truncate(self.roots.len() * self.width);
    }

    #[inline]
    fn leave(&mut self, node: u32, visit: &mut impl FnMut(Component<'_>)) {
        let place = self.places[node as usize];
        let Some(root) = self.roots.pop_if(|root| root.place == place) else {
            return;
        };
        let (first_node, first_word) = (place as usize - 1, self.roots.len() * self.width);
        if root.edge_count > 0 {
            visit(Component {
                nodes: &self.live[first_node..],
                marks: &self.root_marks[first_word..],
                is_single_loop: root.edge_count == 1,
            });
        }
        self.strays += usize::from(first_node > 0 && first_node + 1 == self.live.len());
        for member in self.live.drain(first_node..) {
            self.places[member as usize] = CLOSED;
        }
        self.root_marks.truncate(first_word);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::graph::marks::{MarkedEdge, Rows, StoredGraph};

    const MARKS: u32 = 128;
    const AVOIDED: [u64; 2] = [0xff, 0xff];

    /// A component's nodes, its marks, and whether it is a single loop.
    type Summary = (BTreeSet<u32>, u128, bool);

    fn as_number(row: &[u64]) -> u128 {
        u128::from(row[0]) | u128::from(row[1]) << 64
    }

    fn summary(component: Component<'_>) -> Summary {
        let members = component.nodes.iter().copied().collect();
        (
            members,
            as_number(component.marks),
            component.is_single_loop,
        )
    }

    /// Each edge has one mark, and some lead out of the graph.
    fn random_graph(random: &mut SmallRng) -> StoredGraph {
        let mut rows = Rows::new(MARKS as usize, MARKS as usize);
        (0..MARKS as usize).for_each(|mark| rows.set(mark, mark));
        let mut graph = StoredGraph {
            first_edge: vec![0],
            edges: Vec::new(),
            rows,
        };
        let node_count = random.random_range(1..30);
        for _ in 0..node_count {
            for _ in 0..random.random_range(1..4) {
                let target = random.random_range(0..=node_count);
                graph.edges.push(MarkedEdge {
                    target,
                    row: random.random_range(0..MARKS),
                });
            }
            graph.first_edge.push(graph.edges.len());
        }
        graph
    }

    fn by_transitive_closure(graph: &StoredGraph, nodes: &[u32]) -> BTreeSet<Summary> {
        let edges = nodes.iter().flat_map(|&from| {
            let describe =
                move |edge| (from, graph.target(edge), as_number(graph.marks(from, edge)));
            graph.edges(from).map(describe)
        });
        let edges: Vec<_> = edges
            .filter(|&(_, _, marks)| marks & as_number(&AVOIDED) == 0)
            .collect();
        let mut reaches = [0_u32; 32];
        for _ in nodes {
            for &(from, to, _) in &edges {
                reaches[from as usize] |= 1 << to | reaches[to as usize];
            }
        }
        let leads = |from: u32, to: u32| reaches[from as usize] >> to & 1 == 1;
        let summary = |&node: &u32| {
            let inside = |other: u32| leads(node, other) && leads(other, node);
            let inner = edges
                .iter()
                .filter(|&&(from, to, _)| inside(from) && inside(to));
            let marks = inner.clone().fold(0, |all, edge| all | edge.2);
            (
                inner.clone().map(|edge| edge.0).collect(),
                marks,
                inner.count() == 1,
            )
        };
        nodes
            .iter()
            .filter(|&&node| leads(node, node))
            .map(summary)
            .collect()
    }

    #[test]
    fn trimming_removes_just_the_nodes_that_no_cycle_leads_to() {
        for seed in 0..2_000 {
            let mut random = SmallRng::seed_from_u64(seed);
            let graph = random_graph(&mut random);
            let all = Vec::from_iter(0..graph.node_count() as u32);
            let mut left: BTreeSet<u32> = all.iter().copied().collect();
            left.retain(|_| random.random_ratio(3, 4));
            let nodes = Vec::from_iter(left.iter().copied());
            let mut counts = Vec::from_iter(all.iter().map(|it| u32::from(left.contains(it))));
            let mut found = BTreeSet::new();
            trim(&graph, &all, &AVOIDED, &mut counts, |component| {
                assert!(found.insert(summary(component)), "seed {seed}");
            });

            let leads = |from: u32, to: u32| {
                let is_usable = |&edge: &usize| !share_a_mark(graph.marks(from, edge), &AVOIDED);
                let mut usable = graph.edges(from).filter(is_usable);
                from != to && usable.any(|edge| graph.target(edge) == to)
            };
            while let Some(&free) = left
                .iter()
                .find(|&&to| !left.iter().any(|&it| leads(it, to)))
            {
                left.remove(&free);
            }
            let kept = all
                .into_iter()
                .filter(|&node| counts[node as usize] != CLOSED);
            assert_eq!(BTreeSet::from_iter(kept), left, "seed {seed}");
            let mut removed = by_transitive_closure(&graph, &nodes);
            removed.retain(|component| component.0.is_disjoint(&left));
            assert_eq!(found, removed, "seed {seed}");
        }
    }

    #[test]
    fn components_agree_with_the_transitive_closure_with_and_without_short_cuts() {
        for seed in 0..2_000 {
            let mut random = SmallRng::seed_from_u64(seed);
            let graph = random_graph(&mut random);
            let mut finder = SccFinder::new(&graph);
            for large in [1, 2, 4, usize::MAX] {
                let nodes = (0..graph.node_count() as u32).filter(|_| random.random_ratio(9, 10));
                let nodes: Vec<u32> = nodes.collect();
                let mut found = BTreeSet::new();
                finder.split_sweeping_from(large, &nodes, &AVOIDED, |component| {
                    assert!(found.insert(summary(component)), "seed {seed}");
                });
                assert_eq!(found, by_transitive_closure(&graph, &nodes), "seed {seed}");
            }
        }
    }
}
