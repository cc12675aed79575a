//! Gathers a verdict for each property from the searches, and prints them at the end.

use lasso_cli::{Exit, print_line};
use lasso_promela::Goal;

use crate::flags::Search;
use crate::trace::Printer;

const ASSERTIONS: &str = "assertions";
const END_STATES: &str = "end states";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Finding {
    Undecided,
    /// A never claim that blocks cuts a run off, and the assertions beyond are not met.
    HoldsUnderClaim,
    Holds,
    Violated,
}

pub struct Summary {
    findings: Vec<(String, Finding)>,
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
        let mut findings: Vec<(String, Finding)> = Vec::new();
        for subject in searches.iter().flat_map(subjects) {
            if findings.iter().all(|(known, _)| known != subject) {
                findings.push((subject.to_owned(), Finding::Undecided));
            }
        }
        Self {
            findings,
            unreached: None,
            exit: Exit::Success,
            is_done_with_assertions: false,
        }
    }

    pub fn is_done_with_assertions(&self) -> bool {
        self.is_done_with_assertions
    }

    fn decide(&mut self, subject: &str, new: Finding) {
        if let Some((_, old)) = self.findings.iter_mut().find(|(known, _)| known == subject) {
            *old = new.max(*old);
        }
    }

    /// Says whether further searches are of any use.
    pub fn note(&mut self, search: &Search, exit: Exit) -> bool {
        if self.exit == Exit::Success {
            self.exit = exit;
        }
        match exit {
            Exit::Success => {
                for subject in subjects(search) {
                    let finding = match (subject, search.question.goal) {
                        (ASSERTIONS, Goal::Never(_)) => Finding::HoldsUnderClaim,
                        _ => Finding::Holds,
                    };
                    self.decide(subject, finding);
                }
            }
            Exit::Assertion => self.decide(ASSERTIONS, Finding::Violated),
            Exit::Deadlock => self.decide(END_STATES, Finding::Violated),
            Exit::Property => self.decide(&search.title, Finding::Violated),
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
        for (subject, finding) in self.findings {
            let verdict = match (finding, self.exit, subject.as_str()) {
                (Finding::Holds, ..) => "ok",
                (Finding::HoldsUnderClaim, ..) => "ok, as far as the claim lets runs go",
                (Finding::Violated, ..) => "VIOLATED",
                (_, Exit::Assertion, _) => "not decided (--no-assert searches on)",
                (_, Exit::Deadlock, ASSERTIONS) => "not decided (--no-deadlock searches on)",
                _ => "not decided",
            };
            print_line(format_args!("{subject}: {verdict}"));
        }
        if self.exit == Exit::Success {
            print_line("Model checking completed. No error has been found.");
        }
        self.exit
    }
}
