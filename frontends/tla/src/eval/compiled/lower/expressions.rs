//! Expressions and guards. Each case follows the plain evaluator's.

use std::cmp::Ordering;

use super::{Lowering, Use};
use crate::code::{Effect, NativeCall, Op};
use crate::eval::Run;
use crate::eval::compiled::node::{ByAddress, NodeId, OnMismatch, Operation};
use crate::eval::compiled::scope::{Meaning, Scoped};
use crate::eval::site_cache::Usage;
use crate::state::Form;
use crate::value::Permanent;

impl Lowering<'_, '_> {
    pub(super) fn lower(&mut self, text: &Scoped, mut how: Use) -> NodeId {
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

    fn dispatch(&mut self, text: &Scoped, how: Use) -> NodeId {
        let is_guard = how.usage == Usage::Guard;
        // The operands of a formula are guards if it is one.
        let part = if is_guard { how } else { how.value() };
        match &text.code.op {
            Op::Literal(value) => self.constant(*value),
            Op::Folded(_) if is_guard => self.lower(&text.arg(0), how),
            Op::Folded(cell) => match cell.get() {
                Some(&value) => self.constant(value),
                None => self.add(Operation::Folded(ByAddress(cell)), &[]),
            },
            &Op::Variable(id) => {
                let primed = how.primed;
                self.add(Operation::Variable { id, primed }, &[])
            }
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
                let (conclusion, truth) = (self.lower(&text.arg(1), part), self.boolean(true));
                let conclusion = self.junction(false, false, vec![conclusion]);
                self.case(vec![premise, conclusion, truth])
            }
            Op::If | Op::Case => self.arms(text, how.value(), |this, arm| this.lower(arm, how)),
            Op::Equal => self.equation(text, how),
            Op::NotEqual => {
                let equation = self.equation(text, how);
                self.add(Operation::Not, &[equation])
            }
            Op::In | Op::NotIn
                if matches!(text.code.args[1].unfolded_constant().op, Op::Filter) =>
            {
                self.plain(text, how.value())
            }
            Op::In => self.on_sets(Operation::In, text, how),
            Op::NotIn => {
                let membership = self.on_sets(Operation::In, text, how);
                self.add(Operation::Not, &[membership])
            }
            Op::Unchanged => self.unchanged(&text.arg(0), how),
            Op::Square | Op::Angle => {
                let action = self.lower(&text.arg(0), how.value());
                let mut unchanged = self.unchanged(&text.arg(1), how);
                let is_square = matches!(text.code.op, Op::Square);
                if !is_square {
                    unchanged = self.add(Operation::Not, &[unchanged]);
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
    fn strict(&mut self, text: &Scoped, how: Use) -> NodeId {
        let operation = match text.code.op {
            Op::Subset => return self.on_sets(Operation::Subset, text, how),
            Op::Union => return self.on_sets(Operation::Union, text, how),
            Op::Difference => return self.on_sets(Operation::Difference, text, how),
            Op::Domain => return self.on_sets(Operation::Domain, text, how),
            Op::Index => {
                let function = self.opened(&text.arg(0), how);
                let key = self.lower(&text.arg(1), how.value());
                let forces = how.usage != Usage::Deferred;
                return self.add(Operation::Index { forces }, &[function, key]);
            }
            Op::Entries(domain) if how.usage == Usage::Deferred => {
                return self.on_all(Operation::Entries(domain), text, how);
            }
            Op::BigUnion => return self.big_union(text, how),
            Op::Entries(domain) => Operation::Entries(domain),
            Op::Not => Operation::Not,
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

    fn on_all(&mut self, operation: Operation, text: &Scoped, how: Use) -> NodeId {
        let operands = Vec::from_iter(text.args().map(|arg| self.lower(&arg, how)));
        self.add(operation, &operands)
    }

    /// An operation that can leave parts of its operands unread.
    fn on_sets(&mut self, operation: Operation, text: &Scoped, how: Use) -> NodeId {
        let operands = Vec::from_iter(text.args().map(|arg| self.opened(&arg, how)));
        self.add(operation, &operands)
    }

    /// A value that is about to be looked into. A variable without parts is then read at once.
    pub(super) fn opened(&mut self, text: &Scoped, how: Use) -> NodeId {
        let node = self.lower(text, how.deferred());
        match self.graph.node(node).operation {
            Operation::Variable { id, .. }
                if matches!(self.ev.reader.form(id.0), Form::Plain(_)) =>
            {
                self.forced(node)
            }
            _ => node,
        }
    }

    pub(super) fn forced(&mut self, node: NodeId) -> NodeId {
        match self.graph.facts(node).may_defer {
            true => self.add(Operation::Force, &[node]),
            false => node,
        }
    }

    fn big_union(&mut self, text: &Scoped, how: Use) -> NodeId {
        let sets = text.arg(0);
        match sets.code.op {
            Op::Set => self.on_all(Operation::Set { unites: true }, &sets, how.value()),
            Op::Map => self.binder(&sets, how.value(), true),
            _ => self.on_all(Operation::BigUnion, text, how.value()),
        }
    }

    fn native(&mut self, call: NativeCall, text: &Scoped, how: Use) -> NodeId {
        let is_strict = matches!(self.ev.runtime.natives[call.index()].run, Run::Strict(_));
        if call.effect != Effect::None || text.code.facts.effect != Effect::None {
            self.give_up()
        } else if !is_strict || self.ev.watch_distrusting(call.index()).is_some() {
            self.plain(text, how.value())
        } else if text.args().any(|arg| self.is_operator(&arg)) {
            // What the operator reads counts as read by the call.
            self.plain(text, how.value())
        } else {
            self.on_all(Operation::Native(call.number), text, how.value())
        }
    }

    fn equation(&mut self, text: &Scoped, how: Use) -> NodeId {
        let code = text.code;
        let would_assign = matches!(code.args[0].op, Op::Prime) && code.facts.may_assign_primed;
        let operation = Operation::Equal(match would_assign && self.is_pair {
            true => OnMismatch::FalseIfLenient,
            false => OnMismatch::Error,
        });
        if self.is_pair {
            let sides = [0, 1].map(|index| self.lower(&text.arg(index), how.deferred()));
            if sides.iter().all(|&side| self.graph.facts(side).may_defer) {
                return self.add(operation, &sides);
            }
            let sides = sides.map(|side| self.forced(side));
            return self.add(operation, &sides);
        }
        self.on_all(operation, text, how.value())
    }

    pub(super) fn unchanged(&mut self, text: &Scoped, how: Use) -> NodeId {
        if how.primed {
            return self.give_up();
        }
        let usage = Usage::Deferred;
        let sides = [false, true].map(|primed| self.lower(text, Use { usage, primed }));
        self.add(Operation::Equal(OnMismatch::False), &sides)
    }

    /// Leaves out the parts that are known not to matter.
    pub(super) fn junction(
        &mut self,
        decisive: bool,
        is_exhaustive: bool,
        parts: Vec<NodeId>,
    ) -> NodeId {
        let operation = Operation::Junction {
            decisive,
            is_exhaustive,
        };
        let mut kept = Vec::new();
        for part in parts {
            let (node, known) = (self.graph.node(part), self.as_constant(part));
            if node.operation == operation {
                kept.extend(&node.children);
            } else if known != Some(Permanent::boolean(!decisive)) {
                kept.push(part);
            }
            if known == Some(Permanent::boolean(decisive)) && !is_exhaustive {
                break;
            }
        }
        match kept[..] {
            [] => self.boolean(!decisive),
            [only] if self.is_boolean(only) => only,
            _ => self.add(operation, &kept),
        }
    }

    fn is_boolean(&self, id: NodeId) -> bool {
        let node = self.graph.node(id);
        match node.operation {
            Operation::Memo | Operation::Site => self.is_boolean(node.children[0]),
            Operation::Junction { .. } | Operation::Quantifier { .. } | Operation::Not => true,
            Operation::Equal(_) | Operation::In | Operation::Compare(..) => true,
            _ => node.facts.takes_steps,
        }
    }

    /// An `IF` or a `CASE`. No arm is compiled that its guard is known to rule out.
    pub(super) fn arms(
        &mut self,
        text: &Scoped,
        of_guards: Use,
        mut lower_arm: impl FnMut(&mut Self, &Scoped) -> NodeId,
    ) -> NodeId {
        let (mut parts, mut args) = (Vec::new(), text.args());
        let last = loop {
            let (guard, arm) = match (args.next(), args.next()) {
                (Some(guard), Some(arm)) => (self.lower(&guard, of_guards), arm),
                (Some(otherwise), None) => break lower_arm(self, &otherwise),
                _ => break self.give_up(),
            };
            match self.as_constant(guard) {
                Some(Permanent::TRUE) => break lower_arm(self, &arm),
                Some(Permanent::FALSE) => {}
                _ => parts.extend([guard, lower_arm(self, &arm)]),
            }
        };
        parts.push(last);
        self.case(parts)
    }

    pub(super) fn case(&mut self, parts: Vec<NodeId>) -> NodeId {
        match (self.as_constant(parts[0]), &parts[..]) {
            (_, &[only]) | (Some(Permanent::TRUE), &[_, only, ..]) => only,
            (Some(Permanent::FALSE), &[_, _, only]) => only,
            _ => self.add(Operation::Case, &parts),
        }
    }
}
