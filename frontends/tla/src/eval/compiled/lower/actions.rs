//! Actions. Each part gets the node for the `rest` of the action, and goes on with that as often
//! as the plain evaluator's enumeration would.

use super::{Lowering, Use};
use crate::code::{Effect, Level, Op, SharedClosure, VariableId};
use crate::eval::compiled::node::{ByAddress, Extent, NodeRef, Operation};
use crate::eval::compiled::scope::Scoped;
use crate::eval::site_cache::Usage;
use crate::value::Permanent;

/// Ends the unfolding of a pattern.
const MAX_UNFOLDINGS: usize = 500;

/// What stands on the left of `=` or `\in`.
enum Target {
    Primed(VariableId),
    /// Perhaps a tuple or a record of primed variables.
    Pattern,
    Other,
}

impl Lowering<'_, '_> {
    pub fn steps(&mut self, conjuncts: &[SharedClosure], writes: bool) -> NodeRef {
        let conjuncts = Vec::from_iter(conjuncts.iter().map(|it| self.scoped(it.get())));
        let end = match writes {
            true => self.add(Operation::Write, &[]),
            false => self.boolean(true),
        };
        self.conjunction(&conjuncts, end)
    }

    fn conjunction(&mut self, conjuncts: &[Scoped], mut rest: NodeRef) -> NodeRef {
        let first_to_assign = conjuncts.iter().position(|it| !is_guard(it));
        for (index, conjunct) in conjuncts.iter().enumerate().rev() {
            let mut node = self.action(conjunct, rest);
            // Once every variable has a value, an action no longer branches.
            let may_be_late = first_to_assign.is_some_and(|first| first < index);
            if may_be_late && conjunct.code.facts.branches && !is_guard(conjunct) {
                let is_late = self.add(Operation::AreAllAssigned, &[]);
                let test = self.plain(conjunct, Use::VALUE);
                let tested = self.then(test, rest);
                node = self.case(vec![is_late, tested, node]);
            }
            rest = node;
        }
        rest
    }

    fn action(&mut self, text: &Scoped, rest: NodeRef) -> NodeRef {
        let facts = text.code.facts;
        if facts.branches && facts.effect != Effect::None {
            return self.give_up();
        }
        if is_guard(text) {
            let guard = self.lower(text, Use::VALUE.with(Usage::Guard));
            return self.then(guard, rest);
        }
        let node = self.descend(|this| this.enumerated(text, rest));
        node.unwrap_or_else(|| self.plain_action(text, rest))
    }

    fn enumerated(&mut self, text: &Scoped, rest: NodeRef) -> NodeRef {
        match text.code.op {
            Op::And => self.conjunction(&Vec::from_iter(text.args()), rest),
            Op::Or => {
                let branches = Vec::from_iter(text.args().map(|arg| self.action(&arg, rest)));
                self.junction(true, true, branches)
            }
            Op::If | Op::Case => self.arms(text, Use::VALUE, |this, arm| this.action(arm, rest)),
            Op::Implies => {
                let premise = self.lower(&text.arg(0), Use::VALUE);
                let conclusion = self.action(&text.arg(1), rest);
                self.case(vec![premise, conclusion, rest])
            }
            Op::Exists => {
                let live = rest.facts.registers;
                let lower_body = |this: &mut Self, body: &Scoped| this.action(body, rest);
                let node = self.quantify(text, Use::VALUE, Extent::Every, live, lower_body);
                node.unwrap_or_else(|| self.plain_action(text, rest))
            }
            Op::Equal | Op::In => self.assignment(text, rest),
            Op::Unchanged => self.keep(text, rest),
            _ => match (self.fuel > 0).then(|| self.unfold(text)).flatten() {
                Some(body) => {
                    let action = self.action(&body, rest);
                    self.timed(&text.code.op, action)
                }
                None => self.plain_action(text, rest),
            },
        }
    }

    fn then(&mut self, test: NodeRef, rest: NodeRef) -> NodeRef {
        self.junction(false, false, vec![test, rest])
    }

    fn tested(&mut self, text: &Scoped, rest: NodeRef) -> NodeRef {
        let test = self.lower(text, Use::VALUE);
        self.then(test, rest)
    }

    fn plain_action(&mut self, text: &Scoped, rest: NodeRef) -> NodeRef {
        let Some(mut children) = self.captures(text) else {
            return self.give_up();
        };
        children.push(rest);
        self.add(Operation::PlainAction(ByAddress(text.code)), &children)
    }

    fn assignment(&mut self, text: &Scoped, rest: NodeRef) -> NodeRef {
        let variable = match self.target(text.arg(0)) {
            Target::Primed(variable) => variable,
            Target::Pattern => return self.plain_action(text, rest),
            Target::Other => return self.tested(text, rest),
        };
        let right = self.lower(&text.arg(1), Use::VALUE.deferred());
        if let Op::Equal = text.code.op {
            return self.add(Operation::Assign(variable), &[right, rest]);
        }
        let is_assigned = self.add(Operation::IsAssigned(variable), &[]);
        let tested = self.tested(text, rest);
        let assigned = self.add(Operation::AssignEach(variable), &[right, rest]);
        self.case(vec![is_assigned, tested, assigned])
    }

    fn target(&mut self, mut at: Scoped) -> Target {
        let mut primed = false;
        for _ in 0..MAX_UNFOLDINGS {
            let facts = at.code.facts;
            at = match at.code.op {
                Op::Prime if !primed => {
                    primed = true;
                    at.arg(0)
                }
                Op::Mapped(_) => at.arg(0),
                Op::Variable(variable) if primed => return Target::Primed(variable),
                _ if !facts.may_assign_unprimed && !facts.may_assign_primed => {
                    return Target::Other;
                }
                _ => match (self.unfold(&at), &at.code.op) {
                    (Some(body), _) => body,
                    (None, Op::Entries(_) | Op::Call { .. } | Op::CallParameter(_)) => break,
                    (None, _) => return Target::Other,
                },
            };
        }
        Target::Pattern
    }

    /// Only `UNCHANGED` of nothing but variables has a node of its own.
    fn keep(&mut self, text: &Scoped, rest: NodeRef) -> NodeRef {
        let (mut pending, mut variables) = (vec![text.arg(0)], 0);
        for _ in 0..MAX_UNFOLDINGS {
            let Some(part) = pending.pop() else {
                return self.add(Operation::Keep(variables), &[rest]);
            };
            match part.code.op {
                Op::Variable(VariableId(id @ ..u64::BITS)) => variables |= 1 << id,
                Op::Entries(Permanent::TUPLE) | Op::Mapped(_) => pending.extend(part.args()),
                _ => match self.unfold(&part) {
                    Some(body) => pending.push(body),
                    None => break,
                },
            }
        }
        self.plain_action(text, rest)
    }
}

/// As [`crate::eval::Evaluation::is_guard`], for a text without effects.
fn is_guard(text: &Scoped) -> bool {
    !text.code.facts.may_assign_primed || text.needs().level < Level::Action
}
