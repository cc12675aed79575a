//! Narrows an invariant or an action property that is false down to a conjunct and its bindings.

use lasso_diagnostics::Quote;
use lasso_engine::base::words::trimmed;
use lasso_engine::verdict::replay::Trace;

use super::Explainer;
use super::text::quote;
use crate::code::{Effect, Op};
use crate::eval::{Closure, Machine, Mode};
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
        let machine = &mut *self.machine();
        machine.begin(mode, states, false);
        let named = formulas.iter().filter(|named| named.name == *name);
        let formulas = named.map(|named| named.formula);
        let pure = formulas.filter(|formula| formula.code.facts.effect <= Effect::Prints);
        let mut culprit = first_false(machine, pure)?;
        for _ in 0..MAX_DESCENTS {
            match false_part(machine, culprit) {
                Some(part) => culprit = part,
                None => break,
            }
        }
        Some(quote(machine, culprit))
    }
}

fn first_false(machine: &mut Machine, parts: impl IntoIterator<Item = Closure>) -> Option<Closure> {
    parts.into_iter().find(|part| {
        let truth = machine.attempt(|machine| machine.truth(part.code, part.env));
        matches!(truth, Ok(false))
    })
}

fn false_part(machine: &mut Machine, formula: Closure) -> Option<Closure> {
    match formula.code.op {
        Op::And => first_false(machine, formula.args()),
        Op::ForAll => {
            let instances = machine.instances(formula, MAX_INSTANCES)?;
            first_false(machine, instances)
        }
        // A plain conclusion is easier to understand beside its premise.
        Op::Implies => {
            let conclusion = formula.arg(1);
            matches!(conclusion.code.op, Op::And | Op::ForAll).then_some(conclusion)
        }
        _ => machine.unfold(formula.code, formula.env),
    }
}
