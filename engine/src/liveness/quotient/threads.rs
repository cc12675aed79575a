//! Decides weak and strong fairness on a component whose edges permute the conditions.
//!
//! Following a condition along the edges gives a thread. A spanning tree names each thread after
//! its condition at the root, and every other edge joins threads. The unreduced component meets a
//! condition exactly if some edge meets one of the threads that are joined to it.

use super::annotated::Annotated;
use super::cases::{Conditions, FairnessCondition};
use crate::base::partition::Partition;
use crate::graph::fair_cycle::Accepting;
use crate::graph::marks::{MarkedGraph, Rows, StoredGraph, has_mark, share_a_mark};
use crate::graph::paths::Hop;
use crate::graph::{Labels, StateId};
use crate::model::atoms::Atom;
use crate::model::symmetry::Permutation;

const OUTSIDE: u32 = u32::MAX;

/// What the states and edges of the quotient say about the conditions, which go by number.
pub struct Fairness<'a> {
    annotated: &'a Annotated<'a>,
    conditions: &'a Conditions,
    /// By label.
    enabled: Rows,
    taken: Rows,
    /// What each permutation of an edge does to the conditions.
    renamings: Vec<Permutation>,
}

impl<'a> Fairness<'a> {
    pub fn new(annotated: &'a Annotated<'a>, conditions: &'a Conditions) -> Self {
        let rows = |labels: &Labels, atom: fn(&FairnessCondition) -> Atom| {
            let mut rows = Rows::new(labels.iter().len(), conditions.len());
            for (row, atoms) in labels.iter().enumerate() {
                let shown = conditions.iter().enumerate();
                let shown = shown.filter(|(_, condition)| atoms.contains(atom(condition)));
                shown.for_each(|(index, _)| rows.set(row, index));
            }
            rows
        };
        let renaming = |permutation: &Permutation| {
            let number = |condition: &FairnessCondition| {
                let image = condition.image(annotated.symmetry, permutation);
                let number = conditions.get_index_of(&image);
                number.expect("the group maps the conditions to each other") as u32
            };
            conditions.iter().map(number).collect()
        };
        Self {
            annotated,
            conditions,
            enabled: rows(&annotated.graph.state_labels, |it| it.enabled),
            taken: rows(&annotated.graph.edge_labels, |it| it.taken),
            renamings: annotated.permutations.iter().map(renaming).collect(),
        }
    }
}

/// A graph that lies over the quotient, such as a product.
pub struct Threads<'a> {
    fairness: &'a Fairness<'a>,
    pub graph: &'a StoredGraph,
    /// The state of each node, and the quotient's edge for each edge.
    states: Vec<StateId>,
    origins: Vec<usize>,
    /// Of each node in the component at hand.
    places: Vec<u32>,
}

impl<'a> Threads<'a> {
    pub fn new(
        fairness: &'a Fairness<'a>,
        graph: &'a StoredGraph,
        states: Vec<StateId>,
        origins: Vec<usize>,
    ) -> Self {
        Self {
            fairness,
            graph,
            states,
            origins,
            places: vec![OUTSIDE; graph.node_count()],
        }
    }

    pub fn count(&self) -> usize {
        self.fairness.conditions.len()
    }

    pub fn is_strong(&self, condition: usize) -> bool {
        self.fairness.conditions[condition].is_strong
    }

    pub fn in_quotient(&self, hop: Hop) -> (StateId, usize) {
        (self.states[hop.source as usize], self.origins[hop.edge])
    }

    /// From the conditions at the edge's source to those at its target.
    #[inline]
    pub fn renaming(&self, edge: usize) -> &'a Permutation {
        &self.fairness.renamings[self.fairness.annotated.number(self.origins[edge])]
    }

    #[inline]
    pub fn is_enabled(&self, node: u32, condition: usize) -> bool {
        let graph = self.fairness.annotated.graph;
        let label = graph.label(self.states[node as usize]);
        has_mark(self.fairness.enabled.get(label.0), condition)
    }

    /// Whether a cycle through the edge meets the condition, whatever else it does.
    #[inline]
    pub fn meets(&self, hop: Hop, condition: usize) -> bool {
        let edge = self.fairness.annotated.graph.edge(self.origins[hop.edge]);
        has_mark(self.fairness.taken.get(edge.label.0), condition)
            || !self.is_strong(condition) && !self.is_enabled(hop.source, condition)
    }

    /// `None` if the component is fair. Otherwise its nodes that a fair cycle may still visit.
    pub fn narrow(&mut self, component: &Accepting) -> Option<Vec<u32>> {
        let (nodes, count) = (&component.nodes, self.count());
        if count == 0 {
            return None;
        }
        for (&node, place) in nodes.iter().zip(0..) {
            self.places[node as usize] = place;
        }
        let (threads, is_met) = self.follow(component);
        for &node in nodes.iter() {
            self.places[node as usize] = OUTSIDE;
        }
        // A node where an unmet condition is enabled is of no use. For a weak one that is all.
        let is_usable = |&(&node, threads): &(&u32, &[u32])| {
            let mut unmet = (0..count).filter(|&it| !is_met[threads[it] as usize]);
            !unmet.any(|condition| self.is_enabled(node, condition))
        };
        let usable = nodes.iter().zip(threads.chunks(count)).filter(is_usable);
        let usable = Vec::from_iter(usable.map(|(&node, _)| node));
        let is_hopeless = (0..count).any(|it| !is_met[it] && !self.is_strong(it));
        match is_hopeless {
            true => Some(Vec::new()),
            false => (usable.len() < nodes.len()).then_some(usable),
        }
    }

    /// The thread of each condition at each node, and whether the component meets each thread.
    fn follow(&self, component: &Accepting) -> (Vec<u32>, Vec<bool>) {
        let count = self.count();
        let mut threads = Vec::from_iter(0..count as u32);
        threads.resize(component.nodes.len() * count, OUTSIDE);
        let (mut joined, mut is_met) = (Partition::new(count), vec![false; count]);
        let mut pending = vec![component.nodes[0]];
        while let Some(source) = pending.pop() {
            let from = self.places[source as usize] as usize * count;
            for edge in self.graph.edges(source) {
                let target = self.graph.target(edge);
                let place = self.places.get(target as usize).unwrap_or(&OUTSIDE);
                let marks = self.graph.marks(source, edge);
                if *place == OUTSIDE || share_a_mark(marks, &component.avoided) {
                    continue;
                }
                let to = *place as usize * count;
                let is_new = threads[to] == OUTSIDE;
                pending.extend(is_new.then_some(target));
                for (condition, &renamed) in self.renaming(edge).images().iter().enumerate() {
                    let thread = threads[from + condition];
                    let is_met = &mut is_met[thread as usize];
                    *is_met = *is_met || self.meets(Hop { source, edge }, condition);
                    match is_new {
                        true => threads[to + renamed as usize] = thread,
                        false => joined.join(thread, threads[to + renamed as usize]),
                    }
                }
            }
        }
        let classes = Vec::from_iter((0..count as u32).map(|it| joined.least_of(it) as usize));
        (0..count).for_each(|thread| is_met[classes[thread]] |= is_met[thread]);
        (threads, classes.iter().map(|&it| is_met[it]).collect())
    }
}
