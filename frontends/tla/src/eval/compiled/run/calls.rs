//! Calls of native and recursive operators, and of the plain evaluator.

use smallvec::SmallVec;

use super::{Outcome, bind};
use crate::code::{Code, DefinitionId, Env, Locals};
use crate::eval::compiled::node::{Function, Node, NodeRef, Operation};
use crate::eval::site_cache::Usage;
use crate::eval::{Evaluation, Run};
use crate::value::Value;

/// The plain evaluator decides whether a deeper recursion is too deep.
const MAX_NESTING: usize = 1000;

#[inline(always)]
fn arguments<'a>(node: &Node, ev: &mut Evaluation<'a>) -> Option<SmallVec<[Value<'a>; 4]>> {
    let mut values = SmallVec::new();
    for argument in node.children {
        values.push(argument.get(ev)?);
    }
    Some(values)
}

#[inline(never)]
pub fn native<'a>(node: &Node, ev: &mut Evaluation<'a>, number: u32) -> Outcome<'a> {
    let Run::Strict(run) = ev.runtime.natives[number as usize].run else {
        unreachable!("the others are left to the plain evaluator")
    };
    if let [only] = *node.children {
        let value = only.get(ev)?;
        return run(ev, &[value]).ok();
    }
    let values = arguments(node, ev)?;
    run(ev, &values).ok()
}

#[inline(never)]
pub fn call<'a>(node: &Node, ev: &mut Evaluation<'a>, function: &Function) -> Outcome<'a> {
    let (values, (body, cells)) = (arguments(node, ev)?, function.body.get()?);
    ev.frame.calls_left = ev.frame.calls_left.checked_sub(1)?;
    if ev.nesting > MAX_NESTING {
        return None;
    }
    let (registers, frame) = (&function.parameters, &mut ev.frame);
    let outer_bindings: SmallVec<[_; 4]> = registers.iter().map(|&it| *frame.binding(it)).collect();
    let outer_cells: SmallVec<[_; 8]> = cells.iter().map(|&it| *frame.cell(it)).collect();
    for (&register, value) in registers.iter().zip(values) {
        bind(ev, register, value);
    }
    let result = ev.nested(|ev| Ok(body.get(ev)));
    for (&register, outer) in registers.iter().zip(outer_bindings) {
        *ev.frame.binding(register) = outer;
    }
    for (&cell, outer) in cells.iter().zip(outer_cells) {
        *ev.frame.cell(cell) = outer;
    }
    result.ok()?
}

/// `captures` are the `free` locals, innermost first.
pub fn environment<'a>(
    ev: &mut Evaluation<'a>,
    free: Locals,
    captures: &[NodeRef],
) -> Option<Env<'a>> {
    if free.is_empty() {
        return Some(Env::EMPTY);
    }
    let (own, others) = match free.contains(0) {
        true => (captures[0].get(ev)?, &captures[1..]),
        false => (Value::FALSE, captures),
    };
    let outer = environment(ev, free.outside(1), others)?;
    Some(ev.heap.bind(outer, own))
}

#[inline(never)]
pub fn plain<'a>(
    node: &Node,
    ev: &mut Evaluation<'a>,
    code: &'static Code,
    usage: Usage,
    primed: bool,
) -> Outcome<'a> {
    let env = environment(ev, code.facts.free, node.children)?;
    ev.variables.replace_primed(primed);
    let result = ev.nested(|ev| match usage {
        Usage::Guard => ev.evaluate_branches(code, env).map(Value::boolean),
        Usage::Deferred => ev.eval_deferred(code, env),
        Usage::Value | Usage::Truth => ev.eval(code, env),
    });
    ev.variables.replace_primed(false);
    result.ok()
}

#[inline(never)]
pub fn capture<'a>(node: &Node, ev: &mut Evaluation<'a>, code: &'static Code) -> Outcome<'a> {
    let env = environment(ev, code.facts.free, node.children)?;
    Some(match node.operation {
        Operation::Thunk(_) => ev.heap.thunk(code, env),
        _ => ev.heap.operator(code, env),
    })
}

#[inline(never)]
pub fn timed<'a>(node: &Node, ev: &mut Evaluation<'a>, definition: DefinitionId) -> Outcome<'a> {
    ev.timed(Some(definition), |ev| node.children[0].get(ev))
}
