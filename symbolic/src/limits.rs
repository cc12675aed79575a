//! What ends a computation before it has an answer.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use lasso_engine::base::budget::Stop;
use lasso_engine::base::progress::Progress;

/// With its share of the tables that find it.
const BYTES_PER_NODE: u64 = 40;
const TURN: Duration = Duration::from_millis(5);
const DEFAULT_NODES: u64 = 1 << 26;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    Stopped(Stop),
    /// Another method has answered.
    Cancelled,
    /// A result did not survive its check.
    Internal(&'static str),
}

impl From<oxidd::util::OutOfMemory> for Halt {
    fn from(_: oxidd::util::OutOfMemory) -> Self {
        Self::Stopped(Stop::Memory)
    }
}

pub type Work<T> = Result<T, Halt>;

#[derive(Clone)]
pub struct Limits {
    progress: Arc<Progress>,
    /// Of one BDD manager.
    pub(crate) nodes: usize,
    is_cancelled: Arc<AtomicBool>,
    /// While it is set, this method rests for half the time.
    shares_a_core: Arc<AtomicBool>,
}

impl Limits {
    pub fn new(progress: Arc<Progress>) -> Self {
        let memory = progress.budget().allowance.memory;
        let nodes = memory.map_or(DEFAULT_NODES, |bytes| bytes / BYTES_PER_NODE);
        Self {
            progress,
            nodes: usize::try_from(nodes).unwrap_or(usize::MAX),
            shares_a_core: Arc::default(),
            is_cancelled: Arc::default(),
        }
    }

    /// For each of several methods that run at once, and are cancelled together.
    pub(crate) fn shared_by(&self, count: usize) -> Self {
        Self {
            nodes: self.nodes / count,
            is_cancelled: Arc::default(),
            ..self.clone()
        }
    }

    pub(crate) fn resting_while(&self, shares_a_core: &Arc<AtomicBool>) -> Self {
        Self {
            shares_a_core: shares_a_core.clone(),
            ..self.clone()
        }
    }

    pub(crate) fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub(crate) fn max_states(&self) -> Option<u64> {
        self.progress.budget().allowance.states
    }

    pub(crate) fn check(&self) -> Work<()> {
        if self.shares_a_core.load(Ordering::Relaxed) {
            rest_as_long_as_worked();
        }
        match self.progress.budget().cause_to_stop() {
            Some(cause) => Err(Halt::Stopped(cause)),
            None if self.is_cancelled.load(Ordering::Relaxed) => Err(Halt::Cancelled),
            None => Ok(()),
        }
    }
}

fn rest_as_long_as_worked() {
    thread_local!(static LAST_REST: Cell<Instant> = Cell::new(Instant::now()));
    let worked = LAST_REST.get().elapsed();
    if worked > TURN {
        std::thread::sleep(worked);
        LAST_REST.set(Instant::now());
    }
}
