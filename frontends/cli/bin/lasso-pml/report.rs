//! Prints what each search found.

use lasso_cli::{Exit, count_lines, print_line, show_report, show_undecided};
use lasso_diagnostics::Sources;
use lasso_engine::check::{Outcome, Verdict};
use lasso_promela::{Goal, Reason};

use crate::flags::Search;
use crate::trace::Printer;

pub fn outcome(outcome: Outcome<Reason>, search: &Search, printer: &Printer) -> Exit {
    let exit = match outcome.verdict {
        Verdict::Holds => Exit::Success,
        Verdict::Undecided(undecided) if search.state_limit.is_some() => {
            print_line(format_args!("No verdict: {undecided}.\n"));
            return Exit::Limit;
        }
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
