//! Calls of native and recursive operators, and of the plain evaluator.

use smallvec::SmallVec;

use super::{Operands, binary, unary};
use crate::code::{Code, Env, Locals};
use crate::eval::compiled::node::Function;
use crate::eval::compiled::operand::Operand;
use crate::eval::site_cache::Usage;
use crate::eval::{Evaluation, Native, Run};
use crate::value::Value;

/// The plain evaluator decides whether a deeper recursion is too deep.
const MAX_NESTING: usize = 1000;
const CALL_COST: u64 = 4;

#[inline(always)]
fn values<'a>(ev: &mut Evaluation<'a>, operands: &[Operand]) -> Option<SmallVec<[Value<'a>; 4]>> {
    let mut values = SmallVec::new();
    for operand in operands {
        values.push(operand.get(ev)?);
    }
    Some(values)
}

pub fn native(native: &'static Native, operands: Operands) -> Operand {
    let Run::Strict(run) = native.run else {
        unreachable!("the others are left to the plain evaluator")
    };
    match operands.len() {
        1 => unary(&operands, move |ev, value| run(ev, &[value]).ok()),
        2 => binary(&operands, move |ev, values| run(ev, &values).ok()),
        _ => Operand::of(move |ev| {
            let values = values(ev, &operands)?;
            run(ev, &values).ok()
        }),
    }
}

pub fn call(function: &'static Function, arguments: Operands) -> Operand {
    Operand::of(move |ev| {
        let (values, (body, cells)) = (values(ev, &arguments)?, function.body.get()?);
        ev.frame.calls_left = ev.frame.calls_left.checked_sub(1)?;
        ev.work += CALL_COST;
        if ev.nesting > MAX_NESTING {
            return None;
        }
        let (registers, frame) = (&function.parameters, &mut ev.frame);
        let outer_bindings: SmallVec<[_; 4]> =
            registers.iter().map(|&it| *frame.binding(it)).collect();
        let outer_cells: SmallVec<[_; 8]> = cells.iter().map(|&it| *frame.cell(it)).collect();
        for (&register, value) in registers.iter().zip(values) {
            ev.bind_register(register, value);
        }
        let result = ev.nested(|ev| Ok(body.get(ev)));
        for (&register, outer) in registers.iter().zip(outer_bindings) {
            *ev.frame.binding(register) = outer;
        }
        for (&cell, outer) in cells.iter().zip(outer_cells) {
            *ev.frame.cell(cell) = outer;
        }
        result.ok()?
    })
}

/// `captures` are the `free` locals, innermost first.
pub fn environment<'a>(
    ev: &mut Evaluation<'a>,
    free: Locals,
    captures: &[Operand],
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

pub fn plain(code: &'static Code, usage: Usage, primed: bool, captures: Operands) -> Operand {
    Operand::of(move |ev| {
        let env = environment(ev, code.facts.free, &captures)?;
        ev.variables.replace_primed(primed);
        let result = ev.nested(|ev| match usage {
            Usage::Guard => ev.evaluate_branches(code, env).map(Value::boolean),
            Usage::Deferred => ev.eval_deferred(code, env),
            Usage::Value | Usage::Truth => ev.eval(code, env),
        });
        ev.variables.replace_primed(false);
        result.ok()
    })
}

pub fn thunk(code: &'static Code, captures: Operands) -> Operand {
    Operand::of(move |ev| {
        let env = environment(ev, code.facts.free, &captures)?;
        Some(ev.heap.thunk(code, env))
    })
}

pub fn lambda(code: &'static Code, captures: Operands) -> Operand {
    Operand::of(move |ev| {
        let env = environment(ev, code.facts.free, &captures)?;
        Some(ev.heap.operator(code, env))
    })
}
