//! Sorts the top-level conjuncts of a temporal formula by what it takes to check them.

use crate::code::{Level, Op};
use crate::eval::{Closure, Eval, Failure, Machine};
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
pub fn conjuncts(machine: &mut Machine, formula: Closure, found: &mut Vec<Conjunct>) -> Eval<()> {
    let result = machine.nested(|machine| sort(machine, formula, found));
    result.map_err(|failure| failure.at(formula.code.span))
}

fn sort(machine: &mut Machine, formula: Closure, found: &mut Vec<Conjunct>) -> Eval<()> {
    match formula.level() {
        Level::Constant | Level::State => {
            found.push(Conjunct::Initially(machine.share(formula)));
            return Ok(());
        }
        Level::Action => return Err(Failure::of(bare_action(formula.code.span))),
        Level::Temporal => {}
    }
    let parts =
        match formula.code.op {
            Op::And => Some(formula.args().collect()),
            Op::ForAll => Some(machine.instantiate(formula, MAX_INSTANCES)?),
            Op::If => constant(machine, formula.arg(0))
                .map(|yes| vec![formula.arg(if yes { 1 } else { 2 })]),
            Op::Implies => constant(machine, formula.arg(0))
                .map(|yes| Vec::from_iter(yes.then(|| formula.arg(1)))),
            _ => machine
                .unfold(formula.code, formula.env)
                .map(|body| vec![body]),
        };
    if let Some(parts) = parts {
        return parts
            .into_iter()
            .try_for_each(|part| conjuncts(machine, part, found));
    }
    let operand = matches!(formula.code.op, Op::Always).then(|| formula.arg(0));
    found.push(match operand {
        Some(operand) if operand.level() <= Level::State => {
            Conjunct::Always(machine.share(operand))
        }
        Some(operand) if operand.level() == Level::Action => {
            Conjunct::EveryStep(subscripted(machine, operand, |op| {
                matches!(op, Op::Square)
            })?)
        }
        _ => Conjunct::Other(machine.share(formula)),
    });
    Ok(())
}

/// The truth of a formula that can be evaluated without a state.
pub(super) fn constant(machine: &mut Machine, formula: Closure) -> Option<bool> {
    let evaluate = |machine: &mut Machine| machine.truth(formula.code, formula.env);
    (formula.level() == Level::Constant).then(|| machine.attempt(evaluate).ok())?
}

/// The `[A]_v` or `<<A>>_v` that an action must be, after unfolding, to follow `[]` or `<>`.
pub(super) fn subscripted(
    machine: &mut Machine,
    action: Closure,
    is_wanted: fn(&Op) -> bool,
) -> Eval<Closure> {
    if is_wanted(&action.code.op) {
        return Ok(machine.share(action));
    }
    match machine.unfold(action.code, action.env) {
        Some(body) => machine.nested(|machine| subscripted(machine, body, is_wanted)),
        None => Err(Failure::of(bare_action(action.code.span))),
    }
}
