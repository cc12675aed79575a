//! Deep probes beside a breadth-first search that has grown large.
//!
//! Invariant: a probe leaves no mark on the search, and when one runs depends only on the counts.
//! What it finds is held back for a while, since the search may yet find a shortest trace.

use std::time::Instant;

use super::bfs::Search;
use super::explorer::ModelExplorer;
use super::hunt::trial::{Design, End, Start, Strategy, Trial};
use super::run::{Break, Checkpointing, Exploration, SearchState};
use super::shorten::FaultyPath;
use super::tree::path_to;
use crate::base::progress::{Phase, Progress};
use crate::base::words::same_state;
use crate::checkpoint::contents::Position;
use crate::graph::StateId;
use crate::liveness::Plan;
use crate::liveness::schedule::CheckSchedule;
use crate::model::Model;
use crate::verdict::{ClusterError, Task, Undecided, Verdict};

/// Probes run at this many expanded states, and whenever that has grown by the factor.
const FIRST_PAUSE: u64 = 1 << 16;
const GROWTH: u64 = 4;
/// A finding is reported at the next pause, but not before this many states.
const FIRST_REPORT: u64 = 1 << 20;
/// A probe expands one state for this many of the search.
const SHARE: u64 = 256;
/// With fewer states than one in this many still waiting, the end is likely to be near.
const LEAST_WAITING: u64 = 8;
/// A probe of fewer states would not get deep, so a small share is given to one strategy.
const LEAST_SIZE: u64 = 512;
const MAX_DEPTH: u32 = 1 << 14;
const STRATEGIES: [Strategy; 4] = [
    Strategy::LastStep,
    Strategy::Depth,
    Strategy::FirstStep,
    Strategy::Novelty,
];

pub(crate) struct ProbedSearch<'a, M: Model> {
    pub search: Search<'a, M>,
    model: &'a M,
    progress: &'a Progress,
    /// `None` if there are to be no more probes.
    next_pause: Option<u64>,
    explorer: Option<ModelExplorer<'a, M>>,
    finding: Option<FaultyPath<M::Reason>>,
}

impl<'a, M: Model> ProbedSearch<'a, M> {
    pub fn new(search: Search<'a, M>, model: &'a M, progress: &'a Progress, probes: bool) -> Self {
        Self {
            search,
            model,
            progress,
            next_pause: (probes && model.has_faithful_keys()).then_some(FIRST_PAUSE),
            explorer: None,
            finding: None,
        }
    }

    /// What a probe has found, if it survives its replay. If not, the search must get there itself.
    pub fn take_finding(&mut self) -> Option<Verdict<M::Reason>> {
        let path = self.finding.take()?;
        self.next_pause = None;
        self.progress.enter(Phase::Replaying);
        path.into_verdict(self.model, self.progress.budget()).ok()
    }

    fn probe(&mut self) -> Option<FaultyPath<M::Reason>> {
        let Position {
            expanded, distinct, ..
        } = self.search.position();
        if (distinct - expanded) * LEAST_WAITING < expanded {
            return None;
        }
        if self.explorer.is_none() {
            self.explorer = Some(ModelExplorer::new(self.model, self.model.probe_worker()?));
        }
        let share = expanded / SHARE;
        let count = (share / LEAST_SIZE).clamp(1, 2 * STRATEGIES.len() as u64);
        (0..count)
            .zip(STRATEGIES.into_iter().cycle())
            .find_map(|(number, strategy)| {
                // The first starts from the last state found, and the others spread over the queue.
                let start = distinct - 1 - (distinct - expanded) * number / count;
                let size = share / count;
                let design = Design {
                    seed: expanded + number,
                    strategy,
                    size,
                    depth: match strategy {
                        Strategy::Novelty => 32,
                        _ => MAX_DEPTH,
                    },
                };
                self.probe_from(StateId(start as u32), design)
            })
    }

    fn probe_from(&mut self, start: StateId, design: Design) -> Option<FaultyPath<M::Reason>> {
        let (visited, explorer) = (self.search.visited(), self.explorer.as_mut()?);
        let mut states = path_to(visited, start);
        let starts = [Start {
            level: states.len() as u32,
            state: states.pop()?,
            key: self.model.has_keys().then(|| visited.key(start).to_vec()),
        }];
        let mut supervisor = |_: &_| self.progress.budget().cause_to_stop().is_none();
        let mut trial = Trial::new(explorer, design, &starts, &mut supervisor);
        let End::Fault(state, stage) = trial.run() else {
            return None;
        };
        let rest = path_to(&trial.tree, state);
        debug_assert!(same_state(&rest[0], &starts[0].state));
        states.extend(rest);
        Some(FaultyPath {
            states,
            stage,
            fault: explorer.fault.take(),
        })
    }
}

impl<M: Model> Exploration for ProbedSearch<'_, M> {
    type Reason = M::Reason;

    fn position(&self) -> Position {
        self.search.position()
    }

    fn start(&mut self) -> Result<(), Break<M::Reason>> {
        self.search.start()
    }

    fn expand_up_to(
        &mut self,
        limit: u64,
        deadline: Option<Instant>,
    ) -> Result<(), Break<M::Reason>> {
        while let Some(pause) = self.next_pause.filter(|&pause| pause <= limit) {
            self.search.expand_up_to(pause, deadline)?;
            let expanded = self.position().expanded;
            if expanded < pause {
                return Ok(());
            }
            self.next_pause = pause.checked_mul(GROWTH);
            if self.finding.is_none() {
                // A search that was resumed may be past the pause.
                self.finding = (expanded == pause).then(|| self.probe()).flatten();
            } else if pause >= FIRST_REPORT
                && let Some(verdict) = self.take_finding()
            {
                return Err(Break::Decided(Ok(verdict)));
            }
        }
        self.search.expand_up_to(limit, deadline)
    }

    fn find_violation(
        &self,
        task: &Task,
        plan: &Plan,
    ) -> Result<Option<Verdict<M::Reason>>, Undecided> {
        self.search.find_violation(task, plan)
    }
}

/// The checkpoints of the search itself. They hold nothing of the probes.
pub(crate) struct WithoutProbes<'c, C>(pub &'c mut C);

impl<'a, M: Model, C: Checkpointing<Search<'a, M>>> Checkpointing<ProbedSearch<'a, M>>
    for WithoutProbes<'_, C>
{
    fn resume(
        &mut self,
        probed: &mut ProbedSearch<'a, M>,
    ) -> Result<Option<CheckSchedule>, Undecided> {
        self.0.resume(&mut probed.search)
    }

    fn deadline(&self) -> Option<Instant> {
        self.0.deadline()
    }

    fn save(
        &mut self,
        probed: &mut ProbedSearch<'a, M>,
        schedule: CheckSchedule,
        state: SearchState,
    ) -> Result<(), ClusterError> {
        self.0.save(&mut probed.search, schedule, state)
    }
}
