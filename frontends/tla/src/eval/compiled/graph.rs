//! One evaluator's nodes. Equal ones are made once, so its tasks share their memos and caches.

use rustc_hash::{FxHashMap, FxHashSet};

use super::frame::{CellId, Register, Registers};
use super::node::{Facts, Function, Node, NodeId, Operation};
use super::operand::Operand;
use super::run::assemble;
use crate::code::DefinitionId;
use crate::eval::Evaluation;
use crate::eval::memos::Dependence;
use crate::eval::site_cache::Usage;

/// A definition that sees no locals, as it is used: in a pair of states or not, and primed or not.
pub type GlobalUse = (DefinitionId, Usage, [bool; 2]);

#[derive(Default)]
pub struct Graph {
    nodes: Vec<Node>,
    ids: FxHashMap<(Operation, Box<[NodeId]>), NodeId>,
    pub(super) definitions: FxHashMap<GlobalUse, NodeId>,
    pub(super) functions: FxHashMap<GlobalUse, &'static Function>,
    pub(super) recursions: FxHashMap<DefinitionId, Recursion>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Recursion {
    None,
    /// Its result depends on nothing but the values of its arguments.
    ByValue,
    ByName,
}

impl Graph {
    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn node(&self, NodeId(index): NodeId) -> &Node {
        &self.nodes[index as usize]
    }

    pub(super) fn facts(&self, id: NodeId) -> Facts {
        self.node(id).facts
    }

    /// The node, with a memo for each child that changes less often than the node is evaluated.
    pub(super) fn add(
        &mut self,
        ev: &mut Evaluation,
        operation: Operation,
        children: &[NodeId],
    ) -> NodeId {
        let facts = self.infer(operation, children);
        if let Some(folded) = self.fold(ev, operation, children, facts) {
            return folded;
        }
        let bound = operation.binds(children.len());
        let mut kept = children.to_vec();
        for (index, child) in kept.iter_mut().enumerate() {
            let register = match bound {
                Some((register, body)) if body == index => register,
                _ => facts.registers.last(),
            };
            let own = self.facts(*child);
            let outlasts_step = own.dependence < facts.dependence;
            let is_shared = own.registers.is_empty() && (own.may_loop || outlasts_step);
            let is_read = self.node(*child).operation == Operation::Force && own.size <= 2;
            if own.registers.last() < register || is_shared || is_read {
                *child = self.memo(ev, *child);
            }
        }
        self.intern(ev, operation, &kept)
    }

    /// The same value, evaluated at most once while what it depends on stays.
    pub(super) fn memo(&mut self, ev: &mut Evaluation, id: NodeId) -> NodeId {
        let node = self.node(id);
        let is_cheap = matches!(
            node.operation,
            Operation::Variable { .. } | Operation::Folded(_) | Operation::Once
        );
        let reads_assignment = matches!(
            node.operation,
            Operation::IsAssigned(_) | Operation::AreAllAssigned | Operation::GiveUp
        );
        let is_run = matches!(node.operand, Operand::Run(_));
        if !is_run || is_cheap || reads_assignment || node.facts.takes_steps {
            return id;
        }
        let is_text = matches!(node.operation, Operation::Thunk(_) | Operation::Lambda(_));
        match node.facts.is_constant() && !is_text {
            true => self.intern(ev, Operation::Once, &[id]),
            false => self.intern(ev, Operation::Memo, &[id]),
        }
    }

    /// The same value, from a cache that lasts across states if that may pay.
    pub(super) fn site(&mut self, ev: &mut Evaluation, id: NodeId, is_pair: bool) -> NodeId {
        let Node {
            operation, facts, ..
        } = self.node(id);
        let is_cached = matches!(
            operation,
            Operation::Site | Operation::Memo | Operation::Plain { .. }
        );
        let can_be_keyed = is_pair || facts.dependence < Dependence::Next;
        let is_worthwhile = facts.may_loop && !facts.is_constant() && !is_cached;
        match is_worthwhile && can_be_keyed && ev.site_cache.is_enabled() {
            true => self.intern(ev, Operation::Site, &[id]),
            false => id,
        }
    }

