//! Breadth-first search, level by level, in bounded batches, on the current thread pool.
//!
//! A batch is generated in chunks, routed to shards by hash, and deduplicated by each shard's
//! owner. Invariant: the numbering, the counts and the fault that wins are those of one worker,
//! however the batches and chunks happen to be cut.

mod arrivals;
mod chunk;
mod edges;
mod labels;
mod numbering;
mod records;
mod saving;
mod shard;
mod sinks;
mod store;
mod table;
mod workers;

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

pub(crate) use self::chunk::Chunk;
use self::chunk::Expansion;
pub(crate) use self::labels::LocalLabels;
pub(crate) use self::records::Records;
use self::sinks::{Discoveries, InitialSink, Level, StepSink};
pub(crate) use self::store::Store;
pub(crate) use self::workers::Workers;
use super::run::{Break, Exploration};
use crate::base::budget::Stop;
use crate::base::parallel::for_each_if;
use crate::base::progress::{Phase, Progress};
use crate::checkpoint::contents::Position;
use crate::graph::{Graph, StateId};
use crate::liveness::Plan;
use crate::liveness::quotient::Quotient;
use crate::model::batch::BATCH_STATES;
use crate::model::{Fault, Model};
use crate::verdict::replay::{Replay, Site, Visited};
use crate::verdict::space::Space;
use crate::verdict::unfold::unfold;
use crate::verdict::{Task, Undecided, Verdict, limit};

/// A batch aims at this many steps for each worker, so that its candidates stay in the cache...
const BATCH_STEPS: usize = 1 << 15;
/// ...and at no more than this long, so that slow models show progress.
const BATCH_TIME: Duration = Duration::from_millis(200);
/// A batch is cut into chunks only as far as each is expected to take this long.
const CHUNK_TIME: Duration = Duration::from_micros(8);
/// Workers may wait this long for the last chunk, if that lets the chunks be fuller.
const TAIL_TIME: Duration = Duration::from_micros(100);
const CHUNKS_PER_WORKER: usize = 12;
/// Each chunk has a buffer for each shard, so both numbers stop growing with that of the workers.
const MAX_CHUNKS: usize = 384;

type SitedFault<M> = (Site, Fault<<M as Model>::Reason>);

pub(crate) struct Search<'a, M: Model> {
    model: &'a M,
    progress: &'a Progress,
    workers: Workers<'a, M>,
    store: Store,
    graph: Option<Graph>,
    chunks: Vec<Chunk>,
    level: Level,
    expanded: u32,
    generated: u64,
    initial: u32,

    batch_states: usize,
    time_per_state: Duration,
}

impl<'a, M: Model> Search<'a, M> {
    pub fn new(model: &'a M, keep_edges: bool, progress: &'a Progress) -> Self {
        let threads = rayon::current_num_threads();
        Self {
            model,
            progress,
            workers: Workers::new(model),
            store: Store::for_model(model, keep_edges, progress.budget.clone()),
            graph: keep_edges.then(|| Graph::of_a_search(model.symmetry())),
            chunks: Vec::new(),
            level: Level::default(),
            expanded: 0,
            generated: 0,
            initial: 0,

            batch_states: threads * CHUNKS_PER_WORKER,
            time_per_state: Duration::ZERO,
        }
    }

    pub fn into_space(self) -> Space {
        Space {
            state_count: self.store.len(),
            states: Box::new(self.store),
            graph: self.graph,
        }
    }

    pub fn visited(&self) -> &dyn Visited {
        &self.store
    }

    fn publish_counts(&self) {
        self.progress
            .update(|status| status.counts = self.position().counts());
        self.progress
            .budget
            .count_fingerprints(self.store.len().into());
    }

    fn check_budget(&mut self) -> Result<(), Stop> {
        let budget = &self.progress.budget;
        if self.store.spill_if_tight()
            && let Some(graph) = &mut self.graph
        {
            graph.move_to(&budget.scratch);
        }
        budget.cause_to_stop().map_or(Ok(()), Err)
    }

    fn run_batch(&mut self, states: Range<u32>) -> Result<(), Break<M::Reason>> {
        let started = Instant::now();
        let (used, fault) = self.generate(states.clone());
        let chunks = &mut self.chunks[..used];
        self.store
            .absorb(chunks, self.graph.is_some())
            .map_err(Break::Stopped)?;
        if let Some(graph) = &mut self.graph {
            self.store.record_edges(chunks, graph);
        }
        if self.model.counts_discoveries() {
            self.store
                .discoverers(chunks)
                .for_each(|action| self.model.discovered_by(action));
        }
        let steps: usize = chunks.iter().map(Chunk::step_count).sum();
        self.generated += steps as u64 + chunks.iter().map(|chunk| chunk.withheld).sum::<u64>();
        self.expanded += chunks
            .iter()
            .map(|chunk| chunk.expansions.len() as u32)
            .sum::<u32>();
        self.size_next_batch(states.len(), steps, started.elapsed());
        fault.map_or(Ok(()), |fault| Err(self.break_at(fault)))
    }

