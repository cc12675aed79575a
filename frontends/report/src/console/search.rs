//! What is said of a search in any language: its figures, its plan, and why it has no verdict.

use lasso_diagnostics::Problem;
use lasso_engine::base::budget::Stop;
use lasso_engine::base::progress::Counts;
use lasso_engine::liveness::Plan;
use lasso_engine::model::atoms::Atom;
use lasso_engine::verdict::{ClusterError, Task, Undecided};

use super::output::{print_note, show_problem};
use crate::exit::Exit;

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
            "{generated} states generated, {distinct} distinct states found, \
             {queued} states left on queue."
        ),
        format!("The depth of the complete state graph search is {depth}."),
    ]
}

/// Says why there is no verdict.
pub fn show_undecided(undecided: &Undecided) -> Exit {
    let known;
    let (code, help, exit) = match undecided {
        Undecided::Stopped { cause, counts } => {
            let Counts {
                distinct, queued, ..
            } = counts;
            known = format!(
                "the first {} states, breadth first, hold no counterexample; nothing is known of \
                 the {queued} that wait, or of those beyond\n{}",
                distinct - queued,
                remedy(cause)
            );
            ("lasso::limit", known.trim_end(), Exit::Limit)
        }
        Undecided::Limit(_) => (
            "lasso::limit",
            "the search did not finish, so nothing is known",
            Exit::Limit,
        ),
        Undecided::Threads(_) => ("lasso::system", "try fewer `--workers`", Exit::System),
        Undecided::Cluster(ClusterError::Differs(..) | ClusterError::Input(_)) => (
            "lasso::cluster",
            "give every process the same files, flags and version of Lasso",
            Exit::System,
        ),
        Undecided::Cluster(_) => (
            "lasso::cluster",
            "there is no verdict; `--resume` goes on from the last checkpoint, if there is one",
            Exit::System,
        ),
        Undecided::Checkpoint(_) => (
            "lasso::checkpoint",
            "name another folder, or leave out `--resume` to start anew",
            Exit::System,
        ),
        Undecided::Internal(_) => (
            "lasso::internal",
            "this is a bug in Lasso: please report it",
            Exit::Other,
        ),
    };
    show_problem(Problem::new(code, undecided.to_string()).help(help));
    exit
}

/// A plan that is too large is left to the search to report.
pub fn explain_plan(task: &Task, atom_name: &dyn Fn(Atom) -> String) {
    if let Ok(plan) = Plan::new(&task.assumption, &task.properties, task.route) {
        print_note(plan.explain(atom_name).trim_end());
    }
}

/// What to try next, or nothing if the user asked for the stop.
pub fn remedy(cause: &Stop) -> &'static str {
    match cause {
        Stop::Memory => "raise `--max-memory`, try `--store fingerprint`, or use more machines",
        Stop::Disk(_) => "give `--scratch` a folder with room",
        Stop::States | Stop::Time | Stop::Interrupt | Stop::Requested => "",
    }
}
