//! Topological sorting across a cluster.

use super::{Elimination, REMOVED, Which, address, addressee};
use crate::cluster::Trouble;
use crate::emptiness::marks::MarkedGraph;
use crate::emptiness::spread::{Agenda, Flood, Outbox, flood};
use crate::model::Word;

/// Takes the colour, over and over, from the nodes that no other of their colour leads to.
pub fn trim(graph: &mut Elimination<'_, impl MarkedGraph>) -> Result<(), Trouble> {
    let cluster = graph.spread.cluster;
    let mut trimming = Trimming {
        in_degrees: vec![0; graph.colours.len()],
        pending: Agenda::of(graph.alive.clone()),
        is_removing: false,
        graph,
    };
    flood(cluster, &mut trimming)?;
    let is_source = |node: &&u32| trimming.in_degrees[**node as usize] == 0;
    let sources = trimming.graph.alive.iter().filter(is_source);
    trimming.pending = Agenda::of(sources.copied().collect());
    trimming.is_removing = true;
    flood(cluster, &mut trimming)
}

/// First counts the edges into each node, and then counts them down.
struct Trimming<'e, 'a, G> {
    graph: &'e mut Elimination<'a, G>,
    in_degrees: Vec<u32>,
    pending: Agenda,
    is_removing: bool,
}

impl<G: MarkedGraph> Flood for Trimming<'_, '_, G> {
    fn send(&mut self, outbox: &mut Outbox) {
        while outbox.has_room()
            && let Some(node) = self.pending.pop(self.graph.spread)
        {
            let colour = self.graph.colours[node as usize];
            // A node that stays for its loops is on no other cycle, so it keeps no successor alive.
            if self.is_removing && !self.graph.may_stay_at(node) {
                self.graph.colours[node as usize] = REMOVED;
            }
            self.graph
                .each_edge(node, Which::Others, |(home, target), _| {
                    outbox.to(home).push(address(target, colour));
                });
        }
    }

    fn receive(&mut self, words: &[Word]) {
        for (node, colour) in words.iter().copied().map(addressee) {
            if self.graph.colours.get(node as usize) != Some(&colour) {
                continue;
            }
            let in_degree = &mut self.in_degrees[node as usize];
            if self.is_removing {
                *in_degree -= 1;
                if *in_degree == 0 {
                    self.pending.push(node);
                }
            } else {
                *in_degree += 1;
            }
        }
    }
}
