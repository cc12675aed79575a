//! The set of visited states, with the parent of each.
//!
//! Invariant: states are numbered by least (parent, step ordinal), as one worker would find them.

use std::ops::Range;
use std::sync::Arc;

use super::arrivals::{NO_PARENT, Places};
use super::chunk::{Candidate, Chunk, route};
use super::edges;
use super::numbering::Numbering;
use super::records::Records;
use super::shard::{Discriminator, Shard};
use super::table::Load;
use crate::base::budget::{Budget, SpillVec, Stop};
use crate::base::encoding::DecodeError;
use crate::base::parallel::for_each_if;
use crate::base::words::{Word, check_bits};
use crate::checkpoint::FileError;
use crate::checkpoint::contents::StateBlock;
use crate::graph::{Graph, StateId};
use crate::model::atoms::AtomSet;
use crate::model::batch::States;
use crate::model::{ActionId, Model, Step};
use crate::verdict::replay::Visited;

/// Below this many steps for each shard, sharing the work costs more than it saves.
const PARALLEL_STEPS: usize = 48;
/// A table smaller than this grows without a look at the budget.
const NOTABLE_BYTES: usize = 1 << 20;

const STREAMED_STATES: u32 = 1 << 19;

/// How a state is known to have been seen.
enum Comparison {
    Exact,
    /// With the check bits of each state.
    NumberedFingerprints(Vec<u32>),
    Fingerprints,
}

impl Comparison {
    fn discriminator(&self) -> Discriminator<'_> {
        match self {
            Self::Exact => Discriminator::Keys,
            Self::NumberedFingerprints(checks) => Discriminator::Checks(checks),
            Self::Fingerprints => Discriminator::ChecksInTable,
        }
    }
}

pub struct Store {
    shards: Vec<Shard>,
    keys: Records,
    /// The first concrete state found for each key, if the model has keys.
    concrete: Option<Records>,
    parents: SpillVec<u32>,
    numbering: Numbering,
    comparison: Comparison,
    budget: Arc<Budget>,
    /// How many states there were when their pages were last released.
    released: u32,
}

impl Store {
    pub fn for_model(model: &impl Model, keep_edges: bool, budget: Arc<Budget>) -> Self {
        // Whether anyone will ask which state a step leads to.
        let needs_numbers = keep_edges || model.may_offer_ample_steps();
        let comparison = match (budget.allowance.uses_fingerprints, needs_numbers) {
            (false, _) => Comparison::Exact,
            (true, true) => Comparison::NumberedFingerprints(Vec::new()),
            (true, false) => Comparison::Fingerprints,
        };
        let shards = (rayon::current_num_threads() * 2)
            .next_power_of_two()
            .clamp(4, 128);
        Self {
            shards: (0..shards).map(|_| Shard::default()).collect(),
            keys: Records::default(),
            concrete: model.has_keys().then(Records::default),
            parents: SpillVec::default(),
            numbering: Numbering::default(),
            comparison,
            budget,
            released: 0,
        }
    }

    /// Moves the states to disk if they belong there, and says whether they do.
    pub fn spill_if_tight(&mut self) -> bool {
        // With fingerprints, only the queue's two ends are ever read or written.
        let is_streaming = self.budget.allowance.uses_fingerprints
            && self.len() - self.released >= STREAMED_STATES;
        if !is_streaming && !self.budget.is_tight() {
            return false;
        }
        let scratch = &self.budget.scratch;
        self.keys.move_to(scratch);
        self.concrete
            .iter_mut()
            .for_each(|states| states.move_to(scratch));
        self.parents.move_to(scratch);
        if is_streaming {
            scratch.release_pages();
            self.released = self.len();
        }
        true
    }

    pub fn len(&self) -> u32 {
        self.keys.len() as u32
    }