    fn size_next_batch(&mut self, states: usize, steps: usize, time: Duration) {
        self.time_per_state = time / states as u32;
        let threads = self.workers.len();
        let by_steps = BATCH_STEPS * threads * states / steps.max(states);
        let by_time = (BATCH_TIME.as_nanos() / self.time_per_state.as_nanos().max(1)) as usize;
        self.batch_states = by_steps
            .min(by_time)
            .min(self.batch_states * 2)
            .max(threads);
    }

    fn chunk_size(&self, states: usize) -> usize {
        let threads = self.workers.len();
        if threads == 1 {
            return states;
        }
        let most = (threads * CHUNKS_PER_WORKER).min(MAX_CHUNKS.max(2 * threads));
        let worthwhile = (self.time_per_state * states as u32).div_duration_f32(CHUNK_TIME);
        let size = states.div_ceil((worthwhile as usize).clamp(1, most));
        // A model expands part of a batch almost as slowly as a full one.
        if size >= BATCH_STATES {
            return size.next_multiple_of(BATCH_STATES);
        }
        let unnoticed = TAIL_TIME.div_duration_f32(self.time_per_state) as usize;
        size.max(unnoticed.min(BATCH_STATES).min(states.div_ceil(threads)))
    }

    /// Fills chunks, and says how many of them count: all, or those up to the first fault.
    fn generate(&mut self, states: Range<u32>) -> (usize, Option<SitedFault<M>>) {
        let size = self.chunk_size(states.len());
        let count = states.len().div_ceil(size);
        if self.chunks.len() < count {
            self.chunks.resize_with(count, Chunk::default);
        }
        let (model, store, level) = (self.model, &self.store, self.level);
        let (keep_edges, counts) = (self.graph.is_some(), self.position().counts());
        let (first_faulty, faults) = (AtomicUsize::new(count), Mutex::new(Vec::new()));
        let fill = |index: usize, chunk: &mut Chunk| {
            if index > first_faulty.load(Ordering::Relaxed) {
                return;
            }
            let start = states.start + (index * size) as u32;
            chunk.reset(
                start..states.end.min(start + size as u32),
                store.shard_count(),
            );
            let expansion = Expansion::default();
            let sink = StepSink {
                chunk,
                store,
                level,
                keep_edges,
                keep_actions: model.counts_discoveries(),
                expansion,
                counts,
                discoveries: Discoveries::default(),
            };
            let result = self.workers.with_own(|worker| expand(model, worker, sink));
            if let Err(fault) = result {
                first_faulty.fetch_min(index, Ordering::Relaxed);
                let mut faults = faults.lock().unwrap_or_else(PoisonError::into_inner);
                faults.push((index, fault));
            }
        };
        for_each_if(count > 1, &mut self.chunks[..count], fill);
        let faults = faults.into_inner().unwrap_or_else(PoisonError::into_inner);
        let first_fault = faults.into_iter().min_by_key(|&(index, _)| index);
        first_fault.map_or((count, None), |(index, fault)| (index + 1, Some(fault)))
    }

    /// States are inspected late, so one that waits in the queue may hold an earlier fault.
    fn earliest_fault(&self, found: SitedFault<M>) -> SitedFault<M> {
        if matches!(found.0, Site::Inspecting(_)) || self.model.watches_the_search() {
            return found;
        }
        let earlier = self.workers.with_own(|worker| {
            (self.expanded..self.store.len())
                .map(StateId)
                .find_map(|state| {
                    let level = self.level.number + u32::from(state.0 >= self.level.end);
                    let reason = self
                        .model
                        .inspect(worker, self.store.state(state), level)
                        .err()?;
                    Some((Site::Inspecting(state), reason.into()))
                })
        });
        earlier.unwrap_or(found)
    }

    fn find_on_quotient(
        &self,
        quotient: &Quotient<'_>,
        task: &Task,
    ) -> Result<Option<Verdict<M::Reason>>, Undecided> {
        let budget = &self.progress.budget;
        let found =
            quotient.first_violation(&task.assumption, &task.properties, task.route, budget);
        let Some((property, lasso)) = found.map_err(limit)? else {
            return Ok(None);
        };
        self.progress.enter(Phase::Replaying);
        let states = Vec::from_iter(lasso.states.iter().map(|&it| self.store.state(it).to_vec()));
        let trace = unfold(self.model, &lasso, &states, task, property)?;
        Ok(Some(Verdict::Violated { property, trace }))
    }

