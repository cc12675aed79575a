//! Gives the primed variables their values, and writes the steps.

use super::Operands;
use super::calls::environment;
use crate::code::{Closure, Code, VariableId};
use crate::eval::compiled::operand::Operand;
use crate::eval::enumerate::Rest;
use crate::eval::{Evaluation, Flow};
use crate::value::Value;

#[inline(always)]
fn with_value<'a>(
    ev: &mut Evaluation<'a>,
    variable: VariableId,
    value: Value<'a>,
    rest: &Operand,
) -> Option<Value<'a>> {
    let outer = ev.memos.renew_next();
    ev.variables.assign(variable, value);
    let result = rest.get(ev);
    ev.variables.assign(variable, Value::NONE);
    ev.memos.restore_next(outer);
    result
}

pub fn assign(variable: VariableId, value: Operand, rest: Operand) -> Operand {
    Operand::of(move |ev| {
        ev.work += 2;
        let known = ev.variables.next()[variable.0 as usize];
        if known == Value::NONE {
            let value = value.settled(ev)?;
            return with_value(ev, variable, value, &rest);
        }
        let value = value.get(ev)?;
        let (known, value) = (ev.force(known).ok()?, ev.force(value).ok()?);
        match ev.equal(known, value).ok()? {
            true => rest.get(ev),
            false => Some(Value::FALSE),
        }
    })
}

/// The outcome of one branch. Giving up stops the enumeration, which nothing else does here.
fn flow(outcome: Option<Value>) -> Flow {
    match outcome.and_then(Value::as_boolean) {
        Some(false) => Flow::Nothing,
        Some(true) => Flow::Found,
        None => Flow::Stop,
    }
}

fn outcome<'a>(flow: Flow) -> Option<Value<'a>> {
    (flow != Flow::Stop).then(|| Value::boolean(flow == Flow::Found))
}

pub fn assign_each(variable: VariableId, set: Operand, rest: Operand) -> Operand {
    Operand::of(move |ev| {
        let set = set.get(ev)?;
        let each = |ev: &mut _, element| Ok(flow(with_value(ev, variable, element, &rest)));
        outcome(ev.for_each(set, each).ok()?)
    })
}

pub fn keep(variables: u64, rest: Operand) -> Operand {
    let variables = Vec::from_iter((0..u64::BITS).filter(|id| variables >> id & 1 == 1));
    Operand::of(move |ev| {
        let (mut assigned, mut are_kept) = (0_u64, true);
        let outer = ev.memos.renew_next();
        for &id in &variables {
            let (old, known) = (Value::view(id, false), ev.variables.next()[id as usize]);
            if known == Value::NONE {
                ev.variables.assign(VariableId(id), old);
                assigned |= 1 << id;
            } else {
                are_kept &= ev.equal_deferred(old, known, false).ok()?;
            }
        }
        let result = if are_kept {
            rest.get(ev)
        } else {
            Some(Value::FALSE)
        };
        while assigned != 0 {
            ev.variables
                .assign(VariableId(assigned.trailing_zeros()), Value::NONE);
            assigned &= assigned - 1;
        }
        ev.memos.restore_next(outer);
        result
    })
}

/// The last operand is the rest of the action, and the others are the locals of the code.
pub fn plain(code: &'static Code, operands: Operands) -> Operand {
    Operand::of(move |ev| {
        let (rest, captures) = operands.split_last()?;
        let env = environment(ev, code.facts.free, captures)?;
        let mut go_on = |ev: &mut Evaluation<'_>| match ev.repeats_steps {
            true => Ok(Flow::Stop),
            false => Ok(flow(rest.get(ev))),
        };
        let flow = ev.nested(|ev| ev.satisfy(Closure { code, env }, &Rest::Done, &mut go_on));
        outcome(flow.ok()?)
    })
}

pub fn write() -> Operand {
    Operand::of(|ev| {
        let mut patches = std::mem::take(&mut ev.frame.patches);
        let written = ev.write_assignment(&mut patches);
        ev.frame.patches = patches;
        ev.work += 8;
        written.ok().map(|()| Value::TRUE)
    })
}

pub fn is_assigned(variable: VariableId) -> Operand {
    Operand::of(move |ev| {
        let known = ev.variables.next()[variable.0 as usize];
        Some(Value::boolean(known != Value::NONE))
    })
}

pub fn are_all_assigned() -> Operand {
    Operand::of(|ev| Some(Value::boolean(ev.variables.has_stopped_branching())))
}
