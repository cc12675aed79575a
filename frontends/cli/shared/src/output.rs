//! Results go to standard output, and diagnostics to standard error.
//!
//! A failed write is ignored: the verdict is in the exit code, even if a reader has gone away.

use std::fmt::Display;
use std::io::{self, Write};

use lasso_diagnostics::{Problem, Report, Sources};
use lasso_engine::atoms::Atom;
use lasso_engine::check::{Task, Undecided};
use lasso_engine::explore::Counts;
use lasso_engine::liveness::Plan;

use crate::Exit;

pub fn print_line(line: impl Display) {
    let _ = writeln!(io::stdout().lock(), "{line}");
}

pub fn show_report(report: Report) {
    let _ = write!(io::stderr().lock(), "{:?}", miette::Report::new(report));
}

pub fn warn(message: impl Display) {
    let _ = writeln!(io::stderr().lock(), "Warning: {message}");
}

/// TLC's two closing lines of figures.
pub fn count_lines(counts: Counts) -> [String; 2] {
    let Counts {
        generated,
        distinct,
        queued,
        depth,
        ..
    } = counts;
    [
        format!(
            "{generated} states generated, {distinct} distinct states found, {queued} states left on queue."
        ),
        format!("The depth of the complete state graph search is {depth}."),
    ]
}

/// Says why there is no verdict.
pub fn show_undecided(undecided: &Undecided) -> Exit {
    let (code, help, exit) = match undecided {
        Undecided::Limit(_) => (
            "lasso::limit",
            "the search did not finish, so nothing is known",
            Exit::Limit,
        ),
        Undecided::Threads(_) => ("lasso::system", "try fewer `--workers`", Exit::System),
        Undecided::Internal(_) => (
            "lasso::internal",
            "this is a bug in Lasso: please report it",
            Exit::Other,
        ),
    };
    show_report(
        Problem::new(code, undecided.to_string())
            .help(help)
            .report(&Sources::default()),
    );
    exit
}

/// A plan that is too large is left to the search to report.
pub fn explain_plan(task: &Task, atom_name: &dyn Fn(Atom) -> String) {
    if let Ok(plan) = Plan::new(&task.assumption, &task.properties, task.route) {
        let _ = write!(io::stderr().lock(), "{}", plan.explain(atom_name));
    }
}
