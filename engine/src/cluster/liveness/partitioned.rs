//! A marked graph that is partitioned over a cluster, and messages that flow along its edges.

use super::node_set::GlobalNodeSet;
use crate::base::memory::prefetch;
use crate::base::words::Word;
use crate::cluster::net::Cluster;
use crate::graph::marks::{MarkedGraph, has_mark};
use crate::verdict::ClusterError;

/// About how many messages a process sends before it looks at those that it has been sent.
const ROUND_MESSAGES: usize = 1 << 17;

const LOOK_AHEAD: usize = 12;

/// This process's nodes. The target of an edge is a number at the edge's owner.
pub struct PartitionedGraph<'a, G> {
    pub cluster: &'a Cluster,
    pub graph: &'a G,
    pub owners: &'a [u8],
    /// Nodes are numbered breadth first, and these are the first of each level.
    pub level_starts: &'a [u32],
}

impl<G> Clone for PartitionedGraph<'_, G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G> Copy for PartitionedGraph<'_, G> {}

impl<G: MarkedGraph> PartitionedGraph<'_, G> {
    #[inline(always)]
    pub fn target(&self, edge: usize) -> (u8, u32) {
        (self.owners[edge], self.graph.target(edge))
    }

    /// To be called with the nodes that come next, each time that one is taken.
    #[inline(always)]
    pub fn look_ahead(&self, next: &[u32]) {
        if let Some(&node) = next.get(LOOK_AHEAD) {
            self.graph.prefetch(node);
            prefetch(self.owners, self.graph.edges(node).start);
        }
    }

    /// For each node, whether it can be reached by an edge with the `opening` mark out of one of
    /// the `sources`, and then along edges without the `closing` one.
    pub fn reachable(
        &self,
        sources: Vec<u32>,
        opening: usize,
        closing: usize,
    ) -> Result<Vec<bool>, ClusterError> {
        let count = self.graph.node_count();
        let mut reach = Reach {
            partitioned: *self,
            unnotified: GlobalNodeSet::gather(self.cluster, count, 0..count as u32)?,
            sources: Worklist::of(sources),
            opening,
            closing,
            reached: vec![false; count],
            pending: Worklist::default(),
        };
        propagate(self.cluster, &mut reach)?;
        Ok(reach.reached)
    }
}

pub struct Outbox {
    /// For each process.
    pub runs: Vec<Vec<Word>>,
    messages: usize,
}

impl Outbox {
    pub fn new(cluster: &Cluster) -> Self {
        Self {
            runs: vec![Vec::new(); cluster.size],
            messages: 0,
        }
    }

    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.messages < ROUND_MESSAGES
    }

    /// Where the words of one message go.
    #[inline(always)]
    pub fn to(&mut self, owner: u8) -> &mut Vec<Word> {
        self.messages += 1;
        &mut self.runs[usize::from(owner)]
    }
}

/// Nodes to be worked on. They come in sorted waves, so that their edges are read in order.
#[derive(Default)]
pub struct Worklist {
    wave: std::vec::IntoIter<u32>,
    later: Vec<u32>,
}

impl Worklist {
    pub fn of(later: Vec<u32>) -> Self {
        Self {
            later,
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn push(&mut self, node: u32) {
        self.later.push(node);
    }

    #[inline(always)]
    pub fn pop(&mut self, partitioned: PartitionedGraph<'_, impl MarkedGraph>) -> Option<u32> {
        partitioned.look_ahead(self.wave.as_slice());
        self.wave.next().or_else(|| {
            self.later.sort_unstable();
            self.wave = std::mem::take(&mut self.later).into_iter();
            self.wave.next()
        })
    }
}

pub trait Propagation {
    /// Works until the outbox is full, or nothing is left to do.
    fn send(&mut self, outbox: &mut Outbox);

    fn receive(&mut self, words: &[Word]);
}

/// Goes on until no process has anything to send.
pub fn propagate(cluster: &Cluster, work: &mut impl Propagation) -> Result<(), ClusterError> {
    loop {
        let mut outbox = Outbox::new(cluster);
        loop {
            work.send(&mut outbox);
            // Its own messages need not wait for an exchange.
            let own = &mut outbox.runs[cluster.rank];
            if own.is_empty() {
                break;
            }
            work.receive(own);
            own.clear();
        }
        let (have_sent, runs) = cluster.all_to_all(&(outbox.messages > 0), outbox.runs)?;
        if !have_sent.contains(&true) {
            return Ok(());
        }
        runs.iter().for_each(|words| work.receive(words));
    }
}

struct Reach<'a, G> {
    partitioned: PartitionedGraph<'a, G>,
    /// The nodes that this process has not yet sent a message to.
    unnotified: GlobalNodeSet,
    sources: Worklist,
    opening: usize,
    closing: usize,
    reached: Vec<bool>,
    pending: Worklist,
}

impl<G: MarkedGraph> Propagation for Reach<'_, G> {
    fn send(&mut self, outbox: &mut Outbox) {
        let (partitioned, unnotified) = (self.partitioned, &mut self.unnotified);
        let opens = |marks: &[u64]| has_mark(marks, self.opening);
        send_along(partitioned, &mut self.sources, opens, unnotified, outbox);
        let goes_on = |marks: &[u64]| !has_mark(marks, self.closing);
        send_along(partitioned, &mut self.pending, goes_on, unnotified, outbox);
    }

    fn receive(&mut self, words: &[Word]) {
        for &node in words {
            if let Some(is_reached @ false) = self.reached.get_mut(node as usize) {
                *is_reached = true;
                self.pending.push(node as u32);
            }
        }
    }
}

fn send_along<G: MarkedGraph>(
    partitioned: PartitionedGraph<'_, G>,
    nodes: &mut Worklist,
    is_taken: impl Fn(&[u64]) -> bool,
    unnotified: &mut GlobalNodeSet,
    outbox: &mut Outbox,
) {
    while outbox.has_room()
        && let Some(source) = nodes.pop(partitioned)
    {
        for edge in partitioned.graph.edges(source) {
            let target = partitioned.target(edge);
            if is_taken(partitioned.graph.marks(source, edge)) && unnotified.has(target) {
                unnotified.remove(target);
                outbox.to(target.0).push(target.1.into());
            }
        }
    }
}
