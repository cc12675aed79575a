//! Removes the nodes that lie on no accepted cycle from a partitioned graph.
//!
//! This is OWCTY (Černá and Pelánek, SPIN 2003), with two additions. Marks flow forwards, so each
//! node learns those of all edges that lead to it; the condition then rejects the node, or names
//! marks that its edges must avoid, which settles strong fairness. And a colour flows with them,
//! the deepest level of any ancestor. No cycle has two colours, so marks flow only within one, and
//! a long chain of components falls apart at once.
//!
//! That flow is dear, so two cheaper steps come first, and often leave nothing: the condition
//! judges the marks of all edges together, and the nodes that no edge leads to are trimmed.
//!
//! Invariant: the nodes and edges of an accepted cycle are never removed.

mod colouring;
mod trimming;

use smallvec::{SmallVec, smallvec};

use super::node_set::GlobalNodeSet;
use super::partitioned::PartitionedGraph;
use crate::base::words::Word;
use crate::graph::condition::{Condition, Verdict};
use crate::graph::fair_cycle::VerdictCache;
use crate::graph::marks::{MarkedGraph, Rows, add_marks, share_a_mark};
use crate::verdict::ClusterError;

const REMOVED: u32 = 0;
const FIRST_COLOUR: u32 = 1;

pub struct Owcty<'a, G> {
    partitioned: PartitionedGraph<'a, G>,
    judge: VerdictCache<'a>,
    /// The marks that the condition is about.
    relevant: Vec<u64>,
    /// The marks of edges that are removed everywhere.
    forbidden: Vec<u64>,
    /// In ascending order.
    pub alive: Vec<u32>,
    /// Has the live nodes of all processes, and perhaps some that have been removed since.
    alive_anywhere: GlobalNodeSet,
    colours: Vec<u32>,
    /// For each node, those that have reached it, and those of its edges that are removed.
    marks: Rows,
    avoided: Rows,
}

impl<'a, G: MarkedGraph> Owcty<'a, G> {
    pub fn among(
        partitioned: PartitionedGraph<'a, G>,
        nodes: Vec<u32>,
        condition: &'a Condition,
    ) -> Result<Self, ClusterError> {
        let (count, width) = (partitioned.graph.node_count(), partitioned.graph.width());
        let relevant = condition.mentioned(width);
        let forbidden = match condition.judge(&relevant, &[]) {
            Verdict::Avoid(marks) => marks,
            _ => vec![0; width],
        };
        let mut colours = vec![REMOVED; count];
        for &node in &nodes {
            colours[node as usize] = FIRST_COLOUR;
        }
        Ok(Self {
            partitioned,
            judge: VerdictCache::new(condition, width),
            relevant,
            forbidden,
            alive_anywhere: GlobalNodeSet::gather(
                partitioned.cluster,
                partitioned.graph.node_count(),
                nodes.iter().copied(),
            )?,
            alive: nodes,
            colours,
            marks: Rows::new(count, width * 64),
            avoided: Rows::new(count, width * 64),
        })
    }

    /// The cheap steps alone. Says whether any process has a node left.
    pub fn narrow(&mut self) -> Result<bool, ClusterError> {
        loop {
            self.remove_dead_ends()?;
            let marks = self.all_marks()?;
            match self.judge.verdict(&marks, &[]) {
                Verdict::Reject => {
                    self.alive.clear();
                    return Ok(false);
                }
                Verdict::Avoid(marks) => add_marks(&mut self.forbidden, marks),
                Verdict::Accept | Verdict::Choose(_) => return self.trim(),
            }
        }
    }

    /// Those with no edge left to a live node. It may leave new ones.
    fn remove_dead_ends(&mut self) -> Result<(), ClusterError> {
        for (index, &node) in self.alive.iter().enumerate() {
            self.partitioned.look_ahead(&self.alive[index..]);
            let mut edges = self.partitioned.graph.edges(node);
            if edges.all(|edge| self.marks_if_left(node, edge, EdgeFilter::All).is_none()) {
                self.colours[node as usize] = REMOVED;
            }
        }
        self.forget_removed()
    }

    /// The relevant ones on the edges that are left, in all processes.
    fn all_marks(&self) -> Result<Vec<u64>, ClusterError> {
        let mut all = vec![0; self.relevant.len()];
        for (index, &node) in self.alive.iter().enumerate() {
            self.partitioned.look_ahead(&self.alive[index..]);
            self.each_edge(node, EdgeFilter::All, |_, marks| add_marks(&mut all, marks));
        }
        for marks in self.partitioned.cluster.all_gather(&all)? {
            add_marks(&mut all, &marks);
        }
        self.keep_relevant(&mut all);
        Ok(all)
    }

