//! Says how a log has fared, and shows the behaviour that matches it as far as one does.

use std::path::Path;

use lasso_diagnostics::{Fields, Problem, Quote, Sources, Span};
use lasso_engine::base::words::Word;
use lasso_engine::explain::Condition;
use lasso_engine::ltl::Formula;
use lasso_engine::model::ActionId;
use lasso_engine::model::atoms::Atom;
use lasso_engine::verdict::replay::{Trace, TraceState};
use lasso_report::console::{faint, print_line, print_note, remedy, show_problem, show_report};
use lasso_report::{Counterexample, EnabledActor, Exit, Finding, Language, Move, Results};
use lasso_report::{TracePrinter, TraceStyle};
use lasso_tla::{Loaded, LogCheck, LogStep, LogVerdict, Malformed, Obstacle};

use crate::flags::Flags;
use crate::trace::bullet;

/// How many states before a failure are printed, unless all are asked for.
const PRINTED_STATES: usize = 4;

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn show_malformed(
    path: &Path,
    Malformed {
        place,
        message,
        help,
    }: Malformed,
) -> Exit {
    let place = place.map_or(String::new(), |place| format!(", {place}"));
    let message = format!("`{}`{place}: {message}", path.display());
    show_problem(Problem {
        help,
        ..Problem::new("lasso::log", message)
    });
    Exit::Other
}

pub struct LogReport<'a> {
    pub flags: &'a Flags,
    pub loaded: &'a Loaded,
    pub path: &'a Path,
    pub check: &'a LogCheck,
}

impl LogReport<'_> {
    /// Also decides the log's row of the table of verdicts.
    pub fn show(&self, results: &mut Results) -> Exit {
        let (check, name) = (self.check, self.path.display().to_string());
        if !check.ignored_fields.is_empty() && !self.flags.results.no_warnings {
            let fields = Vec::from_iter(
                check
                    .ignored_fields
                    .iter()
                    .take(12)
                    .map(|it| format!("`{it}`")),
            );
            print_note(format_args!(
                "In `{name}`, these fields are not checked: {}.",
                fields.join(", ")
            ));
        }
        let place = check.line.as_ref().map_or("the start", |(place, _)| place);
        let (exit, headline, property, obstacles) = match &check.verdict {
            LogVerdict::Accepted => {
                let sentence = self.acceptance(&name);
                print_line(&sentence);
                results.note(&sentence);
                results.decide(&name, Finding::Holds);
                return Exit::Success;
            }
            LogVerdict::Stopped(cause) => {
                let message = format!("{cause}, so there is no verdict on `{name}`");
                let help = format!(
                    "no behavior had got past {place}; to log more leaves less to search\n{}",
                    remedy(cause)
                );
                show_problem(Problem::new("lasso::limit", message).help(help.trim_end()));
                return Exit::Limit;
            }
            LogVerdict::Failed(problem) => {
                show_report(self.loaded.report(*problem.clone()));
                let exit = if problem.code == "lasso::limit" {
                    Exit::Limit
                } else {
                    Exit::StepEvaluation
                };
                (
                    exit,
                    format!("Evaluating the specification failed at {place} of `{name}`."),
                    &name,
                    &[][..],
                )
            }
            LogVerdict::Rejected(obstacles) => {
                results.decide(&name, Finding::Violated);
                (
                    Exit::Property,
                    format!("No behavior reaches {place} of `{name}`."),
                    &name,
                    &obstacles[..],
                )
            }
            LogVerdict::Violated(violation) => {
                let property = &violation.property;
                results.decide(property, Finding::Violated);
                results.decide(&name, Finding::Violated);
                let exit = if violation.is_invariant {
                    Exit::Invariant
                } else {
                    Exit::Property
                };
                let headline =
                    format!("The behavior that matches `{name}` violates {property} at {place}.");
                (exit, headline, property, violation.obstacle.as_slice())
            }
        };
        print_line(format_args!("Error: {headline}"));
        if let Some((_, text)) = check.line.as_ref().filter(|(_, text)| !text.is_empty()) {
            print_line(format_args!("  {text}"));
        }
        self.show_behavior(results, property, &headline, obstacles);
        exit
    }

    fn acceptance(&self, name: &str) -> String {
        let check = self.check;
        let unlogged = match check.unlogged {
            0 => String::new(),
            count => format!(", with {}", counted(count, "unlogged step")),
        };
        let (length, states) = (
            counted(check.length, check.unit),
            counted(check.states, "state"),
        );
        format!("`{name}` is accepted: a behavior matches its {length}{unlogged} ({states} tried).")
    }

    fn show_behavior(
        &self,
        results: &mut Results,
        property: &str,
        headline: &str,
        obstacles: &[Obstacle],
    ) {
        let check = self.check;
        if check.behavior.is_empty() {
            return print_line("There is no initial state to start from.\n");
        }
        let state = |index| TraceState {
            action: Some(ActionId(index)),
            words: vec![index.into()],
        };
        let trace = Trace::finite((0..check.behavior.len() as u32).map(state).collect());
        results.add_error_trace(self, property, headline, &trace, |to| {
            if let Some((first, others)) = obstacles.split_first() {
                let mut details = value_lines(first);
                for other in others {
                    let place = other
                        .conjunct
                        .span
                        .map(|it| format!(" ({})", self.sources().position(it)));
                    details.push(format!(
                        "Or else: {}{}",
                        sentence(other),
                        place.unwrap_or_default()
                    ));
                    details.extend(value_lines(other));
                }
                to.explain(first.conjunct.clone(), sentence(first), details);
            }
        });
        if let LogVerdict::Rejected(_) = check.verdict {
            if check.rivals > 1 {
                let rivals = check.rivals;
                print_line(format_args!(
                    "{rivals} states match that far, and none can go on. This one gets closest."
                ));
            }
            if self.flags.logs.unlogged.is_none() && self.loaded.trace_spec().is_none() {
                print_line("If the log leaves steps out, allow for them with `--unlogged N`.");
            }
        }
    }

    fn step_at(&self, state: &[Word]) -> &LogStep {
        &self.check.behavior[state.first().map_or(0, |&index| index as usize)]
    }
}

