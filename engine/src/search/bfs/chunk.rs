//! What a run of consecutive states generated, sorted into one batch per shard of the store.

use std::ops::Range;

use super::records::Records;
use super::table::tag_of;
use crate::base::words::{Word, hash_state};
use crate::graph::{LabelId, Labels};
use crate::model::{ActionId, Step};

/// A key's shard, of a number that is a power of two, and its tag there.
#[inline(always)]
pub fn route(key: &[Word], shards: usize) -> (usize, u32) {
    let hash = hash_state(key);
    (hash as usize & (shards - 1), tag_of(hash))
}

/// A generated state on its way to the store.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub tag: u32,
    /// Its place among the chunk's steps.
    pub ordinal: u32,
    pub key: &'a [Word],
}

#[derive(Default)]
pub struct ShardBatch {
    /// Each candidate's tag and ordinal.
    pub heads: Vec<(u32, u32)>,
    pub keys: Records,
}

impl ShardBatch {
    #[inline]
    pub fn len(&self) -> usize {
        self.heads.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Candidate<'_> {
        let (tag, ordinal) = self.heads[index];
        Candidate {
            tag,
            ordinal,
            key: self.keys.get(index),
        }
    }
}

/// One expanded state.
#[derive(Clone, Copy, Default)]
pub struct Expansion {
    /// The ordinal after its last step.
    pub end: u32,
    pub label: LabelId,
    pub stutters: bool,
}

/// Labels under numbers of the chunk's own, so that workers share nothing while they generate.
#[derive(Default)]
pub struct LocalLabels {
    pub local: Labels,
    pub global: Vec<LabelId>,
}

impl LocalLabels {
    pub fn publish(&mut self, shared: &mut Labels) {
        for index in self.global.len()..self.local.iter().len() {
            self.global
                .push(shared.intern(self.local.get(LabelId(index as u32))));
        }
    }
}

/// Aligned so that neighbouring chunks, which other threads fill, share no cache line.
#[derive(Default)]
#[repr(align(128))]
pub struct Chunk {
    pub sources: Range<u32>,
    pub expansions: Vec<Expansion>,
    pub batches: Vec<ShardBatch>,
    pub shard_of_step: Vec<u8>,
    /// The concrete targets, where they differ from the keys.
    pub targets: Records,
    pub label_of_step: Vec<LabelId>,
    pub action_of_step: Vec<ActionId>,
    pub state_labels: LocalLabels,
    pub edge_labels: LocalLabels,
    pub stutter_count: usize,
    pub withheld: u64,
}

impl Chunk {
    pub fn reset(&mut self, sources: Range<u32>, shards: usize) {
        self.sources = sources;
        self.expansions.clear();
        self.batches.resize_with(shards, ShardBatch::default);
        for batch in &mut self.batches {
            batch.heads.clear();
            batch.keys.clear();
        }
        self.shard_of_step.clear();
        self.targets.clear();
        self.label_of_step.clear();
        self.action_of_step.clear();
        self.stutter_count = 0;
        self.withheld = 0;
    }

    #[inline]
    pub fn step_count(&self) -> usize {
        self.shard_of_step.len()
    }

    #[inline(always)]
    pub fn push(&mut self, step: Step<'_>) {
        let key = step.key.unwrap_or(step.target);
        let (shard, tag) = route(key, self.batches.len());
        let head = (tag, self.step_count() as u32);
        let batch = &mut self.batches[shard];
        batch.heads.push(head);
        batch.keys.push(key);
        self.shard_of_step.push(shard as u8);
        if step.key.is_some() {
            self.targets.push(step.target);
        }
    }

    /// The candidates from `first` on, each with its shard, in no particular order.
    pub fn candidates_since(&self, first: u32) -> impl Iterator<Item = (usize, Candidate<'_>)> {
        self.shard_of_step[first as usize..]
            .iter()
            .flat_map(move |&shard| {
                let batch = &self.batches[shard as usize];
                let newest_first = (0..batch.len()).rev().map(|index| batch.get(index));
                newest_first
                    .take_while(move |candidate| candidate.ordinal >= first)
                    .map(move |candidate| (shard as usize, candidate))
            })
    }
}
