//! Negation normal form.
//!
//! The checker compares terms by their structure, so each rule here is that of
//! `lean/Lasso/Check/Normal.lean` or `Streett.lean`, and nothing is simplified.

use indexmap::IndexSet;
use lasso_engine::ltl::Operator;
use lasso_engine::model::atoms::{Atom, AtomSet};
use rustc_hash::FxBuildHasher;

use crate::bytes::Table;
use crate::formulas::{Formulas, operator_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TermId(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Term {
    Constant(bool),
    Literal(Atom, bool),
    And(TermId, TermId),
    Or(TermId, TermId),
    Next(TermId),
    Until(TermId, TermId),
    Release(TermId, TermId),
}

/// `◇□stable ∨ □◇recurrent`, of two predicates.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pair {
    pub stable: TermId,
    pub recurrent: TermId,
}

pub const FALSE: TermId = TermId(0);
const TRUE: TermId = TermId(1);

/// Each term is followed or preceded by its negation, whose id differs in the lowest bit.
pub struct Terms {
    terms: IndexSet<Term, FxBuildHasher>,
    is_predicate: Vec<bool>,
}

pub fn negation(term: TermId) -> TermId {
    TermId(term.0 ^ 1)
}

impl Terms {
    /// Also gives the normal form of each entry of the table.
    pub fn of(formulas: &Formulas) -> (Self, Vec<TermId>) {
        let mut terms = Self {
            terms: IndexSet::default(),
            is_predicate: Vec::new(),
        };
        terms.add(Term::Constant(false));
        let mut normal: Vec<TermId> = Vec::new();
        for node in formulas.0.nodes() {
            let operand = |index: usize| node.children.get(index).map(|it| normal[it.index()]);
            let [a, b] = [0, 1].map(|index| operand(index).unwrap_or(FALSE));
            normal.push(terms.apply(operator_of(node), a, b));
        }
        (terms, normal)
    }

    pub fn get(&self, term: TermId) -> Term {
        self.terms[term.0 as usize]
    }

    /// Whether it has no temporal operator.
    pub fn is_predicate(&self, term: TermId) -> bool {
        self.is_predicate[term.0 as usize]
    }

    fn add(&mut self, term: Term) -> TermId {
        if let Some(index) = self.terms.get_index_of(&term) {
            return TermId(index as u32);
        }
        let (dual, is_predicate) = match term {
            Term::Constant(value) => (Term::Constant(!value), true),
            Term::Literal(atom, wanted) => (Term::Literal(atom, !wanted), true),
            Term::And(a, b) => (
                Term::Or(negation(a), negation(b)),
                self.are_predicates(a, b),
            ),
            Term::Or(a, b) => (
                Term::And(negation(a), negation(b)),
                self.are_predicates(a, b),
            ),
            Term::Next(a) => (Term::Next(negation(a)), false),
            Term::Until(a, b) => (Term::Release(negation(a), negation(b)), false),
            Term::Release(a, b) => (Term::Until(negation(a), negation(b)), false),
        };
        self.terms.extend([term, dual]);
        self.is_predicate.extend([is_predicate; 2]);
        TermId(self.terms.len() as u32 - 2)
    }

    fn are_predicates(&self, a: TermId, b: TermId) -> bool {
        self.is_predicate(a) && self.is_predicate(b)
    }

    fn always(&mut self, a: TermId) -> TermId {
        self.add(Term::Release(FALSE, a))
    }

    fn eventually(&mut self, a: TermId) -> TermId {
        self.add(Term::Until(TRUE, a))
    }

    fn recurring(&mut self, a: TermId) -> TermId {
        let eventually = self.eventually(a);
        self.always(eventually)
    }

    fn apply(&mut self, operator: Operator, a: TermId, b: TermId) -> TermId {
        let term = match operator {
            Operator::Constant(value) => Term::Constant(value),
            Operator::Atom(atom) => Term::Literal(atom, true),
            Operator::Not => return negation(a),
            Operator::And => Term::And(a, b),
            Operator::Or => Term::Or(a, b),
            Operator::Implies => Term::Or(negation(a), b),
            Operator::Iff => Term::Or(
                self.add(Term::And(a, b)),
                self.add(Term::And(negation(a), negation(b))),
            ),
            Operator::Next => Term::Next(a),
            Operator::Always => return self.always(a),
            Operator::Eventually => return self.eventually(a),
            Operator::Until => Term::Until(a, b),
            Operator::Release => Term::Release(a, b),
            Operator::WeakUntil => Term::Release(b, self.add(Term::Or(a, b))),
            Operator::StrongRelease => Term::Until(b, self.add(Term::And(a, b))),
            Operator::WeakFairness => {
                let is_fair = self.add(Term::Or(negation(a), b));
                return self.recurring(is_fair);
            }
            Operator::StrongFairness => Term::Or(negation(self.recurring(a)), self.recurring(b)),
        };
        self.add(term)
    }

    pub fn add_conjuncts(&self, term: TermId, found: &mut Vec<TermId>) {
        match self.get(term) {
            Term::And(a, b) if !self.is_predicate(term) => {
                self.add_conjuncts(a, found);
                self.add_conjuncts(b, found);
            }
            _ => found.push(term),
        }
    }

    /// The Streett pair that says just what the term does.
    pub fn pair(&mut self, term: TermId) -> Option<Pair> {
        let (stable, recurrent) = match self.get(term) {
            Term::Until(TRUE, inner) => match self.get(inner) {
                Term::Release(FALSE, stable) => (stable, FALSE),
                _ => return None,
            },
            Term::Release(FALSE, inner) => match self.get(inner) {
                Term::Until(TRUE, recurrent) => (FALSE, recurrent),
                _ => return None,
            },
            Term::Or(a, b) if !self.is_predicate(term) => {
                let (a, b) = (self.pair(a)?, self.pair(b)?);
                let ((FALSE, stable) | (stable, FALSE)) = (a.stable, b.stable) else {
                    return None;
                };
                (stable, self.add(Term::Or(a.recurrent, b.recurrent)))
            }
            _ => return None,
        };
        (self.are_predicates(stable, recurrent)).then_some(Pair { stable, recurrent })
    }

    pub fn holds(&self, predicate: TermId, letter: &AtomSet) -> bool {
        match self.get(predicate) {
            Term::Constant(value) => value,
            Term::Literal(atom, wanted) => letter.contains(atom) == wanted,
            Term::And(a, b) => self.holds(a, letter) && self.holds(b, letter),
            Term::Or(a, b) => self.holds(a, letter) || self.holds(b, letter),
            _ => unreachable!("a predicate has no temporal operator"),
        }
    }

    /// Its entries have the terms' own numbers. `lean/Lasso/Read/Refutation.lean` has the tags.
    pub fn table(&self) -> Table {
        let (mut table, mut ids) = (Table::default(), Vec::new());
        for &term in &self.terms {
            let id = |term: TermId| ids[term.0 as usize];
            let entry = match term {
                Term::Constant(value) => table.add(0, value.into(), &[]),
                Term::Literal(Atom(atom), wanted) => {
                    table.add(1, 2 * u64::from(atom) + u64::from(wanted), &[])
                }
                Term::And(a, b) => table.add(2, 0, &[id(a), id(b)]),
                Term::Or(a, b) => table.add(3, 0, &[id(a), id(b)]),
                Term::Next(a) => table.add(4, 0, &[id(a)]),
                Term::Until(a, b) => table.add(5, 0, &[id(a), id(b)]),
                Term::Release(a, b) => table.add(6, 0, &[id(a), id(b)]),
            };
            ids.push(entry);
        }
        table
    }
}
