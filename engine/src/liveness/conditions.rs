//! From terms in fair normal form to marks, and to conditions on them.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::graph::condition::{Condition, Gate};
use crate::ltl::{Node, Term, Terms, with_stack};

/// The propositional terms that get a mark: the `l` of each `□◇l` and of each `¬□◇l`.
#[derive(Clone, Debug)]
pub struct Predicates(IndexSet<Term, FxBuildHasher>);

impl Predicates {
    pub fn new(terms: &Terms, roots: impl IntoIterator<Item = Term>) -> Self {
        let predicate = |term| terms.as_recurrence(term).or(terms.as_recurrence(!term));
        Self(
            terms
                .subterms(roots)
                .into_iter()
                .filter_map(predicate)
                .collect(),
        )
    }

    /// In the order of their marks.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Term> {
        self.0.iter().copied()
    }

    pub fn add(&mut self, predicate: Term) {
        self.0.insert(predicate);
    }

    pub fn mark(&self, predicate: Term) -> usize {
        self.0
            .get_index_of(&predicate)
            .expect("the plan has listed every predicate")
    }
}

/// Builds a conjunction of conditions.
pub struct Conjunction<'a> {
    terms: &'a Terms,
    predicates: &'a Predicates,
    condition: Condition,
    gates: FxHashMap<Term, usize>,
    conjuncts: Vec<usize>,
}

impl<'a> Conjunction<'a> {
    pub fn new(terms: &'a Terms, predicates: &'a Predicates, first: Term) -> Self {
        let (condition, gates, conjuncts) = Default::default();
        let mut conjunction = Self {
            terms,
            predicates,
            condition,
            gates,
            conjuncts,
        };
        let first = conjunction.gate(first);
        conjunction.conjuncts.push(first);
        conjunction
    }

    /// Demands that the mark occurs, or that one of the excuses holds.
    pub fn demand(&mut self, mark: usize, excuses: &[Term]) {
        let mut options = vec![self.condition.push(Gate::Often(mark))];
        options.extend(excuses.iter().map(|&excuse| self.gate(excuse)));
        self.conjuncts.push(self.condition.push(Gate::Any(options)));
    }

    pub fn finish(mut self) -> Condition {
        self.condition.push(Gate::All(self.conjuncts));
        self.condition
    }

    fn gate(&mut self, term: Term) -> usize {
        if let Some(&known) = self.gates.get(&term) {
            return known;
        }
        let (terms, predicates) = (self.terms, self.predicates);
        let mark = |term| predicates.mark(terms.as_recurrence(term).expect("in fair normal form"));
        let mut gates = |operands: &[Term]| {
            with_stack(|| operands.iter().map(|&operand| self.gate(operand)).collect())
        };
        let gate = match terms.node(term) {
            Node::Constant(true) => Gate::All(Vec::new()),
            Node::Constant(false) => Gate::Any(Vec::new()),
            Node::And(operands) => Gate::All(gates(operands)),
            Node::Or(operands) => Gate::Any(gates(operands)),
            Node::Release(..) => Gate::Often(mark(term)),
            _ => Gate::Never(mark(!term)),
        };
        let index = self.condition.push(gate);
        self.gates.insert(term, index);
        index
    }
}
