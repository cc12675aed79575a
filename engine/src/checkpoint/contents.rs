//! The frames that follow a checkpoint's identity. These types are the format: a change to one, or
//! to what a front end's words, atoms or metadata mean, needs a new version and a migration.
//!
//! In order: the [`Position`] and whether fingerprints were used, the model's metadata, for a
//! cluster its codebook, [`StateBlock`]s, the labels and edges if a graph is kept, and for a
//! cluster its queue and where each level starts.

use std::io;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::file::{FileError, Reader, Writer};
use crate::base::budget::{Budget, SpillVec};
use crate::base::progress::Counts;
use crate::base::words::{Word, trimmed};
use crate::graph::{Edge, Graph, LabelId, Labels, StateId};
use crate::liveness::schedule::CheckSchedule;
use crate::model::atoms::{Atom, AtomSet};

const BLOCK_STATES: u32 = 1 << 14;

/// How far the whole search has come.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Position {
    pub generated: u64,
    pub initial: u64,
    pub distinct: u64,
    pub expanded: u64,
    /// The level that is being expanded, and the first state of the next.
    pub level: u32,
    pub level_end: u64,
    pub schedule: CheckSchedule,
}

impl Position {
    pub fn counts(&self) -> Counts {
        Counts {
            generated: self.generated,
            initial: self.initial,
            distinct: self.distinct,
            queued: self.distinct - self.expanded,
            depth: self.level + u32::from(self.distinct > self.level_end),
        }
    }
}

/// Consecutive states. A block without any ends them.
#[derive(Default, Serialize, Deserialize)]
pub struct StateBlock {
    /// What to apply to the codebook before they can be read.
    pub deltas: Vec<Vec<u8>>,
    pub states: Vec<Vec<Word>>,
    /// Only from a cluster, and only if the model has keys.
    pub keys: Vec<Vec<Word>>,
    pub parents: Vec<Option<u32>>,
    /// Only from a cluster: the process that has each parent.
    pub parent_owners: Vec<u8>,
}

impl StateBlock {
    pub fn push(&mut self, state: &[Word], parent: Option<StateId>) {
        self.states.push(trimmed(state).to_vec());
        self.parents.push(parent.map(|parent| parent.0));
    }

    pub fn next(reader: &mut Reader) -> Result<Option<Self>, FileError> {
        Ok(Some(reader.get::<Self>()?).filter(|block| !block.states.is_empty()))
    }
}

pub fn blocks(count: u32) -> impl Iterator<Item = Range<u32>> {
    let starts = (0..count).step_by(BLOCK_STATES as usize);
    starts.map(move |start| start..count.min(start.saturating_add(BLOCK_STATES)))
}

#[derive(Serialize, Deserialize)]
struct GraphHead {
    initial: u32,
    expanded: u32,
    /// The atoms of each label.
    state_labels: Vec<Vec<u32>>,
    edge_labels: Vec<Vec<u32>>,
}

#[derive(Default, Serialize, Deserialize)]
struct EdgeBlock {
    /// Each state's label, and how many edges it has.
    states: Vec<(u32, u32)>,
    /// Each edge's target and label.
    edges: Vec<(u32, u32)>,
    /// Only from a cluster: the process that has each target.
    owners: Vec<u8>,
}

pub fn write_graph(writer: &mut Writer, graph: &Graph, owners: &[u8]) -> io::Result<()> {
    let numbers = |atoms: &AtomSet| atoms.iter().map(|atom| atom.0).collect();
    let expanded = graph.state_count() as u32;
    writer.put(&GraphHead {
        initial: graph.initial.len() as u32,
        expanded,
        state_labels: graph.state_labels.iter().map(numbers).collect(),
        edge_labels: graph.edge_labels.iter().map(numbers).collect(),
    })?;
    for states in blocks(expanded) {
        let mut block = EdgeBlock::default();
        for state in states.map(StateId) {
            let edges = graph.edges(state);
            block
                .states
                .push((graph.label(state).0, edges.len() as u32));
            block
                .edges
                .extend(edges.map(|edge| (edge.target.0, edge.label.0)));
            block
                .owners
                .extend(owners.get(graph.edge_range(state)).unwrap_or_default());
        }
        writer.put(&block)?;
    }
    Ok(())
}

/// Fills an empty graph.
pub fn read_graph(
    reader: &mut Reader,
    graph: &mut Graph,
    budget: &Budget,
    owners: &mut SpillVec<u8>,
) -> Result<(), FileError> {
    let head: GraphHead = reader.get()?;
    let intern = |labels: &mut Labels, all: Vec<Vec<u32>>| {
        for atoms in all {
            labels.intern(&atoms.into_iter().map(Atom).collect());
        }
    };
    intern(&mut graph.state_labels, head.state_labels);
    intern(&mut graph.edge_labels, head.edge_labels);
    graph.initial = (0..head.initial).map(StateId).collect();
    for _ in blocks(head.expanded) {
        if budget.is_tight() {
            graph.move_to(&budget.scratch);
            owners.move_to(&budget.scratch);
        }
        let block: EdgeBlock = reader.get()?;
        let mut edges = block.edges.into_iter().map(|(target, label)| Edge {
            target: StateId(target),
            label: LabelId(label),
        });
        for (label, count) in block.states {
            graph.push_state(LabelId(label), edges.by_ref().take(count as usize));
        }
        owners.extend(block.owners);
    }
    Ok(())
}
