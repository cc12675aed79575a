//! Prints traces, in TLC's words.

use lasso_diagnostics::Fields;
use lasso_engine::model::ActionId;
use lasso_engine::verdict::replay::{Ending, Trace};
use lasso_report::console::{faint, print_line};
use lasso_report::{Counterexample, Frame, Move, TracePrinter};

use crate::language::Tla;
use crate::messages::{Class, Code};

pub const BULLET: &str = "/\\ ";

/// What each line of a state starts with. A lone one needs nothing.
pub fn bullet(fields: &Fields) -> &'static str {
    if fields.len() > 1 { BULLET } else { "" }
}

impl TracePrinter for Tla<'_> {
    fn print_error_trace(&self, trace: &Trace, counterexample: &Counterexample) {
        let introduction = "The behavior up to this point is:";
        self.messages.error(Code::BehaviorUpTo, introduction);
        self.trace(trace, counterexample);
    }

    fn print_lasso(&self, trace: &Trace, counterexample: &Counterexample) {
        let introduction = "The following behavior constitutes a counter-example:";
        self.messages.error(Code::CounterExample, introduction);
        self.trace(trace, counterexample);
    }

    fn print_unfinished(&self) {
        self.messages
            .error(Code::General, "The search did not finish.");
    }
}

impl Tla<'_> {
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
            self.name_label(frame.step.as_ref());
            let lines = self
                .style
                .lines(before, frame.shown(), bullet(frame.shown()));
            let lines = String::from_iter(lines.into_iter().map(|line| line + "\n"));
            let text = format!("{prefix}{}: {label}\n{lines}", index + 1);
            messages.send(Code::State, Class::State, text);
            previous = Some(frame);
        }
        self.name_label(counterexample.closing.as_ref());
        self.ending(trace, prefix);
    }

    /// For a step of an algorithm. It precedes TLC's line, since scripts expect a state after that.
    fn name_label(&self, step: Option<&Move>) {
        let labelled = step.and_then(|step| step.labelled.as_ref());
        if let Some(step) = labelled.filter(|_| !self.messages.is_tool) {
            let lines = self.algorithms.lines(&step.parts);
            print_line(faint(format!("\\* {} ({lines})", step.description())));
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
}
