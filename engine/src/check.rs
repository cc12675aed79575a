//! Checks a model: explores it, decides its temporal properties, and replays what it finds.

use std::num::NonZeroUsize;

use std::sync::Arc;

use crate::budget::Stop;
use crate::checkpoint::{Archivist, Checkpoints, Unusable};
use crate::cluster::{Cluster, SharedSearch, Trouble};
use crate::course::{Archive, Exploration, decide};
use crate::explore::{Counts, Progress, Search};
use crate::liveness::Route;
use crate::ltl::Formula;
use crate::model::Model;
use crate::portable::{Portable, to_bytes};
use crate::replay::{ReplayFailed, Trace};
use crate::space::Space;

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
    /// For a question that is not worth a long wait: how many states to expand before giving up.
    pub state_limit: Option<u64>,
}

/// What a search may use beyond the memory and the threads of its process.
#[derive(Clone, Default)]
pub struct Venue {
    pub cluster: Option<Arc<Cluster>>,
    pub checkpoints: Option<Arc<Checkpoints>>,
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
    Cluster(#[from] Trouble),
    #[error(transparent)]
    Checkpoint(#[from] Unusable),
    #[error(transparent)]
    Internal(#[from] ReplayFailed),
}

#[derive(Debug)]
pub struct Outcome<R> {
    pub verdict: Verdict<R>,
    pub counts: Counts,
    /// Whether every reachable state was searched, and held no fault.
    pub is_exhaustive: bool,
    /// Present if so, unless a cluster has the states.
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

/// Checks a model within this process.
pub fn check<M: Model>(model: &M, task: &Task, progress: &Progress) -> Outcome<M::Reason> {
    check_alone(model, task, progress, &mut ())
}

/// In a cluster, every process must call this alike, and each gets the same outcome.
pub fn check_at<M: Portable>(
    venue: &Venue,
    model: &M,
    task: &Task,
    progress: &Progress,
) -> Outcome<M::Reason> {
    let variant = to_bytes(&(model.variant(), task.properties.is_empty()));
    let mut archivist = Archivist {
        keeper: venue.checkpoints.as_ref().map(|all| all.keeper(&variant)),
        budget: &progress.budget,
        saved: None,
    };
    let Some(cluster) = &venue.cluster else {
        return check_alone(model, task, progress, &mut archivist);
    };
    Outcome::of(task, || {
        let mut search = SharedSearch::new(model, !task.properties.is_empty(), progress, cluster);
        let verdict = decide(&mut search, task, &mut archivist);
        let counts = search.position().counts();
        match (verdict, search.close()) {
            (Ok(_), Err(trouble)) => Outcome::new(Err(trouble.into()), counts),
            (verdict, _) => Outcome::new(verdict, counts),
        }
    })
}

fn check_alone<'a, M: Model>(
    model: &'a M,
    task: &Task,
    progress: &'a Progress,
    archive: &mut (impl Archive<Search<'a, M>> + Send),
) -> Outcome<M::Reason> {
    Outcome::of(task, || {
        let mut search = Search::new(model, !task.properties.is_empty(), progress);
        let verdict = decide(&mut search, task, archive);
        let mut outcome = Outcome::new(verdict, search.position().counts());
        outcome.space = outcome.is_exhaustive.then(|| search.into_space());
        outcome
    })
}

impl<R: Send> Outcome<R> {
    fn new(verdict: Result<Verdict<R>, Undecided>, counts: Counts) -> Self {
        let has_no_fault = matches!(verdict, Ok(Verdict::Holds | Verdict::Violated { .. }));
        Self {
            verdict: verdict.unwrap_or_else(Verdict::Undecided),
            counts,
            is_exhaustive: has_no_fault && counts.queued == 0,
            space: None,
        }
    }

    fn of(task: &Task, search: impl FnOnce() -> Self + Send) -> Self {
        let outcome = task.in_pool(|| Ok(search()));
        outcome.unwrap_or_else(|undecided| Self::new(Err(undecided), Counts::default()))
    }
}

pub(crate) fn limit(error: impl std::error::Error) -> Undecided {
    Undecided::Limit(error.to_string())
}
