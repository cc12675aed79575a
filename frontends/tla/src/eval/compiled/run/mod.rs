//! The closure for each operation. The usual cases are in line, and the rest goes to the functions
//! that the plain evaluator uses.

mod actions;
mod calls;
mod logic;
mod loops;
mod sites;
mod values;

use std::sync::OnceLock;

use super::node::{Facts, Node, Operation};
use super::operand::{Memo, Operand};
use crate::eval::Evaluation;
use crate::value::{Permanent, Value};

type Operands = Box<[Operand]>;

pub fn assemble(
    ev: &mut Evaluation,
    operation: Operation,
    children: &[&Node],
    facts: Facts,
) -> Operand {
    let operands: Operands = children.iter().map(|child| child.operand).collect();
    let binder = |register| loops::Binder {
        register,
        set: operands[0],
        body: operands[1],
        cost: children[1].facts.cost(),
    };
    match operation {
        Operation::Constant(value) => Operand::Constant(value),
        Operation::Register(register, _) => Operand::Register(register),
        Operation::Variable { id, primed: false } => Operand::Constant(Permanent::view(id.0)),
        Operation::Variable { id, primed: true } => Operand::of(move |ev| {
            Some(ev.variables.next()[id.0 as usize]).filter(|&value| value != Value::NONE)
        }),
        Operation::Folded(cell) => Operand::of(move |_| Some(cell.0.get()?.get())),
        Operation::GiveUp => Operand::of(|_| None),
        Operation::Memo => {
            let Operand::Run(run) = operands[0] else {
                unreachable!("nothing else needs a memo")
            };
            Operand::Memo(Memo {
                cell: ev.frame.add_cell(),
                register: facts.registers.last(),
                dependence: facts.dependence,
                run,
            })
        }
        Operation::Once => once(operands[0]),
        Operation::Site => sites::site(ev.site_cache.add_site(), operands[0], facts),

        Operation::Junction {
            decisive,
            is_exhaustive,
        } => logic::junction(decisive, is_exhaustive, operands),
        Operation::Case => logic::case(operands),
        Operation::Not => logic::negation(operands[0]),
        Operation::Equivalent => logic::equivalence(operands[0], operands[1]),
        Operation::Equal(on_mismatch) => logic::equation(on_mismatch, operands[0], operands[1]),
        Operation::Compare(order, wanted) => logic::comparison(order, wanted, &operands),
        Operation::In => logic::membership(operands[0], operands[1]),
        Operation::Subset => logic::inclusion(&operands),

        Operation::Quantifier {
            register,
            decisive,
            extent,
        } => loops::quantifier(binder(register), decisive, extent, operands[2..].into()),
        Operation::Choose(register, takes_first) => loops::choose(binder(register), takes_first),
        Operation::Map { register, unites } => loops::map(binder(register), unites),
        Operation::Filter(register) => loops::filter(binder(register), operands[2]),
        Operation::Function(register) => loops::function(binder(register), operands[2]),

        Operation::Native(number) => calls::native(ev.runtime.natives[number as usize], operands),
        Operation::Call(function) => calls::call(function.0, operands),
        Operation::Plain {
            text,
            usage,
            primed,
            ..
        } => calls::plain(text.0, usage, primed, operands),
        Operation::Thunk(text) => calls::thunk(text.0, operands),
        Operation::Lambda(text) => calls::lambda(text.0, operands),

        Operation::Assign(variable) => actions::assign(variable, operands[0], operands[1]),
        Operation::AssignEach(variable) => actions::assign_each(variable, operands[0], operands[1]),
        Operation::Keep(variables) => actions::keep(variables, operands[0]),
        Operation::PlainAction(text) => actions::plain(text.0, operands),
        Operation::Write => actions::write(),
        Operation::IsAssigned(variable) => actions::is_assigned(variable),
        Operation::AreAllAssigned => actions::are_all_assigned(),

        _ => values::assemble(operation, operands),
    }
}

fn once(constant: Operand) -> Operand {
    let known = OnceLock::<Permanent>::new();
    Operand::of(move |ev| {
        if let Some(value) = known.get() {
            return Some(value.get());
        }
        let value = constant.get(ev)?;
        Some(known.get_or_init(|| ev.runtime.pool.intern(value)).get())
    })
}

fn unary(
    operands: &[Operand],
    apply: impl for<'a> Fn(&mut Evaluation<'a>, Value<'a>) -> Option<Value<'a>> + Sync + 'static,
) -> Operand {
    let operand = operands[0];
    Operand::of(move |ev| {
        let value = operand.get(ev)?;
        apply(ev, value)
    })
}

fn binary(
    operands: &[Operand],
    apply: impl for<'a> Fn(&mut Evaluation<'a>, [Value<'a>; 2]) -> Option<Value<'a>> + Sync + 'static,
) -> Operand {
    let (left, right) = (operands[0], operands[1]);
    Operand::of(move |ev| {
        let values = [left.get(ev)?, right.get(ev)?];
        apply(ev, values)
    })
}
