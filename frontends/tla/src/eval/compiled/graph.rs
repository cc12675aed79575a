//! One evaluator's nodes. Equal ones are made once, so its tasks share their memos and caches.

use std::hash::BuildHasher;
use std::sync::atomic::AtomicU32;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::facts::infer;
use super::frame::{CellId, Register};
use super::inputs::inputs_of;
use super::node::{Facts, Function, Node, NodeRef, Operation};
use super::storage::Storage;
use crate::code::DefinitionId;
use crate::eval::Evaluation;
use crate::eval::memos::Dependence;
use crate::eval::site_cache::Usage;
use crate::state::Form;

/// A node up to this size is evaluated about as fast as it is looked up.
const MAX_UNTABLED: u32 = 5;

/// A definition that sees no locals, as it is used: in a pair of states or not, and primed or not.
pub type GlobalUse = (DefinitionId, Usage, [bool; 2]);

/// How a recursive operator is called.
#[derive(PartialEq, Eq, Hash)]
pub struct Signature {
    pub id: DefinitionId,
    /// For each argument that may be deferred, what it is a view of.
    pub views: Vec<Option<Dependence>>,
    pub is_pair: bool,
    pub primed: bool,
}

#[derive(Default)]
pub struct Graph {
    nodes: HashTable<NodeRef>,
    storage: Storage,
    pub(super) definitions: FxHashMap<GlobalUse, NodeRef>,
    pub(super) functions: FxHashMap<Signature, &'static Function>,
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

    /// The node, with a memo for each child that changes less often than the node is evaluated.
    pub(super) fn add(
        &mut self,
        ev: &mut Evaluation,
        operation: Operation,
        children: &[NodeRef],
    ) -> NodeRef {
        let facts = infer(operation, children);
        if let Some(folded) = self.fold(ev, operation, children, facts) {
            return folded;
        }
        let mut kept = children.to_vec();
        for (index, child) in kept.iter_mut().enumerate() {
            let register = match operation.binds(children.len()) {
                Some((register, body)) if body == index => register,
                _ => facts.registers.last(),
            };
            let binds = operation.binds(children.len()).is_some();
            if binds || !fits_table(facts) || child.register < register {
                *child = self.table(ev, *child);
            }
            let own = child.facts;
            let outlasts_step = own.dependence < facts.dependence;
            let is_read = own.dependence == Dependence::Current && is_read(child);
            let is_shared = own.registers.is_empty() && (own.may_loop || outlasts_step || is_read);
            let is_wrapper = matches!(operation, Operation::Timed(_));
            if child.register < register || is_shared && !is_wrapper {
                *child = self.memo(ev, *child);
            }
        }
        self.intern(ev, operation, &kept)
    }

    /// The same value, evaluated at most once while what it depends on stays.
    pub(super) fn memo(&mut self, ev: &mut Evaluation, node: NodeRef) -> NodeRef {
        match node.operation {
            _ if node.facts.takes_steps => node,
            Operation::Constant(_) | Operation::Register(..) | Operation::View(..) => node,
            Operation::Folded(_) | Operation::Once | Operation::Memo | Operation::GiveUp => node,
            Operation::Assigned(_) | Operation::IsAssigned(_) | Operation::AreAllAssigned => node,
            Operation::Thunk(_) | Operation::Lambda(_) => self.intern(ev, Operation::Memo, &[node]),
            _ if node.facts.is_constant() => self.intern(ev, Operation::Once, &[node]),
            _ => self.intern(ev, Operation::Memo, &[node]),
        }
    }

    /// The same value, looked up by its arguments if that may pay.
    pub(super) fn table(&mut self, ev: &mut Evaluation, node: NodeRef) -> NodeRef {
        let is_built = match node.operation {
            Operation::Table(_) | Operation::Memo | Operation::Thunk(_) | Operation::Lambda(_) => {
                return node;
            }
            Operation::Entries(_) | Operation::Set { .. } => true,
            _ => false,
        };
        let is_costly = is_built || node.facts.may_loop || node.facts.size > MAX_UNTABLED;
        match node.facts.registers.iter().last() {
            Some(first) if is_costly && fits_table(*node.facts) => {
                self.intern(ev, Operation::Table([first, node.register]), &[node])
            }
            _ => node,
        }
    }

