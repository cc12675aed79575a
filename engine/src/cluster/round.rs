//! One round: the processes expand a range of the queue, and send each step to its target's home.

use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::inbox::{Header, Inbox, MAX_STEPS_OF_A_STATE, Parcel};
use super::search::SharedSearch;
use super::slice::{Slice, Source};
use super::{Bulk, Place, Trouble};
use crate::budget::Stop;
use crate::check::Undecided;
use crate::course::Break;
use crate::explore::Chunk;
use crate::graph::{Edge, LabelId, StateId};
use crate::model::Word;
use crate::portable::Portable;

/// A round aims at this many steps for each thread, and at no more than this long.
const ROUND_STEPS: u64 = 1 << 16;
const ROUND_TIME: Duration = Duration::from_millis(400);
const SLICES_PER_THREAD: usize = 4;
const LEAST_SLICE_STATES: u32 = 16;

/// Where the model stopped the search.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Culprit {
    Initial,
    Inspecting(Place),
    Expanding(Place),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct RankedFault {
    /// The steps that still count are those of the round's states before this offset.
    end: u32,
    culprit: Culprit,
}

impl RankedFault {
    pub fn new(end: u32, culprit: Culprit) -> Self {
        Self { end, culprit }
    }

    /// A state's expansion comes before the next one's inspection.
    pub fn order(&self) -> impl Ord + use<> {
        (self.end, matches!(self.culprit, Culprit::Inspecting(_)))
    }
}

/// What the processes have agreed on for the next round.
pub struct Pace {
    pub states: u64,
    slices: usize,
    pub stop: Option<Stop>,
    pub is_past_deadline: bool,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            states: 64,
            slices: 1,
            stop: None,
            is_past_deadline: false,
        }
    }
}

/// Goes with a process's steps.
#[derive(Serialize, Deserialize)]
struct Dispatch {
    /// Its first source, which an `own_offset` counts from.
    first: u32,
    fault: Option<RankedFault>,
    is_last_initial: bool,
    is_too_wide: bool,
}

/// Goes with a process's answers.
#[derive(Serialize, Deserialize)]
struct Receipt {
    generated: u64,
    /// Why it could not take the steps in, which undoes the round.
    refusal: Option<Stop>,
    stop: Option<Stop>,
    threads: usize,
    time: Duration,
    is_past_deadline: bool,
}

/// What is known of a round once its steps have arrived.
struct Arrival {
    dispatches: Vec<Dispatch>,
    fault: Option<RankedFault>,
    /// The sources that count are those before this offset.
    end: u32,
}