fn sentence(obstacle: &Obstacle) -> String {
    let action = obstacle
        .action
        .as_ref()
        .map(|action| format!("In {action}, "));
    format!(
        "{}`{}` {}.",
        action.unwrap_or_default(),
        obstacle.conjunct.bare(),
        obstacle.complaint
    )
}

fn value_lines(obstacle: &Obstacle) -> Vec<String> {
    let values = obstacle.values.iter();
    values
        .map(|(text, value)| format!("  `{text}` is {value}"))
        .collect()
}

fn step_move(step: &LogStep, is_first: bool) -> Move {
    let action = step.action.as_ref().map_or("Stuttering", |(name, _)| name);
    Move {
        name: match &step.place {
            Some(place) => format!("{action}, {place}"),
            None if is_first => action.to_owned(),
            None => format!("{action}, not logged"),
        },
        span: step.action.as_ref().map(|&(_, span)| span),
        ..Move::default()
    }
}

/// A state is one word: its index among those that were kept.
impl Language for LogReport<'_> {
    fn sources(&self) -> &Sources {
        self.loaded.sources()
    }

    fn variables(&self, state: &[Word]) -> Fields {
        self.step_at(state).variables.clone()
    }

    fn aliases<'s>(&'s self, _: &'s Trace) -> Box<dyn Iterator<Item = Fields> + 's> {
        Box::new(std::iter::empty())
    }

    fn initial_move(&self) -> Move {
        step_move(self.step_at(&[]), self.check.omitted == 0)
    }

    fn step(&self, _: &[Word], action: ActionId) -> Move {
        step_move(self.step_at(&[action.0.into()]), false)
    }

    fn enabled_actors(&self, _: &[Word], _: Option<(ActionId, &[Word])>) -> Vec<EnabledActor> {
        Vec::new()
    }

    fn atom_name(&self, atom: Atom) -> String {
        atom.0.to_string()
    }

    fn origin(&self, _: &Formula) -> Option<Span> {
        None
    }

    fn quote(&self, _: &Formula) -> Option<Quote> {
        None
    }

    fn actor(&self, _: &Condition, _: &[Word]) -> Option<Quote> {
        None
    }
}

impl TracePrinter for LogReport<'_> {
    fn print_error_trace(&self, _: &Trace, _: &Counterexample) {
        let (steps, omitted) = (&self.check.behavior, self.check.omitted);
        let first = match self.flags.results.full_trace {
            true => 0,
            false => steps.len().saturating_sub(PRINTED_STATES),
        };
        print_line("The behavior up to this point is:");
        if omitted + first > 0 {
            let earlier = counted(omitted + first, "earlier state");
            print_line(faint(format!("\\* {earlier}, which --full-trace shows")));
        }
        for (index, step) in steps.iter().enumerate().skip(first) {
            let (number, fields) = (omitted + index + 1, &step.variables);
            print_line(format_args!(
                "State {number}: <{}>",
                step_move(step, number == 1).name
            ));
            let before = (index > first).then(|| &steps[index - 1].variables);
            let is_last = index + 1 == steps.len();
            let style = if is_last {
                TraceStyle::Full
            } else {
                self.flags.trace_style()
            };
            style
                .lines(before, fields, bullet(fields))
                .into_iter()
                .for_each(print_line);
            print_line("");
        }
    }

    fn print_lasso(&self, trace: &Trace, counterexample: &Counterexample) {
        self.print_error_trace(trace, counterexample);
    }
}