    /// The same value, from a cache that lasts across states if that may pay.
    pub(super) fn site(&mut self, ev: &mut Evaluation, node: NodeRef, is_pair: bool) -> NodeRef {
        let is_cached = matches!(
            node.operation,
            Operation::Site
                | Operation::Memo
                | Operation::Plain { .. }
                | Operation::Selection(_)
                | Operation::Keyed { .. }
        );
        let can_be_keyed = is_pair || node.facts.dependence < Dependence::Next;
        // A test of shared values is quicker than its lookup, but a value may save several.
        let is_costly = node.facts.may_loop || node.facts.has_loop && !node.is_boolean();
        let is_worthwhile = is_costly && !node.facts.is_constant() && !is_cached;
        if !(is_worthwhile && can_be_keyed && ev.site_cache.is_enabled()) {
            return node;
        }
        let site = self.intern(ev, Operation::Site, &[node]);
        let reads_state = node.facts.dependence != Dependence::Nothing;
        let Some(inputs) = reads_state.then(|| inputs_of(node)).flatten() else {
            return site;
        };
        let is_read_whole = |input: &NodeRef| match (input.operation, node.operation) {
            (Operation::View(slot, _), _) if matches!(ev.reader.form(slot), Form::Plain(_)) => true,
            (_, Operation::Map { .. }) if inputs.len() == 1 => {
                node.children[1].facts.dependence == Dependence::Nothing
            }
            (operation, _) => matches!(operation, Operation::Register(_, None)),
        };
        let reads_all = inputs.iter().all(is_read_whole);
        self.intern(
            ev,
            Operation::Keyed { reads_all },
            &[&[site], &inputs[..]].concat(),
        )
    }

    /// Evaluates now what is constant and sure to be quick.
    fn fold(
        &mut self,
        ev: &mut Evaluation,
        operation: Operation,
        children: &[NodeRef],
        facts: Facts,
    ) -> Option<NodeRef> {
        let is_known = |child: &NodeRef| child.as_constant().is_some_and(|it| it.get().is_listed());
        let must_run = matches!(
            operation,
            Operation::Thunk(_) | Operation::Lambda(_) | Operation::Except(..)
        );
        let is_quick = !children.is_empty() && !facts.may_loop && !must_run;
        if !facts.is_constant() || !is_quick || !children.iter().all(is_known) {
            return None;
        }
        let value = self.intern(ev, operation, children).get(ev)?;
        let constant = Operation::Constant(ev.runtime.pool.intern(value));
        Some(self.intern(ev, constant, &[]))
    }

    fn intern(
        &mut self,
        ev: &mut Evaluation,
        operation: Operation,
        children: &[NodeRef],
    ) -> NodeRef {
        let hash_of =
            |operation, children: &[NodeRef]| FxBuildHasher.hash_one((operation, children));
        let hash = hash_of(operation, children);
        let is_it = |known: &NodeRef| known.operation == operation && known.children == children;
        if let Some(&known) = self.nodes.find(hash, is_it) {
            return known;
        }
        let facts = infer(operation, children);
        let slot = match operation {
            Operation::Memo => ev.frame.add_cell().0 as usize,
            Operation::Site | Operation::Keyed { .. } => ev.site_cache.add_site().index(),
            Operation::Selection(_) => add_default(&mut ev.frame.selections),
            Operation::Once => add_default(&mut ev.frame.constants),
            _ => 0,
        };
        let children = self.storage.children(children);
        let node = self.storage.node(Node {
            operation,
            children,
            facts: Box::leak(Box::new(facts)),
            register: facts.registers.last(),
            dependence: facts.dependence,
            slot: AtomicU32::new(slot as u32),
        });
        (self.nodes).insert_unique(hash, node, |it| hash_of(it.operation, it.children));
        node
    }
}

/// Returns its index.
fn add_default(list: &mut Vec<impl Default>) -> usize {
    list.push(Default::default());
    list.len() - 1
}

fn fits_table(facts: Facts) -> bool {
    facts.dependence == Dependence::Nothing && facts.registers.len() <= 2
}

/// Whether it reads a variable, or an entry of one.
fn is_read(node: &Node) -> bool {
    match node.operation {
        Operation::Force | Operation::Index { .. } | Operation::Field { .. } => {
            matches!(node.children[0].operation, Operation::View(..))
        }
        _ => false,
    }
}

/// The cells below a node that depend on this register or a later one.
pub fn cells_from(root: NodeRef, first: Register) -> Vec<CellId> {
    let (mut pending, mut seen, mut cells) = (vec![root], FxHashSet::default(), Vec::new());
    while let Some(node) = pending.pop() {
        if seen.insert(node) && node.register >= first {
            pending.extend(node.children);
            if node.operation == Operation::Memo {
                cells.push(CellId(node.slot()));
            }
        }
    }
    cells
}
