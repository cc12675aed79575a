//! One round: the processes expand a range of the queue, and send each step to its target's owner.

use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::DistributedSearch;
use super::shuffle::{Header, MAX_STEPS_OF_A_STATE, Packet, StepOrigins};
use super::slice::Slice;
use super::source::Source;
use crate::base::budget::Stop;
use crate::base::words::Word;
use crate::cluster::net::{Bulk, GlobalId};
use crate::graph::{Edge, LabelId, StateId};
use crate::model::portable::Portable;
use crate::search::bfs::Chunk;
use crate::search::run::Break;
use crate::verdict::replay::Site;
use crate::verdict::{ClusterError, Undecided};

/// A round aims at this many steps for each thread, and at no more than this long.
const ROUND_STEPS: u64 = 1 << 16;
const ROUND_TIME: Duration = Duration::from_millis(400);
const SLICES_PER_THREAD: usize = 4;
const LEAST_SLICE_STATES: u32 = 16;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct RankedFault {
    /// The steps that still count are those of the round's states before this offset.
    end: u32,
    site: Site<GlobalId>,
}

impl RankedFault {
    pub fn new(end: u32, site: Site<GlobalId>) -> Self {
        Self { end, site }
    }

    /// A state's expansion comes before the next one's inspection.
    pub fn order(&self) -> impl Ord + use<> {
        (self.end, matches!(self.site, Site::Inspecting(_)))
    }
}

/// What the processes have agreed on for the next round.
pub struct RoundPlan {
    pub states: u64,
    slices: usize,
    pub stop: Option<Stop>,
    pub is_past_deadline: bool,
}

impl Default for RoundPlan {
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
struct SenderStatus {
    /// Its first source, which an `own_offset` counts from.
    first: u32,
    fault: Option<RankedFault>,
    is_last_initial: bool,
    is_too_wide: bool,
}

/// Goes with a process's answers.
#[derive(Serialize, Deserialize)]
struct ReceiverStatus {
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
    senders_status: Vec<SenderStatus>,
    fault: Option<RankedFault>,
    /// The sources that count are those before this offset.
    end: u32,
}

impl<M: Portable> DistributedSearch<'_, M> {
    pub(super) fn use_slices(&mut self, count: usize) {
        let codebook = self.codebook.as_deref();
        self.slices
            .resize_with(count.max(self.slices.len()), || Slice::new(codebook));
        self.slices.iter_mut().for_each(Slice::clear);
        self.origins.resize_with(count, StepOrigins::default);
        self.chunks
            .resize_with(count.max(self.chunks.len()), Chunk::default);
    }

