//! The loop over a checker's jobs, and the summary after the last.

use lasso_engine::base::budget::Budget;
use lasso_engine::base::progress::Counts;
use lasso_engine::search::simulate::Simulation;
use lasso_engine::verdict::{Outcome, Verdict};
use lasso_report::console::print_note;
use lasso_report::{Exit, Finding, Replayed, Results, SavedTrace, Subject, replay};

use super::checker::{Checker, Finished};
use super::evidence::{Witness, no_graph};
use super::hunting::Hunting;
use super::job::Job;
use super::review::{Review, holding_properties};
use super::searcher::Searcher;
use super::verdict::{self, was_ended_on_purpose};
use crate::certifier::Certifier;
use crate::flags::ResultFlags;
use crate::monitor::Notice;

/// A run may check two models, and then passes only if both do.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Turn {
    #[default]
    Only,
    First,
    Second,
}

pub struct Runner<'a> {
    pub searcher: Searcher<'a>,
    pub flags: &'a ResultFlags,
    pub simulation: Option<Simulation>,
    pub hunting: Option<Hunting>,
    pub is_leader: bool,
    pub results: &'a mut Results,
    pub turn: Turn,
    pub awaits_second_model: &'a mut bool,
    /// Present while a certificate is wanted, and everything has passed.
    pub certifier: &'a mut Option<Certifier>,
    pub budget: &'a Budget,
}

