//! Topological sorting across a cluster.

use super::{EdgeFilter, Owcty, REMOVED, address, recipient};
use crate::base::words::Word;
use crate::cluster::liveness::partitioned::{Outbox, Propagation, Worklist, propagate};
use crate::graph::marks::MarkedGraph;
use crate::verdict::ClusterError;

/// Takes the colour, over and over, from the nodes that no other of their colour leads to.
pub fn trim(graph: &mut Owcty<'_, impl MarkedGraph>) -> Result<(), ClusterError> {
    let cluster = graph.partitioned.cluster;
    let mut trimming = Trimming {
        in_degrees: vec![0; graph.colours.len()],
        pending: Worklist::of(graph.alive.clone()),
        is_removing: false,
        graph,
    };
    propagate(cluster, &mut trimming)?;
    let is_source = |node: &&u32| trimming.in_degrees[**node as usize] == 0;
    let sources = trimming.graph.alive.iter().filter(is_source);
    trimming.pending = Worklist::of(sources.copied().collect());
    trimming.is_removing = true;
    propagate(cluster, &mut trimming)
}

/// First counts the edges into each node, and then counts them down.
struct Trimming<'e, 'a, G> {
    graph: &'e mut Owcty<'a, G>,
    in_degrees: Vec<u32>,
    pending: Worklist,
    is_removing: bool,
}

impl<G: MarkedGraph> Propagation for Trimming<'_, '_, G> {
    fn send(&mut self, outbox: &mut Outbox) {
        while outbox.has_room()
            && let Some(node) = self.pending.pop(self.graph.partitioned)
        {
            let colour = self.graph.colours[node as usize];
            // A node that stays for its loops is on no other cycle, so it keeps no successor alive.
            if self.is_removing && !self.graph.may_stay_at(node) {
                self.graph.colours[node as usize] = REMOVED;
            }
            self.graph
                .each_edge(node, EdgeFilter::Others, |(owner, target), _| {
                    outbox.to(owner).push(address(target, colour));
                });
        }
    }

    fn receive(&mut self, words: &[Word]) {
        for (node, colour) in words.iter().copied().map(recipient) {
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
