//! Runs the engine, with the run's workers, limits, checkpoints and cluster.

use std::num::NonZeroUsize;

use lasso_engine::base::progress::Progress;
use lasso_engine::check::{Resources, check_with};
use lasso_engine::ltl::Formula;
use lasso_engine::model::Model;
use lasso_engine::model::portable::Portable;
use lasso_engine::search::simulate::{Recorder, Simulation, simulate_recording};
use lasso_engine::verdict::{Outcome, Task};
use lasso_report::Subject;
use lasso_report::console::explain_plan;

use crate::flags::PlanFlags;
use crate::monitor::{Monitor, Notice};

/// Every exploration of a model goes through this, which also shows its plan and its progress.
pub struct Searcher<'a> {
    pub(crate) plan: &'a PlanFlags,
    pub(crate) workers: NonZeroUsize,
    pub(crate) resources: Resources,
    pub(crate) progress: &'a Progress,
    pub(crate) monitor: &'a Monitor,
}

impl Searcher<'_> {
    /// A task with the route and the workers that the flags ask for.
    pub fn task(&self, assumption: Formula, properties: Vec<Formula>) -> Task {
        Task {
            assumption,
            properties,
            route: self.plan.route,
            workers: self.workers,
            state_limit: None,
        }
    }

    /// Searches every reachable state.
    pub fn search<M: Portable>(&self, model: &M, subject: Subject<'_>) -> Outcome<M::Reason> {
        self.prepare(subject);
        self.explore(|resources, progress| check_with(resources, model, subject.task, progress))
    }

    /// Tries random behaviours, and gives each to the recorder.
    pub fn simulate<M: Model>(
        &self,
        model: &M,
        subject: Subject<'_>,
        simulation: Simulation,
        recorder: Option<Recorder<'_>>,
    ) -> Outcome<M::Reason> {
        self.prepare(subject);
        self.explore(|_, progress| {
            simulate_recording(model, subject.task, simulation, progress, recorder)
        })
    }

    /// The first half of [`Self::search`], for a model that calls the engine itself.
    pub fn prepare(&self, subject: Subject<'_>) {
        if !subject.task.properties.is_empty() {
            self.explain_plan(subject);
        }
    }

    /// The second half of [`Self::search`].
    pub fn explore<R>(
        &self,
        search: impl FnOnce(&Resources, &Progress) -> Outcome<R>,
    ) -> Outcome<R> {
        let outcome = self.watch(|progress| search(&self.resources, progress));
        self.monitor.notify(Notice::Explored(outcome.counts));
        outcome
    }

    /// Shows how the properties will be decided, if the flags ask for that.
    pub fn explain_plan(&self, subject: Subject<'_>) {
        if self.plan.explain_plan {
            explain_plan(subject.task, &|atom| subject.language.atom_name(atom));
        }
    }

    pub(crate) fn watch<T>(&self, work: impl FnOnce(&Progress) -> T) -> T {
        self.monitor.watch(self.progress, || work(self.progress))
    }
}
