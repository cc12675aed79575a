//! Sorts the top-level conjuncts of a temporal formula by what it takes to check them.

use crate::code::{Level, Op};
use crate::eval::{Closure, Eval, Evaluator, Failure};
use crate::resolve::bare_action;

/// How many instances of its body one temporal quantifier may have.
pub(super) const MAX_INSTANCES: usize = 100_000;

#[derive(Clone, Copy)]
pub enum Conjunct {
    /// `P`, about the first state.
    Initially(Closure),
    /// The `P` of `[]P`.
    Always(Closure),
    /// The `[A]_v` of `[][A]_v`.
    EveryStep(Closure),
    Other(Closure),
}

/// Looks through definitions, `/\`, constant `\A`, and conditions on constants.
pub fn conjuncts(
    evaluator: &mut Evaluator,
    formula: Closure,
    found: &mut Vec<Conjunct>,
) -> Eval<()> {
    let result = evaluator.nested(|evaluator| sort(evaluator, formula, found));
    result.map_err(|failure| failure.at(formula.code.span))
}

fn sort(evaluator: &mut Evaluator, formula: Closure, found: &mut Vec<Conjunct>) -> Eval<()> {
    match formula.level() {
        Level::Constant | Level::State => {
            found.push(Conjunct::Initially(evaluator.share(formula)));
            return Ok(());
        }
        Level::Action => return Err(Failure::of(bare_action(formula.code.span))),
        Level::Temporal => {}
    }
    let parts = match formula.code.op {
        Op::And => Some(formula.args().collect()),
        Op::ForAll => Some(evaluator.instantiate(formula, MAX_INSTANCES)?),
        Op::If => constant(evaluator, formula.arg(0))
            .map(|yes| vec![formula.arg(if yes { 1 } else { 2 })]),
        Op::Implies => constant(evaluator, formula.arg(0))
            .map(|yes| Vec::from_iter(yes.then(|| formula.arg(1)))),
        _ => evaluator
            .unfold(formula.code, formula.env)
            .map(|body| vec![body]),
    };
    if let Some(parts) = parts {
        return parts
            .into_iter()
            .try_for_each(|part| conjuncts(evaluator, part, found));
    }
    let operand = matches!(formula.code.op, Op::Always).then(|| formula.arg(0));
    found.push(match operand {
        Some(operand) if operand.level() <= Level::State => {
            Conjunct::Always(evaluator.share(operand))
        }
        Some(operand) if operand.level() == Level::Action => {
            Conjunct::EveryStep(subscripted(evaluator, operand, |op| {
                matches!(op, Op::Square)
            })?)
        }
        _ => Conjunct::Other(evaluator.share(formula)),
    });
    Ok(())
}

/// The truth of a formula that can be evaluated without a state.
pub(super) fn constant(evaluator: &mut Evaluator, formula: Closure) -> Option<bool> {
    let evaluate = |evaluator: &mut Evaluator| evaluator.truth(formula.code, formula.env);
    (formula.level() == Level::Constant).then(|| evaluator.attempt(evaluate).ok())?
}

/// The `[A]_v` or `<<A>>_v` that an action must be, after unfolding, to follow `[]` or `<>`.
pub(super) fn subscripted(
    evaluator: &mut Evaluator,
    action: Closure,
    is_wanted: fn(&Op) -> bool,
) -> Eval<Closure> {
    if is_wanted(&action.code.op) {
        return Ok(evaluator.share(action));
    }
    match evaluator.unfold(action.code, action.env) {
        Some(body) => evaluator.nested(|evaluator| subscripted(evaluator, body, is_wanted)),
        None => Err(Failure::of(bare_action(action.code.span))),
    }
}
