//! Gives the primed variables their values, and writes the steps.

use super::Outcome;
use super::calls::environment;
use crate::code::{Closure, Code, VariableId};
use crate::eval::compiled::node::Node;
use crate::eval::enumerate::Rest;
use crate::eval::{Evaluation, Flow};
use crate::state::ones;
use crate::value::Value;

#[inline(never)]
pub fn assigned<'a>(ev: &mut Evaluation<'a>, variable: VariableId) -> Outcome<'a> {
    Some(ev.variables.next()[variable.0 as usize]).filter(|&value| value != Value::NONE)
}

#[inline(never)]
pub fn is_assigned<'a>(ev: &mut Evaluation<'a>, variable: VariableId) -> Outcome<'a> {
    Some(Value::boolean(assigned(ev, variable).is_some()))
}

#[inline(never)]
pub fn are_all_assigned<'a>(ev: &mut Evaluation<'a>) -> Outcome<'a> {
    Some(Value::boolean(ev.variables.has_stopped_branching()))
}

#[inline(always)]
fn with_value<'a>(
    node: &Node,
    ev: &mut Evaluation<'a>,
    variable: VariableId,
    value: Value<'a>,
) -> Outcome<'a> {
    let outer = ev.memos.renew_next();
    ev.variables.assign(variable, value);
    let result = node.children[1].get(ev);
    ev.variables.assign(variable, Value::NONE);
    ev.memos.restore_next(outer);
    result
}

#[inline(never)]
pub fn assign<'a>(node: &Node, ev: &mut Evaluation<'a>, variable: VariableId) -> Outcome<'a> {
    let known = ev.variables.next()[variable.0 as usize];
    if known == Value::NONE {
        let value = node.children[0].settled(ev)?;
        return with_value(node, ev, variable, value);
    }
    let value = node.children[0].get(ev)?;
    let (known, value) = (ev.force(known).ok()?, ev.force(value).ok()?);
    match ev.equal(known, value).ok()? {
        true => node.children[1].get(ev),
        false => Some(Value::FALSE),
    }
}

/// Of one branch. Giving up stops the enumeration, which nothing else does here.
fn flow(outcome: Outcome) -> Flow {
    match outcome.and_then(Value::as_boolean) {
        Some(false) => Flow::Nothing,
        Some(true) => Flow::Found,
        None => Flow::Stop,
    }
}

fn outcome<'a>(flow: Flow) -> Outcome<'a> {
    (flow != Flow::Stop).then(|| Value::boolean(flow == Flow::Found))
}

#[inline(never)]
pub fn assign_each<'a>(node: &Node, ev: &mut Evaluation<'a>, variable: VariableId) -> Outcome<'a> {
    let set = node.children[0].get(ev)?;
    let each = |ev: &mut _, element| Ok(flow(with_value(node, ev, variable, element)));
    outcome(ev.for_each(set, each).ok()?)
}

fn members(variables: u64) -> impl Iterator<Item = VariableId> {
    ones(variables).map(|index| VariableId(index as u32))
}

#[inline(never)]
pub fn keep<'a>(node: &Node, ev: &mut Evaluation<'a>, variables: u64) -> Outcome<'a> {
    let (mut assigned, mut are_kept) = (0, true);
    let outer = ev.memos.renew_next();
    for variable in members(variables) {
        let (old, known) = (
            Value::view(variable.0, false),
            ev.variables.next()[variable.0 as usize],
        );
        if known == Value::NONE {
            ev.variables.assign(variable, old);
            assigned |= 1 << variable.0;
        } else {
            are_kept &= ev.equal_deferred(old, known, false).ok()?;
        }
    }
    let result = if are_kept {
        node.children[0].get(ev)
    } else {
        Some(Value::FALSE)
    };
    members(assigned).for_each(|variable| ev.variables.assign(variable, Value::NONE));
    ev.memos.restore_next(outer);
    result
}

/// The last child is the rest of the action, and the others are the locals of the code.
#[inline(never)]
pub fn plain<'a>(node: &Node, ev: &mut Evaluation<'a>, code: &'static Code) -> Outcome<'a> {
    let (rest, captures) = node.children.split_last()?;
    let env = environment(ev, code.facts.free, captures)?;
    let mut go_on = |ev: &mut Evaluation<'_>| match ev.repeats_steps {
        true => Ok(Flow::Stop),
        false => Ok(flow(rest.get(ev))),
    };
    let flow = ev.nested(|ev| ev.satisfy(Closure { code, env }, &Rest::Done, &mut go_on));
    outcome(flow.ok()?)
}

#[inline(never)]
pub fn write<'a>(ev: &mut Evaluation<'a>) -> Outcome<'a> {
    let mut patches = std::mem::take(&mut ev.frame.patches);
    let written = ev.write_assignment(&mut patches);
    ev.frame.patches = patches;
    written.ok().map(|()| Value::TRUE)
}
