//! Prints where the time of evaluating went.

use std::time::Duration;

use lasso_diagnostics::Sources;
use lasso_tla::{Profile, Subject, Times};

use crate::messages::{Code, Messages};

const MAX_ROWS: usize = 20;

pub fn print(profile: &Profile, sources: &Sources, messages: &Messages) {
    let whole: Duration = profile.formulas.iter().map(|(_, times)| times.total).sum();
    let row = |(subject, times): &(Subject, Times)| {
        let (total, own) = (times.total.as_secs_f64(), times.own.as_secs_f64());
        let share = 100.0 * total / whole.as_secs_f64().max(f64::MIN_POSITIVE);
        let figures = format!(
            "{total:9.3} {share:5.1}% {own:9.3} {:12}",
            times.evaluations
        );
        let Subject { kind, name, span } = subject;
        format!("{figures}  {kind} {name} at {}", sources.position(*span))
    };
    let mut lines = vec![format!(
        "Evaluating took {:.3} s over all workers. The rest went to the caches, the store and \
         the search.",
        whole.as_secs_f64()
    )];
    for (rows, by) in [
        (&profile.formulas, "action or formula"),
        (&profile.definitions, "definition"),
    ] {
        lines.push(format!("  seconds  share       own  evaluations  by {by}"));
        lines.extend(rows.iter().take(MAX_ROWS).map(row));
        if rows.len() > MAX_ROWS {
            lines.push(format!("  and {} more", rows.len() - MAX_ROWS));
        }
    }
    messages.say(Code::General, lines.join("\n"));
}
