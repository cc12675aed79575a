//! Splits part of a graph into strongly connected components, gathering their marks on the way.
//!
//! Invariant: each entry of the root stack holds the marks of all edges merged into its partial
//! component. This is Dijkstra's algorithm as in Renault et al., LPAR 2013. All stacks are on the
//! heap, because one path can be millions of states long.

use super::marks::{MarkedGraph, add_marks, share_a_mark};

/// Outside the part being split, or in a component that is complete.
const CLOSED: u32 = 0;
const UNSEEN: u32 = u32::MAX;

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

pub struct Splitter<'g, G> {
    graph: &'g G,
    width: usize,
    /// For each node [`CLOSED`], [`UNSEEN`] or its place in `live`, counted from 1.
    places: Vec<u32>,
    live: Vec<u32>,
    path: Vec<Frame>,
    roots: Vec<Root<'g>>,
    root_marks: Vec<u64>,
}

impl<'g, G: MarkedGraph> Splitter<'g, G> {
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
        }
    }

    /// Visits the components that `nodes` form without the edges that have an `avoided` mark.
    pub fn split(&mut self, nodes: &[u32], avoided: &[u64], mut visit: impl FnMut(Component<'_>)) {
        for &node in nodes {
            self.places[node as usize] = UNSEEN;
        }
        // Most edges lead to higher numbers, so from the back the search stays shallow and local.
        for &node in nodes.iter().rev() {
            if self.places[node as usize] == UNSEEN {
                self.enter(node, &[]);
                while let Some(frame) = self.path.pop() {
                    self.advance(frame, avoided, &mut visit);
                }
            }
        }
    }

    #[inline]
    fn enter(&mut self, node: u32, entry: &'g [u64]) {
        self.live.push(node);
        let place = self.live.len() as u32;
        self.places[node as usize] = place;
        self.roots.push(Root {
            place,
            edge_count: 0,
            entry,
        });
        self.root_marks
            .resize(self.root_marks.len() + self.width, 0);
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
            let target = self.graph.target(edge);
            let place = self.places.get(target as usize).copied().unwrap_or(CLOSED);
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
                return self.enter(target, marks);
            }
            self.close_cycle(place, marks);
        }
        self.leave(node, visit);
    }

    /// Merges all partial components from the one that holds `place` upwards.
    #[inline]
    fn close_cycle(&mut self, place: u32, marks: &[u64]) {
        let mut new_edges = 1;
        while let Some(merged) = self.roots.pop_if(|root| root.place > place) {
            let top = self.roots.len() * self.width;
            let (below, above) = self.root_marks.split_at_mut(top);
            add_marks(&mut below[top - self.width..], above);
            add_marks(&mut below[top - self.width..], merged.entry);
            self.root_marks.truncate(top);
            new_edges = 2;
        }
        let top = self.roots.len() - 1;
        self.roots[top].edge_count = self.roots[top].edge_count.saturating_add(new_edges);
        add_marks(&mut self.root_marks[top * self.width..], marks);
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
        for member in self.live.drain(first_node..) {
            self.places[member as usize] = CLOSED;
        }
        self.root_marks.truncate(first_word);
    }
}
