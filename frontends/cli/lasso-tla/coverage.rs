//! Prints how many steps each action took, as TLC's `-coverage` does.

use lasso_engine::base::progress::Counts;
use lasso_tla::{Action, Coverage};

use crate::language::Tla;
use crate::messages::{Code, now};

pub fn print(tla: &Tla<'_>, actions: &[(Action, Coverage)], counts: Counts) {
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
    }
}
