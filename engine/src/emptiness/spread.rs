//! A marked graph whose nodes are spread over a cluster, and messages that flow along its edges.

use super::marks::{MarkedGraph, has_mark};
use super::roster::Roster;
use crate::cluster::{Cluster, Trouble};
use crate::explore::prefetch;
use crate::model::Word;

/// About how many messages a process sends before it looks at those that it has been sent.
const ROUND_MESSAGES: usize = 1 << 17;

const LOOK_AHEAD: usize = 12;

/// This process's nodes. The target of an edge is a number at the edge's home.
pub struct Spread<'a, G> {
    pub cluster: &'a Cluster,
    pub graph: &'a G,
    pub homes: &'a [u8],
    /// Nodes are numbered breadth first, and these are the first of each level.
    pub level_starts: &'a [u32],
}

impl<G> Clone for Spread<'_, G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G> Copy for Spread<'_, G> {}

impl<G: MarkedGraph> Spread<'_, G> {
    #[inline(always)]
    pub fn target(&self, edge: usize) -> (u8, u32) {
        (self.homes[edge], self.graph.target(edge))
    }

    /// To be called with the nodes that come next, each time that one is taken.
    #[inline(always)]
    pub fn look_ahead(&self, next: &[u32]) {
        if let Some(&node) = next.get(LOOK_AHEAD) {
            self.graph.prefetch(node);
            prefetch(self.homes, self.graph.edges(node).start);
        }
    }

    /// For each node, whether it can be reached by an edge with the `opening` mark out of one of
    /// the `sources`, and then along edges without the `closing` one.
    pub fn reachable(
        &self,
        sources: Vec<u32>,
        opening: usize,
        closing: usize,
    ) -> Result<Vec<bool>, Trouble> {
        let count = self.graph.node_count();
        let mut reach = Reach {
            spread: *self,
            untold: Roster::call(*self, 0..count as u32)?,
            sources: Agenda::of(sources),
            opening,
            closing,
            reached: vec![false; count],
            pending: Agenda::default(),
        };
        flood(self.cluster, &mut reach)?;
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
    pub fn to(&mut self, home: u8) -> &mut Vec<Word> {
        self.messages += 1;
        &mut self.runs[usize::from(home)]
    }
}

/// Nodes to be worked on. They come in sorted waves, so that their edges are read in order.
#[derive(Default)]
pub struct Agenda {
    wave: std::vec::IntoIter<u32>,
    later: Vec<u32>,
}

impl Agenda {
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
    pub fn pop(&mut self, spread: Spread<'_, impl MarkedGraph>) -> Option<u32> {
        spread.look_ahead(self.wave.as_slice());
        self.wave.next().or_else(|| {
            self.later.sort_unstable();
            self.wave = std::mem::take(&mut self.later).into_iter();
            self.wave.next()
        })
    }
}

pub trait Flood {
    /// Works until the outbox is full, or nothing is left to do.
    fn send(&mut self, outbox: &mut Outbox);

    fn receive(&mut self, words: &[Word]);
}

/// Goes on until no process has anything to send.
pub fn flood(cluster: &Cluster, work: &mut impl Flood) -> Result<(), Trouble> {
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
        let (have_sent, runs) = cluster.swap(&(outbox.messages > 0), outbox.runs)?;
        if !have_sent.contains(&true) {
            return Ok(());
        }
        runs.iter().for_each(|words| work.receive(words));
    }
}

struct Reach<'a, G> {
    spread: Spread<'a, G>,
    /// The nodes that this process has not yet sent a message to.
    untold: Roster,
    sources: Agenda,
    opening: usize,
    closing: usize,
    reached: Vec<bool>,
    pending: Agenda,
}

impl<G: MarkedGraph> Flood for Reach<'_, G> {
    fn send(&mut self, outbox: &mut Outbox) {
        let (spread, untold) = (self.spread, &mut self.untold);
        let opens = |marks: &[u64]| has_mark(marks, self.opening);
        send_along(spread, &mut self.sources, opens, untold, outbox);
        let goes_on = |marks: &[u64]| !has_mark(marks, self.closing);
        send_along(spread, &mut self.pending, goes_on, untold, outbox);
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
    spread: Spread<'_, G>,
    nodes: &mut Agenda,
    is_taken: impl Fn(&[u64]) -> bool,
    untold: &mut Roster,
    outbox: &mut Outbox,
) {
    while outbox.has_room()
        && let Some(source) = nodes.pop(spread)
    {
        for edge in spread.graph.edges(source) {
            let target = spread.target(edge);
            if is_taken(spread.graph.marks(source, edge)) && untold.has(target) {
                untold.remove(target);
                outbox.to(target.0).push(target.1.into());
            }
        }
    }
}
