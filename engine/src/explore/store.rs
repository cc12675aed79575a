//! The exact set of visited states, with the parent of each.
//!
//! Invariant: states are numbered by least (parent, step ordinal), as one worker would find them.

use rayon::prelude::*;

use super::chunk::{Candidate, Chunk};
use super::records::Records;
use super::shard::{Fresh, Shard};
use crate::graph::{Edge, Graph, LabelId, StateId};
use crate::model::{ActionId, Word};
use crate::replay::Visited;

const NO_PARENT: u32 = u32::MAX;

/// Below this many steps, waking other threads costs more than it saves.
const PARALLEL_STEPS: usize = 4096;

/// State numbers have 32 bits.
#[derive(Debug, thiserror::Error)]
#[error("the search reached the limit of {} states", u32::MAX)]
pub struct StoreFull;

pub struct Store {
    shards: Vec<Shard>,
    keys: Records,
    /// The first concrete state found for each key, if the model has keys.
    concrete: Option<Records>,
    parents: Vec<u32>,
    numbering: Numbering,
}

impl Store {
    pub fn new(workers: usize, has_keys: bool) -> Self {
        let shards = (workers * 2).next_power_of_two().clamp(4, 256);
        Self {
            shards: (0..shards).map(|_| Shard::default()).collect(),
            keys: Records::default(),
            concrete: has_keys.then(Records::default),
            parents: Vec::new(),
            numbering: Numbering::default(),
        }
    }

    pub fn len(&self) -> u32 {
        self.keys.len() as u32
    }

    pub fn shard_count(&self) -> usize {
        self.shards.len()
    }

    pub fn find(&self, shard: usize, candidate: Candidate<'_>) -> Option<StateId> {
        self.shards[shard].find(candidate, &self.keys).map(StateId)
    }

    /// Adds the batch's new states. A chunk without expansions holds initial states.
    pub fn absorb(&mut self, chunks: &mut [Chunk], keep_edges: bool) -> Result<(), StoreFull> {
        let steps: usize = chunks.iter().map(Chunk::step_count).sum();
        if self.keys.len() + steps >= u32::MAX as usize {
            return Err(StoreFull);
        }
        self.agree_on_width(chunks);
        let (known, keys, chunks) = (self.len(), &self.keys, &*chunks);
        for_each_shard(&mut self.shards, steps, |index, shard| {
            shard.deduplicate(index, chunks, keys, keep_edges);
        });
        self.numbering.assign(known, chunks, &self.shards);
        self.copy_fresh_states(chunks);
        let numbering = &self.numbering;
        for_each_shard(&mut self.shards, steps, |_, shard| {
            shard.renumber(known, |fresh| numbering.number_of(fresh));
        });
        Ok(())
    }

    fn agree_on_width(&mut self, chunks: &mut [Chunk]) {
        for parcel in chunks.iter().flat_map(|chunk| &chunk.parcels) {
            self.keys.fit(parcel.keys.stride());
        }
        for parcel in chunks.iter_mut().flat_map(|chunk| &mut chunk.parcels) {
            parcel.keys.fit(self.keys.stride());
        }
    }

    fn copy_fresh_states(&mut self, chunks: &[Chunk]) {
        self.keys
            .grow(self.shards.iter().map(|shard| shard.fresh.len()).sum());
        for shard in &self.shards {
            let keys = shard.fresh_keys.chunks_exact(self.keys.stride());
            for (fresh, key) in shard.fresh.iter().zip(keys) {
                self.keys.set(self.numbering.number_of(fresh) as usize, key);
            }
        }
        for (index, chunk) in chunks.iter().enumerate() {
            let mut source = 0;
            for ordinal in self.numbering.fresh_ordinals(index) {
                while chunk
                    .expansions
                    .get(source)
                    .is_some_and(|done| done.end <= ordinal)
                {
                    source += 1;
                }
                let is_initial = chunk.expansions.is_empty();
                let parent = chunk.sources.start + source as u32;
                self.parents
                    .push(if is_initial { NO_PARENT } else { parent });
                if let Some(concrete) = &mut self.concrete {
                    concrete.push(chunk.targets.get(ordinal as usize));
                }
            }
        }
    }

    /// For each new state of the batch that was just absorbed, the action that found it.
    pub fn discoverers(&self, chunks: &[Chunk]) -> impl Iterator<Item = ActionId> {
        chunks.iter().enumerate().flat_map(|(index, chunk)| {
            self.numbering
                .fresh_ordinals(index)
                .map(|ordinal| chunk.action_of_step[ordinal as usize])
        })
    }

