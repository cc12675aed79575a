//! What a search is asked, and what it can answer. A trace is replayed before it is an answer.

mod cluster_error;
pub mod path_check;
pub mod replay;
pub mod space;
pub(crate) mod unfold;

use std::num::NonZeroUsize;

pub use self::cluster_error::ClusterError;
use self::replay::{ReplayFailed, Trace};
use self::space::Space;
use crate::base::budget::Stop;
use crate::base::progress::Counts;
use crate::checkpoint::CheckpointError;
use crate::liveness::Route;
use crate::ltl::Formula;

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

#[derive(Debug)]
pub enum Verdict<R> {
    /// The search finished, and found nothing.
    Holds,
    /// The model gave this reason at the end of this trace.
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
    Cluster(#[from] ClusterError),
    #[error(transparent)]
    Checkpoint(#[from] CheckpointError),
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

impl<R: Send> Outcome<R> {
    pub(crate) fn new(verdict: Result<Verdict<R>, Undecided>, counts: Counts) -> Self {
        let has_no_fault = matches!(verdict, Ok(Verdict::Holds | Verdict::Violated { .. }));
        Self {
            verdict: verdict.unwrap_or_else(Verdict::Undecided),
            counts,
            is_exhaustive: has_no_fault && counts.queued == 0,
            space: None,
        }
    }

    pub(crate) fn of(task: &Task, search: impl FnOnce() -> Self + Send) -> Self {
        let outcome = task.in_pool(|| Ok(search()));
        outcome.unwrap_or_else(|undecided| Self::new(Err(undecided), Counts::default()))
    }
}

pub(crate) fn limit(error: impl std::error::Error) -> Undecided {
    Undecided::Limit(error.to_string())
}