impl Runner<'_> {
    /// The exit is that of the first failure.
    pub fn run_all(mut self, mut checker: impl Checker) -> Result<Exit, Exit> {
        for property in checker.properties() {
            self.results.expect(&property);
        }
        let (mut last, mut exit) = (None, Exit::Success);
        while let Some(job) = checker.next_job(last.as_ref(), &self.searcher) {
            drop(last);
            let finished = self.run(job);
            exit = exit.or(finished.exit);
            last = Some(finished);
        }
        let last = last.expect("a checker has a first job");
        if self.is_leader {
            let finished = checker.finish(&last, exit, self.results);
            exit = finished.inspect_err(|_| self.withdraw_passes_of_first())?;
            exit = self.results.deny_warnings(exit);
        }
        let mut has_passed = exit == Exit::Success && !was_ended_on_purpose(&last.outcome.verdict);
        if has_passed && self.turn != Turn::First {
            exit = exit.or_failure_of(self.finish_certificate());
            has_passed = exit == Exit::Success;
        } else if !has_passed && self.flags.certificates.is_wanted() {
            print_note("The run has not passed, so there is no certificate.");
        }
        *self.awaits_second_model = self.turn == Turn::First && has_passed;
        if self.is_leader {
            self.summarise(&checker, &last, exit);
        }
        Ok(exit)
    }

    fn add_to_certificate(&mut self, finished: &Finished<impl Job>) -> Result<(), Exit> {
        let Finished { job, outcome, .. } = finished;
        if finished.exit != Exit::Success || !matches!(outcome.verdict, Verdict::Holds) {
            *self.certifier = None;
        }
        let Some(mut certifier) = self.certifier.take() else {
            return Ok(());
        };
        job.certify(Witness {
            space: outcome.space.as_ref().ok_or_else(no_graph)?,
            subject: job.subject(),
            certifier: &mut certifier,
            budget: self.budget,
        })?;
        *self.certifier = Some(certifier);
        Ok(())
    }

    fn finish_certificate(&mut self) -> Result<(), Exit> {
        let Some(certifier) = self.certifier.take() else {
            return Ok(());
        };
        let verdict = certifier.finish(self.budget).inspect_err(|_| {
            self.results.withdraw_passes();
            self.results
                .leave_undecided("its certificate has not been accepted");
        })?;
        verdict.iter().for_each(|it| self.results.add_certified(it));
        Ok(())
    }

    /// Checks a saved trace, and nothing else.
    pub fn replay(mut self, mut checker: impl Checker, saved: &SavedTrace) -> Exit {
        let job = checker.replay_job(saved, &self.searcher);
        let Subject { language, task, .. } = job.subject();
        let verdict = match replay(job.model(), task, language, saved) {
            Replayed::Failed(verdict) => verdict,
            Replayed::Over(exit) => return exit,
        };
        let outcome = Outcome {
            verdict,
            counts: Counts::default(),
            is_exhaustive: false,
            space: None,
        };
        let finished = self.report(job, outcome);
        if let Some(property) = &finished.violated {
            self.results.expect(property);
        }
        self.record_verdicts(&finished);
        finished.exit
    }

    fn run<J: Job>(&mut self, mut job: J) -> Finished<J> {
        let outcome = match (self.simulation, &self.hunting) {
            (Some(simulation), _) => job.simulate(&self.searcher, simulation),
            (None, Some(hunting)) => job.hunt(&self.searcher, hunting),
            (None, None) => job.search(&self.searcher),
        };
        let mut finished = self.report(job, outcome);
        self.record_verdicts(&finished);
        finished.exit = finished
            .exit
            .or_failure_of(self.add_to_certificate(&finished));
        if self.is_leader {
            self.review(&finished);
        }
        finished.outcome.space = None;
        finished
    }

    fn report<J: Job>(&mut self, job: J, outcome: Outcome<J::Reason>) -> Finished<J> {
        let is_temporal = !job.subject().names.is_empty()
            && self.is_exhaustive()
            && matches!(outcome.verdict, Verdict::Holds | Verdict::Violated { .. });
        if is_temporal {
            self.notify(Notice::TemporalStarted(outcome.counts));
        }
        let (exit, violated) = verdict::report(&job, &outcome.verdict, self.results);
        if is_temporal {
            self.notify(Notice::TemporalFinished);
        }
        Finished {
            exit: job.conclude(&outcome, exit, self.results),
            job,
            outcome,
            violated,
        }
    }

    fn record_verdicts(&mut self, finished: &Finished<impl Job>) {
        if let Some(property) = &finished.violated {
            self.results.decide(property, Finding::Violated);
        }
        for property in holding_properties(finished.job.subject().names, &finished.outcome) {
            self.results.decide(property, Finding::Holds);
        }
    }

    fn review(&mut self, finished: &Finished<impl Job>) {
        let Finished { job, outcome, .. } = finished;
        let mut review = Review::new(&self.searcher, job.subject(), outcome, self.results);
        if let Verdict::Violated { property, .. } = outcome.verdict
            && self.flags.suggest_fairness
        {
            job.suggest_fairness(property, &mut review);
        }
        // The next job checks the other properties again, and would say the same of them.
        if finished.violated.is_some() && self.flags.continues {
            return;
        }
        if !self.flags.no_warnings {
            job.warn(&mut review);
        }
        if self.flags.suggest_fairness {
            review.find_spare_fairness();
        }
    }

    fn summarise<C: Checker>(&mut self, checker: &C, last: &Finished<C::Job>, exit: Exit) {
        // A property keeps the first reason that it is given for having no verdict.
        if self.simulation.is_some() {
            let reason = "only random behaviors were tried";
            self.results.leave_undecided(reason);
        }
        if let Some(hunting) = &self.hunting {
            for line in hunting.summary(exit != Exit::Success) {
                self.notify(Notice::Remark(&line));
                self.results.note(&line);
            }
            self.results
                .leave_undecided("a hunt tries only some behaviors");
        }
        if was_ended_on_purpose(&last.outcome.verdict) {
            self.notify(Notice::Remark(
                "The search was ended on purpose, so no property has been shown to hold.",
            ));
            let reason = "the search was ended on purpose";
            self.results.leave_undecided(reason);
        } else if exit == Exit::Success && self.is_exhaustive() && self.turn != Turn::First {
            self.notify(Notice::Success);
        }
        checker.summarise(last, exit, self.results);
        if *self.awaits_second_model {
            return self.results.withdraw_passes();
        }
        self.results.leave_undecided("the search did not finish");
        self.withdraw_passes_of_first();
        self.results.print_verdicts();
        for line in self.results.certified() {
            self.notify(Notice::Remark(line));
        }
    }

    /// For a run that ends here.
    fn withdraw_passes_of_first(&mut self) {
        if self.turn == Turn::First {
            self.results.withdraw_passes();
            let reason = "only one of two versions was checked";
            self.results.leave_undecided(reason);
        }
    }

    /// Whether the jobs set out to visit every state.
    fn is_exhaustive(&self) -> bool {
        self.simulation.is_none() && self.hunting.is_none()
    }

    fn notify(&self, notice: Notice<'_>) {
        self.searcher.monitor.notify(notice);
    }
}
