//! Splits the negation of a formula at its outer disjunctions.
//!
//! In each case the fairness conditions are Streett pairs, which never enter the automaton.

use indexmap::IndexSet;

use crate::limits::{CASES, DEPTH, Unwritten};
use crate::terms::{Pair, Term, TermId, Terms, negation};

/// Formulas that no path may satisfy together.
#[derive(Clone, Default)]
pub struct Case {
    pub pairs: IndexSet<Pair>,
    pub obligations: Vec<TermId>,
}

/// A node of the tree of cases.
pub enum Step {
    /// The trees for these two disjuncts follow.
    Split(TermId, TermId),
    Refute(Case),
}

/// The tree for a formula's negation, in preorder.
pub fn cases(terms: &mut Terms, formula: TermId) -> Result<Vec<Step>, Unwritten> {
    let mut steps = Vec::new();
    let mut pending = vec![(Case::default(), negation(formula), 1)];
    while let Some((mut case, assumed, depth)) = pending.pop() {
        CASES.admit(steps.len() / 2)?;
        DEPTH.admit(depth)?;
        case.assume(terms, assumed);
        match case.take_disjunction(terms) {
            Some((left, right)) => {
                steps.push(Step::Split(left, right));
                pending.extend([(case.clone(), right, depth + 1), (case, left, depth + 1)]);
            }
            None => steps.push(Step::Refute(case)),
        }
    }
    Ok(steps)
}

impl Case {
    fn assume(&mut self, terms: &mut Terms, term: TermId) {
        let mut conjuncts = Vec::new();
        terms.add_conjuncts(term, &mut conjuncts);
        for conjunct in conjuncts {
            match terms.pair(conjunct) {
                Some(pair) => drop(self.pairs.insert(pair)),
                None => self.obligations.push(conjunct),
            }
        }
        self.obligations.sort_unstable();
        self.obligations.dedup();
    }

    fn take_disjunction(&mut self, terms: &Terms) -> Option<(TermId, TermId)> {
        let disjuncts = |(index, &term)| match terms.get(term) {
            Term::Or(left, right) if !terms.is_predicate(term) => Some((index, left, right)),
            _ => None,
        };
        let (index, left, right) = self.obligations.iter().enumerate().find_map(disjuncts)?;
        self.obligations.remove(index);
        Some((left, right))
    }
}