impl<M: Portable> SharedSearch<'_, M> {
    pub(super) fn use_slices(&mut self, count: usize) {
        let lexicon = self.lexicon.as_deref();
        self.slices
            .resize_with(count.max(self.slices.len()), || Slice::new(lexicon));
        self.slices.iter_mut().for_each(Slice::clear);
        self.inboxes.resize_with(count, Inbox::default);
        self.chunks
            .resize_with(count.max(self.chunks.len()), Chunk::default);
    }

    /// The leader gives the `ending` of its last round. Returns whether this was that round.
    pub(super) fn run_initial_round(
        &mut self,
        ending: Option<bool>,
    ) -> Result<bool, Break<M::Reason>> {
        self.mind_memory();
        self.teach_lexicon()?;
        let fault = (ending == Some(true)).then_some(RankedFault::new(1, Culprit::Initial));
        let arrival = self.send_steps(1, fault, ending.is_some())?;
        self.settle(&arrival, None, (Instant::now(), None))?;
        self.position.initial = self.position.distinct;
        self.progress
            .update(|status| status.counts = self.position.counts());
        if let Some(graph) = &mut self.graph {
            let known = graph.initial.len() as u32;
            graph.initial.extend((known..self.store.len()).map(StateId));
        }
        match arrival.fault {
            Some(fault) => Err(self.break_at(fault.culprit)),
            None => Ok(arrival.dispatches[0].is_last_initial),
        }
    }

    pub(super) fn run_round(
        &mut self,
        size: u32,
        deadline: Option<Instant>,
    ) -> Result<(), Break<M::Reason>> {
        let started = Instant::now();
        self.mind_memory();
        self.use_slices(
            self.pace
                .slices
                .min(size.div_ceil(LEAST_SLICE_STATES) as usize),
        );
        let fault = self.generate(size)?;
        let arrival = self.send_steps(size, fault, false)?;
        self.settle(&arrival, Some(size), (started, deadline))?;
        self.progress
            .update(|status| status.counts = self.position.counts());
        self.progress
            .budget
            .count_fingerprints(self.position.distinct);
        arrival
            .fault
            .map_or(Ok(()), |fault| Err(self.break_at(fault.culprit)))
    }

    /// For each process, a parcel from each slice.
    pub(super) fn pack(&mut self, is_chosen: impl Fn(&Source) -> bool + Sync) -> Vec<Bulk> {
        let processes = self.cluster.size;
        let slices = self.slices[..self.inboxes.len()].par_iter_mut();
        let packed: Vec<_> = slices
            .map(|slice| slice.pack(processes, &is_chosen))
            .collect();
        let mut bulks = vec![Bulk::new(); processes];
        for parcels in packed {
            bulks
                .iter_mut()
                .zip(parcels)
                .for_each(|(bulk, parcel)| bulk.push(parcel));
        }
        bulks
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = &Source> {
        self.slices.iter().flat_map(|slice| &slice.sources)
    }

    /// Fills the chunks with the steps that come to this process.
    fn send_steps(
        &mut self,
        size: u32,
        fault: Option<RankedFault>,
        is_last_initial: bool,
    ) -> Result<Arrival, Undecided> {
        let dispatch = Dispatch {
            first: self.expanded,
            fault,
            is_last_initial,
            is_too_wide: self
                .sources()
                .any(|source| source.steps.len() > MAX_STEPS_OF_A_STATE),
        };
        let bulks = self.pack(|_| true);
        let (dispatches, bulks) = self.cluster.exchange(&dispatch, bulks)?;
        if dispatches.iter().any(|dispatch| dispatch.is_too_wide) {
            let limit = format!("in a cluster, a state may have {MAX_STEPS_OF_A_STATE} steps");
            return Err(Undecided::Limit(limit));
        }
        let fault = dispatches
            .iter()
            .filter_map(|it| it.fault)
            .min_by_key(RankedFault::order);
        let end = fault.map_or(size, |fault| fault.end);
        let shards = self.store.shard_count();
        let pairs = self
            .inboxes
            .par_iter_mut()
            .zip(&mut self.chunks)
            .enumerate();
        pairs.for_each(|(slice, (inbox, chunk))| {
            chunk.reset(0..0, shards);
            let parcels = bulks.iter().map(|bulk| Parcel::open(&bulk[slice]));
            inbox.merge(parcels.collect(), end, chunk);
        });
        Ok(Arrival {
            dispatches,
            fault,
            end,
        })
    }

    /// Stores what has arrived, and learns what became of this process's own steps. A round
    /// without a `size` is one of initial states.
    fn settle(
        &mut self,
        arrival: &Arrival,
        size: Option<u32>,
        (started, deadline): (Instant, Option<Instant>),
    ) -> Result<(), Break<M::Reason>> {
        let keeps_edges = self.graph.is_some() && size.is_some() && arrival.fault.is_none();
        let chunks = &mut self.chunks[..self.inboxes.len()];
        let refusal = self.store.absorb(chunks, keeps_edges).err();
        let answers = match refusal {
            None => self.answers(arrival, size.is_some(), keeps_edges),
            Some(_) => vec![Bulk::new(); self.cluster.size],
        };
        let counted = self.sources().filter(|source| source.offset < arrival.end);
        let receipt = Receipt {
            generated: counted
                .map(|source| source.steps.len() as u64 + source.withheld)
                .sum(),
            refusal,
            stop: self.progress.budget.cause_to_stop(),
            threads: rayon::current_num_threads(),
            time: started.elapsed(),
            is_past_deadline: deadline.is_some_and(|deadline| Instant::now() >= deadline),
        };
        let (receipts, answers) = self.cluster.exchange(&receipt, answers)?;
        if let Some(cause) = receipts.iter().find_map(|receipt| receipt.refusal.clone()) {
            return Err(Break::Stopped(cause));
        }
        let fresh = Vec::from_iter(answers.iter().map(|bulk| &bulk[0][..]));
        self.position.generated += receipts.iter().map(|it| it.generated).sum::<u64>();
        self.number_fresh_states(&fresh);
        if let Some(size) = size {
            if keeps_edges {
                self.record_edges(&answers);
            }
            self.count_discoveries(&fresh);
            self.position.expanded += u64::from(arrival.end);
            let own = self
                .queue
                .partition_point(|&number| number < self.position.expanded);
            self.queue.drain(..own);
            self.expanded += own as u32;
            self.pace.adjust(size, receipts);
        }
        Ok(())
    }

    /// For each process: the headers of the steps that found new states here, and the numbers that
    /// the targets of its own steps have. Also notes the new states' parents.
    fn answers(&mut self, arrival: &Arrival, has_parents: bool, keeps_edges: bool) -> Vec<Bulk> {
        let (mut fresh, mut parents) = (Vec::new(), Vec::new());
        for (chunk, inbox) in self.inboxes.iter().enumerate() {
            for step in self.store.fresh_steps(chunk).map(|step| step as usize) {
                let (header, sender) = (inbox.headers[step], inbox.senders[step]);
                fresh.push(header.0);
                self.parent_homes.push(sender);
                let parent = arrival.dispatches[usize::from(sender)].first + header.own_offset();
                parents.push(has_parents.then_some(parent));
            }
        }
        self.store.set_latest_parents(&parents);
        let mut numbers = vec![Vec::new(); self.cluster.size];
        if keeps_edges {
            let senders = self.inboxes.iter().flat_map(|inbox| &inbox.senders);
            let targets = self.store.targets(&self.chunks[..self.inboxes.len()]);
            for (target, &sender) in targets.zip(senders) {
                numbers[usize::from(sender)].push(Word::from(target.0));
            }
        }
        numbers
            .into_iter()
            .map(|numbers| vec![fresh.clone(), numbers])
            .collect()
    }

    /// A new state's number is its rank among the sorted headers of all processes.
    fn number_fresh_states(&mut self, fresh: &[&[Word]]) {
        let own = fresh[self.cluster.rank];
        let mut numbers = vec![self.position.distinct; own.len()];
        for headers in fresh {
            let mut earlier = 0;
            for (number, header) in numbers.iter_mut().zip(own) {
                earlier += headers[earlier..]
                    .iter()
                    .take_while(|&other| other < header)
                    .count();
                *number += earlier as u64;
            }
        }
        self.queue.extend(numbers);
        self.position.distinct += fresh
            .iter()
            .map(|headers| headers.len() as u64)
            .sum::<u64>();
    }

    fn record_edges(&mut self, answers: &[Bulk]) {
        let Some(graph) = &mut self.graph else {
            return;
        };
        let mut numbers = Vec::from_iter(answers.iter().map(|bulk| bulk[1].iter()));
        for slice in &mut self.slices {
            slice.state_labels.publish(&mut graph.state_labels);
            slice.edge_labels.publish(&mut graph.edge_labels);
            let mut later_homes = &slice.homes[..];
            for source in &slice.sources {
                let homes;
                (homes, later_homes) = later_homes.split_at(source.steps.len());
                let edges = source.steps.clone().zip(homes).map(|(step, &home)| {
                    let number = numbers[usize::from(home)].next();
                    Edge {
                        target: StateId(*number.expect("every step was given a number") as u32),
                        label: slice.edge_labels.global[slice.labels[step as usize].0 as usize],
                    }
                });
                let stutter = source.stutters.then_some(Edge {
                    target: StateId(self.expanded + source.own_offset),
                    label: LabelId::EMPTY,
                });
                let label = slice.state_labels.global[source.label.0 as usize];
                graph.push_state(label, edges.chain(stutter));
                let own_home = stutter.map(|_| self.cluster.rank as u8);
                self.edge_homes
                    .extend(homes.iter().copied().chain(own_home));
            }
        }
    }

    fn count_discoveries(&self, fresh: &[&[Word]]) {
        if !self.model.counts_discoveries() {
            return;
        }
        let sources = self
            .slices
            .iter()
            .flat_map(|slice| slice.sources.iter().map(move |it| (slice, it)));
        let sources = Vec::from_iter(sources);
        for header in fresh.concat().into_iter().map(Header) {
            if let Some((slice, source)) = sources.get(header.own_offset() as usize)
                && source.offset == header.offset()
            {
                let step = source.steps.start + header.ordinal();
                self.model.discovered_by(slice.actions[step as usize]);
            }
        }
    }

    /// Goes on until every step that has been generated has shared words.
    pub(super) fn teach_lexicon(&mut self) -> Result<(), Trouble> {
        let Some(lexicon) = &self.lexicon else {
            return Ok(());
        };
        loop {
            let own = Vec::from_iter(self.slices.iter_mut().filter_map(Slice::take_lesson));
            let lessons = self.cluster.share(&own)?.concat();
            if lessons.is_empty() {
                return Ok(());
            }
            lessons
                .iter()
                .try_for_each(|lesson| lexicon.learn(lesson))?;
            self.slices.par_iter_mut().for_each(Slice::translate_parked);
        }
    }
}

impl Pace {
    fn adjust(&mut self, states: u32, receipts: Vec<Receipt>) {
        let states = u64::from(states);
        let all = || receipts.iter();
        let steps = all().map(|receipt| receipt.generated).sum::<u64>();
        let threads = all().map(|receipt| receipt.threads as u64).sum::<u64>();
        let time = all().map(|receipt| receipt.time).max().unwrap_or_default();
        let by_steps = ROUND_STEPS * threads * states / steps.max(states);
        let by_time = ROUND_TIME.as_nanos() as u64 * states / time.as_nanos().max(1) as u64;
        self.states = by_steps.min(by_time).min(self.states * 2).max(threads);
        self.slices = match all().map(|receipt| receipt.threads).max() {
            Some(threads @ 2..) => threads * SLICES_PER_THREAD,
            _ => 1,
        };
        self.stop = all().find_map(|receipt| receipt.stop.clone());
        self.is_past_deadline = all().any(|receipt| receipt.is_past_deadline);
    }
}
