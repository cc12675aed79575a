//! Verdicts, traces and coverage, in TLC's words.

use lasso_cli::{Exit, show_undecided};
use lasso_engine::check::Verdict;
use lasso_engine::explore::Counts;
use lasso_engine::model::ActionId;
use lasso_engine::replay::{Ending, Trace};
use lasso_tla::{Action, Coverage, Fields, Loaded, Model, Reason, Stage};

use crate::messages::{Class, Code, Messages, now};

pub struct Reporter<'a> {
    pub messages: &'a Messages,
    pub loaded: &'a Loaded,
    pub model: &'a Model,
    pub shows_only_changes: bool,
}

/// One line for each field. A lone one needs no bullet.
pub fn conjunction(fields: &[(String, String)], has_bullets: bool) -> String {
    let bullet = if has_bullets { "/\\ " } else { "" };
    fields
        .iter()
        .map(|(name, value)| format!("{bullet}{name} = {value}\n"))
        .collect()
}

impl Reporter<'_> {
    /// `properties` are the names of those that the search was given.
    pub fn verdict(&self, verdict: &Verdict<Reason>, properties: &[&str]) -> Exit {
        let messages = self.messages;
        match verdict {
            Verdict::Holds => Exit::Success,
            Verdict::Undecided(undecided) => {
                messages.error(Code::General, "The search did not finish.");
                show_undecided(undecided)
            }
            Verdict::Violated { property, trace } => {
                let name = properties[*property];
                messages.error(
                    Code::TemporalViolated,
                    format_args!("Temporal property {name} was violated."),
                );
                messages.error(
                    Code::CounterExample,
                    "The following behavior constitutes a counter-example:",
                );
                self.trace(trace);
                Exit::Property
            }
            Verdict::Fault { reason, trace } => {
                let exit = self.fault(reason);
                if !trace.states.is_empty() {
                    messages.error(Code::BehaviorUpTo, "The behavior up to this point is:");
                    self.trace(trace);
                }
                exit
            }
        }
    }

    fn fault(&self, reason: &Reason) -> Exit {
        let (code, headline, exit) = match reason {
            Reason::Deadlock => (
                Code::Deadlock,
                "Deadlock reached.".to_owned(),
                Exit::Deadlock,
            ),
            Reason::Invariant(name) => (
                Code::InvariantViolated,
                format!("Invariant {name} is violated."),
                Exit::Invariant,
            ),
            Reason::InitialProperty(name) => (
                Code::General,
                format!("Property {name} is violated by the initial state."),
                Exit::Property,
            ),
            Reason::ActionProperty(name) => (
                Code::ActionPropertyViolated,
                format!("Action property {name} is violated."),
                Exit::Property,
            ),
            Reason::Assertion(_) => (
                Code::General,
                "An assertion failed.".to_owned(),
                Exit::Assertion,
            ),
            Reason::Stopped(cause) => (
                Code::General,
                format!("The search was stopped by {cause}, unfinished."),
                Exit::Limit,
            ),
            Reason::Evaluation(stage, problem) => {
                let (what, exit) = match stage {
                    Stage::Behaviour => ("the specification", Exit::StepEvaluation),
                    Stage::Invariant => ("an invariant", Exit::InvariantEvaluation),
                    Stage::Property => ("a property", Exit::PropertyEvaluation),
                };
                let exit = if problem.code == "lasso::limit" {
                    Exit::Limit
                } else {
                    exit
                };
                (Code::General, format!("Evaluating {what} failed."), exit)
            }
        };
        if let Reason::Assertion(problem) | Reason::Evaluation(_, problem) = reason {
            self.messages.problem(self.loaded.report(*problem.clone()));
            // To a tool, that was the error which the trace belongs to.
            if self.messages.is_tool {
                return exit;
            }
        }
        self.messages.error(code, headline);
        exit
    }

    fn trace(&self, trace: &Trace) {
        let messages = self.messages;
        let prefix = if messages.is_tool { "" } else { "State " };
        let states = self.model.describe(trace);
        for (index, fields) in states.iter().enumerate() {
            let (label, before) = match index.checked_sub(1) {
                None => ("<Initial predicate>".to_owned(), None),
                Some(before) => (
                    self.step_label(trace.states[index].action),
                    Some(&states[before]),
                ),
            };
            let is_shown = |field: &&_| {
                !self.shows_only_changes || before.is_none_or(|before| !before.contains(field))
            };
            let shown: Fields = fields.iter().filter(is_shown).cloned().collect();
            let text = format!(
                "{prefix}{}: {label}\n{}",
                index + 1,
                conjunction(&shown, fields.len() > 1)
            );
            messages.send(Code::State, Class::State, text);
        }
        match trace.ending {
            Ending::Finite => {}
            Ending::Stutters => {
                messages.send(
                    Code::Stuttering,
                    Class::State,
                    format_args!("{prefix}{}: Stuttering", states.len() + 1),
                );
            }
            Ending::Loops {
                index,
                action,
                is_exact,
            } => {
                let (number, label) = (index + 1, self.step_label(action));
                let text = match messages.is_tool {
                    true => format!("{number}: Back to state: {label}\n"),
                    false => format!("Back to state {number}: {label}\n"),
                };
                messages.send(Code::BackToState, Class::State, text);
                if !is_exact {
                    messages.say(
                        Code::General,
                        "This behavior holds together only up to the VIEW.",
                    );
                }
            }
        }
    }

    fn step_label(&self, action: Option<ActionId>) -> String {
        let model = self.model;
        match action.map(|id| model.action(id)) {
            None => "Stuttering".to_owned(),
            Some(None) => "<Action>".to_owned(),
            Some(Some(action)) => {
                format!(
                    "<{} {}>",
                    model.action_name(&action),
                    model.location(action.span, &action.module)
                )
            }
        }
    }

    pub fn coverage(&self, actions: &[(Action, Coverage)], counts: Counts) {
        let messages = self.messages;
        let line = |code,
                    action: &Action,
                    Coverage {
                        distinct,
                        generated,
                    }| {
            let location = self.model.location(action.name_span, &action.module);
            messages.say(
                code,
                format_args!("<{} {location}>: {distinct}:{generated}", action.name),
            );
        };
        messages.say(
            Code::CoverageStart,
            format_args!("The coverage statistics at {}", now()),
        );
        let in_steps: u64 = actions.iter().map(|(_, coverage)| coverage.generated).sum();
        let generated = counts
            .generated
            .saturating_sub(in_steps)
            .max(counts.initial);
        line(
            Code::InitialCoverage,
            &self.model.initial_action(),
            Coverage {
                distinct: counts.initial,
                generated,
            },
        );
        actions
            .iter()
            .for_each(|(action, coverage)| line(Code::ActionCoverage, action, *coverage));
        messages.say(Code::CoverageEnd, "End of statistics.");
        let never = actions
            .iter()
            .filter(|(_, coverage)| coverage.generated == 0);
        let never: Vec<&str> = never.map(|(action, _)| action.name.as_str()).collect();
        if !never.is_empty() && !messages.is_tool {
            messages.say(
                Code::General,
                format_args!("Never taken: {}.", never.join(", ")),
            );
        }
    }
}
