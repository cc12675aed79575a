//! The order of a program's searches, and what follows the last.

use std::collections::VecDeque;

use lasso_driver::{Checker, Finished, Job, Searcher};
use lasso_engine::model::listing::list_states;
use lasso_promela::{Goal, Question, Reduction};
use lasso_report::console::{print_line, warn};
use lasso_report::{Exit, Results, SavedTrace, state_graph};

use crate::job::{Inputs, Search};
use crate::queries::Query;
use crate::unreached::Unreached;

/// No tool could draw more.
const MAX_DRAWN_STATES: usize = 100_000;

pub struct Verifier<'a> {
    inputs: Inputs<'a>,
    waiting: VecDeque<Query>,
    /// Whether the latest search is a follow-up, which only fills a gap in the verdicts.
    is_following_up: bool,
    is_done_with_assertions: bool,
    /// From the first search that covered every run.
    unreached: Option<Unreached>,
}

impl<'a> Verifier<'a> {
    pub fn new(inputs: Inputs<'a>, queries: Vec<Query>) -> Self {
        Self {
            inputs,
            waiting: queries.into(),
            is_following_up: false,
            is_done_with_assertions: false,
            unreached: None,
        }
    }

    fn next_waiting(&mut self) -> Option<Query> {
        let mut query = self.waiting.pop_front()?;
        query.question.checks_assertions &= !self.is_done_with_assertions;
        Some(query)
    }

    fn query_after(&mut self, previous: &Finished<Search<'a>>) -> Option<Query> {
        let (query, exit, flags) = (&previous.job.query, previous.exit, self.inputs.flags);
        if std::mem::take(&mut self.is_following_up) {
            return self.next_waiting().filter(|_| exit != Exit::System);
        }
        // An error in the model, or a limit, would stop the other searches too.
        if exit != Exit::Success && previous.violated.is_none() {
            return None;
        }
        self.is_done_with_assertions |=
            query.question.goal == Goal::Safety || exit == Exit::Assertion;
        let continues = flags.results.continues;
        let follow_up = query.follow_up(exit, continues);
        let follow_up = follow_up.filter(|_| continues || flags.checks_everything());
        self.is_following_up = follow_up.is_some();
        follow_up.or_else(|| self.next_waiting())
    }

    fn note_unreached(&mut self, finished: &Finished<Search<'a>>) {
        // A claim cuts runs off, so what it leaves unreached says little about the model.
        let has_claim = matches!(finished.job.query.question.goal, Goal::Never(_));
        let is_cut = has_claim || finished.job.model().cuts_runs_off();
        if finished.exit == Exit::Success && !is_cut && self.unreached.is_none() {
            self.unreached = Some(Unreached::of(finished.job.model()));
        }
    }

    /// One job, since a hunt for one property would leave no time for the next.
    fn hunt_for_all(&mut self, searcher: &Searcher<'_>) -> Option<Search<'a>> {
        let mut first = Search::new(self.inputs, self.waiting.pop_front()?, searcher);
        let others = self
            .waiting
            .drain(..)
            .map(|query| Search::new(self.inputs, query, searcher));
        first.others = others.collect();
        Some(first)
    }

    fn draw(&self) -> String {
        let promela = self.inputs.compile(Question {
            checks_assertions: false,
            checks_end_states: false,
            reduction: Reduction::None,
            ..self.inputs.flags.question(Goal::Safety)
        });
        let nodes = list_states(&promela.system, MAX_DRAWN_STATES);
        if nodes.len() == MAX_DRAWN_STATES {
            let message = format!("the graph has only the first {MAX_DRAWN_STATES} states");
            warn(&message);
        }
        state_graph(&promela, &nodes, |state| promela.shown(state), "")
    }
}

impl<'a> Checker for Verifier<'a> {
    type Job = Search<'a>;

    fn properties(&self) -> Vec<String> {
        let properties = self.waiting.iter().flat_map(Query::properties);
        properties.map(str::to_owned).collect()
    }

    fn next_job(
        &mut self,
        previous: Option<&Finished<Search<'a>>>,
        searcher: &Searcher<'_>,
    ) -> Option<Search<'a>> {
        if self.inputs.flags.strategy.hunt {
            return self.hunt_for_all(searcher);
        }
        let query = match previous {
            None => self.next_waiting()?,
            Some(previous) => {
                self.note_unreached(previous);
                self.query_after(previous)?
            }
        };
        print_line(format_args!("Checking {}.", query.title));
        Some(Search::new(self.inputs, query, searcher))
    }

    /// The search that found the trace, or else the first.
    fn replay_job(&mut self, saved: &SavedTrace, searcher: &Searcher<'_>) -> Search<'a> {
        let wanted = saved.property.as_deref();
        let found_it = |query: &Query| query.properties().any(|it| Some(it) == wanted);
        let index = self.waiting.iter().position(found_it).unwrap_or(0);
        for earlier in self.waiting.drain(..index) {
            self.is_done_with_assertions |= earlier.question.goal == Goal::Safety;
        }
        let mut query = self.next_waiting().expect("the flags ask for some search");
        query.question.reduction = query.question.reduction.min(Reduction::Variables);
        print_line(format_args!("Replaying against {}.", query.title));
        Search::new(self.inputs, query, searcher)
    }

    fn finish(
        &self,
        _: &Finished<Search<'a>>,
        exit: Exit,
        results: &mut Results,
    ) -> Result<Exit, Exit> {
        let written = results.write_graph(|| self.draw());
        if let Some(unreached) = &self.unreached {
            unreached.print(self.inputs.sources);
            if !self.inputs.flags.results.no_warnings {
                unreached.warn(self.inputs.sources);
            }
        }
        Ok(exit.or_failure_of(written))
    }

    fn summarise(&self, _: &Finished<Search<'a>>, exit: Exit, results: &mut Results) {
        results.leave_undecided(match exit {
            Exit::Assertion | Exit::Deadlock => "the search stopped early; --continue goes on",
            Exit::Property => "no search for them finished; --safety checks them",
            Exit::StepEvaluation => "an error stopped the search",
            _ => return,
        });
    }
}
