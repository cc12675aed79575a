//! Checks a model: explores it, decides its temporal properties, and replays what it finds.

use std::num::NonZeroUsize;

use crate::budget::Stop;
use crate::explore::{Counts, Halt, Phase, Progress, Search};
use crate::graph::Graph;
use crate::liveness::{Plan, Route};
use crate::ltl::Formula;
use crate::model::Model;
use crate::replay::{Replay, ReplayFailed, Trace, Visited};
use crate::space::Space;

/// Liveness is checked on the part explored so far, so a lasso is found even in an infinite space.
/// The search pauses at this many states, and again each time that has grown by the factor.
const FIRST_PAUSE: u32 = 1 << 12;
const PAUSE_GROWTH: u32 = 4;

/// Only the pages that a deeply nested model touches are ever backed by memory.
pub const STACK_BYTES: usize = 1 << 30;

#[derive(Clone, Debug)]
pub struct Task {
    /// What every behaviour is taken to satisfy, such as fairness.
    pub assumption: Formula,
    /// With none, no edges are kept.
    pub properties: Vec<Formula>,
    pub route: Route,
    pub workers: NonZeroUsize,
}

#[derive(Debug)]
pub enum Verdict<R> {
    /// The search finished, and found nothing.
    Holds,
    /// The model gave this reason at the end of this shortest trace.
    Fault {
        reason: R,
        trace: Trace,
    },
    /// A behaviour that satisfies the assumption violates the property with this index.
    Violated {
        property: usize,
        trace: Trace,
    },
    Undecided(Undecided),
}

#[derive(Debug, thiserror::Error)]
pub enum Undecided {
    #[error("{0}")]
    Limit(String),
    /// No fault lies in the states that were expanded, and no counterexample among them.
    #[error("{cause}")]
    Stopped { cause: Stop, counts: Counts },
    #[error("cannot start the worker threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error(transparent)]
    Internal(#[from] ReplayFailed),
}

#[derive(Debug)]
pub struct Outcome<R> {
    pub verdict: Verdict<R>,
    pub counts: Counts,
    /// Present if every reachable state was searched.
    pub space: Option<Space>,
}

impl Task {
    pub(crate) fn in_pool<T: Send>(
        &self,
        work: impl FnOnce() -> Result<T, Undecided> + Send,
    ) -> Result<T, Undecided> {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(self.workers.get());
        threads.stack_size(STACK_BYTES).build()?.install(work)
    }

    /// What is true of a counterexample to a property.
    pub(crate) fn violation(&self, property: usize) -> Formula {
        Formula::and([
            self.assumption.clone(),
            Formula::negation(self.properties[property].clone()),
        ])
    }
}

pub fn check<M: Model>(model: &M, task: &Task, progress: &Progress) -> Outcome<M::Reason> {
    let (mut counts, mut space) = (Counts::default(), None);
    let verdict = task.in_pool(|| {
        let mut search = Search::new(model, !task.properties.is_empty(), progress);
        let verdict = decide(model, task, &mut search, progress);
        counts = search.counts();
        if search.is_finished() && matches!(verdict, Ok(Verdict::Holds | Verdict::Violated { .. }))
        {
            space = Some(Space {
                state_count: search.store.len(),
                states: Box::new(search.store),
                graph: search.graph,
            });
        }
        verdict
    });
    Outcome {
        verdict: verdict.unwrap_or_else(Verdict::Undecided),
        counts,
        space,
    }
}

fn decide<M: Model>(
    model: &M,
    task: &Task,
    search: &mut Search<'_, M>,
    progress: &Progress,
) -> Result<Verdict<M::Reason>, Undecided> {
    let plan = Plan::new(&task.assumption, &task.properties, task.route).map_err(limit)?;
    let (mut pause, mut checked) = (FIRST_PAUSE, 0);
    let mut result = search.start();
    if let Some(graph) = &mut search.graph {
        graph.is_all_reachable = true;
    }
    let halt = loop {
        if let Err(halt) = result.and_then(|()| search.expand_up_to(pause)) {
            break halt;
        }
        // A short queue suggests that the end is near, and a check now would be mostly repeated.
        let is_far_from_done = search.counts().queued * 2 >= u64::from(pause);
        let is_overdue = pause / PAUSE_GROWTH.pow(3) >= checked;
        if let Some(graph) = search
            .graph
            .as_ref()
            .filter(|_| search.is_finished() || is_far_from_done || is_overdue)
        {
            checked = pause;
            if let Some(violated) =
                find_violation(model, task, (&plan, graph), &search.store, progress)?
            {
                return Ok(violated);
            }
        }
        if search.is_finished() {
            return Ok(Verdict::Holds);
        }
        pause = pause.saturating_mul(PAUSE_GROWTH);
        result = Ok(());
    };
    match halt {
        Halt::Stopped(cause) => {
            let counts = search.counts();
            let graph = search
                .graph
                .as_ref()
                .filter(|graph| graph.state_count() > 0);
            let check =
                |graph| find_violation(model, task, (&plan, graph), &search.store, progress);
            let violated = graph.map(check).transpose()?.flatten();
            violated.ok_or(Undecided::Stopped { cause, counts })
        }
        Halt::Fault(site, fault) => {
            progress.enter(Phase::Replaying);
            let (reason, trace) = Replay::new(model, &search.store).fault(site, fault)?;
            Ok(Verdict::Fault { reason, trace })
        }
    }
}

fn find_violation<M: Model>(
    model: &M,
    task: &Task,
    (plan, graph): (&Plan, &Graph),
    states: &dyn Visited,
    progress: &Progress,
) -> Result<Option<Verdict<M::Reason>>, Undecided> {
    progress.enter(Phase::Liveness);
    let Some((property, lasso)) = plan.find_violation(graph).map_err(limit)? else {
        return Ok(None);
    };
    progress.enter(Phase::Replaying);
    let trace = Replay::new(model, states).lasso(graph, &lasso, &task.violation(property))?;
    Ok(Some(Verdict::Violated { property, trace }))
}

pub(crate) fn limit(error: impl std::error::Error) -> Undecided {
    Undecided::Limit(error.to_string())
}
