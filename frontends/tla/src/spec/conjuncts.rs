//! Sorts the top-level conjuncts of a temporal formula by what it takes to check them.

use crate::code::{Closure, Level, Op, SharedClosure};
use crate::eval::{Eval, Evaluation, Failure};
use crate::resolve::bare_action;

/// How many instances of its body one temporal quantifier may have.
pub(super) const MAX_INSTANCES: usize = 100_000;

#[derive(Clone, Copy)]
pub enum Conjunct {
    /// `P`, about the first state.
    Initially(SharedClosure),
    /// The `P` of `[]P`.
    Always(SharedClosure),
    /// The `[A]_v` of `[][A]_v`.
    EveryStep(SharedClosure),
    Other(SharedClosure),
}

/// Looks through definitions, `/\`, constant `\A`, and conditions on constants.
pub fn conjuncts<'a>(
    ev: &mut Evaluation<'a>,
    formula: Closure<'a>,
    found: &mut Vec<Conjunct>,
) -> Eval<()> {
    let result = ev.nested(|ev| sort(ev, formula, found));
    result.map_err(|failure| failure.at(formula.code.span))
}

fn sort<'a>(ev: &mut Evaluation<'a>, formula: Closure<'a>, found: &mut Vec<Conjunct>) -> Eval<()> {
    match formula.level() {
        Level::Constant | Level::State => {
            found.push(Conjunct::Initially(ev.share(formula)));
            return Ok(());
        }
        Level::Action => return Err(Failure::of(bare_action(formula.code.span))),
        Level::Temporal => {}
    }
    let parts = match formula.code.op {
        Op::And => Some(formula.args().collect()),
        Op::ForAll => Some(ev.instantiate(formula, MAX_INSTANCES)?),
        Op::If => {
            constant(ev, formula.arg(0)).map(|yes| vec![formula.arg(if yes { 1 } else { 2 })])
        }
        Op::Implies => {
            constant(ev, formula.arg(0)).map(|yes| Vec::from_iter(yes.then(|| formula.arg(1))))
        }
        _ => ev.unfold(formula.code, formula.env).map(|body| vec![body]),
    };
    if let Some(parts) = parts {
        return parts
            .into_iter()
            .try_for_each(|part| conjuncts(ev, part, found));
    }
    let operand = matches!(formula.code.op, Op::Always).then(|| formula.arg(0));
    found.push(match operand {
        Some(operand) if operand.level() <= Level::State => Conjunct::Always(ev.share(operand)),
        Some(operand) if operand.level() == Level::Action => {
            Conjunct::EveryStep(subscripted(ev, operand, |op| matches!(op, Op::Square))?)
        }
        _ => Conjunct::Other(ev.share(formula)),
    });
    Ok(())
}

/// The truth of a formula that can be evaluated without a state.
pub(super) fn constant<'a>(ev: &mut Evaluation<'a>, formula: Closure<'a>) -> Option<bool> {
    let evaluate = |ev: &mut Evaluation<'a>| ev.truth(formula.code, formula.env);
    (formula.level() == Level::Constant).then(|| ev.attempt(evaluate).ok())?
}

/// The `[A]_v` or `<<A>>_v` that an action must be, after unfolding, to follow `[]` or `<>`.
pub(super) fn subscripted<'a>(
    ev: &mut Evaluation<'a>,
    action: Closure<'a>,
    is_wanted: fn(&Op) -> bool,
) -> Eval<SharedClosure> {
    if is_wanted(&action.code.op) {
        return Ok(ev.share(action));
    }
    match ev.unfold(action.code, action.env) {
        Some(body) => ev.nested(|ev| subscripted(ev, body, is_wanted)),
        None => Err(Failure::of(bare_action(action.code.span))),
    }
}
