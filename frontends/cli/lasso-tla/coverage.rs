//! Prints how many steps each action took, as TLC's `-coverage` does.

use lasso_diagnostics::Span;
use lasso_engine::base::progress::Counts;
use lasso_engine::verdict::Task;
use lasso_engine::verdict::space::Space;
use lasso_pluscal::Step;
use lasso_report::Language;
use lasso_tla::{Action, Coverage};

use crate::language::Tla;
use crate::messages::{Code, now};

/// The labels of an algorithm, among the actions that made no step.
fn untaken_labels<'a>(tla: &Tla<'a>, actions: &[(Action, Coverage)]) -> Vec<&'a Step> {
    let never = actions.iter().filter(|(_, it)| it.generated == 0);
    let labels = never.filter_map(|(action, _)| tla.algorithms.label_of(action));
    labels.map(|label| label.step).collect()
}

/// Those of them at which no process ever is. The others are reached, and then block.
pub fn unreached(
    tla: &Tla<'_>,
    actions: &[(Action, Coverage)],
    task: &Task,
    space: &Space,
) -> Option<Vec<Span>> {
    let untaken = untaken_labels(tla, actions);
    let values = Vec::from_iter(untaken.iter().map(|step| step.value.as_str()));
    values.first()?;
    let indices = tla.explainer.unreached(&values, task, space)?.ok()?;
    Some(indices.into_iter().map(|it| untaken[it].span).collect())
}

fn print_labels(tla: &Tla<'_>, actions: &[(Action, Coverage)], unreached: Option<&Vec<Span>>) {
    for step in untaken_labels(tla, actions) {
        let finding = match unreached.map(|spans| spans.contains(&step.span)) {
            Some(true) => "is never reached",
            Some(false) => "is reached, but its step is never enabled",
            None => "is never passed",
        };
        let (label, place) = (&step.label, tla.sources().position(step.span));
        let text = format_args!("The label {label} at {place} {finding}.");
        tla.messages.say(Code::General, text);
    }
}

pub fn print(
    tla: &Tla<'_>,
    actions: &[(Action, Coverage)],
    unreached: Option<&Vec<Span>>,
    counts: Counts,
) {
    let (model, messages) = (tla.model, tla.messages);
    let line = |code, action: &Action, coverage: Coverage| {
        let (name, location) = (
            &action.name,
            model.location(action.name_span, &action.module),
        );
        let (distinct, generated) = (coverage.distinct, coverage.generated);
        messages.say(
            code,
            format_args!("<{name} {location}>: {distinct}:{generated}"),
        );
    };
    messages.say(
        Code::CoverageStart,
        format_args!("The coverage statistics at {}", now()),
    );
    let in_steps: u64 = actions.iter().map(|(_, coverage)| coverage.generated).sum();
    let not_in_steps = counts.generated.saturating_sub(in_steps);
    let initial = Coverage {
        distinct: counts.initial,
        generated: not_in_steps.max(counts.initial),
    };
    line(Code::InitialCoverage, &model.initial_action(), initial);
    for (action, coverage) in actions {
        line(Code::ActionCoverage, action, *coverage);
    }
    messages.say(Code::CoverageEnd, "End of statistics.");
    let never = actions.iter().filter(|(_, it)| it.generated == 0);
    let never = Vec::from_iter(never.map(|(action, _)| action.name.as_str()));
    if !never.is_empty() && !messages.is_tool {
        messages.say(
            Code::General,
            format_args!("Never taken: {}.", never.join(", ")),
        );
        print_labels(tla, actions, unreached);
    }
}
