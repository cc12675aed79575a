//! Prints what each search found, and a verdict for each property.

use lasso_cli::{Exit, count_lines, print_line, show_report, show_undecided};
use lasso_diagnostics::Sources;
use lasso_engine::check::{Outcome, Verdict};
use lasso_promela::{Goal, Reason};

use crate::flags::Search;
use crate::trace::Printer;

const ASSERTIONS: &str = "assertions";
const END_STATES: &str = "end states";

pub fn outcome(outcome: Outcome<Reason>, search: &Search, printer: &Printer) -> Exit {
    let exit = match outcome.verdict {
        Verdict::Holds => Exit::Success,
        Verdict::Undecided(undecided) => show_undecided(&undecided),
        Verdict::Violated { trace, .. } => {
            print_line(match search.question.goal {
                Goal::Accept => "Error: A run passes an accept label for ever.".to_owned(),
                Goal::NonProgress => "Error: A run goes on for ever without progress.".to_owned(),
                Goal::Never(_) => format!("Error: A run is accepted by {}.", search.title),
                Goal::Formula(_) | Goal::Safety => {
                    format!("Error: A run violates {}.", search.title)
                }
            });
            print_line("Error: The following behavior constitutes a counter-example:");
            printer.trace(&trace);
            Exit::Property
        }
        Verdict::Fault { reason, trace } => {
            let exit = fault(reason, printer.sources);
            if let Some(last) = trace.states.last() {
                print_line("Error: The behavior up to this point is:");
                printer.trace(&trace);
                printer.last_words(&last.words, trace.states.len() + 1);
            }
            exit
        }
    };
    count_lines(outcome.counts).into_iter().for_each(print_line);
    print_line("");
    exit
}

pub fn fault(reason: Reason, sources: &Sources) -> Exit {
    let (headline, exit) = match &reason {
        Reason::Assertion(span) => (
            format!("The assertion at {} is violated.", sources.position(*span)),
            Exit::Assertion,
        ),
        Reason::InvalidEndState => (
            "Invalid end state: no process can move.".to_owned(),
            Exit::Deadlock,
        ),
        Reason::Claim(span) => (
            format!("The never claim is matched at {}.", sources.position(*span)),
            Exit::Property,
        ),
        Reason::Error(problem) => (
            format!("The model fails: {}.", problem.message),
            Exit::StepEvaluation,
        ),
        Reason::Limit(problem) => (
            format!("The search is unfinished: {}.", problem.message),
            Exit::Limit,
        ),
    };
    if let Reason::Error(problem) | Reason::Limit(problem) = reason {
        show_report(problem.report(sources));
    }
    print_line(format_args!("Error: {headline}"));
    exit
}

/// What is known of each property. `None` until it is decided.
pub struct Summary {
    verdicts: Vec<(String, Option<bool>)>,
    unreached: Option<Vec<String>>,
    /// That of the first search that failed.
    exit: Exit,
    /// The search for safety has had its turn at the assertions, or one has failed.
    is_done_with_assertions: bool,
}

/// The properties that a search decides.
fn subjects(search: &Search) -> impl Iterator<Item = &str> {
    let question = search.question;
    let subjects = [
        question.checks_assertions.then_some(ASSERTIONS),
        question.checks_end_states.then_some(END_STATES),
        (question.goal != Goal::Safety).then_some(search.title.as_str()),
    ];
    subjects.into_iter().flatten()
}

impl Summary {
    pub fn new(searches: &[Search]) -> Self {
        let mut verdicts: Vec<(String, Option<bool>)> = Vec::new();
        for subject in searches.iter().flat_map(subjects) {
            if verdicts.iter().all(|(known, _)| known != subject) {
                verdicts.push((subject.to_owned(), None));
            }
        }
        Self {
            verdicts,
            unreached: None,
            exit: Exit::Success,
            is_done_with_assertions: false,
        }
    }

    pub fn is_done_with_assertions(&self) -> bool {
        self.is_done_with_assertions
    }

    fn decide(&mut self, subject: &str, holds: bool) {
        for (_, verdict) in self
            .verdicts
            .iter_mut()
            .filter(|(known, _)| known == subject)
        {
            *verdict = Some(holds);
        }
    }

    /// Says whether further searches are of any use.
    pub fn note(&mut self, search: &Search, exit: Exit) -> bool {
        if self.exit == Exit::Success {
            self.exit = exit;
        }
        match exit {
            Exit::Success => subjects(search).for_each(|subject| self.decide(subject, true)),
            Exit::Assertion => self.decide(ASSERTIONS, false),
            Exit::Deadlock => self.decide(END_STATES, false),
            Exit::Property => self.decide(&search.title, false),
            _ => return false,
        }
        self.is_done_with_assertions |=
            search.question.goal == Goal::Safety || exit == Exit::Assertion;
        true
    }

    pub fn note_unreached(&mut self, printer: &Printer) {
        self.unreached.get_or_insert_with(|| printer.unreached());
    }

    pub fn print(self) -> Exit {
        if let Some(unreached) = self.unreached.filter(|lines| !lines.is_empty()) {
            print_line("Statements that no run reaches:");
            unreached.into_iter().for_each(print_line);
            print_line("");
        }
        for (subject, verdict) in self.verdicts {
            let verdict = match verdict {
                Some(true) => "ok",
                Some(false) => "VIOLATED",
                None => "not decided",
            };
            print_line(format_args!("{subject}: {verdict}"));
        }
        if self.exit == Exit::Success {
            print_line("Model checking completed. No error has been found.");
        }
        self.exit
    }
}
