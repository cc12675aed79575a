//! Hands what was found to the report.

use std::num::NonZeroUsize;

use lasso_diagnostics::{Problem, Sources, Span};
use lasso_engine::ltl::Formula;
use lasso_engine::verdict::Task;
use lasso_report::console::{print_line, remedy, show_problem, show_report};
use lasso_report::{Exit, Finding, Results, Subject};
use lasso_symbolic::{Halt, Run};

use crate::language::Smv;

/// What a run is explained by.
pub enum Cause<'a> {
    Unknown,
    /// The expression at this place is false in its last state.
    LastState(Span),
    /// This is false of it.
    Formula(&'a Formula),
}

/// Prints the run under its headline, and keeps it for the files.
pub fn add_run(
    results: &mut Results,
    smv: &Smv<'_>,
    [title, headline]: [&str; 2],
    run: &Run,
    cause: Cause<'_>,
) {
    let trace = smv.trace(run);
    let Cause::Formula(formula) = cause else {
        return results.add_error_trace(smv, title, headline, &trace, |counterexample| {
            if let Cause::LastState(span) = cause {
                counterexample.blame(smv.quote_at(span), false);
            }
        });
    };
    let subject = Subject {
        language: smv,
        task: &Task {
            assumption: Formula::constant(true),
            properties: vec![formula.clone()],
            route: Default::default(),
            workers: NonZeroUsize::MIN,
            state_limit: None,
        },
        names: &[title.to_owned()],
    };
    results.add_lasso(subject, 0, headline, &trace);
}

pub fn add_violation(
    results: &mut Results,
    smv: &Smv<'_>,
    title: &str,
    run: &Run,
    cause: Cause<'_>,
) {
    let headline = format!("{title} is violated.");
    print_line(format_args!("Error: {headline}"));
    add_run(results, smv, [title, &headline], run, cause);
    results.decide(title, Finding::Violated);
}

pub fn warn(problem: Problem, sources: &Sources) {
    show_report(problem.report(sources).into_warning());
}

/// Says why there is no verdict.
pub fn show_halt(halt: Halt) -> Exit {
    let (problem, exit) = match halt {
        Halt::Stopped(cause) => {
            let remedy = remedy(&cause).split(',').next().unwrap_or_default();
            let help = format!("the search did not finish\n{remedy}");
            let problem = Problem::new("lasso::limit", cause.to_string());
            (problem.help(help.trim_end()), Exit::Limit)
        }
        Halt::Cancelled => unreachable!("only a method that lost a race is cancelled"),
        Halt::Internal(message) => {
            let problem = Problem::new("lasso::internal", message);
            (
                problem.help("this is a bug in Lasso: please report it"),
                Exit::Other,
            )
        }
    };
    show_problem(problem);
    exit
}
