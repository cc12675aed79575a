//! Breadth-first search by several processes, each of which has the states that hash to it.
//!
//! Invariant: every state has the number that a single worker would give it, although only the
//! queued ones remember it. So the counts, the fault that wins and its trace are those of one.

mod generate;
mod round;
mod saving;
mod shuffle;
mod slice;
mod source;
mod witness;

use std::collections::VecDeque;
use std::time::Instant;

use self::round::RoundPlan;
use self::shuffle::{MAX_ROUND_STATES, StepOrigins};
use self::slice::{Slice, SliceSink};
use self::source::Source;
use super::liveness::{Partition, find_on_quotient};
use super::net::{Cluster, GlobalId};
use crate::base::budget::{SpillVec, Stop};
use crate::base::progress::{Phase, Progress};
use crate::checkpoint::contents::Position;
use crate::graph::{Graph, StateId};
use crate::liveness::Plan;
use crate::model::atoms::AtomSet;
use crate::model::portable::{Codebook, Portable, imported};
use crate::model::{DynSink, Sink, Step};
use crate::search::bfs::{Chunk, Store, Workers};
use crate::search::run::{Break, Exploration};
use crate::verdict::replay::{Site, Visited};
use crate::verdict::{ClusterError, Task, Undecided, Verdict};

const INITIAL_BATCH: u32 = 1 << 16;

pub(crate) struct DistributedSearch<'a, M: Portable> {
    pub(super) model: &'a M,
    pub(super) cluster: &'a Cluster,
    pub(super) progress: &'a Progress,
    pub(super) codebook: Option<Box<dyn Codebook + 'a>>,
    pub(super) workers: Workers<'a, M>,
    /// Of the whole search. The other fields are about this process's states.
    pub(super) position: Position,
    pub(super) store: Store,
    /// The store has the number of each parent, and this the process where it is.
    pub(super) parent_owners: SpillVec<u8>,
    /// Likewise, an edge's target is a number at its owner.
    pub(super) graph: Option<Graph>,
    pub(super) edge_owners: SpillVec<u8>,
    pub(super) expanded: u32,
    /// The numbers that the states after the expanded ones have in the whole search.
    pub(super) queue: VecDeque<u64>,
    /// The first state of each level, up to the one after that which is being expanded.
    pub(super) level_starts: Vec<u32>,
    pub(super) next_round: RoundPlan,
    pub(super) slices: Vec<Slice>,
    pub(super) origins: Vec<StepOrigins>,
    pub(super) chunks: Vec<Chunk>,
}

impl<'a, M: Portable> DistributedSearch<'a, M> {
    pub fn new(
        model: &'a M,
        keep_edges: bool,
        progress: &'a Progress,
        cluster: &'a Cluster,
    ) -> Self {
        Self {
            model,
            cluster,
            progress,
            codebook: model.codebook(),
            workers: Workers::new(model),
            position: Position::default(),
            store: Store::for_model(model, keep_edges, progress.budget.clone()),
            parent_owners: SpillVec::default(),
            graph: keep_edges.then(Graph::default),
            edge_owners: SpillVec::default(),
            expanded: 0,
            queue: VecDeque::new(),
            level_starts: vec![0],
            next_round: RoundPlan::default(),
            slices: Vec::new(),
            origins: Vec::new(),
            chunks: Vec::new(),
        }
    }

    /// The store may have more, from a round that another process could not complete.
    pub(super) fn settled(&self) -> u32 {
        self.expanded + self.queue.len() as u32
    }

    pub(super) fn spill_if_tight(&mut self) {
        if self.store.spill_if_tight() {
            let scratch = &self.progress.budget.scratch;
            self.graph
                .iter_mut()
                .for_each(|graph| graph.move_to(scratch));
            self.edge_owners.move_to(scratch);
            self.parent_owners.move_to(scratch);
        }
    }

    /// Gives the leader what the search has left in the other models, or all of them if it steers.
    fn gather_metadata(&self) -> Result<(), ClusterError> {
        let all = self.cluster.all_gather(&self.model.take_metadata())?;
        if self.cluster.is_leader() || self.model.depends_on_metadata() {
            let level = self.position.level;
            all.iter()
                .try_for_each(|metadata| self.model.add_metadata(metadata, level))?;
        }
        Ok(())
    }

    pub fn close(mut self) -> Result<(), ClusterError> {
        self.workers.flush();
        self.gather_metadata()
    }

    fn enter_next_level(&mut self) -> Result<(), ClusterError> {
        if self.model.depends_on_metadata() {
            self.gather_metadata()?;
        }
        self.position.level += 1;
        self.position.level_end = self.position.distinct;
        self.level_starts.push(self.settled());
        Ok(())
    }