    /// The leader gives the `ending` of its last round. Returns whether this was that round.
    pub(super) fn run_initial_round(
        &mut self,
        ending: Option<bool>,
    ) -> Result<bool, Break<M::Reason>> {
        self.spill_if_tight();
        self.extend_codebook()?;
        let fault = (ending == Some(true)).then_some(RankedFault::new(1, Site::Initial));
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
            Some(fault) => Err(self.break_at(fault.site)),
            None => Ok(arrival.senders_status[0].is_last_initial),
        }
    }

    pub(super) fn run_round(
        &mut self,
        size: u32,
        deadline: Option<Instant>,
    ) -> Result<(), Break<M::Reason>> {
        let started = Instant::now();
        self.spill_if_tight();
        self.use_slices(
            self.next_round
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
            .map_or(Ok(()), |fault| Err(self.break_at(fault.site)))
    }

    /// For each process, a packet from each slice.
    pub(super) fn pack(&mut self, is_chosen: impl Fn(&Source) -> bool + Sync) -> Vec<Bulk> {
        let processes = self.cluster.size;
        let slices = self.slices[..self.origins.len()].par_iter_mut();
        let packed: Vec<_> = slices
            .map(|slice| slice.pack(processes, &is_chosen))
            .collect();
        let mut bulks = vec![Bulk::new(); processes];
        for packets in packed {
            bulks
                .iter_mut()
                .zip(packets)
                .for_each(|(bulk, packet)| bulk.push(packet));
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
        let status = SenderStatus {
            first: self.expanded,
            fault,
            is_last_initial,
            is_too_wide: self
                .sources()
                .any(|source| source.steps.len() > MAX_STEPS_OF_A_STATE),
        };
        let bulks = self.pack(|_| true);
        let (senders_status, bulks) = self.cluster.exchange(&status, bulks)?;
        if senders_status.iter().any(|status| status.is_too_wide) {
            let limit = format!("in a cluster, a state may have {MAX_STEPS_OF_A_STATE} steps");
            return Err(Undecided::Limit(limit));
        }
        let fault = senders_status
            .iter()
            .filter_map(|it| it.fault)
            .min_by_key(RankedFault::order);
        let end = fault.map_or(size, |fault| fault.end);
        let shards = self.store.shard_count();
        let pairs = self
            .origins
            .par_iter_mut()
            .zip(&mut self.chunks)
            .enumerate();
        pairs.for_each(|(slice, (origins, chunk))| {
            chunk.reset(0..0, shards);
            let packets = bulks.iter().map(|bulk| Packet::open(&bulk[slice]));
            origins.merge(packets.collect(), end, chunk);
        });
        Ok(Arrival {
            senders_status,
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
        let chunks = &mut self.chunks[..self.origins.len()];
        let refusal = self.store.absorb(chunks, keeps_edges).err();
        let answers = match refusal {
            None => self.answers(arrival, size.is_some(), keeps_edges),
            Some(_) => vec![Bulk::new(); self.cluster.size],
        };
        let counted = self.sources().filter(|source| source.offset < arrival.end);
        let reply = ReceiverStatus {
            generated: counted
                .map(|source| source.steps.len() as u64 + source.withheld)
                .sum(),
            refusal,
            stop: self.progress.budget.cause_to_stop(),
            threads: rayon::current_num_threads(),
            time: started.elapsed(),
            is_past_deadline: deadline.is_some_and(|deadline| Instant::now() >= deadline),
        };
        let (replies, answers) = self.cluster.exchange(&reply, answers)?;
        if let Some(cause) = replies.iter().find_map(|reply| reply.refusal.clone()) {
            return Err(Break::Stopped(cause));
        }
        let fresh = Vec::from_iter(answers.iter().map(|bulk| &bulk[0][..]));
        self.position.generated += replies.iter().map(|it| it.generated).sum::<u64>();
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
            self.next_round.adjust(size, replies);
        }
        Ok(())
    }

    /// For each process: the headers of the steps that found new states here, and the numbers that
    /// the targets of its own steps have. Also notes the new states' parents.
    fn answers(&mut self, arrival: &Arrival, has_parents: bool, keeps_edges: bool) -> Vec<Bulk> {
        let (mut fresh, mut parents) = (Vec::new(), Vec::new());
        for (chunk, origins) in self.origins.iter().enumerate() {
            for step in self.store.fresh_steps(chunk).map(|step| step as usize) {
                let (header, sender) = (origins.headers[step], origins.senders[step]);
                fresh.push(header.0);
                self.parent_owners.push(sender);
                let parent =
                    arrival.senders_status[usize::from(sender)].first + header.own_offset();
                parents.push(has_parents.then_some(parent));
            }
        }
        self.store.set_latest_parents(&parents);
        let mut numbers = vec![Vec::new(); self.cluster.size];
        if keeps_edges {
            let senders = self.origins.iter().flat_map(|origins| &origins.senders);
            let targets = self.store.targets(&self.chunks[..self.origins.len()]);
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
            let mut later_owners = &slice.owners[..];
            for source in &slice.sources {
                let owners;
                (owners, later_owners) = later_owners.split_at(source.steps.len());
                let edges = source.steps.clone().zip(owners).map(|(step, &owner)| {
                    let number = numbers[usize::from(owner)].next();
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
                let own_rank = stutter.map(|_| self.cluster.rank as u8);
                self.edge_owners
                    .extend(owners.iter().copied().chain(own_rank));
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
    pub(super) fn extend_codebook(&mut self) -> Result<(), ClusterError> {
        let Some(codebook) = &self.codebook else {
            return Ok(());
        };
        loop {
            let own = Vec::from_iter(self.slices.iter_mut().filter_map(Slice::take_delta));
            let deltas = self.cluster.all_gather(&own)?.concat();
            if deltas.is_empty() {
                return Ok(());
            }
            deltas.iter().try_for_each(|delta| codebook.apply(delta))?;
            self.slices.par_iter_mut().for_each(Slice::translate_parked);
        }
    }
}

impl RoundPlan {
    fn adjust(&mut self, states: u32, replies: Vec<ReceiverStatus>) {
        let states = u64::from(states);
        let all = || replies.iter();
        let steps = all().map(|reply| reply.generated).sum::<u64>();
        let threads = all().map(|reply| reply.threads as u64).sum::<u64>();
        let time = all().map(|reply| reply.time).max().unwrap_or_default();
        let by_steps = ROUND_STEPS * threads * states / steps.max(states);
        let by_time = ROUND_TIME.as_nanos() as u64 * states / time.as_nanos().max(1) as u64;
        self.states = by_steps.min(by_time).min(self.states * 2).max(threads);
        self.slices = match all().map(|reply| reply.threads).max() {
            Some(threads @ 2..) => threads * SLICES_PER_THREAD,
            _ => 1,
        };
        self.stop = all().find_map(|reply| reply.stop.clone());
        self.is_past_deadline = all().any(|reply| reply.is_past_deadline);
    }
}
