//! Runs nodes. The usual cases are in line, and the rest goes to the functions that the plain
//! evaluator uses. `None` always means giving up.

mod actions;
mod calls;
mod logic;
mod loops;
mod memos;
mod selection;
mod table;
mod values;

use super::frame::{Binding, Register};
use super::node::{Node, Operation};
use crate::eval::Evaluation;
use crate::value::Value;

type Outcome<'a> = Option<Value<'a>>;

impl Node {
    #[inline(always)]
    pub fn get<'a>(&self, ev: &mut Evaluation<'a>) -> Outcome<'a> {
        match self.operation {
            Operation::Constant(value) => Some(value.get()),
            Operation::Register(register, _) => Some(ev.frame.binding(register).value),
            Operation::Memo => memos::memo(self, ev),
            _ => self.run(ev),
        }
    }

    #[inline(always)]
    pub fn truth(&self, ev: &mut Evaluation) -> Option<bool> {
        self.get(ev)?.as_boolean()
    }

    #[inline(always)]
    fn settled<'a>(&self, ev: &mut Evaluation<'a>) -> Outcome<'a> {
        let value = self.get(ev)?;
        match value.is_lazy() {
            true => values::settle(ev, value),
            false => Some(value),
        }
    }

    #[inline(always)]
    fn both<'a>(&self, ev: &mut Evaluation<'a>) -> Option<[Value<'a>; 2]> {
        let [left, right] = self.children.first_chunk()?;
        Some([left.get(ev)?, right.get(ev)?])
    }

    /// Does nothing but jump, so that no operation pays for the registers that another needs.
    #[inline(never)]
    fn run<'a>(&self, ev: &mut Evaluation<'a>) -> Outcome<'a> {
        match &self.operation {
            Operation::Constant(value) => Some(value.get()),
            Operation::Register(register, _) => Some(ev.frame.binding(*register).value),
            Operation::View(slot, primed) => Some(Value::view(*slot, *primed)),
            Operation::Assigned(variable) => actions::assigned(ev, *variable),
            Operation::Folded(cell) => Some(cell.get()?.get()),
            Operation::GiveUp => None,
            Operation::Force => values::force(self, ev),
            Operation::Open => values::open(self, ev),
            Operation::Memo => memos::recall(self, ev),
            Operation::Once => memos::once(self, ev),
            Operation::Site => memos::site(self, ev),
            Operation::Keyed { reads_all } => memos::keyed(self, ev, *reads_all),
            Operation::Table(registers) => table::look_up(self, ev, *registers),
            Operation::Timed(definition) => calls::timed(self, ev, *definition),

            Operation::Junction(junction) if junction.is_exhaustive => {
                logic::exhaustive_junction(self, ev, junction)
            }
            Operation::Junction(junction) => logic::junction(self, ev, junction),
            Operation::Not => logic::negation(self, ev),
            Operation::Equivalent => logic::equivalence(self, ev),
            Operation::Case => logic::case(self, ev),
            Operation::Equal(on_mismatch) => logic::equation(self, ev, *on_mismatch),
            Operation::FieldIs(key, value) => logic::field_is(self, ev, *key, *value),
            Operation::IsAmong(set) => logic::is_among(self, ev, *set),
            Operation::IsEnumerable => loops::is_enumerable(self, ev),
            Operation::In => logic::membership(self, ev),
            Operation::InDomain => logic::is_in_domain(self, ev),
            Operation::Compare(order, wanted) => logic::comparison(self, ev, *order, *wanted),

            Operation::Add | Operation::Subtract => values::sum(self, ev),
            Operation::Entries(domain) => values::entries(self, ev, *domain),
            Operation::Index { forces } => values::index(self, ev, *forces),
            Operation::Field { key, forces } => values::field(self, ev, *key, *forces),
            Operation::Except(register, text) => values::except(self, ev, *register, text.0),
            Operation::Set { unites } => values::set(self, ev, *unites),
            Operation::Subset
            | Operation::Range
            | Operation::Union
            | Operation::Difference
            | Operation::Intersection
            | Operation::FunctionSet => values::binary(self, ev),
            Operation::Powerset | Operation::BigUnion | Operation::Component { .. } => {
                values::unary(self, ev)
            }
            Operation::Domain => values::domain(self, ev),
            Operation::Product(domain) => values::product(self, ev, *domain),

            Operation::Quantifier {
                register,
                decisive,
                extent,
            } => loops::quantifier(self, ev, *register, *decisive, *extent),
            Operation::Choose(register, takes_first) => {
                loops::choose(self, ev, *register, *takes_first)
            }
            Operation::Map { register, unites } => loops::map(self, ev, *register, *unites),
            Operation::Filter(register) => loops::filter(self, ev, *register),
            Operation::Function(register) => loops::function(self, ev, *register),
            Operation::Selection(register) => selection::select(self, ev, *register),

            Operation::Native(number) => calls::native(self, ev, *number),
            Operation::Call(function) => calls::call(self, ev, function),
            Operation::Plain {
                text,
                usage,
                primed,
                ..
            } => calls::plain(self, ev, text.0, *usage, *primed),
            Operation::Thunk(text) | Operation::Lambda(text) => calls::capture(self, ev, text.0),

            Operation::Assign(variable) => actions::assign(self, ev, *variable),
            Operation::AssignEach(variable) => actions::assign_each(self, ev, *variable),
            Operation::Keep(variables) => actions::keep(self, ev, *variables),
            Operation::PlainAction(text) => actions::plain(self, ev, text.0),
            Operation::Write => actions::write(ev),
            Operation::IsAssigned(variable) => actions::is_assigned(ev, *variable),
            Operation::AreAllAssigned => actions::are_all_assigned(ev),
        }
    }
}

/// Only within [`with_register`].
#[inline(always)]
fn bind<'a>(ev: &mut Evaluation<'a>, register: Register, value: Value<'a>) {
    *ev.frame.binding(register) = Binding {
        value,
        stamp: ev.memos.fresh_stamp(),
        position: ev.heap.arena().position(),
    };
}

/// Runs `work`, which binds the register, and then gives that back to the binder outside.
#[inline(always)]
fn with_register<'a, T>(
    ev: &mut Evaluation<'a>,
    register: Register,
    work: impl FnOnce(&mut Evaluation<'a>) -> T,
) -> T {
    let outer = *ev.frame.binding(register);
    let result = work(ev);
    *ev.frame.binding(register) = outer;
    result
}
