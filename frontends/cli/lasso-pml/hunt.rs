//! `--hunt`: the searches of a program take turns, since none of them ends.

use lasso_driver::{Hunting, Job, Reach, Searcher};
use lasso_engine::verdict::{Outcome, Verdict};
use lasso_promela::{Reason, System};
use lasso_report::Subject;

/// How many trials a turn has. It starts short, so that each property gets one early, and doubles
/// until it keeps many workers busy.
const FIRST_TURN: u64 = 2;
const LONGEST_TURN: u64 = 256;

/// Gives the index of the search that has found something, or else of the last that ran.
pub fn take_turns<'a, J: Job<Reason = Reason, Model = System<'a>>>(
    searches: &[&J],
    searcher: &Searcher<'_>,
    hunting: &Hunting,
) -> (usize, Outcome<Reason>) {
    let mut length = if searches.len() == 1 {
        u64::MAX
    } else {
        FIRST_TURN
    };
    let (mut first, mut index) = (hunting.next_trial(), 0);
    loop {
        let (system, subject) = (searches[index].model(), searches[index].subject());
        let trials = first..first.saturating_add(length);
        let reach = reach_of(system, subject);
        let outcome = hunting.run(searcher, (system, subject), trials.clone(), &|_| reach());
        if !matches!(outcome.verdict, Verdict::Holds) || hunting.next_trial() < trials.end {
            return (index, outcome);
        }
        index = (index + 1) % searches.len();
        if index == 0 {
            first = trials.end;
            length = length.saturating_mul(2).min(LONGEST_TURN);
        }
    }
}

fn reach_of<'a>(system: &'a System<'_>, subject: Subject<'a>) -> impl Fn() -> Reach + Sync + 'a {
    let sources = subject.language.sources();
    move || {
        let place =
            |(_, span, text): (&str, _, &str)| format!("`{text}` at {}", sources.position(span));
        Reach {
            noun: "statements",
            total: system.statement_count(),
            missing: system.unreached().into_iter().map(place).collect(),
        }
    }
}
