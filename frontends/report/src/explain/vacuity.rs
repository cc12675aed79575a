//! Warnings about a pass that shows less than it seems to.

use lasso_diagnostics::{Problem, Quote, Sources, Span};
use lasso_engine::explain::{DeadEnds, Unfair, idle_premises, unfair_part};
use lasso_engine::model::Model;
use lasso_engine::verdict::space::Space;
use lasso_engine::verdict::{Task, Undecided};

use super::counted;
use crate::console::show_report;
use crate::language::Language;

/// A longer way to a state is shown by its last steps.
const MAX_STEPS: usize = 8;
const MAX_LABELS: usize = 6;

pub struct Vacuity<'a> {
    pub language: &'a dyn Language,
}

impl Vacuity<'_> {
    fn warn(&self, problem: Problem) {
        show_report(problem.report(self.language.sources()).into_warning());
    }

    fn gave_up(&self, what: &str, undecided: &Undecided) {
        let message = format!("it is not known whether {what}: {undecided}");
        self.warn(Problem::new("lasso::vacuous::unknown", message));
    }

    /// Returns whether no behaviour is fair.
    pub fn check_fairness(&self, model: &impl Model, task: &Task, space: &Space) -> bool {
        let Some(graph) = &space.graph else {
            return false;
        };
        let unfair = unfair_part(graph, task).unwrap_or_else(|undecided| {
            self.gave_up("any behavior is fair", &undecided);
            None
        });
        let (problem, dead_ends) = match &unfair {
            None => return false,
            Some(Unfair::Everything(dead_ends)) => {
                let message = "no behavior is fair, so every liveness property holds";
                let problem = Problem::new("lasso::vacuous::no_fair_behavior", message);
                (problem, dead_ends.as_ref())
            }
            Some(Unfair::Some(dead_ends)) => {
                let message = format!(
                    "no fair behavior passes through {} of the {}, so liveness is not \
                     checked there",
                    dead_ends.count,
                    counted(graph.state_count(), "reachable state")
                );
                let problem = Problem::new("lasso::vacuous::no_fair_continuation", message);
                (problem, Some(dead_ends))
            }
        };
        self.warn(match dead_ends {
            Some(dead_ends) => self.with_example(problem, dead_ends, model, space),
            None => problem.help("the specification's temporal conjuncts contradict its steps"),
        });
        matches!(unfair, Some(Unfair::Everything(_)))
    }

    fn with_example(
        &self,
        problem: Problem,
        dead_ends: &DeadEnds,
        model: &impl Model,
        space: &Space,
    ) -> Problem {
        let place = self.way_to(model, space, dead_ends);
        let state = space.state(dead_ends.example);
        let unmet = dead_ends.unmet.as_ref();
        let Some(Quote { text, span, .. }) = unmet.and_then(|it| self.language.actor(it, state))
        else {
            return problem.help(format!("the assumptions can no longer be met {place}"));
        };
        let problem = problem.help(format!(
            "{place}, `{text}` is enabled, but no step of the model takes it: a constraint cuts \
             that step off, or the next-state relation does not allow it"
        ));
        let spans = span.into_iter();
        spans.fold(problem, |problem, span| {
            problem.at(span, "this cannot be met")
        })
    }

    fn way_to(&self, model: &impl Model, space: &Space, dead_ends: &DeadEnds) -> String {
        let Some(trace) = space.trace_to(model, dead_ends.example) else {
            return "in one of the states".to_owned();
        };
        let steps = trace.states.len() - 1;
        let name = |position: usize| {
            let (action, _) = trace.step_from(position)?;
            Some(
                self.language
                    .step(&trace.states[position].words, action)
                    .name,
            )
        };
        let last = steps.saturating_sub(MAX_STEPS)..steps;
        let names = Vec::from_iter(last.filter_map(name)).join(", ");
        match steps {
            0 => "in an initial state".to_owned(),
            1..=MAX_STEPS => format!("after {names}"),
            _ => format!("after {steps} steps that end with {names}"),
        }
    }

    /// For the task's property with this index, which holds. Returns whether it warned.
    pub fn check_premises(&self, task: &Task, space: &Space, property: usize, name: &str) -> bool {
        let Some(graph) = &space.graph else {
            return false;
        };
        let origin = |premise: &_| self.language.origin(premise);
        let idle = idle_premises(graph, task, property, origin).unwrap_or_else(|undecided| {
            self.gave_up(&format!("`{name}` holds vacuously"), &undecided);
            Vec::new()
        });
        let spans = idle.iter().filter_map(origin);
        spans.for_each(|span| self.idle_premise(name, span));
        !idle.is_empty()
    }

    pub fn idle_premise(&self, property: &str, span: Span) {
        let message = format!("the left side of an implication in `{property}` is never true");
        self.warn(
            Problem::new("lasso::vacuous::premise", message)
                .at(span, "never true")
                .help(
                    "so its right side is never checked; look for a misspelt or unreachable value",
                ),
        );
    }

    pub fn cut_by(&self, constraints: &[Span]) {
        let message = "a constraint cut steps off while liveness was checked";
        let problem = Problem::new("lasso::vacuous::constraint", message).help(
            "a behavior that leaves the constraint is not checked, and one that stops at its edge \
             may be unfair; bound the model in its actions instead",
        );
        let label = |problem: Problem, span: &Span| problem.at(*span, "a constraint");
        self.warn(constraints.iter().fold(problem, label));
    }
}

/// `kind` is what the language calls them, such as `action`.
pub fn warn_of_untaken(kind: &str, untaken: &[(String, Span)], sources: &Sources) {
    let shown = &untaken[..untaken.len().min(MAX_LABELS)];
    let mut names = Vec::from_iter(shown.iter().map(|(name, _)| format!("`{name}`")));
    if shown.len() < untaken.len() {
        names.push("and more".to_owned());
    }
    let message = match untaken.len() {
        0 => return,
        1 => format!("the {kind} {} is never taken", names[0]),
        count => format!("{count} {kind}s are never taken: {}", names.join(", ")),
    };
    let problem = Problem::new("lasso::vacuous::never_taken", message)
        .help("no verdict says anything about what is never taken");
    let label = |problem: Problem, (_, span): &(String, Span)| problem.at(*span, "never taken");
    show_report(
        shown
            .iter()
            .fold(problem, label)
            .report(sources)
            .into_warning(),
    );
}
