//! The states of the alternating automaton, numbered as they are met.

use bit_set::BitSet;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::ltl::{Node, Term, Terms};

/// The rest of the word must satisfy `term`, or else one of the `excuses`.
///
/// Excuses are fairness conditions. They ride along unexpanded until a cycle is judged, so the
/// choice between the sides of `ψ ∨ γ` costs no states. A bare `γ` rides as `false ∨ γ`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Obligation {
    pub term: Term,
    /// In ascending order.
    pub excuses: Vec<Term>,
}

#[derive(Debug, Default)]
pub struct Obligations {
    numbered: IndexSet<Obligation, FxBuildHasher>,
}

impl Obligations {
    pub fn get(&self, number: usize) -> &Obligation {
        &self.numbered[number]
    }

    pub fn number(&mut self, term: Term, excuses: &[Term]) -> usize {
        self.numbered
            .insert_full(Obligation {
                term,
                excuses: excuses.to_vec(),
            })
            .0
    }

    /// The conjuncts of `term` and all that they include. Closing sets in this way makes
    /// `{□◇a}` and `{□◇a, ◇a}` the same state.
    pub fn closure(&mut self, terms: &Terms, term: Term) -> BitSet {
        let closed = with_included(terms, terms.conjuncts(term));
        closed
            .into_iter()
            .map(|term| self.number(term, &[]))
            .collect()
    }

    /// The obligations of a closed set that no other includes. Only these need expanding.
    pub fn roots(&mut self, terms: &Terms, set: &BitSet) -> BitSet {
        let mut roots = set.clone();
        for number in set {
            let Obligation { term, excuses } = self.get(number).clone();
            for included in directly_included(terms, term) {
                roots.remove(self.number(included, &excuses));
            }
        }
        roots
    }

    /// The same obligations, each with further excuses.
    pub fn excused(&mut self, set: &BitSet, excuses: &[Term]) -> BitSet {
        let mut excused = BitSet::new();
        for number in set {
            let mut obligation = self.get(number).clone();
            obligation.excuses.extend(excuses);
            obligation.excuses.sort_unstable();
            obligation.excuses.dedup();
            excused.insert(self.numbered.insert_full(obligation).0);
        }
        excused
    }
}

/// What every move of `term` also makes a move of. Mere implication would not do: `□X◇a`
/// implies `◇a`, but dropping `◇a` beside it would put `a` off for ever, unnoticed.
fn directly_included(terms: &Terms, term: Term) -> Vec<Term> {
    match *terms.node(term) {
        Node::Release(_, body) => terms.conjuncts(body),
        _ => Vec::new(),
    }
}

fn with_included(terms: &Terms, mut pending: Vec<Term>) -> Vec<Term> {
    let mut seen = FxHashSet::default();
    let mut closed = Vec::new();
    while let Some(term) = pending.pop() {
        if seen.insert(term) {
            closed.push(term);
            pending.extend(directly_included(terms, term));
        }
    }
    closed
}
