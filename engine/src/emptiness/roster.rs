//! A set of nodes from all over a cluster, at one bit for each node of the whole graph.

use super::marks::{MarkedGraph, set_mark};
use super::spread::Spread;
use crate::cluster::Trouble;
use crate::model::Word;

/// With it, a process can tell without a message whether an edge is worth following.
pub struct Roster {
    /// By the nodes' homes.
    bits: Vec<Vec<Word>>,
}

impl Roster {
    /// Each process gives its own members.
    pub fn call(
        spread: Spread<'_, impl MarkedGraph>,
        members: impl IntoIterator<Item = u32>,
    ) -> Result<Self, Trouble> {
        let mut own = vec![0; spread.graph.node_count().div_ceil(64)];
        for node in members {
            set_mark(&mut own, node as usize);
        }
        let (_, bits) = spread.cluster.swap(&(), vec![own; spread.cluster.size])?;
        Ok(Self { bits })
    }

    #[inline(always)]
    pub fn has(&self, (home, node): (u8, u32)) -> bool {
        let word = self.bits[usize::from(home)].get(node as usize / 64);
        word.is_some_and(|word| word >> (node % 64) & 1 == 1)
    }

    /// The node must be a member.
    #[inline(always)]
    pub fn remove(&mut self, (home, node): (u8, u32)) {
        self.bits[usize::from(home)][node as usize / 64] &= !(1 << (node % 64));
    }
}
