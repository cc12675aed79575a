//! A set of nodes from all over a cluster, at one bit for each node of the whole graph.

use crate::base::words::Word;
use crate::cluster::net::Cluster;
use crate::graph::marks::set_mark;
use crate::verdict::ClusterError;

/// With it, a process can tell without a message whether an edge is worth following.
pub struct GlobalNodeSet {
    /// By the nodes' owners.
    bits: Vec<Vec<Word>>,
}

impl GlobalNodeSet {
    /// Each process gives its own members.
    pub fn gather(
        cluster: &Cluster,
        node_count: usize,
        members: impl IntoIterator<Item = u32>,
    ) -> Result<Self, ClusterError> {
        let mut own = vec![0; node_count.div_ceil(64)];
        for node in members {
            set_mark(&mut own, node as usize);
        }
        let (_, bits) = cluster.all_to_all(&(), vec![own; cluster.size])?;
        Ok(Self { bits })
    }

    #[inline(always)]
    pub fn has(&self, (owner, node): (u8, u32)) -> bool {
        let word = self.bits[usize::from(owner)].get(node as usize / 64);
        word.is_some_and(|word| word >> (node % 64) & 1 == 1)
    }

    /// The node must be a member.
    #[inline(always)]
    pub fn remove(&mut self, (owner, node): (u8, u32)) {
        self.bits[usize::from(owner)][node as usize / 64] &= !(1 << (node % 64));
    }
}
