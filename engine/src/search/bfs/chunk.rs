//! What a run of consecutive states generated, sorted into one batch per shard of the store.

use std::ops::Range;

use super::labels::LocalLabels;
use super::records::Records;
use super::table::tag_of;
use crate::base::words::{Word, hash_state, trimmed, with_width};
use crate::graph::LabelId;
use crate::model::batch::States;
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

impl<'a> Candidate<'a> {
    #[inline(always)]
    pub fn of(record: &'a [Word]) -> Self {
        Self {
            tag: record[0] as u32,
            ordinal: (record[0] >> 32) as u32,
            key: &record[1..],
        }
    }
}

#[derive(Default)]
pub struct ShardBatch {
    /// A record for each candidate: a word with its ordinal above its tag, and then its key.
    pub words: Vec<Word>,
    pub key_width: usize,
}

impl ShardBatch {
    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Candidate<'_>> + ExactSizeIterator {
        self.words
            .chunks_exact(1 + self.key_width)
            .map(Candidate::of)
    }

    /// The key must have the batch's width.
    #[inline(always)]
    fn push(&mut self, Candidate { tag, ordinal, key }: Candidate<'_>) {
        let head = Word::from(ordinal) << 32 | Word::from(tag);
        self.words
            .extend(std::iter::once(head).chain(key.iter().copied()));
    }

    fn push_padded(&mut self, candidate: Candidate<'_>) {
        let key = trimmed(candidate.key);
        self.fit(key.len());
        self.push(Candidate { key, ..candidate });
        self.words
            .extend(std::iter::repeat_n(0, self.key_width - key.len()));
    }

    pub fn fit(&mut self, key_width: usize) {
        if key_width > self.key_width {
            let words = Vec::new();
            let narrow = std::mem::replace(self, Self { words, key_width });
            narrow.iter().for_each(|it| self.push_padded(it));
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
        self.batches.iter_mut().for_each(|it| it.words.clear());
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
        with_width(
            key.len(),
            #[inline(always)]
            |width| {
                let ordinal = self.step_count() as u32;
                let shard = place(&mut self.batches, &key[..width], ordinal);
                self.shard_of_step.push(shard);
            },
        );
        if step.key.is_some() {
            self.targets.push(step.target);
        }
    }

    /// Pushes a step without a key to each of the `chosen` states.
    pub fn push_all(&mut self, states: States<'_>, chosen: &[u32]) {
        let first = self.step_count();
        self.shard_of_step.resize(first + chosen.len(), 0);
        let (shards, batches) = (&mut self.shard_of_step[first..], &mut self.batches[..]);
        with_width(
            states.width,
            #[inline(always)]
            |width| {
                let states = States { width, ..states };
                for (nth, (shard, &state)) in shards.iter_mut().zip(chosen).enumerate() {
                    *shard = place(batches, states.get(state as usize), (first + nth) as u32);
                }
            },
        );
    }

    /// The candidates from `first` on, each with its shard, in no particular order.
    pub fn candidates_since(&self, first: u32) -> impl Iterator<Item = (usize, Candidate<'_>)> {
        self.shard_of_step[first as usize..]
            .iter()
            .flat_map(move |&shard| {
                let newest_first = self.batches[shard as usize].iter().rev();
                newest_first
                    .take_while(move |candidate| candidate.ordinal >= first)
                    .map(move |candidate| (shard as usize, candidate))
            })
    }
}

/// Returns the shard in whose batch it has put the key.
#[inline(always)]
fn place(batches: &mut [ShardBatch], key: &[Word], ordinal: u32) -> u8 {
    let (shard, tag) = route(key, batches.len());
    let (batch, candidate) = (&mut batches[shard], Candidate { tag, ordinal, key });
    match key.len() == batch.key_width {
        true => batch.push(candidate),
        false => batch.push_padded(candidate),
    }
    shard as u8
}
