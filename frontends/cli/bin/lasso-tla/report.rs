//! Verdicts, traces and coverage, in TLC's words.

use lasso_cli::{Counterexample, Exit, Frame, TraceStyle, faint, print_line, show_undecided};
use lasso_diagnostics::Fields;
use lasso_engine::base::progress::Counts;
use lasso_engine::model::ActionId;
use lasso_engine::verdict::Verdict;
use lasso_engine::verdict::replay::{Ending, Trace};
use lasso_tla::{Action, Coverage, Loaded, Reason, Stage};

use crate::language::Tla;
use crate::messages::{Class, Code, Messages, now};
use crate::search::Round;

/// The row of the table of verdicts. No definition can have this name.
pub const DEADLOCK: &str = "no deadlock";

#[derive(Clone, Copy)]
pub struct Reporter<'a> {
    pub messages: &'a Messages,
    pub loaded: &'a Loaded,
    pub language: &'a Tla<'a>,
    pub style: TraceStyle,
    /// Whether long explanations are printed whole.
    pub is_full: bool,
}

/// What each line of a state starts with. A lone one needs nothing.
pub fn bullet(fields: &Fields) -> &'static str {
    if fields.len() > 1 { "/\\ " } else { "" }
}

/// The row that the round found to be violated. An error in the model is no row's.
pub fn violated_name<'a>(round: &'a Round<'_>) -> Option<&'a str> {
    match &round.outcome.verdict {
        Verdict::Violated { property, .. } => Some(round.properties[*property]),
        Verdict::Fault { reason, .. } => match reason {
            Reason::Deadlock => Some(DEADLOCK),
            Reason::Invariant(name)
            | Reason::InitialProperty(name)
            | Reason::ActionProperty(name) => Some(name),
            _ => None,
        },
        Verdict::Holds | Verdict::Undecided(_) => None,
    }
}

impl Reporter<'_> {
    pub fn verdict(&self, round: &Round<'_>) -> (Exit, Option<Counterexample>) {
        let (messages, language) = (self.messages, self.language);
        let name = violated_name(round).unwrap_or("no error");
        match &round.outcome.verdict {
            Verdict::Holds => (Exit::Success, None),
            Verdict::Undecided(undecided) => {
                messages.error(Code::General, "The search did not finish.");
                (show_undecided(undecided), None)
            }
            Verdict::Violated { property, trace } => {
                let headline = format!("Temporal property {name} was violated.");
                messages.error(Code::TemporalViolated, &headline);
                let lasso = self.lasso(&headline, round, *property, trace);
                (Exit::Property, Some(lasso))
            }
            Verdict::Fault { reason, trace } => {
                let (exit, headline) = self.fault(reason);
                if trace.states.is_empty() {
                    return (exit, None);
                }
                let mut counterexample = Counterexample::new(language, name, &headline, trace);
                if let Some(culprit) = language.explainer.culprit(reason, trace) {
                    counterexample.blame(culprit, matches!(reason, Reason::ActionProperty(_)));
                }
                messages.error(Code::BehaviorUpTo, "The behavior up to this point is:");
                self.trace(trace, &counterexample);
                (exit, Some(counterexample))
            }
        }
    }

    /// Prints a violation of the round's property with this index.
    pub fn lasso(
        &self,
        headline: &str,
        round: &Round<'_>,
        property: usize,
        trace: &Trace,
    ) -> Counterexample {
        let name = round.properties[property];
        let mut counterexample = Counterexample::new(self.language, name, headline, trace);
        counterexample.explain_lasso(self.language, &round.task, property, trace);
        let introduction = "The following behavior constitutes a counter-example:";
        self.messages.error(Code::CounterExample, introduction);
        self.trace(trace, &counterexample);
        counterexample
    }

    fn fault(&self, reason: &Reason) -> (Exit, String) {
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
            Reason::Periodic(name) => (
                Code::General,
                format!("{name} is false, which stops the search unfinished."),
                Exit::Assumption,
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
                return (exit, headline);
            }
        }
        self.messages.error(code, &headline);
        (exit, headline)
    }

    fn trace(&self, trace: &Trace, counterexample: &Counterexample) {
        let messages = self.messages;
        let prefix = if messages.is_tool { "" } else { "State " };
        let mut previous: Option<Frame> = None;
        for (index, frame) in counterexample.frames.iter().enumerate() {
            let before = previous.as_ref().map(Frame::shown);
            let label = match before {
                None => "<Initial predicate>".to_owned(),
                Some(_) => self.step_label(trace.states[index].action),
            };
            if !messages.is_tool && counterexample.loop_start == Some(index) {
                print_line(faint(match trace.ending {
                    Ending::Stutters => "\\* The behavior stays in the next state for ever.",
                    _ => "\\* The loop starts here.",
                }));
            }
            let lines = self
                .style
                .lines(before, frame.shown(), bullet(frame.shown()));
            let lines = String::from_iter(lines.into_iter().map(|line| line + "\n"));
            let text = format!("{prefix}{}: {label}\n{lines}", index + 1);
            messages.send(Code::State, Class::State, text);
            previous = Some(frame);
        }
        self.ending(trace, prefix);
        if !messages.is_tool {
            counterexample.print_explanation(self.language, self.is_full);
        }
    }

    fn ending(&self, trace: &Trace, prefix: &str) {
        let messages = self.messages;
        match trace.ending {
            Ending::Finite => {}
            Ending::Stutters => {
                messages.send(
                    Code::Stuttering,
                    Class::State,
                    format_args!("{prefix}{}: Stuttering", trace.states.len() + 1),
                );
                if !messages.is_tool {
                    print_line("");
                }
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
        let model = self.language.model;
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
            let location = self
                .language
                .model
                .location(action.name_span, &action.module);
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
            &self.language.model.initial_action(),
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
