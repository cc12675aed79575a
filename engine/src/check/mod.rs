//! Checks a model: explores it, decides its temporal properties, and replays what it finds.

pub mod trace_validation;

use std::sync::Arc;

use crate::base::budget::Stop;
use crate::base::encoding::to_bytes;
use crate::base::progress::Progress;
use crate::checkpoint::Checkpoints;
use crate::cluster::{Cluster, DistributedSearch};
use crate::model::Model;
use crate::model::portable::Portable;
use crate::search::bfs::Search;
use crate::search::checkpointer::Checkpointer;
use crate::search::depth::DepthSearch;
use crate::search::probes::{ProbedSearch, WithoutProbes};
use crate::search::run::{Checkpointing, Exploration, run};
use crate::verdict::{Outcome, Task, Undecided, Verdict};

/// The order in which one process expands the states. A cluster searches breadth first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    Breadth,
    /// Breadth first, with deep probes once the search has grown large.
    Probed,
    /// On one thread, and with no checkpoints.
    Depth,
}

/// What a search may use beyond the memory and the threads of its process.
#[derive(Clone, Default)]
pub struct Resources {
    pub cluster: Option<Arc<Cluster>>,
    pub checkpoints: Option<Arc<Checkpoints>>,
    /// Even with no temporal property. Only for one process with no checkpoints.
    pub keeps_graph: bool,
    pub order: Order,
}

/// Checks a model within this process.
pub fn check<M: Model>(model: &M, task: &Task, progress: &Progress) -> Outcome<M::Reason> {
    check_alone(model, task, &Resources::default(), progress, &mut ())
}

/// Checks a model within this process, and always expands the state that was found last.
pub fn check_depth_first<M: Model>(
    model: &M,
    task: &Task,
    progress: &Progress,
) -> Outcome<M::Reason> {
    Outcome::of(task, || {
        let mut search = DepthSearch::new(model, !task.properties.is_empty(), progress);
        let verdict = run(&mut search, task, &mut ()).map_err(|undecided| match undecided {
            // What is said of a stop is true only of a breadth-first search.
            Undecided::Stopped { cause, .. } if cause != Stop::Requested => {
                Undecided::Limit(cause.to_string())
            }
            other => other,
        });
        let mut outcome = Outcome::new(verdict, search.position().counts());
        outcome.space = outcome.is_exhaustive.then(|| search.into_space());
        outcome
    })
}

/// In a cluster, every process must call this alike, and each gets the same outcome.
pub fn check_with<M: Portable>(
    resources: &Resources,
    model: &M,
    task: &Task,
    progress: &Progress,
) -> Outcome<M::Reason> {
    if resources.order == Order::Depth && resources.cluster.is_none() {
        return check_depth_first(model, task, progress);
    }
    let variant = to_bytes(&(model.variant(), task.properties.is_empty()));
    let mut checkpointer = Checkpointer {
        files: resources
            .checkpoints
            .as_ref()
            .map(|all| all.files(&variant)),
        budget: &progress.budget,
        saved: None,
    };
    let Some(cluster) = &resources.cluster else {
        return check_alone(model, task, resources, progress, &mut checkpointer);
    };
    Outcome::of(task, || {
        let mut search =
            DistributedSearch::new(model, !task.properties.is_empty(), progress, cluster);
        let verdict = run(&mut search, task, &mut checkpointer);
        let counts = search.position().counts();
        match (verdict, search.close()) {
            (Ok(_), Err(error)) => Outcome::new(Err(error.into()), counts),
            (verdict, _) => Outcome::new(verdict, counts),
        }
    })
}

fn check_alone<'a, M: Model>(
    model: &'a M,
    task: &Task,
    resources: &Resources,
    progress: &'a Progress,
    checkpoints: &mut (impl Checkpointing<Search<'a, M>> + Send),
) -> Outcome<M::Reason> {
    Outcome::of(task, || {
        let keeps_edges = resources.keeps_graph || !task.properties.is_empty();
        let search = Search::new(model, keeps_edges, progress);
        let mut probed =
            ProbedSearch::new(search, model, progress, resources.order == Order::Probed);
        let mut verdict = run(&mut probed, task, &mut WithoutProbes(checkpoints));
        let has_counterexample = matches!(
            verdict,
            Ok(Verdict::Fault { .. } | Verdict::Violated { .. })
        );
        if !has_counterexample && let Some(found) = probed.take_finding() {
            verdict = Ok(found);
        }
        let mut outcome = Outcome::new(verdict, probed.position().counts());
        outcome.space = outcome.is_exhaustive.then(|| probed.search.into_space());
        outcome
    })
}
