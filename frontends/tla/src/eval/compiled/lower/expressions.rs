//! Expressions and guards. Each case follows the plain evaluator's.

use std::cmp::Ordering;

use super::{Lowering, Use};
use crate::code::{Effect, NativeCall, Op, VariableId};
use crate::eval::Run;
use crate::eval::compiled::node::{ByAddress, NodeRef, OnMismatch, Operation};
use crate::eval::compiled::scope::{Meaning, Scoped};
use crate::eval::site_cache::Usage;
use crate::state::Form;
use crate::value::{Permanent, Value};

/// Up to this size, a set is searched by looking at each element.
const MAX_SCANNED: usize = 16;

impl Lowering<'_, '_> {
    pub(super) fn lower(&mut self, text: &Scoped, mut how: Use) -> NodeRef {
        if how.usage == Usage::Guard && !text.code.facts.branches {
            how = how.value();
        }
        let node = self.descend(|this| this.dispatch(text, how));
        let mut node = node.unwrap_or_else(|| self.plain(text, how));
        if how.usage != Usage::Deferred {
            node = self.forced(node);
        }
        match text.code.site {
            Some(_) => self.graph.site(self.ev, node, self.is_pair),
            None => node,
        }
    }

    fn dispatch(&mut self, text: &Scoped, how: Use) -> NodeRef {
        let is_guard = how.usage == Usage::Guard;
        // The operands of a formula are guards if it is one.
        let part = if is_guard { how } else { how.value() };
        match &text.code.op {
            Op::Literal(value) => self.constant(*value),
            Op::Folded(_) if is_guard => self.lower(&text.arg(0), how),
            Op::Folded(cell) => match cell.get() {
                Some(&value) => self.constant(value),
                None if self.may_print(text.code) => {
                    self.add(Operation::Folded(ByAddress(cell)), &[])
                }
                None => {
                    let constant = self.plain(text, Use::VALUE);
                    self.graph.memo(self.ev, constant)
                }
            },
            &Op::Variable(id) if how.primed && !self.is_pair => {
                self.add(Operation::Assigned(id), &[])
            }
            Op::Variable(id) => self.add(Operation::View(id.0, how.primed), &[]),
            Op::Mapped(_) => {
                let mapping = self.lower(&text.arg(0), if is_guard { how.value() } else { how });
                self.graph.memo(self.ev, mapping)
            }
            Op::Local(index) | Op::Parameter(index) | Op::Named(index, _) => {
                self.local(&text.scope.local(*index), how)
            }
            Op::Call { .. } | Op::CallParameter(_) | Op::Let(_) => self.call(text, how),
            Op::Lambda(_) => self.capture(&Meaning::Operator(text.clone())),
            Op::Native(call) => self.native(*call, text, how),
            Op::Prime if how.primed => self.give_up(),
            Op::Prime => {
                let usage = if is_guard { Usage::Value } else { how.usage };
                let primed = true;
                self.lower(&text.arg(0), Use { usage, primed })
            }
            Op::And | Op::Or => {
                let decisive = matches!(text.code.op, Op::Or);
                let parts = Vec::from_iter(text.args().map(|arg| self.lower(&arg, part)));
                self.junction(decisive, decisive && is_guard, parts)
            }
            Op::Implies => {
                let premise = self.lower(&text.arg(0), how.value());
                let parts = vec![self.negation(premise), self.lower(&text.arg(1), part)];
                self.junction(true, false, parts)
            }
            Op::If | Op::Case => self.arms(text, how.value(), |this, arm| this.lower(arm, how)),
            Op::Not => {
                let operand = self.lower(&text.arg(0), how.value());
                self.negation(operand)
            }
            Op::Equal => self.equation(text, how),
            Op::NotEqual => {
                let equation = self.equation(text, how);
                self.negation(equation)
            }
            Op::In | Op::NotIn
                if matches!(text.code.args[1].unfolded_constant().op, Op::Filter) =>
            {
                self.plain(text, how.value())
            }
            Op::In => self.membership(text, how),
            Op::NotIn => {
                let membership = self.membership(text, how);
                self.negation(membership)
            }
            Op::Unchanged => self.unchanged(&text.arg(0), how),
            Op::Square | Op::Angle => {
                let action = self.lower(&text.arg(0), how.value());
                let mut unchanged = self.unchanged(&text.arg(1), how);
                let is_square = matches!(text.code.op, Op::Square);
                if !is_square {
                    unchanged = self.negation(unchanged);
                }
                self.junction(is_square, false, vec![action, unchanged])
            }
            Op::ForAll | Op::Exists => self.quantifier(text, part),
            Op::Choose | Op::Filter | Op::Map | Op::Function => self.binder(text, how, false),
            Op::Except => self.except(text, how),
            Op::Index if is_guard => self.plain(text, how),
            _ => self.strict(text, how),
        }
    }

