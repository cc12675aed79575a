//! What is said about a search beyond its verdict: warnings of vacuity, and advice on fairness.

use lasso_cli::{Vacuity, spare_advice, suggestion_advice, warn_of_untaken};
use lasso_engine::explain::Suggestion;
use lasso_engine::verdict::space::Space;
use lasso_tla::Waived;

use crate::search::{Round, Search};

impl Search<'_> {
    pub fn warn_of_vacuity(&mut self, round: &Round<'_>) {
        let language = self.reporter.language;
        let explainer = &language.explainer;
        if !round.properties.is_empty()
            && let Some(constraints) = explainer.cutting_constraints()
        {
            Vacuity { language }.cut_by(&constraints);
        }
        if let Some(space) = &round.outcome.space {
            self.warn_of_premises(round, space);
        }
        let untaken = explainer.untaken(&round.coverage);
        warn_of_untaken("action", &untaken, explainer.sources());
    }

    fn warn_of_premises(&mut self, round: &Round<'_>, space: &Space) {
        let language = self.reporter.language;
        let (vacuity, explainer) = (Vacuity { language }, &language.explainer);
        let task = &round.task;
        if !task.properties.is_empty() {
            let waived = Waived::default();
            let pass = language.model.whole_pass(&waived);
            let is_empty = vacuity.check_fairness(&pass, task, space);
            for (index, name) in round.holding_properties() {
                if is_empty || vacuity.check_premises(task, space, index, name) {
                    self.results.qualify(name);
                }
            }
        }
        for (name, span) in explainer.idle_premises(task, space).unwrap_or_default() {
            vacuity.idle_premise(name, span);
            self.results.qualify(name);
        }
    }

    /// For the round's property with this index, which is violated.
    pub fn suggest_fairness(&mut self, round: &Round<'_>, property: usize) {
        let (name, language) = (round.properties[property], self.reporter.language);
        let explainer = &language.explainer;
        let search = || explainer.suggest_fairness(&round.task, property, self.progress);
        let suggestion = self.reporter.messages.watch(self.progress, search);
        let spell = |strengths: &[_]| explainer.fairness_conjuncts(strengths);
        let advice = suggestion_advice(name, &suggestion, "action", spell);
        self.results.advise(advice);
        if let Ok(Suggestion::Hopeless(trace)) = &suggestion {
            let headline = format!("{name} is violated, however fair the behavior is.");
            let lasso = self.reporter.lasso(&headline, round, property, trace);
            self.results.counterexamples.push(lasso);
        }
    }

    pub fn find_spare_fairness(&mut self, round: &Round<'_>, space: &Space) {
        for (index, name) in round.holding_properties() {
            let advice = spare_advice(self.reporter.language, &round.task, space, index, name);
            advice.into_iter().for_each(|it| self.results.advise(it));
        }
    }
}
