//! Carry a model's steps into chunks.

use rustc_hash::FxHashSet;

use super::chunk::{Chunk, Expansion};
use super::store::Store;
use crate::base::budget::Stop;
use crate::base::progress::{Counts, Progress};
use crate::base::words::{Word, trimmed};
use crate::model::atoms::AtomSet;
use crate::model::batch::Expanded;
use crate::model::{Sink, Step};

/// Initial states are absorbed in batches of this size, since there may be millions.
const INITIAL_BATCH: usize = 1 << 16;

/// The level that is being expanded.
#[derive(Clone, Copy, Default)]
pub struct Level {
    pub number: u32,
    /// The first state of the next level.
    pub end: u32,
}

/// The new keys that are on their way to the store, as far as a model has asked about them.
#[derive(Default)]
pub struct Discoveries(FxHashSet<Vec<Word>>);

impl Discoveries {
    /// Returns whether it is new.
    pub fn add(&mut self, key: &[Word], store: &Store) -> bool {
        store.find_key(key).is_none() && self.0.insert(trimmed(key).to_vec())
    }
}

pub struct StepSink<'a> {
    pub chunk: &'a mut Chunk,
    pub store: &'a Store,
    pub level: Level,
    pub keep_edges: bool,
    pub keep_actions: bool,
    pub expansion: Expansion,
    /// Those of the search before the chunk's first state.
    pub counts: Counts,
    pub discoveries: Discoveries,
}

impl StepSink<'_> {
    pub fn take_batch(&mut self, batch: &Expanded<'_>) {
        if !batch.keys.is_empty() || self.keep_actions || self.keep_edges == batch.atoms.is_empty()
        {
            for state in 0..batch.ends.len() {
                batch.send(state, self);
                self.finish_state();
            }
            return;
        }
        let (first, chunk) = (self.chunk.step_count() as u32, &mut *self.chunk);
        chunk.push_all(batch.targets, batch.steps);
        chunk.withheld += batch.withheld.iter().map(|&it| u64::from(it)).sum::<u64>();
        if self.keep_edges {
            let label = |&place: &u32| chunk.edge_labels.intern(&batch.atoms[place as usize]);
            chunk.label_of_step.extend(batch.steps.iter().map(label));
            chunk.stutter_count += batch.ends.len();
        }
        let expansion = |(state, &end): (usize, &u32)| {
            let label = batch
                .atoms
                .get(state)
                .map(|it| chunk.state_labels.intern(it));
            Expansion {
                end: first + end,
                label: label.unwrap_or_default(),
                stutters: self.keep_edges,
            }
        };
        (chunk.expansions).extend(batch.ends.iter().enumerate().map(expansion));
    }

    #[inline]
    pub fn finish_state(&mut self) {
        let end = self.chunk.step_count() as u32;
        self.chunk.stutter_count += usize::from(self.expansion.stutters);
        self.chunk.expansions.push(Expansion {
            end,
            ..std::mem::take(&mut self.expansion)
        });
    }
}

impl Sink for StepSink<'_> {
    #[inline]
    fn label(&mut self, atoms: &AtomSet) {
        self.expansion.label = self.chunk.state_labels.intern(atoms);
    }

    #[inline(always)]
    fn step(&mut self, step: Step<'_>) {
        self.chunk.push(step);
        if self.keep_actions {
            self.chunk.action_of_step.push(step.action);
        }
        if self.keep_edges {
            let label = self.chunk.edge_labels.intern(step.atoms);
            self.chunk.label_of_step.push(label);
        }
    }

    fn stutter(&mut self) {
        self.expansion.stutters = true;
    }

    fn withheld(&mut self, count: u64) {
        self.chunk.withheld += count;
    }

    fn needs_all_steps(&mut self) -> bool {
        let first = self
            .chunk
            .expansions
            .last()
            .map_or(0, |previous| previous.end);
        self.chunk
            .candidates_since(first)
            .any(|(shard, candidate)| {
                self.store
                    .find(shard, candidate)
                    .is_some_and(|state| state.0 < self.level.end)
            })
    }

    fn level(&self) -> u32 {
        self.level.number
    }

    fn counts(&self) -> Counts {
        Counts {
            queued: self.counts.queued - 1,
            ..self.counts
        }
    }

    fn discovers(&mut self, key: &[Word]) -> bool {
        self.discoveries.add(key, self.store)
    }
}

pub struct InitialSink<'a> {
    chunk: Chunk,
    store: &'a mut Store,
    progress: &'a Progress,
    generated: u64,
    stop: Option<Stop>,
    discoveries: Discoveries,
}

impl<'a> InitialSink<'a> {
    pub fn new(store: &'a mut Store, progress: &'a Progress) -> Self {
        let mut chunk = Chunk::default();
        chunk.reset(0..0, store.shard_count());
        Self {
            chunk,
            store,
            progress,
            generated: 0,
            stop: None,
            discoveries: Discoveries::default(),
        }
    }

    /// Returns how many states were generated.
    pub fn finish(mut self) -> Result<u64, Stop> {
        self.flush();
        self.stop.map_or(Ok(self.generated), Err)
    }

    fn flush(&mut self) {
        if self.stop.is_none() {
            self.store.spill_if_tight();
            self.stop = self
                .store
                .absorb(std::slice::from_mut(&mut self.chunk), false)
                .err();
        }
        self.chunk.reset(0..0, self.store.shard_count());
        self.discoveries.0.clear();
        self.progress.update(|status| {
            status.counts.generated = self.generated;
            status.counts.distinct = self.store.len().into();
            status.counts.queued = status.counts.distinct;
        });
    }
}

impl Sink for InitialSink<'_> {
    fn label(&mut self, _: &AtomSet) {}

    fn step(&mut self, step: Step<'_>) {
        self.generated += 1;
        self.chunk.push(step);
        if self.chunk.step_count() == INITIAL_BATCH {
            self.flush();
        }
    }

    fn stutter(&mut self) {}

    fn withheld(&mut self, count: u64) {
        self.generated += count;
    }

    fn level(&self) -> u32 {
        0
    }

    fn discovers(&mut self, key: &[Word]) -> bool {
        self.discoveries.add(key, self.store)
    }
}