    /// Adds the states and edges of the batch that was just absorbed with `keep_edges`.
    pub fn record_edges(&self, chunks: &mut [Chunk], graph: &mut Graph) {
        let mut numbers: Vec<_> = self
            .shards
            .iter()
            .map(|shard| shard.numbers.iter())
            .collect();
        for chunk in chunks {
            chunk.state_labels.publish(&mut graph.state_labels);
            chunk.edge_labels.publish(&mut graph.edge_labels);
            let mut start = 0;
            for (source, expansion) in chunk.sources.clone().zip(&chunk.expansions) {
                let steps = start..expansion.end as usize;
                start = steps.end;
                let edges = steps.map(|step| {
                    let number = numbers[chunk.shard_of_step[step] as usize].next();
                    Edge {
                        target: StateId(*number.expect("every step was given a number")),
                        label: chunk.edge_labels.global[chunk.label_of_step[step].0 as usize],
                    }
                });
                let stutter = Edge {
                    target: StateId(source),
                    label: LabelId::EMPTY,
                };
                let label = chunk.state_labels.global[expansion.label.0 as usize];
                graph.push_state(label, edges.chain(expansion.stutters.then_some(stutter)));
            }
        }
    }
}

impl Visited for Store {
    #[inline]
    fn state(&self, state: StateId) -> &[Word] {
        self.concrete
            .as_ref()
            .unwrap_or(&self.keys)
            .get(state.0 as usize)
    }

    fn key(&self, state: StateId) -> &[Word] {
        self.keys.get(state.0 as usize)
    }

    fn parent(&self, state: StateId) -> Option<StateId> {
        Some(self.parents[state.0 as usize])
            .filter(|&parent| parent != NO_PARENT)
            .map(StateId)
    }
}

fn for_each_shard(shards: &mut [Shard], steps: usize, work: impl Fn(usize, &mut Shard) + Sync) {
    if steps < PARALLEL_STEPS {
        shards
            .iter_mut()
            .enumerate()
            .for_each(|(index, shard)| work(index, shard));
    } else {
        shards
            .par_iter_mut()
            .enumerate()
            .for_each(|(index, shard)| work(index, shard));
    }
}

/// One bit for each step of a batch, set where it found a new state. A state's number is its rank.
#[derive(Default)]
struct Numbering {
    bits: Vec<u64>,
    first_word_of_chunk: Vec<usize>,
    first_number_in_word: Vec<u32>,
}

impl Numbering {
    fn assign(&mut self, known: u32, chunks: &[Chunk], shards: &[Shard]) {
        self.bits.clear();
        self.first_word_of_chunk.clear();
        self.first_word_of_chunk.push(0);
        for chunk in chunks {
            self.bits
                .resize(self.bits.len() + chunk.step_count().div_ceil(64), 0);
            self.first_word_of_chunk.push(self.bits.len());
        }
        for fresh in shards.iter().flat_map(|shard| &shard.fresh) {
            let word = self.word_of(fresh);
            self.bits[word] |= 1 << (fresh.ordinal % 64);
        }
        self.first_number_in_word.clear();
        let mut next = known;
        for word in &self.bits {
            self.first_number_in_word.push(next);
            next += word.count_ones();
        }
    }

    #[inline]
    fn word_of(&self, fresh: &Fresh) -> usize {
        self.first_word_of_chunk[fresh.chunk as usize] + fresh.ordinal as usize / 64
    }

    #[inline]
    fn number_of(&self, fresh: &Fresh) -> u32 {
        let word = self.word_of(fresh);
        let earlier = self.bits[word] & ((1 << (fresh.ordinal % 64)) - 1);
        self.first_number_in_word[word] + earlier.count_ones()
    }

    fn fresh_ordinals(&self, chunk: usize) -> impl Iterator<Item = u32> {
        let words = self.first_word_of_chunk[chunk]..self.first_word_of_chunk[chunk + 1];
        self.bits[words]
            .iter()
            .enumerate()
            .flat_map(|(index, &word)| {
                let without_lowest = |bits: &u64| Some(bits & bits.wrapping_sub(1));
                std::iter::successors(Some(word), without_lowest)
                    .take_while(|&bits| bits != 0)
                    .map(move |bits| index as u32 * 64 + bits.trailing_zeros())
            })
    }
}
