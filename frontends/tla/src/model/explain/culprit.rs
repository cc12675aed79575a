//! Narrows an invariant or an action property that is false down to a conjunct and its bindings.

use lasso_diagnostics::Quote;
use lasso_engine::base::words::trimmed;
use lasso_engine::verdict::replay::Trace;

use super::Explainer;
use super::text::quote;
use crate::code::{Closure, Effect, Op, SharedClosure};
use crate::eval::{Evaluation, Mode};
use crate::model::Reason;

const MAX_INSTANCES: usize = 100_000;
const MAX_DESCENTS: usize = 200;

impl Explainer<'_> {
    /// The part of the violated property that is false at the end of the trace.
    pub fn culprit(&self, reason: &Reason, trace: &Trace) -> Option<Quote> {
        let checks = self.model.checks;
        let from_the_end = |back: usize| {
            let position = trace.states.len().checked_sub(back)?;
            Some(trimmed(&trace.states[position].words))
        };
        let last = from_the_end(1)?;
        let (name, formulas, mode, states) = match reason {
            Reason::Invariant(name) => (name, &checks.invariants, Mode::State, [last, &[]]),
            Reason::InitialProperty(name) => {
                (name, &checks.initial_properties, Mode::State, [last, &[]])
            }
            Reason::ActionProperty(name) => {
                let step = [from_the_end(2)?, last];
                (name, &checks.action_properties, Mode::Pair, step)
            }
            _ => return None,
        };
        let named = formulas.iter().filter(|named| named.name == *name);
        let formulas = named.map(|named| named.formula);
        let pure = formulas.filter(|formula| formula.code.facts.effect <= Effect::Prints);
        self.evaluator().run(mode, states, |ev| {
            let mut culprit = first_false(ev, pure.map(SharedClosure::get))?;
            for _ in 0..MAX_DESCENTS {
                match false_part(ev, culprit) {
                    Some(part) => culprit = part,
                    None => break,
                }
            }
            Some(quote(ev, culprit))
        })
    }
}

fn first_false<'a>(
    ev: &mut Evaluation<'a>,
    parts: impl IntoIterator<Item = Closure<'a>>,
) -> Option<Closure<'a>> {
    parts.into_iter().find(|part| {
        let truth = ev.attempt(|ev| ev.truth(part.code, part.env));
        matches!(truth, Ok(false))
    })
}

fn false_part<'a>(ev: &mut Evaluation<'a>, formula: Closure<'a>) -> Option<Closure<'a>> {
    match formula.code.op {
        Op::And => first_false(ev, formula.args()),
        Op::ForAll => {
            let instances = ev.instances(formula, MAX_INSTANCES)?;
            first_false(ev, instances)
        }
        // A plain conclusion is easier to understand beside its premise.
        Op::Implies => {
            let conclusion = formula.arg(1);
            matches!(conclusion.code.op, Op::And | Op::ForAll).then_some(conclusion)
        }
        _ => ev.unfold(formula.code, formula.env),
    }
}
