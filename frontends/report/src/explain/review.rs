//! Why a loop is fair, and what further fairness would exclude it.

use indexmap::IndexMap;
use lasso_diagnostics::Span;
use lasso_engine::explain::{Standing, Strength, conditions_in};
use lasso_engine::ltl::Formula;
use lasso_engine::verdict::replay::Trace;

use super::{abbreviation, counted};
use crate::console::columns;
use crate::language::Language;

const MAX_ROWS: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct LoopReview {
    /// One for each of the model's fairness conditions.
    pub conditions: Vec<FairnessRow>,
    /// The actors that are enabled but never taken, each with the fairness that it would take.
    pub neglected: Vec<FairnessRow>,
}

#[derive(Clone, Debug)]
pub struct FairnessRow {
    pub actor: String,
    pub span: Option<Span>,
    pub strength: Strength,
    pub standing: Standing,
    /// The position that shows it.
    pub position: Option<usize>,
    pub reason: String,
}

impl LoopReview {
    pub fn new(language: &dyn Language, assumption: &Formula, trace: &Trace) -> Self {
        let Some(loop_start) = trace.loop_start() else {
            return Self::default();
        };
        Self {
            conditions: conditions(language, assumption, trace, loop_start),
            neglected: neglected(language, trace, loop_start),
        }
    }

    pub fn sections(&self, is_full: bool) -> Vec<(&'static str, Vec<String>)> {
        let mut conditions = Vec::from_iter(&self.conditions);
        if conditions.len() > MAX_ROWS {
            conditions.sort_by_key(|row| row.standing == Standing::NeverEnabled);
        }
        let conditions = conditions.iter().map(|row| {
            let strength = abbreviation(row.strength).to_owned();
            [strength, row.actor.clone(), row.reason.clone()]
        });
        let neglected = self.neglected.iter();
        let neglected = neglected.map(|row| [row.actor.clone(), row.reason.clone()]);
        let mut sections = vec![
            (
                "Why the loop is fair:",
                columns(&Vec::from_iter(conditions)),
            ),
            (
                "Enabled in the loop, but never taken:",
                columns(&Vec::from_iter(neglected)),
            ),
        ];
        sections.retain(|(_, lines)| !lines.is_empty());
        for (_, lines) in &mut sections {
            if !is_full && lines.len() > MAX_ROWS + 1 {
                let others = counted(lines.len() - MAX_ROWS, "other");
                lines.truncate(MAX_ROWS);
                lines.push(format!("  and {others}, which --full-trace shows"));
            }
        }
        sections
    }
}

fn conditions(
    language: &dyn Language,
    assumption: &Formula,
    trace: &Trace,
    loop_start: usize,
) -> Vec<FairnessRow> {
    let mut rows = IndexMap::new();
    for condition in conditions_in(assumption) {
        let (actor, strength) = (condition.actor, condition.strength);
        let mut in_loop = loop_start..trace.states.len();
        let enabled = in_loop.find(|&at| trace.letters[at].contains(actor.enabled));
        let state = &trace.states[enabled.unwrap_or(loop_start)].words;
        let Some(quote) = language.actor(&condition, state) else {
            continue;
        };
        let standing = actor.standing(&trace.letters, loop_start);
        let (position, reason) = match standing {
            Standing::Taken(at) => {
                let next = if at + 1 == trace.states.len() {
                    loop_start
                } else {
                    at + 1
                };
                (
                    Some(at),
                    format!("taken from state {} to state {}", at + 1, next + 1),
                )
            }
            Standing::NeverEnabled => (None, "disabled throughout the loop".to_owned()),
            Standing::Intermittent { disabled, .. } if strength == Strength::Weak => (
                Some(disabled),
                format!("disabled in state {}", disabled + 1),
            ),
            _ => (
                None,
                "not met, which the rest of the assumption allows".to_owned(),
            ),
        };
        rows.entry((actor, strength)).or_insert(FairnessRow {
            actor: quote.text,
            span: quote.span,
            strength,
            standing,
            position,
            reason,
        });
    }
    rows.into_values().collect()
}

fn neglected(language: &dyn Language, trace: &Trace, loop_start: usize) -> Vec<FairnessRow> {
    let positions = loop_start..trace.states.len();
    // For each actor, the positions where it is enabled, and whether it is taken there.
    let mut actors = IndexMap::<String, IndexMap<usize, bool>>::new();
    for at in positions.clone() {
        for enabled in language.enabled_actors(&trace.states[at].words, trace.step_from(at)) {
            *actors
                .entry(enabled.actor)
                .or_default()
                .entry(at)
                .or_default() |= enabled.is_taken;
        }
    }
    let row = |(actor, enabled_at): (String, IndexMap<usize, bool>)| {
        let standing = Standing::of(
            positions.clone(),
            |at| enabled_at.contains_key(&at),
            |at| enabled_at.get(&at) == Some(&true),
        );
        let strength = standing.excluded_by()?;
        let (position, when) = match standing {
            Standing::Intermittent { enabled, disabled } => (
                enabled,
                format!("in state {}, not in {}", enabled + 1, disabled + 1),
            ),
            _ => (loop_start, "throughout".to_owned()),
        };
        let usual = || format!("{} on `{actor}`", abbreviation(strength));
        let fairness = language.fairness_to(&actor, strength).unwrap_or_else(usual);
        Some(FairnessRow {
            reason: format!("enabled {when}: {fairness} excludes this loop"),
            actor,
            span: None,
            strength,
            standing,
            position: Some(position),
        })
    };
    actors.into_iter().filter_map(row).collect()
}
