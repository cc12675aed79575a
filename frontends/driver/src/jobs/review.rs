//! What is said about a search beyond its verdict: warnings of vacuity, and advice on fairness.

use lasso_diagnostics::Span;
use lasso_engine::base::progress::Progress;
use lasso_engine::explain::{Strength, Suggestion};
use lasso_engine::model::Model;
use lasso_engine::verdict::space::Space;
use lasso_engine::verdict::{Outcome, Undecided, Verdict};
use lasso_report::explain::{Vacuity, spare_advice, suggestion_advice};
use lasso_report::{Results, Subject};

use super::searcher::Searcher;

/// The questions that can be asked of a finished search. Those that need its states do nothing if
/// it did not find them all, or if a cluster has them.
pub struct Review<'a> {
    pub searcher: &'a Searcher<'a>,
    /// Whether every reachable state was searched, and held no fault.
    pub is_exhaustive: bool,
    pub space: Option<&'a Space>,
    subject: Subject<'a>,
    /// The names of the temporal properties that hold, which are the task's first.
    holding: &'a [String],
    results: &'a mut Results,
}

/// How a language speaks of the fairness that a property lacks.
pub struct FairnessWording<'a> {
    /// What one can be fair to, such as `action`.
    pub actor: &'a str,
    /// Writes the fairness of each family of actors as the user would.
    pub spell: &'a dyn Fn(&[Option<Strength>]) -> Vec<String>,
    /// For a counterexample that no fairness excludes.
    pub headline: String,
}

/// The engine decides the properties in order, so those before a violated one hold.
pub fn holding_properties<'a, R>(names: &'a [String], outcome: &Outcome<R>) -> &'a [String] {
    match (&outcome.verdict, outcome.is_exhaustive) {
        (Verdict::Holds, true) => names,
        (Verdict::Violated { property, .. }, true) => &names[..*property],
        _ => &[],
    }
}

impl<'a> Review<'a> {
    pub(super) fn new<R>(
        searcher: &'a Searcher<'a>,
        subject: Subject<'a>,
        outcome: &'a Outcome<R>,
        results: &'a mut Results,
    ) -> Self {
        Self {
            searcher,
            is_exhaustive: outcome.is_exhaustive,
            space: outcome.space.as_ref(),
            subject,
            holding: holding_properties(subject.names, outcome),
            results,
        }
    }

    fn vacuity(&self) -> Vacuity<'a> {
        let language = self.subject.language;
        Vacuity { language }
    }

    /// Warns of states through which no fair behaviour passes. Returns whether that is all of them.
    pub fn check_fairness(&mut self, model: &impl Model) -> bool {
        let (task, vacuity) = (self.subject.task, self.vacuity());
        let space = self.space.filter(|_| !task.properties.is_empty());
        let is_vacuous = space.is_some_and(|space| vacuity.check_fairness(model, task, space));
        if is_vacuous {
            for name in self.holding {
                self.results.qualify(name);
            }
        }
        is_vacuous
    }

    /// Warns of implications whose left side is never true, in the temporal properties that hold.
    pub fn check_premises(&mut self) {
        let Some(space) = self.space else {
            return;
        };
        let vacuity = self.vacuity();
        for (index, name) in self.holding.iter().enumerate() {
            if vacuity.check_premises(self.subject.task, space, index, name) {
                self.results.qualify(name);
            }
        }
    }

    /// Warns of such an implication that the language has found itself, as in an invariant.
    pub fn idle_premise(&mut self, property: &str, premise: Span) {
        self.vacuity().idle_premise(property, premise);
        self.results.qualify(property);
    }

    /// Says what fairness the subject's property with this index needs, as `search` finds it. The
    /// subject is that of `search`, whose model need not be the job's.
    pub fn suggest_fairness(
        &mut self,
        subject: Subject<'_>,
        property: usize,
        wording: FairnessWording<'_>,
        search: impl FnOnce(&Progress) -> Result<Suggestion, Undecided>,
    ) {
        let (name, suggestion) = (&subject.names[property], self.searcher.watch(search));
        let advice = suggestion_advice(name, &suggestion, wording.actor, wording.spell);
        self.results.advise(advice);
        if let Ok(Suggestion::Hopeless(trace)) = &suggestion {
            let headline = &wording.headline;
            self.results.add_lasso(subject, property, headline, trace);
        }
    }

    /// Says what fairness each property that holds can do without.
    pub(super) fn find_spare_fairness(&mut self) {
        let Some(space) = self.space else {
            return;
        };
        let Subject { language, task, .. } = self.subject;
        for (index, name) in self.holding.iter().enumerate() {
            if let Some(advice) = spare_advice(language, task, space, index, name) {
                self.results.advise(advice);
            }
        }
    }
}
