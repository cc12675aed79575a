//! Infers what is known of a node before it runs.

use super::frame::Registers;
use super::node::{Facts, NodeRef, Operation};
use crate::eval::memos::Dependence;
use crate::eval::site_cache::Usage;

pub fn infer(operation: Operation, children: &[NodeRef]) -> Facts {
    let (registers, dependence) = own_reads(operation);
    let mut facts = Facts {
        registers,
        dependence,
        may_defer: may_defer(operation, children),
        may_loop: operation.may_loop(),
        has_loop: operation.may_loop(),
        takes_steps: operation.takes_steps(),
        size: 1,
        height: 1,
    };
    for (index, &child) in children.iter().enumerate() {
        let part = child.facts;
        let seen = match operation.binds(children.len()) {
            Some((register, body)) if body == index => part.registers.without(register),
            _ => part.registers,
        };
        facts.registers = facts.registers.with(seen);
        facts.dependence = facts.dependence.max(part.dependence);
        facts.may_loop |= part.may_loop;
        facts.has_loop |= part.has_loop;
        facts.takes_steps |= part.takes_steps;
        facts.size = facts.size.saturating_add(part.size);
        facts.height = facts.height.max(part.height + 1);
    }
    if let Operation::Keyed { .. } = operation {
        facts.size = children[0].facts.size;
    }
    if let Operation::Memo | Operation::Once = operation {
        facts.size = 1;
        // One that reads no register runs once for all who use it, and has a cache of its own.
        facts.may_loop &= !facts.registers.is_empty();
    }
    facts
}

fn may_defer(operation: Operation, children: &[NodeRef]) -> bool {
    let defers = |&child: &NodeRef| child.facts.may_defer;
    match operation {
        Operation::View(..) | Operation::Assigned(_) | Operation::Register(_, Some(_)) => true,
        Operation::Plain { usage, .. } => usage == Usage::Deferred,
        Operation::Index { forces } | Operation::Field { forces, .. } => {
            !forces && defers(&children[0])
        }
        Operation::Timed(_) | Operation::Open | Operation::Keyed { .. } => defers(&children[0]),
        Operation::Function(_) => children[1..].iter().any(defers),
        Operation::Memo | Operation::Site | Operation::Case | Operation::Entries(_) => {
            children.iter().any(defers)
        }
        Operation::Except(..) | Operation::Union | Operation::Difference => {
            children.iter().any(defers)
        }
        _ => false,
    }
}

/// What an operation reads besides its children.
fn own_reads(operation: Operation) -> (Registers, Dependence) {
    let dependence = match operation {
        Operation::Register(register, views) => {
            return (
                Registers::only(register),
                views.unwrap_or(Dependence::Nothing),
            );
        }
        Operation::Call(function) => return (function.0.outer, function.0.dependence),
        Operation::View(_, primed) => Dependence::of(primed),
        Operation::Plain { dependence, .. } => dependence,
        Operation::Assigned(_) | Operation::IsAssigned(_) => Dependence::Next,
        Operation::AreAllAssigned => Dependence::Next,
        _ if operation.takes_steps() => Dependence::Next,
        _ => Dependence::Nothing,
    };
    (Registers::default(), dependence)
}
