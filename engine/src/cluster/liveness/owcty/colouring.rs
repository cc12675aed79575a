//! The flow of colours and marks along the edges that are left.

use std::collections::BTreeMap;

use super::{EdgeFilter, Owcty, REMOVED, address, recipient};
use crate::base::words::Word;
use crate::cluster::liveness::partitioned::{Outbox, Propagation, propagate};
use crate::graph::marks::{MarkedGraph, add_marks};
use crate::verdict::ClusterError;

/// Gives each live node the deepest colour that reaches it, and the marks that come with that.
pub fn colour(graph: &mut Owcty<'_, impl MarkedGraph>) -> Result<(), ClusterError> {
    let (cluster, starts) = (graph.partitioned.cluster, graph.partitioned.level_starts);
    for &node in &graph.alive {
        graph.colours[node as usize] = starts.partition_point(|&start| start <= node) as u32;
        graph.marks.get_mut(node as usize).fill(0);
    }
    let mut colouring = Colouring {
        seeds: graph.alive.len(),
        is_met: vec![false; graph.colours.len()],
        waiting: BTreeMap::new(),
        graph,
    };
    propagate(cluster, &mut colouring)
}

/// Any order gives the same result. Passing on the deepest colours and the most marks first means
/// that few nodes have to be passed twice.
struct Colouring<'e, 'a, G> {
    graph: &'e mut Owcty<'a, G>,
    /// How many of the nodes, from the first, have yet to be looked at as a source of colour.
    seeds: usize,
    is_met: Vec<bool>,
    waiting: BTreeMap<Priority, Vec<u32>>,
}

/// A colour, and a number of marks.
type Priority = (u32, u32);

impl<G: MarkedGraph> Colouring<'_, '_, G> {
    fn priority(&self, node: u32) -> Priority {
        let marks = self
            .graph
            .marks
            .get(node)
            .iter()
            .map(|word| word.count_ones());
        (self.graph.colours[node as usize], marks.sum())
    }

    fn next_node(&mut self) -> Option<u32> {
        loop {
            let seed = self
                .seeds
                .checked_sub(1)
                .map(|index| self.graph.alive[index]);
            if seed.is_some_and(|seed| self.is_met[seed as usize]) {
                self.seeds -= 1;
                continue;
            }
            let seed_colour = seed.map_or(REMOVED, |seed| self.graph.colours[seed as usize]);
            let Some(mut nodes) = self
                .waiting
                .last_entry()
                .filter(|it| it.key().0 >= seed_colour)
            else {
                return seed.inspect(|&seed| self.is_met[seed as usize] = true);
            };
            let (priority, node) = (*nodes.key(), nodes.get_mut().pop());
            match node {
                None => drop(nodes.remove()),
                // Otherwise it has gained more since, and waits elsewhere too.
                Some(node) if self.priority(node) == priority => return Some(node),
                Some(_) => {}
            }
        }
    }
}

impl<G: MarkedGraph> Propagation for Colouring<'_, '_, G> {
    fn send(&mut self, outbox: &mut Outbox) {
        let mut own = vec![0; self.graph.relevant.len()];
        while outbox.has_room()
            && let Some(node) = self.next_node()
        {
            let graph = &mut *self.graph;
            own.copy_from_slice(graph.marks.get(node));
            graph.each_edge(node, EdgeFilter::Loops, |_, marks| {
                add_marks(&mut own, marks)
            });
            graph.keep_relevant(&mut own);
            graph.marks.get_mut(node as usize).copy_from_slice(&own);
            let colour = graph.colours[node as usize];
            graph.each_edge(node, EdgeFilter::Others, |(owner, target), marks| {
                let words = outbox.to(owner);
                words.push(address(target, colour));
                let parts = own.iter().zip(marks).zip(&graph.relevant);
                words.extend(parts.map(|((own, marks), relevant)| own | marks & relevant));
            });
        }
    }

    fn receive(&mut self, words: &[Word]) {
        for message in words.chunks_exact(1 + self.graph.relevant.len()) {
            let ((node, colour), marks) = (recipient(message[0]), &message[1..]);
            let known = self.graph.colours.get_mut(node as usize);
            let Some(known) = known.filter(|known| (REMOVED + 1..=colour).contains(*known)) else {
                continue;
            };
            let own = self.graph.marks.get_mut(node as usize);
            if std::mem::replace(known, colour) < colour {
                own.fill(0);
            } else if marks.iter().zip(&*own).all(|(new, old)| new & !old == 0) {
                continue;
            }
            add_marks(own, marks);
            self.is_met[node as usize] = true;
            self.waiting
                .entry(self.priority(node))
                .or_default()
                .push(node);
        }
    }
}