    pub fn states(&self, numbers: Range<u32>) -> States<'_> {
        let all = self.concrete.as_ref().unwrap_or(&self.keys);
        all.states(numbers.start as usize..numbers.end as usize)
    }

    pub fn shard_count(&self) -> usize {
        self.shards.len()
    }

    pub fn find(&self, shard: usize, candidate: Candidate<'_>) -> Option<StateId> {
        self.shards[shard]
            .find(candidate, &self.keys, self.comparison.discriminator())
            .map(StateId)
    }

    pub fn find_key(&self, key: &[Word]) -> Option<StateId> {
        let (shard, tag) = route(key, self.shards.len());
        self.find(
            shard,
            Candidate {
                tag,
                ordinal: 0,
                key,
            },
        )
    }

    /// Adds saved states, which must all be new.
    pub fn restore(&mut self, block: &StateBlock) -> Result<(), FileError> {
        let (mut chunk, atoms) = (Chunk::default(), AtomSet::new());
        chunk.reset(0..0, self.shards.len());
        for (index, target) in block.states.iter().enumerate() {
            let key = block.keys.get(index).map(Vec::as_slice);
            chunk.push(Step {
                target,
                key,
                action: ActionId::default(),
                atoms: &atoms,
            });
        }
        let known = self.keys.len();
        self.absorb(&mut [chunk], false).map_err(FileError::Size)?;
        if self.keys.len() - known != block.parents.len() {
            return Err(DecodeError::Malformed.into());
        }
        self.set_latest_parents(&block.parents);
        Ok(())
    }

    /// For states that came in chunks without expansions.
    pub fn set_latest_parents(&mut self, parents: &[Option<u32>]) {
        let first = self.parents.len() - parents.len();
        for (place, parent) in self.parents[first..].iter_mut().zip(parents) {
            *place = parent.unwrap_or(NO_PARENT);
        }
    }

    /// Adds the batch's new states. A chunk without expansions holds initial states.
    pub fn absorb(&mut self, chunks: &mut [Chunk], keep_edges: bool) -> Result<(), Stop> {
        let steps: usize = chunks.iter().map(Chunk::step_count).sum();
        if self.keys.len() + steps >= u32::MAX as usize {
            return Err(Stop::States);
        }
        self.reserve(chunks)?;
        self.agree_on_width(chunks);
        let is_wide = self.is_wide(steps);
        let (known, keys, chunks) = (self.len(), &self.keys, &*chunks);
        let evidence = self.comparison.discriminator();
        for_each_if(is_wide, &mut self.shards, |index, shard| {
            let batches = chunks.iter().map(|chunk| &chunk.batches[index]);
            shard.deduplicate(batches, keys, evidence, keep_edges);
        });
        self.numbering.assign(known, chunks, &self.shards);
        self.copy_fresh_states(chunks, is_wide);
        self.prepare_growth((self.len() - known) as usize);
        match &mut self.comparison {
            Comparison::Exact => {}
            Comparison::NumberedFingerprints(checks) => {
                let fresh = known as usize..self.keys.len();
                checks.extend(fresh.map(|state| check_bits(self.keys.get(state))));
            }
            Comparison::Fingerprints => return Ok(()),
        }
        let numbering = &self.numbering;
        for_each_if(is_wide, &mut self.shards, |_, shard| {
            shard.renumber(known, |fresh| numbering.number_of(fresh));
        });
        Ok(())
    }

    fn is_wide(&self, steps: usize) -> bool {
        steps >= PARALLEL_STEPS * self.shards.len()
    }

    /// Makes room in the tables: all at once, or one by one if memory is tight.
    fn reserve(&mut self, chunks: &[Chunk]) -> Result<(), Stop> {
        let is_frugal = self.budget.is_tight() || self.budget.allowance.uses_fingerprints;
        let load = if is_frugal { Load::FRUGAL } else { Load::FAST };
        let needed = |(index, shard): (usize, &Shard)| {
            let arriving = chunks.iter().map(|chunk| chunk.batches[index].iter().len());
            shard.table.len() + arriving.sum::<usize>()
        };
        // All follow the fullest, so that they grow in the same batch, side by side.
        let entries = self
            .shards
            .iter()
            .enumerate()
            .map(needed)
            .fold(0, usize::max);
        let bytes = |shard: &Shard, load| shard.table.bytes_to_reserve(entries, load);
        let total: usize = self.shards.iter().filter_map(|it| bytes(it, load)).sum();
        if total == 0 {
            return Ok(());
        }
        let fits = |bytes| bytes < NOTABLE_BYTES || self.budget.has_room_for(bytes);
        if fits(total) && !self.budget.is_tight() {
            for_each_if(self.is_wide(entries), &mut self.shards, |_, shard| {
                shard.table.reserve(entries, load)
            });
            return Ok(());
        }
        for shard in &mut self.shards {
            if !bytes(shard, Load::FRUGAL).is_none_or(fits) {
                return Err(Stop::Memory);
            }
            shard.table.reserve(entries, Load::FRUGAL);
        }
        Ok(())
    }

    fn prepare_growth(&self, gained: usize) {
        self.keys.prepare_growth(gained);
        if let Some(concrete) = &self.concrete {
            concrete.prepare_growth(gained);
        }
        self.parents.prepare_growth(gained);
    }

    fn agree_on_width(&mut self, chunks: &mut [Chunk]) {
        for batch in chunks.iter().flat_map(|chunk| &chunk.batches) {
            self.keys.fit(batch.key_width);
        }
        for batch in chunks.iter_mut().flat_map(|chunk| &mut chunk.batches) {
            batch.fit(self.keys.stride());
        }
        if let Some(concrete) = &mut self.concrete {
            chunks
                .iter()
                .for_each(|it| concrete.fit(it.targets.stride()));
        }
    }

    fn copy_fresh_states(&mut self, chunks: &[Chunk], is_wide: bool) {
        let known = self.keys.len();
        let count = self.shards.iter().map(|shard| shard.fresh.len()).sum();
        let (key_width, mut keys) = (self.keys.stride(), self.keys.grow(count));
        let (concrete_width, mut concrete) = match &mut self.concrete {
            Some(states) => (states.stride(), states.grow(count)),
            None => (0, Default::default()),
        };
        self.parents.resize(known + count, NO_PARENT);
        let mut parents = &mut self.parents[known..];
        let places = (0..chunks.len()).map_while(|chunk| {
            let count = self.numbering.numbers_in(chunk).len();
            Some(Places {
                keys: keys.split_off_mut(..count * key_width)?,
                concrete: concrete.split_off_mut(..count * concrete_width)?,
                parents: parents.split_off_mut(..count)?,
            })
        });
        for_each_if(is_wide, places, |index, places| {
            places.fill(index, &chunks[index], &self.shards, &self.numbering);
        });
    }

    /// For each new state of the batch that was just absorbed, the action that found it.
    pub fn discoverers(&self, chunks: &[Chunk]) -> impl Iterator<Item = ActionId> {
        chunks.iter().enumerate().flat_map(|(index, chunk)| {
            self.numbering
                .fresh_ordinals(index)
                .map(|ordinal| chunk.action_of_step[ordinal as usize])
        })
    }

    /// Which steps of a chunk of the batch that was just absorbed found new states.
    pub fn fresh_steps(&self, chunk: usize) -> impl Iterator<Item = u32> {
        self.numbering.fresh_ordinals(chunk)
    }

    /// Where each step of the batch that was just absorbed with `keep_edges` leads.
    pub fn targets<'a>(&'a self, chunks: &'a [Chunk]) -> impl Iterator<Item = StateId> {
        let mut numbers = Vec::from_iter(self.shards.iter().map(|it| it.numbers_from(0).iter()));
        let shards = chunks.iter().flat_map(|chunk| &chunk.shard_of_step);
        shards.map_while(move |&shard| numbers[usize::from(shard)].next().copied().map(StateId))
    }

    /// Adds the states and edges of the batch that was just absorbed with `keep_edges`.
    pub fn record_edges(&self, chunks: &mut [Chunk], graph: &mut Graph) {
        let is_wide = self.is_wide(chunks.iter().map(Chunk::step_count).sum());
        edges::record(chunks, &self.shards, graph, is_wide);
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
