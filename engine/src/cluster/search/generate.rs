//! Expands this process's states of a round.
//!
//! Whether an ample subset of steps may close a cycle depends on stores that are elsewhere. So the
//! subsets are generated first, their owners are asked, and those that may are generated again.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::DistributedSearch;
use super::round::RankedFault;
use super::shuffle::{Header, Packet};
use super::slice::{Slice, SliceSink};
use super::source::Source;
use crate::base::words::Word;
use crate::cluster::net::GlobalId;
use crate::graph::StateId;
use crate::model::Model;
use crate::model::batch::BATCH_STATES;
use crate::model::portable::{Portable, imported};
use crate::search::bfs::{Records, Store};
use crate::verdict::ClusterError;
use crate::verdict::replay::{Site, Visited};

impl<M: Portable> DistributedSearch<'_, M> {
    /// Fills the slices, and gives this process's first fault.
    pub(super) fn generate(&mut self, size: u32) -> Result<Option<RankedFault>, ClusterError> {
        let slice_states = size.div_ceil(self.origins.len() as u32);
        let offsets = self
            .queue
            .iter()
            .map(|number| number - self.position.expanded);
        for (offset, own_offset) in offsets.take_while(|&offset| offset < size.into()).zip(0..) {
            let slice = &mut self.slices[(offset as u32 / slice_states) as usize];
            slice.sources.push(Source::at(offset as u32, own_offset, 0));
        }
        let fault = self.expand(None);
        self.extend_codebook()?;
        if !self.model.may_offer_ample_steps() {
            return Ok(fault);
        }
        let closing = self.sources_that_may_close_a_cycle()?;
        let other_fault = self.expand(Some(&closing));
        self.extend_codebook()?;
        Ok(fault
            .into_iter()
            .chain(other_fault)
            .min_by_key(RankedFault::order))
    }

    /// Expands every source, or in full those with these own offsets.
    fn expand(&mut self, again: Option<&FxHashSet<u32>>) -> Option<RankedFault> {
        let expander = Expander {
            model: self.model,
            store: &self.store,
            first: self.cluster.place(self.expanded),
            level: self.position.level,
            keeps_edges: self.graph.is_some(),
            again,
        };
        let slices = self.slices[..self.origins.len()]
            .par_iter_mut()
            .with_max_len(1);
        slices.find_map_first(|slice| self.workers.with_own(|worker| expander.run(worker, slice)))
    }

    /// By their own offsets: those with an ample step to a state of this level or an earlier one.
    fn sources_that_may_close_a_cycle(&mut self) -> Result<FxHashSet<u32>, ClusterError> {
        let questions = self.pack(|source| source.is_tentative);
        let has_any = self.sources().any(|source| source.is_tentative);
        let (have_any, questions) = self.cluster.exchange(&has_any, questions)?;
        if !have_any.contains(&true) {
            return Ok(FxHashSet::default());
        }
        let (store, level_end) = (&self.store, self.level_starts[self.level_starts.len() - 1]);
        let old_steps = |packet: &Vec<Word>| {
            let is_old = |key| store.find_key(key).is_some_and(|state| state.0 < level_end);
            let old = Packet::open(packet).filter(|(_, key, _)| is_old(key));
            Vec::from_iter(old.map(|(header, ..)| header.0))
        };
        let answers = questions
            .par_iter()
            .map(|bulk| bulk.par_iter().map(old_steps).collect());
        let (_, answers) = self.cluster.exchange(&(), answers.collect())?;
        let headers = answers.into_iter().flatten().flatten();
        Ok(headers.map(|word| Header(word).own_offset()).collect())
    }
}

struct Expander<'a, M> {
    model: &'a M,
    store: &'a Store,
    first: GlobalId,
    level: u32,
    keeps_edges: bool,
    again: Option<&'a FxHashSet<u32>>,
}

impl<M: Model> Expander<'_, M> {
    fn run(&self, worker: &mut M::Worker, slice: &mut Slice) -> Option<RankedFault> {
        let mut sources = std::mem::take(&mut slice.sources);
        let mut own = Records::default();
        let fault = sources.chunks_mut(BATCH_STATES).find_map(|batch| {
            own.clear();
            for source in &*batch {
                own.push(imported(&mut slice.codec, self.state_of(source)));
            }
            let expanded = (self.again.is_none())
                .then(|| {
                    self.model
                        .expand_batch(worker, own.states(0..batch.len()), self.level)
                })
                .flatten();
            let Some(expanded) = expanded else {
                let mut pairs = batch.iter_mut().enumerate();
                return pairs.find_map(|(nth, it)| self.expand(worker, own.get(nth), slice, it));
            };
            for (nth, source) in batch.iter_mut().enumerate() {
                expanded.send(nth, &mut self.sink(own.get(nth), slice, source));
            }
            None
        });
        slice.sources = sources;
        fault
    }

    fn state_of(&self, source: &Source) -> &[Word] {
        self.store
            .state(StateId(self.first.index + source.own_offset))
    }

    /// `state` is the source's, in the model's own words.
    fn sink<'s>(
        &self,
        state: &[Word],
        slice: &'s mut Slice,
        source: &'s mut Source,
    ) -> SliceSink<'s> {
        *source = Source::at(source.offset, source.own_offset, slice.step_count());
        if let Some(codec) = &mut slice.codec {
            codec.rebase(state, self.state_of(source));
        }
        SliceSink {
            slice,
            source,
            level: self.level,
            keeps_edges: self.keeps_edges,
            needs_all_steps: self.again.is_some(),
        }
    }

    fn expand(
        &self,
        worker: &mut M::Worker,
        state: &[Word],
        slice: &mut Slice,
        source: &mut Source,
    ) -> Option<RankedFault> {
        if self
            .again
            .is_some_and(|all| !all.contains(&source.own_offset))
        {
            return None;
        }
        let (index, offset) = (self.first.index + source.own_offset, source.offset);
        let place = GlobalId {
            index,
            ..self.first
        };
        let mut sink = self.sink(state, slice, source);
        if self.again.is_none() && self.model.inspect(worker, state, self.level).is_err() {
            return Some(RankedFault::new(offset, Site::Inspecting(place)));
        }
        self.model.expand(worker, state, &mut sink).err()?;
        Some(RankedFault::new(offset + 1, Site::Expanding(place)))
    }
}