    /// The operations that evaluate all their operands first.
    fn strict(&mut self, text: &Scoped, how: Use) -> NodeRef {
        let operation = match text.code.op {
            Op::Subset => return self.on_sets(Operation::Subset, text, how),
            Op::Union => return self.on_sets(Operation::Union, text, how),
            Op::Difference => return self.on_sets(Operation::Difference, text, how),
            Op::Domain => {
                let function = self.opened(&text.arg(0), how);
                let function = self.looked_into(function);
                return self.add(Operation::Domain, &[function]);
            }
            Op::Index => {
                let mut function = self.opened(&text.arg(0), how);
                let key = self.lower(&text.arg(1), how.value());
                if key.as_constant().is_none() {
                    function = self.looked_into(function);
                }
                let forces = how.usage != Usage::Deferred;
                return match key.as_constant().filter(|it| is_name(it.get())) {
                    Some(key) => self.add(Operation::Field { key, forces }, &[function]),
                    None => self.add(Operation::Index { forces }, &[function, key]),
                };
            }
            Op::Entries(domain) if how.usage == Usage::Deferred => {
                return self.on_all(Operation::Entries(domain), text, how);
            }
            Op::BigUnion => return self.big_union(text, how),
            Op::Entries(domain) => Operation::Entries(domain),
            Op::Equivalent => Operation::Equivalent,
            Op::Less => Operation::Compare(Ordering::Less, true),
            Op::Greater => Operation::Compare(Ordering::Greater, true),
            Op::LessOrEqual => Operation::Compare(Ordering::Greater, false),
            Op::GreaterOrEqual => Operation::Compare(Ordering::Less, false),
            Op::Add => Operation::Add,
            Op::Subtract => Operation::Subtract,
            Op::Range => Operation::Range,
            Op::Set => Operation::Set { unites: false },
            Op::Intersection => Operation::Intersection,
            Op::Powerset => Operation::Powerset,
            Op::FunctionSet => Operation::FunctionSet,
            Op::Product(domain) => Operation::Product(domain),
            Op::Component { index, of } => Operation::Component { index, of },
            _ => return self.plain(text, how),
        };
        self.on_all(operation, text, how.value())
    }

    fn on_all(&mut self, operation: Operation, text: &Scoped, how: Use) -> NodeRef {
        let operands = Vec::from_iter(text.args().map(|arg| self.lower(&arg, how)));
        self.add(operation, &operands)
    }

    /// An operation that can leave parts of its operands unread.
    fn on_sets(&mut self, operation: Operation, text: &Scoped, how: Use) -> NodeRef {
        let operands = Vec::from_iter(text.args().map(|arg| self.opened(&arg, how)));
        self.add(operation, &operands)
    }

    /// A value that is about to be looked into. A variable without parts is then read at once.
    pub(super) fn opened(&mut self, text: &Scoped, how: Use) -> NodeRef {
        let node = self.lower(text, how.deferred());
        match node.operation {
            Operation::View(slot, _) | Operation::Assigned(VariableId(slot))
                if matches!(self.ev.reader.form(slot), Form::Plain(_)) =>
            {
                self.forced(node)
            }
            _ => node,
        }
    }

    /// A function that is about to be applied. A variable is opened once for all such uses.
    pub(super) fn looked_into(&mut self, function: NodeRef) -> NodeRef {
        let Operation::View(..) = function.operation else {
            return function;
        };
        let open = self.add(Operation::Open, &[function]);
        self.graph.memo(self.ev, open)
    }

    pub(super) fn forced(&mut self, node: NodeRef) -> NodeRef {
        let forces = true;
        match node.operation {
            _ if !node.facts.may_defer => node,
            Operation::Index { .. } => self.add(Operation::Index { forces }, node.children),
            Operation::Field { key, .. } => {
                self.add(Operation::Field { key, forces }, node.children)
            }
            _ => self.add(Operation::Force, &[node]),
        }
    }

    fn big_union(&mut self, text: &Scoped, how: Use) -> NodeRef {
        let sets = text.arg(0);
        match sets.code.op {
            Op::Set => self.on_all(Operation::Set { unites: true }, &sets, how.value()),
            Op::Map => self.binder(&sets, how.value(), true),
            _ => self.on_all(Operation::BigUnion, text, how.value()),
        }
    }

    fn native(&mut self, call: NativeCall, text: &Scoped, how: Use) -> NodeRef {
        let is_strict = matches!(self.ev.runtime.natives[call.index()].run, Run::Strict(_));
        if call.effect != Effect::None || text.code.facts.effect != Effect::None {
            self.give_up()
        } else if self.ev.runtime.natives[call.index()].name == "Assert"
            && self
                .lower(&text.arg(1), how.value())
                .as_constant()
                .is_some()
        {
            // The plain evaluator reports one that fails, and computes any other message.
            let condition = self.lower(&text.arg(0), how.value());
            let parts = vec![condition, self.boolean(true), self.give_up()];
            self.case(parts)
        } else if !is_strict || self.ev.watch_distrusting(call.index()).is_some() {
            self.plain(text, how.value())
        } else if text.args().any(|arg| self.is_operator(&arg)) {
            // What the operator reads counts as read by the call.
            self.plain(text, how.value())
        } else {
            self.on_all(Operation::Native(call.number), text, how.value())
        }
    }

