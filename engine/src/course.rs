//! The course of a check, wherever its states are: explore, pause for liveness, save, and stop.

use std::time::Instant;

use crate::budget::Stop;
use crate::check::{Task, Undecided, Verdict, limit};
use crate::checkpoint::contents::Position;
use crate::cluster::Trouble;
use crate::liveness::Plan;
use crate::pauses::Pauses;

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
pub(crate) enum Occasion {
    Unfinished,
    Finished,
}

/// Where checkpoints go. By default, nowhere.
pub(crate) trait Archive<E> {
    fn resume(&mut self, _: &mut E) -> Result<Option<Pauses>, Undecided> {
        Ok(None)
    }

    fn deadline(&self) -> Option<Instant> {
        None
    }

    fn save(&mut self, _: &mut E, _: Pauses, _: Occasion) -> Result<(), Trouble> {
        Ok(())
    }
}

impl<E> Archive<E> for () {}

pub(crate) fn decide<E: Exploration>(
    search: &mut E,
    task: &Task,
    archive: &mut impl Archive<E>,
) -> Result<Verdict<E::Reason>, Undecided> {
    let plan = Plan::new(&task.assumption, &task.properties, task.route).map_err(limit)?;
    let stopped = |search: &E, cause| {
        let counts = search.position().counts();
        Undecided::Stopped { cause, counts }
    };
    let resumed = archive.resume(search)?;
    match resumed.map_or_else(|| search.start(), |_| Ok(())) {
        Ok(()) => {}
        Err(Break::Decided(verdict)) => return verdict,
        Err(Break::Stopped(cause)) => return Err(stopped(search, cause)),
    }
    let mut pauses = resumed.unwrap_or_default();
    let most = task.state_limit.unwrap_or(u64::MAX);
    loop {
        match search.expand_up_to(pauses.next.min(most), archive.deadline()) {
            Ok(()) => {}
            Err(Break::Decided(verdict)) => return verdict,
            Err(Break::Stopped(cause)) => {
                archive.save(search, pauses, Occasion::Unfinished)?;
                return search
                    .find_violation(task, &plan)?
                    .ok_or(stopped(search, cause));
            }
        }
        let Position {
            expanded, distinct, ..
        } = search.position();
        if expanded == distinct {
            archive.save(search, pauses, Occasion::Finished)?;
            return Ok(search
                .find_violation(task, &plan)?
                .unwrap_or(Verdict::Holds));
        }
        if expanded >= most {
            let given_up = Undecided::Limit(format!("the search was given up after {most} states"));
            return search.find_violation(task, &plan)?.ok_or(given_up);
        }
        if expanded < pauses.next {
            archive.save(search, pauses, Occasion::Unfinished)?;
        } else if pauses.pass(distinct - expanded)
            && let Some(violated) = search.find_violation(task, &plan)?
        {
            return Ok(violated);
        }
    }
}
