//! Says why a run stopped at a state.

use lasso_diagnostics::Sources;
use lasso_promela::Reason;
use lasso_report::Exit;
use lasso_report::console::{print_line, show_report};

/// Gives the exit and the headline.
pub fn announce(reason: &Reason, sources: &Sources) -> (Exit, String) {
    let (headline, exit) = match reason {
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
        show_report(problem.clone().report(sources));
    }
    print_line(format_args!("Error: {headline}"));
    (exit, headline)
}
