//! Prints a job's verdict, in its language's words, and finds the exit code.

use lasso_engine::base::budget::Stop;
use lasso_engine::verdict::{Undecided, Verdict};
use lasso_report::console::{print_line, show_undecided};
use lasso_report::{Exit, Results, Subject};

use super::job::Job;

/// Gives the exit, and the property that is violated.
pub fn report<J: Job>(
    job: &J,
    verdict: &Verdict<J::Reason>,
    results: &mut Results,
) -> (Exit, Option<String>) {
    let subject = job.subject();
    match verdict {
        Verdict::Holds => (Exit::Success, None),
        Verdict::Undecided(_) if was_ended_on_purpose(verdict) => (Exit::Success, None),
        Verdict::Undecided(undecided) => (report_undecided(subject, undecided), None),
        Verdict::Violated { property, trace } => {
            let headline = job.announce_violation(*property);
            results.add_lasso(subject, *property, &headline, trace);
            (Exit::Property, Some(subject.names[*property].clone()))
        }
        Verdict::Fault { reason, trace } => {
            let fault = job.announce_fault(reason);
            if !trace.states.is_empty() {
                let (property, headline) = (&fault.property, &fault.headline);
                results.add_error_trace(subject.language, property, headline, trace, |to| {
                    job.explain_fault(reason, trace, to);
                });
            }
            (fault.exit, fault.is_violation.then_some(fault.property))
        }
    }
}

/// As by the model itself. That is no failure, though nothing has been shown to hold.
pub fn was_ended_on_purpose<R>(verdict: &Verdict<R>) -> bool {
    matches!(
        verdict,
        Verdict::Undecided(Undecided::Stopped {
            cause: Stop::Requested,
            ..
        })
    )
}

fn report_undecided(subject: Subject<'_>, undecided: &Undecided) -> Exit {
    let is_at_limit = matches!(undecided, Undecided::Limit(_) | Undecided::Stopped { .. });
    // A search with a limit of its own is only an attempt, so to give up is no error.
    if is_at_limit && subject.task.state_limit.is_some() {
        print_line(format_args!("No verdict: {undecided}."));
        return Exit::Limit;
    }
    subject.language.print_unfinished();
    show_undecided(undecided)
}
