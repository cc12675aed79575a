//! Takes the first conditions of a loop's body out of the loop.
//!
//! One that does not depend on the element is tested before the loop. One that depends on nothing
//! else narrows the set, which can then be shared, or looked up in an index.

use super::Lowering;
use crate::eval::compiled::frame::{Register, Registers};
use crate::eval::compiled::node::{Extent, NodeRef, Operation};
use crate::eval::memos::Dependence;
use crate::value::Kind;

#[derive(Clone, Copy)]
pub struct Loop {
    pub register: Register,
    pub set: NodeRef,
    pub body: NodeRef,
    /// The value of the body for an element that makes no difference.
    pub neutral: bool,
}

impl Lowering<'_, '_> {
    /// The conditions that make the body neutral for all elements, and the loop without them.
    pub(super) fn unswitched(&mut self, mut whole: Loop) -> (Vec<NodeRef>, Loop) {
        let mut conditions = self.parts_until(whole.body, whole.neutral);
        let is_invariant =
            |it: &&NodeRef| !it.facts.registers.contains(whole.register) && !it.facts.takes_steps;
        let rest = conditions.split_off(conditions.iter().take_while(is_invariant).count());
        if !conditions.is_empty() {
            whole.body = self.junction(whole.neutral, false, rest);
        }
        (conditions, whole)
    }

    /// The loop over only those elements that its first conditions let through.
    pub(super) fn narrowed(&mut self, mut whole: Loop) -> Loop {
        let is_listed_constant = whole
            .set
            .as_constant()
            .is_some_and(|it| it.get().is(Kind::Set));
        if is_listed_constant || whole.set.facts.may_defer || as_selection(whole.set).is_some() {
            whole = self.narrowed_by(whole, Dependence::Nothing);
        }
        let outer = whole.body.facts.registers.without(whole.register);
        // The steps out of one state share what depends on that state alone.
        let is_shared = self.is_pair
            && whole.set.facts.dependence < Dependence::Next
            && whole.body.facts.dependence == Dependence::Next;
        let is_repeated =
            whole.set.register < outer.last() || is_shared && whole.set.facts.registers.is_empty();
        if is_repeated && is_seldom_symbolic(whole.set) {
            whole = self.narrowed_by(whole, Dependence::Current);
        }
        whole
    }

    /// A selection from a selection is one, and so uses the index.
    fn selection(&mut self, register: Register, set: NodeRef, condition: NodeRef) -> NodeRef {
        let Some((inner, [set, first])) = as_selection(set) else {
            return self.add(Operation::Selection(register), &[set, condition]);
        };
        // `\E inner \in {element} : first`, since that condition has a register of its own.
        let element = self.add(Operation::Register(register, None), &[]);
        let only = self.add(Operation::Set { unites: false }, &[element]);
        let exists = Operation::Quantifier {
            register: inner,
            decisive: true,
            extent: Extent::First,
        };
        let first = if inner == register {
            first
        } else {
            self.add(exists, &[only, first])
        };
        let both = self.junction(false, false, vec![first, condition]);
        self.add(Operation::Selection(register), &[set, both])
    }

    fn narrowed_by(&mut self, whole: Loop, most: Dependence) -> Loop {
        let Loop {
            register, neutral, ..
        } = whole;
        let mut conditions = self.parts_until(whole.body, neutral);
        let is_own = |it: &&NodeRef| {
            it.facts.registers == Registers::only(register) && it.facts.dependence <= most
        };
        let rest = conditions.split_off(conditions.iter().take_while(is_own).count());
        if conditions.is_empty() {
            return whole;
        }
        let mut condition = self.junction(neutral, false, conditions);
        if neutral {
            condition = self.negation(condition);
        }
        let set = match most {
            Dependence::Nothing => self.selection(register, whole.set, condition),
            _ => {
                let if_large = self.give_up();
                let filter = self.add(
                    Operation::Filter(register),
                    &[whole.set, condition, if_large],
                );
                self.graph.site(self.ev, filter, self.is_pair)
            }
        };
        let body = self.junction(neutral, false, rest);
        Loop { set, body, ..whole }
    }
}

/// The register, the set and the condition of a selection from a state's set.
fn as_selection(node: NodeRef) -> Option<(Register, [NodeRef; 2])> {
    match (node.operation, node.children) {
        (Operation::Memo | Operation::Timed(_), &[inner]) => as_selection(inner),
        (Operation::Selection(register), &[set, condition]) if set.facts.may_defer => {
            Some((register, [set, condition]))
        }
        _ => None,
    }
}

pub fn is_seldom_symbolic(set: NodeRef) -> bool {
    match set.operation {
        Operation::Memo
        | Operation::Site
        | Operation::Keyed { .. }
        | Operation::Table(_)
        | Operation::Force
        | Operation::Filter(_) => is_seldom_symbolic(set.children[0]),
        Operation::Constant(value) => value.get().is(Kind::Set) || value.get().is(Kind::Interval),
        Operation::View(..) | Operation::Assigned(_) => true,
        Operation::Index { .. } | Operation::Field { .. } => true,
        Operation::Domain | Operation::Range | Operation::Selection(_) => true,
        Operation::Map { unites, .. } => !unites,
        _ => false,
    }
}