    /// The cells below a node that depend on this register or a later one.
    pub(super) fn cells_from(&self, root: NodeId, first: Register) -> Vec<CellId> {
        let (mut pending, mut seen, mut cells) = (vec![root], FxHashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            let node = self.node(id);
            if seen.insert(id) && node.facts.registers.last() >= first {
                pending.extend(&node.children);
                if let Operand::Memo(memo) = node.operand {
                    cells.push(memo.cell);
                }
            }
        }
        cells
    }

    /// Evaluates now what is constant and sure to be quick.
    fn fold(
        &mut self,
        ev: &mut Evaluation,
        operation: Operation,
        children: &[NodeId],
        facts: Facts,
    ) -> Option<NodeId> {
        let is_known = |&child: &NodeId| match self.node(child).operation {
            Operation::Constant(value) => value.get().is_listed(),
            _ => false,
        };
        let is_text = matches!(operation, Operation::Thunk(_) | Operation::Lambda(_));
        let is_quick = !children.is_empty() && !facts.may_loop && !is_text;
        let may_warn = matches!(operation, Operation::Except(..));
        if !facts.is_constant() || !is_quick || may_warn || !children.iter().all(is_known) {
            return None;
        }
        let id = self.intern(ev, operation, children);
        let value = self.node(id).operand.get(ev)?;
        let constant = Operation::Constant(ev.runtime.pool.intern(value));
        Some(self.intern(ev, constant, &[]))
    }

    fn intern(&mut self, ev: &mut Evaluation, operation: Operation, children: &[NodeId]) -> NodeId {
        let key = (operation, Box::from(children));
        if let Some(&id) = self.ids.get(&key) {
            return id;
        }
        let facts = self.infer(operation, children);
        let parts = Vec::from_iter(children.iter().map(|&child| self.node(child)));
        let operand = assemble(ev, operation, &parts, facts);
        let id = NodeId(self.nodes.len() as u32);
        self.nodes.push(Node {
            operation,
            children: children.into(),
            facts,
            operand,
        });
        self.ids.insert(key, id);
        id
    }

    fn infer(&self, operation: Operation, children: &[NodeId]) -> Facts {
        let (registers, dependence) = own_reads(operation);
        let mut facts = Facts {
            registers,
            dependence,
            may_defer: self.may_defer(operation, children),
            may_loop: operation.may_loop(),
            takes_steps: operation.takes_steps(),
            size: 1,
            height: 1,
        };
        for (index, &child) in children.iter().enumerate() {
            let part = self.facts(child);
            let seen = match operation.binds(children.len()) {
                Some((register, body)) if body == index => part.registers.without(register),
                _ => part.registers,
            };
            facts.registers = facts.registers.with(seen);
            facts.dependence = facts.dependence.max(part.dependence);
            facts.may_loop |= part.may_loop;
            facts.takes_steps |= part.takes_steps;
            facts.size = facts.size.saturating_add(part.size);
            facts.height = facts.height.max(part.height + 1);
        }
        if let Operation::Memo | Operation::Once = operation {
            facts.size = 1;
            facts.may_loop &= operation == Operation::Memo;
        }
        facts
    }

    fn may_defer(&self, operation: Operation, children: &[NodeId]) -> bool {
        let defers = |&child: &NodeId| self.facts(child).may_defer;
        match operation {
            Operation::Variable { .. } | Operation::Register(_, Some(_)) => true,
            Operation::Plain { usage, .. } => usage == Usage::Deferred,
            Operation::Index { forces } => !forces && defers(&children[0]),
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
        Operation::Variable { primed, .. } => Dependence::of(primed),
        Operation::Plain { dependence, .. } => dependence,
        Operation::IsAssigned(_) | Operation::AreAllAssigned => Dependence::Next,
        _ if operation.takes_steps() => Dependence::Next,
        _ => Dependence::Nothing,
    };
    (Registers::default(), dependence)
}
