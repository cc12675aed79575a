//! `--replay`: says whether a saved trace is still a behaviour, and still a counterexample.

use indexmap::IndexSet;
use lasso_diagnostics::{Datum, Fields, Problem};
use lasso_engine::base::words::Word;
use lasso_engine::check::trace_validation::{Mismatch, Script, Validation, validate};
use lasso_engine::model::Model;
use lasso_engine::model::listing::Listed;
use lasso_engine::verdict::replay::Trace;
use lasso_engine::verdict::{Task, Verdict};

use crate::console::{print_line, show_report};
use crate::diff::{Change, changes, value_of};
use crate::exit::Exit;
use crate::explain::{LoopReview, abbreviation};
use crate::formats::SavedTrace;
use crate::language::Language;

const MAX_NAMED: usize = 6;

pub enum Replayed<R> {
    /// To be reported like the verdict of a search.
    Failed(Verdict<R>),
    /// All has been said.
    Over(Exit),
}

/// The model must show every step, with no reduction that depends on the search.
pub fn replay<M: Model>(
    model: &M,
    task: &Task,
    language: &dyn Language,
    saved: &SavedTrace,
) -> Replayed<M::Reason> {
    let normalised = |fields: Fields| Datum::Record(fields).normalised();
    let wanted = Vec::from_iter(saved.states.iter().cloned().map(normalised));
    let fits = |at: usize, state: &[Word]| normalised(language.variables(state)) == wanted[at];
    let advances = |step: usize, done: usize, source: &[Word], action| {
        let statements = &saved.steps[step].statements;
        let mut rest = statements[done..].iter().peekable();
        statements.first()?;
        for event in language.step(source, action).events {
            let is_next = |it: &&(String, String)| it.0 == event.process && it.1 == event.statement;
            if rest.next_if(is_next).is_none() && !event.is_jump {
                return None;
            }
        }
        Some(statements.len() - rest.len())
    };
    let script = Script {
        length: wanted.len(),
        loop_start: saved.loop_start,
        is_exact: saved.is_exact,
        fits: &fits,
        advances: &advances,
    };
    match validate(model, task, &script) {
        Validation::Failed(verdict) => Replayed::Failed(verdict),
        Validation::Harmless(lasso) => {
            print_line("Every step of the trace fits the model, but it is no counterexample.");
            lasso.inspect(|lasso| print_unfairness(language, task, lasso));
            print_line("Nothing else was checked.");
            Replayed::Over(Exit::Success)
        }
        Validation::Mismatch(mismatch) => {
            show_report(explain_mismatch(language, saved, &mismatch).report(language.sources()));
            Replayed::Over(Exit::BadConfig)
        }
    }
}

fn print_unfairness(language: &dyn Language, task: &Task, lasso: &Trace) {
    let conditions = LoopReview::new(language, &task.assumption, lasso).conditions;
    for unmet in conditions
        .iter()
        .filter(|it| !it.standing.meets(it.strength))
    {
        let (strength, actor) = (abbreviation(unmet.strength), &unmet.actor);
        print_line(format_args!(
            "Its loop does not meet {strength} on `{actor}`."
        ));
    }
}

fn explain_mismatch(language: &dyn Language, saved: &SavedTrace, mismatch: &Mismatch) -> Problem {
    let fitting = mismatch.fitting;
    let closing = saved.loop_start.filter(|_| fitting == saved.states.len());
    let (target, action) = (closing.unwrap_or(fitting), &saved.steps[fitting].name);
    let wanted = &saved.states[target];
    let Some(source) = &mismatch.source else {
        let problem = Problem::new(
            "lasso::replay",
            "state 1 of the trace is not an initial state",
        );
        return match nearest(language, wanted, mismatch.offered.iter()) {
            Some(differences) => problem.help(format!("in the nearest one, {differences}")),
            None => problem.help("the model has none"),
        };
    };
    let label = action
        .as_ref()
        .map_or(String::new(), |name| format!(", `{name}`,"));
    let message = format!(
        "the step from state {fitting} to state {}{label} does not fit the model",
        target + 1
    );
    let mut problem = Problem::new("lasso::replay", message);
    match saved.steps[fitting].statements.get(mismatch.done) {
        Some((process, statement)) => {
            return problem.help(format!("{process} cannot execute `{statement}` there"));
        }
        None if mismatch.done > 0 => {
            let differences = differences(wanted, &language.variables(source));
            return problem.help(format!("after that step, {}", listed(differences, "; ")));
        }
        None => {}
    }
    let moves = mismatch
        .offered
        .iter()
        .map(|step| (step, language.step(source, step.action)));
    let (same_name, others): (Vec<_>, Vec<_>) =
        moves.partition(|(_, step)| Some(&step.name) == action.as_ref());
    if let Some(span) = same_name.first().and_then(|(_, step)| step.span) {
        problem = problem.at(span, "this leads elsewhere");
    }
    if let Some(differences) = nearest(language, wanted, same_name.iter().map(|it| it.0)) {
        return problem.help(format!("after that step, {differences}"));
    }
    let names = IndexSet::<_>::from_iter(others.iter().map(|it| it.1.name.as_str()));
    problem.help(if names.is_empty() {
        format!("the model has no step from state {fitting}")
    } else {
        format!("the steps from state {fitting} are {}", listed(names, ", "))
    })
}

fn listed<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    let mut texts = Vec::from_iter(items.into_iter().map(|item| item.to_string()));
    if texts.len() > MAX_NAMED {
        texts.truncate(MAX_NAMED);
        texts.push("and more".to_owned());
    }
    texts.join(separator)
}

/// How the most similar of the model's states differs from the saved one.
fn nearest<'a>(
    language: &dyn Language,
    wanted: &Fields,
    offered: impl Iterator<Item = &'a Listed>,
) -> Option<String> {
    let all = offered.map(|step| differences(wanted, &language.variables(&step.words)));
    Some(listed(all.min_by_key(Vec::len)?, "; "))
}

fn differences(saved: &Fields, actual: &Fields) -> Vec<String> {
    let mut found = Vec::new();
    for (name, value) in actual {
        let old = value_of(saved, name);
        if old.cloned().map(Datum::normalised) == Some(value.clone().normalised()) {
            continue;
        }
        found.extend(changes(name, old, value).iter().map(|change| match change {
            Change::Becomes {
                path,
                old: Some(old),
                new,
            } => {
                format!("{path} is {new}, where the trace has {old}")
            }
            Change::Becomes { path, .. } => format!("the trace lacks {path}"),
            Change::Gone(path) => format!("the model lacks {path}"),
            Change::Members { .. } => format!("{change}, compared with the trace"),
        }));
    }
    let gone = saved
        .iter()
        .filter(|(name, _)| value_of(actual, name).is_none());
    found.extend(gone.map(|(name, _)| format!("the model lacks {name}")));
    found
}
