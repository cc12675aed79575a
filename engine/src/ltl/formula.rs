//! A formula as the user wrote it.
//!
//! Operands are shared, so a formula may be exponentially smaller than its text, and it may be
//! nested deeper than the stack allows. Nothing here unfolds it or recurses into it.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::model::atoms::Atom;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Constant(bool),
    Atom(Atom),
    Not,
    And,
    Or,
    Implies,
    Iff,
    Next,
    Always,
    Eventually,
    Until,
    Release,
    WeakUntil,
    StrongRelease,
    WeakFairness,
    StrongFairness,
}

#[derive(Clone)]
pub struct Formula(Arc<Node>);

struct Node {
    operator: Operator,
    operands: Vec<Formula>,
    hash: u64,
    depth: usize,
}

impl Formula {
    fn new(operator: Operator, operands: Vec<Formula>) -> Self {
        let hash = FxBuildHasher.hash_one((operator, &operands));
        let depth = operands
            .iter()
            .map(|operand| operand.depth() + 1)
            .max()
            .unwrap_or(0);
        Self(Arc::new(Node {
            operator,
            operands,
            hash,
            depth,
        }))
    }

    pub fn constant(value: bool) -> Self {
        Self::new(Operator::Constant(value), Vec::new())
    }

    pub fn atom(atom: Atom) -> Self {
        Self::new(Operator::Atom(atom), Vec::new())
    }

    pub fn negation(operand: Formula) -> Self {
        Self::new(Operator::Not, vec![operand])
    }

    /// True if there are no operands.
    pub fn and(operands: impl IntoIterator<Item = Formula>) -> Self {
        Self::junction(Operator::And, operands.into_iter().collect())
    }

    /// False if there are no operands.
    pub fn or(operands: impl IntoIterator<Item = Formula>) -> Self {
        Self::junction(Operator::Or, operands.into_iter().collect())
    }

    fn junction(operator: Operator, mut operands: Vec<Formula>) -> Self {
        match operands.len() {
            0 => Self::constant(operator == Operator::And),
            1 => operands.remove(0),
            _ => Self::new(operator, operands),
        }
    }

    pub fn implies(premise: Formula, conclusion: Formula) -> Self {
        Self::new(Operator::Implies, vec![premise, conclusion])
    }

    pub fn iff(left: Formula, right: Formula) -> Self {
        Self::new(Operator::Iff, vec![left, right])
    }

    pub fn next(operand: Formula) -> Self {
        Self::new(Operator::Next, vec![operand])
    }

    pub fn always(operand: Formula) -> Self {
        Self::new(Operator::Always, vec![operand])
    }

    pub fn eventually(operand: Formula) -> Self {
        Self::new(Operator::Eventually, vec![operand])
    }

    /// `right` holds at some time, and `left` at all times before it.
    pub fn until(left: Formula, right: Formula) -> Self {
        Self::new(Operator::Until, vec![left, right])
    }

    /// `right` holds up to and including the first time that `left` does, or for ever.
    pub fn release(left: Formula, right: Formula) -> Self {
        Self::new(Operator::Release, vec![left, right])
    }

    /// Like [`Formula::until`], but `left` may instead hold for ever.
    pub fn weak_until(left: Formula, right: Formula) -> Self {
        Self::new(Operator::WeakUntil, vec![left, right])
    }

    /// Like [`Formula::release`], but `left` must hold at some time.
    pub fn strong_release(left: Formula, right: Formula) -> Self {
        Self::new(Operator::StrongRelease, vec![left, right])
    }

    /// `□◇(¬enabled ∨ taken)`.
    pub fn weak_fairness(enabled: Formula, taken: Formula) -> Self {
        Self::new(Operator::WeakFairness, vec![enabled, taken])
    }

    /// `◇□¬enabled ∨ □◇taken`.
    pub fn strong_fairness(enabled: Formula, taken: Formula) -> Self {
        Self::new(Operator::StrongFairness, vec![enabled, taken])
    }

    pub fn operator(&self) -> Operator {
        self.0.operator
    }

    pub fn operands(&self) -> &[Formula] {
        &self.0.operands
    }

    /// How deeply operators are nested: 0 for an atom.
    pub fn depth(&self) -> usize {
        self.0.depth
    }

    /// The same for clones, and different for all other formulas that are alive.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// The same formula over other atoms. They are renamed from left to right.
    pub fn map_atoms(&self, mut rename: impl FnMut(Atom) -> Atom) -> Formula {
        let mut mapped: FxHashMap<usize, Formula> = FxHashMap::default();
        for subformula in self.subformulas() {
            let operator = match subformula.operator() {
                Operator::Atom(atom) => Operator::Atom(rename(atom)),
                other => other,
            };
            let operands = subformula
                .operands()
                .iter()
                .map(|f| mapped[&f.identity()].clone());
            mapped.insert(
                subformula.identity(),
                Self::new(operator, operands.collect()),
            );
        }
        mapped[&self.identity()].clone()
    }

    /// Each subformula once per [`Formula::identity`], after its operands; `self` comes last.
    pub fn subformulas(&self) -> Vec<&Formula> {
        let mut order = Vec::new();
        let mut seen = FxHashSet::default();
        let mut path = vec![(self, self.operands().iter())];
        while let Some((formula, operands)) = path.last_mut() {
            match operands.find(|operand| seen.insert(operand.identity())) {
                Some(operand) => path.push((operand, operand.operands().iter())),
                None => {
                    order.push(*formula);
                    path.pop();
                }
            }
        }
        order
    }
}

impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        let outline = |f: &Formula| (f.0.hash, f.operator(), f.operands().len());
        let mut compared = FxHashSet::default();
        let mut pairs = vec![(self, other)];
        while let Some((left, right)) = pairs.pop() {
            if outline(left) != outline(right) {
                return false;
            }
            let pair = (left.identity(), right.identity());
            if pair.0 != pair.1 && compared.insert(pair) {
                pairs.extend(left.operands().iter().zip(right.operands()));
            }
        }
        true
    }
}

impl Eq for Formula {}

impl Hash for Formula {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.0.hash);
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        let mut orphans = std::mem::take(&mut self.operands);
        while let Some(orphan) = orphans.pop() {
            if let Some(mut node) = Arc::into_inner(orphan.0) {
                orphans.append(&mut node.operands);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn doubled(times: usize, atom: u32) -> Formula {
        let double = |formula: Formula, _| Formula::until(formula.clone(), formula);
        (0..times).fold(Formula::atom(Atom(atom)), double)
    }

    #[test]
    fn deep_and_shared_formulas_are_compared_listed_printed_and_dropped() {
        let formula = doubled(100_000, 0);
        assert_eq!(formula, doubled(100_000, 0));
        assert_ne!(formula, doubled(100_000, 1));
        assert_eq!(formula.subformulas().len(), 100_001);
        assert!(format!("{formula:?}").ends_with("..."));
    }
}