    #[inline(always)]
    fn keep_relevant(&self, marks: &mut [u64]) {
        let words = marks.iter_mut().zip(&self.relevant);
        words.for_each(|(word, relevant)| *word &= relevant);
    }

    /// Goes on until nothing changes, and says whether any process has a node left. If so, some
    /// component meets the condition, unless that leaves a choice between regions.
    pub fn finish(&mut self) -> Result<bool, ClusterError> {
        let cluster = self.partitioned.cluster;
        let mut has_any = self.narrow()?;
        while has_any {
            let before = self.alive.len();
            let has_removed_edges = self.sift()?;
            has_any = self.trim()?;
            if !cluster.any(has_removed_edges || self.alive.len() < before)? {
                break;
            }
        }
        Ok(has_any)
    }

    /// Judges each node by the marks that reach it. Says whether that removed edges.
    fn sift(&mut self) -> Result<bool, ClusterError> {
        colouring::colour(self)?;
        let mut has_removed_edges = false;
        for &node in &self.alive {
            match self.judge.verdict(self.marks.get(node), &[]) {
                Verdict::Reject => self.colours[node as usize] = REMOVED,
                Verdict::Avoid(marks) => {
                    let avoided = self.avoided.get_mut(node as usize);
                    has_removed_edges |= marks
                        .iter()
                        .zip(&*avoided)
                        .any(|(new, old)| new & !old != 0);
                    add_marks(avoided, marks);
                }
                Verdict::Accept | Verdict::Choose(_) => {}
            }
        }
        self.forget_removed()?;
        Ok(has_removed_edges)
    }

    /// Says whether any process has a node left.
    fn trim(&mut self) -> Result<bool, ClusterError> {
        trimming::trim(self)?;
        self.forget_removed()?;
        self.partitioned.cluster.any(!self.alive.is_empty())
    }

    fn forget_removed(&mut self) -> Result<(), ClusterError> {
        self.alive
            .retain(|&node| self.colours[node as usize] != REMOVED);
        self.alive_anywhere = GlobalNodeSet::gather(
            self.partitioned.cluster,
            self.partitioned.graph.node_count(),
            self.alive.iter().copied(),
        )?;
        Ok(())
    }

    /// Visits those that are left, each with its target and its marks.
    #[inline(always)]
    fn each_edge(&self, node: u32, which: EdgeFilter, mut visit: impl FnMut((u8, u32), &'a [u64])) {
        for edge in self.partitioned.graph.edges(node) {
            if let Some(marks) = self.marks_if_left(node, edge, which) {
                visit(self.partitioned.target(edge), marks);
            }
        }
    }

    #[inline(always)]
    fn marks_if_left(&self, node: u32, edge: usize, which: EdgeFilter) -> Option<&'a [u64]> {
        let target @ (owner, index) = self.partitioned.target(edge);
        // The owner is as good as random, so no branch may depend on it.
        let is_loop =
            address(index, owner.into()) == address(node, self.partitioned.cluster.rank as u32);
        let is_wanted = match which {
            EdgeFilter::All => self.alive_anywhere.has(target),
            EdgeFilter::Loops => is_loop,
            EdgeFilter::Others => !is_loop && self.alive_anywhere.has(target),
        };
        if !is_wanted {
            return None;
        }
        let marks = self.partitioned.graph.marks(node, edge);
        let is_removed =
            share_a_mark(marks, &self.forbidden) || share_a_mark(marks, self.avoided.get(node));
        (!is_removed).then_some(marks)
    }

    /// Whether the node's loops by themselves might meet the condition.
    fn may_stay_at(&mut self, node: u32) -> bool {
        let mut loops = SmallVec::<[_; 4]>::new();
        self.each_edge(node, EdgeFilter::Loops, |_, marks| loops.push(marks));
        while !loops.is_empty() {
            let mut marks: SmallVec<[u64; 2]> = smallvec![0; self.relevant.len()];
            loops.iter().for_each(|more| add_marks(&mut marks, more));
            match self.judge.verdict(&marks, &[]) {
                Verdict::Reject => break,
                Verdict::Avoid(avoided) => loops.retain(|marks| !share_a_mark(marks, avoided)),
                Verdict::Accept | Verdict::Choose(_) => return true,
            }
        }
        false
    }
}

#[derive(Clone, Copy)]
enum EdgeFilter {
    All,
    Loops,
    Others,
}

fn address(target: u32, colour: u32) -> Word {
    Word::from(colour) << 32 | Word::from(target)
}

fn recipient(word: Word) -> (u32, u32) {
    (word as u32, (word >> 32) as u32)
}
