//! What `--suggest-fairness` says.

use lasso_engine::explain::{
    Condition, Spare, Strength, Suggestion, conditions_in, spare_fairness,
};
use lasso_engine::graph::{Graph, StateId};
use lasso_engine::verdict::space::Space;
use lasso_engine::verdict::{Task, Undecided};

use super::abbreviation;
use crate::language::Language;

#[derive(Clone, Debug)]
pub struct Advice {
    pub property: String,
    /// What programs go by: `add`, `hopeless`, `spare`, `tight` or `unknown`.
    pub kind: &'static str,
    pub summary: String,
    pub lines: Vec<String>,
}

fn advice(property: &str, kind: &'static str, summary: String, lines: Vec<String>) -> Advice {
    Advice {
        property: property.to_owned(),
        kind,
        summary,
        lines,
    }
}

fn unknown(property: &str, reason: impl std::fmt::Display) -> Advice {
    let summary = format!("There is no advice on fairness for {property}: {reason}.");
    advice(property, "unknown", summary, Vec::new())
}

/// For a violated property. `actors` is what the language calls one, and `spell` writes the
/// fairness of each family as the user would.
pub fn suggestion_advice(
    name: &str,
    suggestion: &Result<Suggestion, Undecided>,
    actors: &str,
    spell: impl FnOnce(&[Option<Strength>]) -> Vec<String>,
) -> Advice {
    match suggestion {
        Err(undecided) => unknown(name, undecided),
        Ok(Suggestion::Interrupted) => unknown(name, "the whole search meets another error"),
        Ok(Suggestion::Hopeless(_)) => {
            let summary = format!(
                "No fairness makes {name} hold: this behavior is strongly fair to every {actors}, \
                 so the fault is in the model or the property."
            );
            advice(name, "hopeless", summary, Vec::new())
        }
        Ok(Suggestion::Add {
            strengths,
            is_vacuous: false,
        }) => {
            let summary =
                format!("{name} holds with this added, none of which can be dropped or weakened:");
            advice(name, "add", summary, spell(strengths))
        }
        Ok(Suggestion::Add { .. }) => {
            let reason =
                "the fairness that makes it hold leaves no behavior within the constraints";
            unknown(name, reason)
        }
    }
}

/// For the task's property with this index, which holds.
pub fn spare_advice(
    language: &dyn Language,
    task: &Task,
    space: &Space,
    property: usize,
    name: &str,
) -> Option<Advice> {
    let graph = space.graph.as_ref()?;
    // Conditions that have no place in the text are each a family of their own.
    let origin = |it: &Condition| language.origin(&it.formula).ok_or(it.actor);
    let spare = match spare_fairness(graph, task, property, origin) {
        Ok(spare) => spare,
        Err(undecided) => return Some(unknown(name, undecided)),
    };
    let line = |Spare { condition, enough }: &Spare| {
        let origin = language.origin(&condition.formula);
        let subject = match origin {
            Some(span) => {
                let sources = language.sources();
                let words = Vec::from_iter(sources.snippet(span).split_whitespace());
                format!("`{}` at {}", words.join(" "), sources.position(span))
            }
            None => {
                let state = space.state(where_enabled(graph, condition)?);
                let actor = language.actor(condition, state)?.text;
                format!("{} on `{actor}`", abbreviation(condition.strength))
            }
        };
        let weak = origin.and_then(|span| language.weakened(span));
        Some(match enough {
            Some(_) => format!("{subject} could be {}", weak.as_deref().unwrap_or("WF")),
            None => format!("{subject} is not needed"),
        })
    };
    let lines = Vec::from_iter(spare.iter().filter_map(line));
    let (kind, summary) = if conditions_in(&task.assumption).is_empty() {
        ("tight", format!("{name} holds without any fairness."))
    } else if lines.is_empty() {
        (
            "tight",
            format!("{name} holds, and no fairness can be dropped or weakened."),
        )
    } else {
        (
            "spare",
            format!("{name} holds, and still would with all of these changes:"),
        )
    };
    Some(advice(name, kind, summary, lines))
}

fn where_enabled(graph: &Graph, condition: &Condition) -> Option<StateId> {
    let atoms = |state| graph.state_labels.get(graph.label(state));
    let mut states = (0..graph.state_count() as u32).map(StateId);
    states.find(|&state| atoms(state).contains(condition.actor.enabled))
}
