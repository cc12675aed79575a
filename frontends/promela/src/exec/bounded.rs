//! A search that gives up after so many states, for a question that is not worth a long wait.

use std::sync::atomic::{AtomicU64, Ordering};

use lasso_engine::check::{Outcome, Task, Undecided, Verdict, check};
use lasso_engine::explore::Progress;
use lasso_engine::model::{Fault, Model, Sink, Word};

/// The model, except that it has no steps once `limit` states have been expanded.
struct Bounded<'a, M> {
    model: &'a M,
    limit: u64,
    expanded: AtomicU64,
}

struct Worker<W> {
    inner: W,
    /// A replay is not counted: it must find the steps that the search found.
    is_counted: bool,
}

/// What is found before the limit is real. Finding nothing means nothing, if the limit was reached.
pub fn check_within<M: Model>(
    model: &M,
    limit: u64,
    task: &Task,
    progress: &Progress,
) -> Outcome<M::Reason> {
    let bounded = Bounded {
        model,
        limit,
        expanded: AtomicU64::new(0),
    };
    let mut outcome = check(&bounded, task, progress);
    if matches!(outcome.verdict, Verdict::Holds) && bounded.expanded.into_inner() > limit {
        let message = format!("the search was given up after {limit} states");
        outcome.verdict = Verdict::Undecided(Undecided::Limit(message));
    }
    outcome
}

impl<M: Model> Model for Bounded<'_, M> {
    type Worker = Worker<M::Worker>;
    type Reason = M::Reason;

    fn worker(&self) -> Self::Worker {
        Worker {
            inner: self.model.worker(),
            is_counted: true,
        }
    }

    fn plain_worker(&self) -> Self::Worker {
        Worker {
            inner: self.model.plain_worker(),
            is_counted: false,
        }
    }

    fn has_keys(&self) -> bool {
        self.model.has_keys()
    }

    fn initial(
        &self,
        worker: &mut Self::Worker,
        sink: &mut impl Sink,
    ) -> Result<(), Fault<M::Reason>> {
        self.model.initial(&mut worker.inner, sink)
    }

    fn expand(
        &self,
        worker: &mut Self::Worker,
        state: &[Word],
        sink: &mut impl Sink,
    ) -> Result<(), Fault<M::Reason>> {
        if worker.is_counted && self.expanded.fetch_add(1, Ordering::Relaxed) >= self.limit {
            return Ok(());
        }
        self.model.expand(&mut worker.inner, state, sink)
    }
}