    fn break_at(&self, found: SitedFault<M>) -> Break<M::Reason> {
        let (site, fault) = self.earliest_fault(found);
        self.progress.enter(Phase::Replaying);
        match Replay::new(self.model, &self.store).fault(site, Some(fault)) {
            Ok((reason, trace)) => Break::Decided(Ok(Verdict::Fault { reason, trace })),
            Err(failure) => failure.into(),
        }
    }
}

impl<M: Model> Exploration for Search<'_, M> {
    type Reason = M::Reason;

    fn position(&self) -> Position {
        Position {
            generated: self.generated,
            initial: self.initial.into(),
            distinct: self.store.len().into(),
            expanded: self.expanded.into(),
            level: self.level.number,
            level_end: self.level.end.into(),
            ..Position::default()
        }
    }

    fn start(&mut self) -> Result<(), Break<M::Reason>> {
        self.progress.enter(Phase::Initial);
        let mut sink = InitialSink::new(&mut self.store, self.progress);
        let result = self
            .workers
            .with_own(|worker| self.model.initial(worker, &mut sink));
        self.generated = sink.finish().map_err(Break::Stopped)?;
        self.initial = self.store.len();
        self.publish_counts();
        if let Some(graph) = &mut self.graph {
            graph.initial = (0..self.store.len()).map(StateId).collect();
        }
        result.map_err(|fault| self.break_at((Site::Initial, fault)))
    }

    fn expand_up_to(
        &mut self,
        limit: u64,
        deadline: Option<Instant>,
    ) -> Result<(), Break<M::Reason>> {
        self.progress.enter(Phase::Exploring);
        let narrow = |count: u64| u32::try_from(count).unwrap_or(u32::MAX);
        let limit = narrow(limit);
        let most = self
            .progress
            .budget
            .allowance
            .states
            .map_or(u32::MAX, narrow);
        while self.expanded < limit.min(self.store.len()) {
            if self.expanded >= most {
                return Err(Break::Stopped(Stop::States));
            }
            self.check_budget().map_err(Break::Stopped)?;
            if self.expanded == self.level.end {
                self.level = Level {
                    number: self.level.number + 1,
                    end: self.store.len(),
                };
            }
            let room = self.level.end.min(limit).min(most) - self.expanded;
            let size = match self.model.watches_the_search() {
                true => 1,
                false => room.min(self.batch_states as u32),
            };
            self.run_batch(self.expanded..self.expanded + size)?;
            self.publish_counts();
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                break;
            }
        }
        Ok(())
    }

    fn find_violation(
        &self,
        task: &Task,
        plan: &Plan,
    ) -> Result<Option<Verdict<M::Reason>>, Undecided> {
        let Some(graph) = self.graph.as_ref().filter(|graph| graph.state_count() > 0) else {
            return Ok(None);
        };
        self.progress.enter(Phase::Liveness);
        if let Some(quotient) = Quotient::of(graph) {
            return self.find_on_quotient(&quotient, task);
        }
        let decision = plan.decide_within(graph, &self.progress.budget);
        let Some((property, lasso)) = decision.map_err(limit)?.violation else {
            return Ok(None);
        };
        self.progress.enter(Phase::Replaying);
        let violation = task.violation(property);
        let trace = Replay::new(self.model, &self.store).lasso(graph, &lasso, &violation)?;
        Ok(Some(Verdict::Violated { property, trace }))
    }
}

fn expand<M: Model>(
    model: &M,
    worker: &mut M::Worker,
    mut sink: StepSink<'_>,
) -> Result<(), SitedFault<M>> {
    let Range { start, end } = sink.chunk.sources;
    for first in (start..end).step_by(BATCH_STATES) {
        let batch = first..end.min(first.saturating_add(BATCH_STATES as u32));
        match model.expand_batch(worker, sink.store.states(batch.clone()), sink.level.number) {
            Some(expanded) => sink.take_batch(&expanded),
            None => expand_in_turn(model, worker, batch, &mut sink)?,
        }
    }
    Ok(())
}

fn expand_in_turn<M: Model>(
    model: &M,
    worker: &mut M::Worker,
    states: Range<u32>,
    sink: &mut StepSink<'_>,
) -> Result<(), SitedFault<M>> {
    let inspects = !model.watches_the_search();
    for id in states.map(StateId) {
        let state = sink.store.state(id);
        if inspects {
            let inspection = model.inspect(worker, state, sink.level.number);
            inspection.map_err(|reason| (Site::Inspecting(id), reason.into()))?;
        }
        let expansion = model.expand(worker, state, sink);
        sink.finish_state();
        expansion.map_err(|fault| (Site::Expanding(id), fault))?;
    }
    Ok(())
}
