//! Checks a model: explores it, decides its temporal properties, and replays what it finds.

pub mod trace_validation;

use std::sync::Arc;

use crate::base::encoding::to_bytes;
use crate::base::progress::Progress;
use crate::checkpoint::Checkpoints;
use crate::cluster::{Cluster, DistributedSearch};
use crate::model::Model;
use crate::model::portable::Portable;
use crate::search::bfs::Search;
use crate::search::checkpointer::Checkpointer;
use crate::search::run::{Checkpointing, Exploration, run};
use crate::verdict::{Outcome, Task};

/// What a search may use beyond the memory and the threads of its process.
#[derive(Clone, Default)]
pub struct Resources {
    pub cluster: Option<Arc<Cluster>>,
    pub checkpoints: Option<Arc<Checkpoints>>,
    /// Even with no temporal property. Only for one process with no checkpoints.
    pub keeps_graph: bool,
}

/// Checks a model within this process.
pub fn check<M: Model>(model: &M, task: &Task, progress: &Progress) -> Outcome<M::Reason> {
    check_alone(model, task, false, progress, &mut ())
}

/// In a cluster, every process must call this alike, and each gets the same outcome.
pub fn check_with<M: Portable>(
    resources: &Resources,
    model: &M,
    task: &Task,
    progress: &Progress,
) -> Outcome<M::Reason> {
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
        return check_alone(
            model,
            task,
            resources.keeps_graph,
            progress,
            &mut checkpointer,
        );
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
    keeps_graph: bool,
    progress: &'a Progress,
    checkpoints: &mut (impl Checkpointing<Search<'a, M>> + Send),
) -> Outcome<M::Reason> {
    Outcome::of(task, || {
        let mut search = Search::new(model, keeps_graph || !task.properties.is_empty(), progress);
        let verdict = run(&mut search, task, checkpoints);
        let mut outcome = Outcome::new(verdict, search.position().counts());
        outcome.space = outcome.is_exhaustive.then(|| search.into_space());
        outcome
    })
}
