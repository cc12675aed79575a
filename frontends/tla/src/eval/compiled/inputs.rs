//! Finds what a node's value is a function of: variables, registers, and entries of those.
//!
//! `history[i].tx` has far fewer values than `history` and `i` have, so a loop that sees them only
//! in that way can be looked up where a tree of what it reads would never hit.

use rustc_hash::FxHashSet;

use super::frame::Registers;
use super::node::{NodeRef, Operation};
use crate::eval::memos::Dependence;

const MAX_INPUTS: usize = 6;
const MAX_VISITS: usize = 400;
const MAX_PATH_HEIGHT: u32 = 12;

#[derive(Default)]
struct Search {
    inputs: Vec<NodeRef>,
    visited: FxHashSet<(NodeRef, Registers)>,
}

/// Each is quick to evaluate, though it may fail where the node would not have asked for it.
pub fn inputs_of(node: NodeRef) -> Option<Vec<NodeRef>> {
    let mut search = Search::default();
    search.visit(node, Registers::default())?;
    Some(search.inputs)
}

impl Search {
    /// `bound` are the registers that the loops on the way here have given other values.
    fn visit(&mut self, node: NodeRef, bound: Registers) -> Option<()> {
        let bound = bound.among(node.facts.registers);
        if node.facts.is_constant() || !self.visited.insert((node, bound)) {
            return Some(());
        }
        if bound.is_empty() && is_path(node) {
            let input = as_view(node).unwrap_or(node);
            self.inputs
                .extend((!self.inputs.contains(&input)).then_some(input));
            return (self.inputs.len() <= MAX_INPUTS).then_some(());
        }
        let children = match node.operation {
            _ if self.visited.len() > MAX_VISITS => return None,
            // The others are the same text again, or a part of the first.
            Operation::Filter(_) | Operation::Function(_) => &node.children[..2],
            Operation::Keyed { .. } => &node.children[..1],
            Operation::Plain { dependence, .. } if dependence != Dependence::Nothing => {
                return None;
            }
            Operation::Call(it) if it.dependence != Dependence::Nothing || !it.outer.is_empty() => {
                return None;
            }
            Operation::Assigned(_) | Operation::IsAssigned(_) | Operation::AreAllAssigned => {
                return None;
            }
            operation if operation.takes_steps() => return None,
            _ => node.children,
        };
        let binder = node.operation.binds(node.children.len());
        children
            .iter()
            .enumerate()
            .try_for_each(|(index, &child)| match binder {
                Some((register, body)) if body == index => {
                    self.visit(child, bound.with(Registers::only(register)))
                }
                _ => self.visit(child, bound),
            })
    }
}

/// The variable, if the node only reads one.
fn as_view(node: NodeRef) -> Option<NodeRef> {
    match node.operation {
        Operation::View(..) => Some(node),
        Operation::Memo | Operation::Force | Operation::Open => as_view(node.children[0]),
        _ => None,
    }
}

fn is_path(node: NodeRef) -> bool {
    match node.operation {
        Operation::View(..) | Operation::Register(..) | Operation::Constant(_) => true,
        Operation::Memo | Operation::Force | Operation::Open | Operation::Table(_) => {
            is_path(node.children[0])
        }
        Operation::Field { .. }
        | Operation::Index { .. }
        | Operation::Add
        | Operation::Subtract => {
            node.facts.height < MAX_PATH_HEIGHT && node.children.iter().all(|&it| is_path(it))
        }
        _ => false,
    }
}