    /// States are inspected late, so one that waits in a queue may hold an earlier fault.
    fn earliest_fault(&self, site: Site<GlobalId>) -> Result<Site<GlobalId>, ClusterError> {
        if let Site::Inspecting(_) = site {
            return Ok(site);
        }
        let (model, store, position) = (self.model, &self.store, self.position);
        let mut codec = self.codebook.as_ref().map(|codebook| codebook.codec());
        let own = self.workers.with_own(|worker| {
            let mut queued = self.queue.iter().zip(self.expanded..);
            queued.find(|&(&number, index)| {
                let state = imported(&mut codec, store.state(StateId(index)));
                let level = position.level + u32::from(number >= position.level_end);
                model.inspect(worker, state, level).is_err()
            })
        });
        let own = own.map(|(&number, index)| (number, self.cluster.place(index)));
        let first: Option<(u64, GlobalId)> =
            self.cluster.all_gather(&own)?.into_iter().flatten().min();
        Ok(first.map_or(site, |(_, place)| Site::Inspecting(place)))
    }

    pub(super) fn break_at(&self, site: Site<GlobalId>) -> Break<M::Reason> {
        let site = self.earliest_fault(site).map_err(Undecided::from);
        self.progress.enter(Phase::Replaying);
        Break::Decided(site.and_then(|site| self.replay_fault(site)))
    }

    fn lead_initial_rounds(&mut self) -> Result<(), Break<M::Reason>> {
        let model = self.model;
        let mut sink = InitialSink {
            search: self,
            source: Source::default(),
            outcome: Ok(()),
        };
        let has_fault = model
            .initial(&mut model.worker(), &mut DynSink(&mut sink))
            .is_err();
        sink.flush(Some(has_fault));
        sink.outcome
    }
}

impl<M: Portable> Exploration for DistributedSearch<'_, M> {
    type Reason = M::Reason;

    fn position(&self) -> Position {
        self.position
    }

    fn start(&mut self) -> Result<(), Break<M::Reason>> {
        self.progress.enter(Phase::Initial);
        self.use_slices(1);
        if self.cluster.is_leader() {
            return self.lead_initial_rounds();
        }
        while !self.run_initial_round(None)? {}
        Ok(())
    }

    fn expand_up_to(
        &mut self,
        limit: u64,
        deadline: Option<Instant>,
    ) -> Result<(), Break<M::Reason>> {
        self.progress.enter(Phase::Exploring);
        let most = self.progress.budget.allowance.states.unwrap_or(u64::MAX);
        while self.position.expanded < limit.min(self.position.distinct) {
            let Position {
                expanded,
                level_end,
                ..
            } = self.position;
            if expanded >= most {
                return Err(Break::Stopped(Stop::States));
            }
            if let Some(cause) = self.next_round.stop.take() {
                return Err(Break::Stopped(cause));
            }
            if expanded == level_end {
                self.enter_next_level()?;
            }
            let room = self.position.level_end.min(limit).min(most) - expanded;
            self.run_round(
                room.min(self.next_round.states).min(MAX_ROUND_STATES) as u32,
                deadline,
            )?;
            if self.next_round.is_past_deadline {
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
        let Some(graph) = &self.graph else {
            return Ok(None);
        };
        self.progress.enter(Phase::Liveness);
        let partition = Partition {
            cluster: self.cluster,
            graph,
            owners: &self.edge_owners,
            level_starts: &self.level_starts,
        };
        if let Some(symmetry) = self.model.symmetry() {
            let found = find_on_quotient(partition, symmetry, task, &self.progress.budget)?;
            let unfolded = found.map(|(property, lasso)| self.unfold(&lasso, task, property));
            return unfolded.transpose();
        }
        let Some((property, lasso)) = plan.find_distributed_violation(partition)? else {
            return Ok(None);
        };
        self.progress.enter(Phase::Replaying);
        let trace = self.replay_lasso(graph, &lasso, &task.violation(property))?;
        Ok(Some(Verdict::Violated { property, trace }))
    }
}

/// The leader's initial states, which go out in rounds since there may be millions.
struct InitialSink<'s, 'a, M: Portable> {
    search: &'s mut DistributedSearch<'a, M>,
    source: Source,
    outcome: Result<(), Break<M::Reason>>,
}

impl<M: Portable> InitialSink<'_, '_, M> {
    /// `ending` is given for the last round, and says whether there was a fault.
    fn flush(&mut self, ending: Option<bool>) {
        self.search.slices[0]
            .sources
            .push(std::mem::take(&mut self.source));
        if self.outcome.is_ok() {
            self.outcome = self.search.run_initial_round(ending).map(drop);
        }
        self.search.slices[0].clear();
    }
}

impl<M: Portable> Sink for InitialSink<'_, '_, M> {
    fn label(&mut self, _: &AtomSet) {}

    fn step(&mut self, step: Step<'_>) {
        let mut sink = SliceSink {
            slice: &mut self.search.slices[0],
            source: &mut self.source,
            level: 0,
            keeps_edges: false,
            needs_all_steps: true,
        };
        sink.step(step);
        if self.source.steps.end == INITIAL_BATCH {
            self.flush(None);
        }
    }

    fn stutter(&mut self) {}

    fn withheld(&mut self, count: u64) {
        self.source.withheld += count;
    }

    fn level(&self) -> u32 {
        0
    }
}
