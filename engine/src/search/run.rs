//! Drives an exhaustive search, wherever its states are: explore, check liveness, save, and stop.

use std::time::Instant;

use crate::base::budget::Stop;
use crate::checkpoint::contents::Position;
use crate::liveness::Plan;
use crate::liveness::schedule::CheckSchedule;
use crate::verdict::{ClusterError, Task, Undecided, Verdict, limit};

/// Why an exploration cannot go on.
pub(crate) enum Break<R> {
    /// A fault that has been replayed, or a failure.
    Decided(Result<Verdict<R>, Undecided>),
    /// What has been expanded is whole.
    Stopped(Stop),
}

impl<R, E: Into<Undecided>> From<E> for Break<R> {
    fn from(failure: E) -> Self {
        Self::Decided(Err(failure.into()))
    }
}

pub(crate) trait Exploration {
    type Reason;

    fn position(&self) -> Position;

    fn start(&mut self) -> Result<(), Break<Self::Reason>>;

    /// Goes on until `limit` states have been expanded, or all, or the deadline has passed.
    fn expand_up_to(
        &mut self,
        limit: u64,
        deadline: Option<Instant>,
    ) -> Result<(), Break<Self::Reason>>;

    /// Among the states that have been expanded.
    fn find_violation(
        &self,
        task: &Task,
        plan: &Plan,
    ) -> Result<Option<Verdict<Self::Reason>>, Undecided>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SearchState {
    Unfinished,
    Finished,
}

/// Where checkpoints go. By default, nowhere.
pub(crate) trait Checkpointing<E> {
    fn resume(&mut self, _: &mut E) -> Result<Option<CheckSchedule>, Undecided> {
        Ok(None)
    }

    fn deadline(&self) -> Option<Instant> {
        None
    }

    fn save(&mut self, _: &mut E, _: CheckSchedule, _: SearchState) -> Result<(), ClusterError> {
        Ok(())
    }
}

impl<E> Checkpointing<E> for () {}

pub(crate) fn run<E: Exploration>(
    search: &mut E,
    task: &Task,
    checkpoints: &mut impl Checkpointing<E>,
) -> Result<Verdict<E::Reason>, Undecided> {
    let plan = Plan::new(&task.assumption, &task.properties, task.route).map_err(limit)?;
    let stopped = |search: &E, cause| {
        let counts = search.position().counts();
        Undecided::Stopped { cause, counts }
    };
    let resumed = checkpoints.resume(search)?;
    match resumed.map_or_else(|| search.start(), |_| Ok(())) {
        Ok(()) => {}
        Err(Break::Decided(verdict)) => return verdict,
        Err(Break::Stopped(cause)) => return Err(stopped(search, cause)),
    }
    let mut schedule = resumed.unwrap_or_default();
    let most = task.state_limit.unwrap_or(u64::MAX);
    loop {
        match search.expand_up_to(schedule.next.min(most), checkpoints.deadline()) {
            Ok(()) => {}
            Err(Break::Decided(verdict)) => return verdict,
            Err(Break::Stopped(cause)) => {
                checkpoints.save(search, schedule, SearchState::Unfinished)?;
                return search
                    .find_violation(task, &plan)?
                    .ok_or(stopped(search, cause));
            }
        }
        let Position {
            expanded, distinct, ..
        } = search.position();
        if expanded == distinct {
            checkpoints.save(search, schedule, SearchState::Finished)?;
            return Ok(search
                .find_violation(task, &plan)?
                .unwrap_or(Verdict::Holds));
        }
        if expanded >= most {
            let given_up = Undecided::Limit(format!("the search was given up after {most} states"));
            return search.find_violation(task, &plan)?.ok_or(given_up);
        }
        if expanded < schedule.next {
            checkpoints.save(search, schedule, SearchState::Unfinished)?;
        } else if schedule.pass(distinct - expanded)
            && let Some(violated) = search.find_violation(task, &plan)?
        {
            return Ok(violated);
        }
    }
}
