//! Prints what each search found.

use lasso_cli::{Counterexample, Exit, count_lines, print_line, show_report, show_undecided};
use lasso_diagnostics::Sources;
use lasso_engine::base::progress::Counts;
use lasso_engine::verdict::replay::Trace;
use lasso_engine::verdict::{Task, Undecided, Verdict};
use lasso_promela::{Goal, Reason};

use crate::flags::Search;
use crate::trace::Printer;

pub fn verdict(
    verdict: Verdict<Reason>,
    search: &Search,
    task: &Task,
    printer: &Printer,
) -> (Exit, Option<Counterexample>) {
    match verdict {
        Verdict::Holds => (Exit::Success, None),
        Verdict::Undecided(undecided @ (Undecided::Limit(_) | Undecided::Stopped { .. }))
            if search.state_limit.is_some() =>
        {
            print_line(format_args!("No verdict: {undecided}."));
            (Exit::Limit, None)
        }
        Verdict::Undecided(undecided) => (show_undecided(&undecided), None),
        Verdict::Violated { trace, .. } => {
            let headline = match search.question.goal {
                Goal::Accept => "A run passes an accept label for ever.".to_owned(),
                Goal::NonProgress => "A run goes on for ever without progress.".to_owned(),
                Goal::Never(_) => format!("A run is accepted by {}.", search.title),
                Goal::Formula(_) | Goal::Safety => format!("A run violates {}.", search.title),
            };
            print_line(format_args!("Error: {headline}"));
            let lasso = lasso(&headline, search, task, &trace, printer);
            (Exit::Property, Some(lasso))
        }
        Verdict::Fault { reason, trace } => {
            let (exit, headline) = fault(reason, printer.sources);
            let Some(last) = trace.states.last() else {
                return (exit, None);
            };
            print_line("Error: The behavior up to this point is:");
            printer.trace(&trace);
            let subject = search.subject_of(exit).or(search.subjects().last());
            let subject = subject.unwrap_or(&search.title);
            let mut counterexample = Counterexample::new(printer, subject, &headline, &trace);
            counterexample.closing = printer.move_of(&last.words, None);
            (exit, Some(counterexample))
        }
    }
}

pub fn lasso(
    headline: &str,
    search: &Search,
    task: &Task,
    trace: &Trace,
    printer: &Printer,
) -> Counterexample {
    print_line("Error: The following behavior constitutes a counter-example:");
    printer.trace(trace);
    print_line("");
    let mut counterexample = Counterexample::new(printer, &search.title, headline, trace);
    counterexample.explain_lasso(printer, task, 0, trace);
    counterexample.print_explanation(printer, printer.is_full);
    counterexample
}

pub fn counts(counts: Counts) {
    count_lines(counts).into_iter().for_each(print_line);
    print_line("");
}

pub fn fault(reason: Reason, sources: &Sources) -> (Exit, String) {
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
    (exit, headline)
}