    fn equation(&mut self, text: &Scoped, how: Use) -> NodeRef {
        let code = text.code;
        let would_assign = matches!(code.args[0].op, Op::Prime) && code.facts.may_assign_primed;
        let operation = Operation::Equal(match would_assign && self.is_pair {
            true => OnMismatch::FalseIfLenient,
            false => OnMismatch::Error,
        });
        let how = if self.is_pair {
            how.deferred()
        } else {
            how.value()
        };
        let mut sides = [0, 1].map(|index| self.lower(&text.arg(index), how));
        if !sides.iter().all(|side| side.facts.may_defer) {
            sides = sides.map(|side| self.forced(side));
        }
        if sides[0].as_constant().is_some() {
            sides.reverse();
        }
        match (sides[0].operation, sides[1].as_constant()) {
            (Operation::Field { key, .. }, Some(value))
                if !value.get().is_object() && !would_assign =>
            {
                self.add(Operation::FieldIs(key, value), sides[0].children)
            }
            _ => self.add(operation, &sides),
        }
    }

    fn membership(&mut self, text: &Scoped, how: Use) -> NodeRef {
        let [element, set] = [0, 1].map(|index| self.opened(&text.arg(index), how));
        match set.as_constant().filter(|it| has_few_scalars(it.get())) {
            Some(set) => {
                let element = self.forced(element);
                self.add(Operation::IsAmong(set), &[element])
            }
            None if set.operation == Operation::Domain => {
                let element = self.forced(element);
                self.add(Operation::InDomain, &[element, set.children[0]])
            }
            None => self.add(Operation::In, &[element, set]),
        }
    }

    pub(super) fn unchanged(&mut self, text: &Scoped, how: Use) -> NodeRef {
        if how.primed {
            return self.give_up();
        }
        let usage = Usage::Deferred;
        let sides = [false, true].map(|primed| self.lower(text, Use { usage, primed }));
        let operation = Operation::Equal(OnMismatch::False);
        let [Some(before), Some(after)] = sides.map(parts_of_tuple) else {
            return self.add(operation, &sides);
        };
        // A variable cannot fail, so it is compared by itself, and only if the rest is unchanged.
        let pairs = before
            .children
            .iter()
            .copied()
            .zip(after.children.iter().copied());
        let is_variable =
            |pair: &(NodeRef, NodeRef)| matches!(pair.1.operation, Operation::View(..));
        let (variables, others): (Vec<_>, Vec<_>) = pairs.partition(is_variable);
        let (old, new): (Vec<_>, Vec<_>) = others.into_iter().unzip();
        let rest = [old, new].map(|parts| self.add(Operation::Entries(Permanent::TUPLE), &parts));
        let mut tests = Vec::new();
        if variables.len() < before.children.len() {
            tests.push(self.add(operation, &rest));
        }
        tests.extend(
            variables
                .into_iter()
                .map(|(old, new)| self.add(operation, &[old, new])),
        );
        self.junction(false, false, tests)
    }

    /// An `IF` or a `CASE`. No arm is compiled that its guard is known to rule out.
    pub(super) fn arms(
        &mut self,
        text: &Scoped,
        of_guards: Use,
        mut lower_arm: impl FnMut(&mut Self, &Scoped) -> NodeRef,
    ) -> NodeRef {
        let (mut parts, mut args) = (Vec::new(), text.args());
        let last = loop {
            let (guard, arm) = match (args.next(), args.next()) {
                (Some(guard), Some(arm)) => (self.lower(&guard, of_guards), arm),
                (Some(otherwise), None) => break lower_arm(self, &otherwise),
                _ => break self.give_up(),
            };
            match guard.as_constant() {
                Some(Permanent::TRUE) => break lower_arm(self, &arm),
                Some(Permanent::FALSE) => {}
                _ => parts.extend([guard, lower_arm(self, &arm)]),
            }
        };
        parts.push(last);
        self.case(parts)
    }

    pub(super) fn case(&mut self, parts: Vec<NodeRef>) -> NodeRef {
        match (parts[0].as_constant(), &parts[..]) {
            (_, &[only]) | (Some(Permanent::TRUE), &[_, only, ..]) => only,
            (Some(Permanent::FALSE), &[_, _, only]) => only,
            _ => self.add(Operation::Case, &parts),
        }
    }
}

fn parts_of_tuple(node: NodeRef) -> Option<NodeRef> {
    match node.operation {
        Operation::Memo | Operation::Site | Operation::Keyed { .. } => {
            parts_of_tuple(node.children[0])
        }
        Operation::Entries(Permanent::TUPLE) => Some(node),
        _ => None,
    }
}

fn is_name(key: Value) -> bool {
    !key.is_object() && key.as_small().is_none()
}

fn has_few_scalars(set: Value) -> bool {
    let elements = set
        .as_set()
        .filter(|it| (1..=MAX_SCANNED).contains(&it.len()));
    elements.is_some_and(|all| all.iter().all(|it| it.is_scalar_like(all[0])))
}
