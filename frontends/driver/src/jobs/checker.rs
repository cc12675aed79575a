//! A model that has been read, as the source of a run's jobs.

use lasso_engine::verdict::Outcome;
use lasso_report::{Exit, Results, SavedTrace};

use super::job::Job;
use super::searcher::Searcher;

/// Decides which searches a run does, and has the last word on them.
///
/// The first three methods are required. In a cluster every process must give the same jobs, and
/// only the leader goes on to `finish`.
pub trait Checker {
    type Job: Job;

    /// The rows of the table of verdicts, in order.
    fn properties(&self) -> Vec<String>;

    /// There must be a first job. With `--continue`, one that found a violation is to be followed
    /// by one for the rest of its properties, and only that one is reviewed for vacuity.
    fn next_job(
        &mut self,
        previous: Option<&Finished<Self::Job>>,
        searcher: &Searcher<'_>,
    ) -> Option<Self::Job>;

    /// The only job of `--replay`. Its model must offer every step, whatever the search has seen.
    fn replay_job(&mut self, saved: &SavedTrace, searcher: &Searcher<'_>) -> Self::Job;

    /// Does what may still fail after the last job, such as writing the state graph. `exit` is that
    /// of the first job that failed. `Err` ends the run without its summary.
    fn finish(
        &self,
        _last: &Finished<Self::Job>,
        exit: Exit,
        _results: &mut Results,
    ) -> Result<Exit, Exit> {
        Ok(exit)
    }

    /// Prints the closing figures, and says why some properties have no verdict. The table of
    /// verdicts follows.
    fn summarise(&self, _last: &Finished<Self::Job>, _exit: Exit, _results: &mut Results) {}
}

/// A job that has been done and reported.
pub struct Finished<J: Job> {
    pub job: J,
    /// Without its states, which have made room for those of the next job.
    pub outcome: Outcome<J::Reason>,
    pub exit: Exit,
    /// The property that it found to be violated.
    pub violated: Option<String>,
}
