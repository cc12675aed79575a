//! Rewrites a term to an equivalent one with a smaller automaton, and moves fairness outwards.
//!
//! The rules are those for `∧`, `U` and `X`; `∨` and `R` get theirs by negation. They come from
//! Somenzi and Bloem, CAV 2000, and Babiak et al., TACAS 2012.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::implication::Implications;
use super::{Node, Term, Terms, with_stack};

/// Past this many terms the rest are left as they are.
const MAX_REWRITES: usize = 1 << 20;

/// Wider conjunctions are not searched for implications, which takes quadratic time.
const MAX_COMPARED_OPERANDS: usize = 128;

pub fn simplify(terms: &mut Terms, term: Term) -> Term {
    Rewriter {
        terms,
        implications: Implications::default(),
        done: FxHashMap::default(),
    }
    .term(term)
}

struct Rewriter<'a> {
    terms: &'a mut Terms,
    implications: Implications,
    done: FxHashMap<Term, Term>,
}

/// Conjuncts of the same shape become one, by conjoining what fills the gap.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shape {
    /// `X _`
    Next,
    /// `_ U right`
    UntilGoal(Term),
    /// `left R _`
    ReleasedBy(Term),
    /// `◇_`, of a purely universal term
    Persistence,
}

impl Rewriter<'_> {
    fn term(&mut self, term: Term) -> Term {
        if matches!(self.terms.node(term), Node::Or(_) | Node::Release(..)) {
            return !self.term(!term);
        }
        if let Some(&result) = self.done.get(&term) {
            return result;
        }
        if self.done.len() >= MAX_REWRITES {
            return term;
        }
        // Should a rule lead back to this term, it stays as it is there.
        self.done.insert(term, term);
        let result = with_stack(|| {
            let operands = self.terms.node(term).operands();
            let operands: Vec<Term> = operands.iter().map(|&next| self.term(next)).collect();
            let mut rewritten = self.terms.with_operands(term, &operands);
            if rewritten == term {
                rewritten = self.apply_rule(term);
            }
            self.term(rewritten)
        });
        self.done.insert(term, result);
        result
    }

    /// One rule at the root of a term whose operands are simple, or else the term itself.
    fn apply_rule(&mut self, term: Term) -> Term {
        let rewritten = match *self.terms.node(term) {
            Node::And(_) => self
                .drop_implied(term)
                .or_else(|| self.merge_conjuncts(term)),
            Node::Next(operand) if self.terms.is_fairness(operand) => Some(operand),
            Node::Next(operand) => self.lift_fairness(operand, Terms::next),
            Node::Until(left, right) => self.until(left, right),
            _ => None,
        };
        rewritten.unwrap_or(term)
    }

    fn implies(&mut self, premise: Term, conclusion: Term) -> bool {
        self.implications.implies(self.terms, premise, conclusion)
    }

    fn drop_implied(&mut self, conjunction: Term) -> Option<Term> {
        let conjuncts = self.terms.conjuncts(conjunction);
        if conjuncts.len() > MAX_COMPARED_OPERANDS {
            return None;
        }
        let mut kept: Vec<Term> = Vec::new();
        for &conjunct in &conjuncts {
            if kept.iter().any(|&other| self.implies(other, !conjunct)) {
                return Some(Term::FALSE);
            }
            if !kept.iter().any(|&other| self.implies(other, conjunct)) {
                kept.retain(|&other| !self.implies(conjunct, other));
                kept.push(conjunct);
            }
        }
        (kept.len() < conjuncts.len()).then(|| self.terms.and(kept))
    }

    fn merge_conjuncts(&mut self, conjunction: Term) -> Option<Term> {
        let mut merged = Vec::new();
        let mut gaps: IndexMap<Shape, Vec<Term>> = IndexMap::new();
        for conjunct in self.terms.conjuncts(conjunction) {
            match self.shape(conjunct) {
                Some((shape, gap)) => gaps.entry(shape).or_default().push(gap),
                None => merged.push(conjunct),
            }
        }
        for (shape, gaps) in gaps {
            let gap = self.terms.and(gaps);
            merged.push(match shape {
                Shape::Next => self.terms.next(gap),
                Shape::UntilGoal(right) => self.terms.until(gap, right),
                Shape::ReleasedBy(left) => self.terms.release(left, gap),
                Shape::Persistence => self.terms.eventually(gap),
            });
        }
        Some(self.terms.and(merged))
    }

    fn shape(&self, term: Term) -> Option<(Shape, Term)> {
        match *self.terms.node(term) {
            Node::Next(operand) => Some((Shape::Next, operand)),
            Node::Until(Term::TRUE, body) if self.terms.is_universal(body) => {
                Some((Shape::Persistence, body))
            }
            Node::Until(left, right) => Some((Shape::UntilGoal(right), left)),
            // A fairness stays apart, where it can be hoisted.
            Node::Release(left, right) if !self.terms.is_fairness(term) => {
                Some((Shape::ReleasedBy(left), right))
            }
            _ => None,
        }
    }

    fn until(&mut self, left: Term, right: Term) -> Option<Term> {
        if self.terms.is_eventual(right) || self.implies(left, right) {
            return Some(right);
        }
        if left != Term::TRUE && self.implies(!left, right) {
            return Some(self.terms.eventually(right));
        }
        if left != Term::TRUE && self.terms.is_fairness(left) {
            let eventually = self.terms.eventually(right);
            let later = self.terms.and([left, eventually]);
            return Some(self.terms.or([right, later]));
        }
        self.until_of_temporal(left, right)
            .or_else(|| self.lift_eventualities(left, right))
            .or_else(|| self.lift_fairness(right, |terms, rest| terms.until(left, rest)))
    }

    fn until_of_temporal(&mut self, left: Term, right: Term) -> Option<Term> {
        match (
            self.terms.node(left).clone(),
            self.terms.node(right).clone(),
        ) {
            (_, Node::Until(wait, _)) if self.implies(left, wait) => Some(right),
            (_, Node::Until(wait, goal)) if self.implies(wait, left) => {
                Some(self.terms.until(left, goal))
            }
            (Node::Until(_, goal), _) if goal == right => Some(left),
            (Node::Constant(true), Node::Next(goal)) => {
                let later = self.terms.eventually(goal);
                Some(self.terms.next(later))
            }
            (Node::Next(wait), Node::Next(goal)) => {
                let later = self.terms.until(wait, goal);
                Some(self.terms.next(later))
            }
            _ => None,
        }
    }

    /// `a U (b ∨ e)` is `(a U b) ∨ e` for a pure eventuality `e`.
    fn lift_eventualities(&mut self, left: Term, right: Term) -> Option<Term> {
        let disjuncts = self.terms.disjuncts(right).into_iter();
        let (mut lifted, rest): (Vec<_>, Vec<_>) =
            disjuncts.partition(|&disjunct| self.terms.is_eventual(disjunct));
        if lifted.is_empty() {
            return None;
        }
        let rest = self.terms.or(rest);
        lifted.push(self.terms.until(left, rest));
        Some(self.terms.or(lifted))
    }

    /// A fairness is true at all times or at none, so it moves out of a temporal operator.
    fn lift_fairness(
        &mut self,
        junction: Term,
        operator: impl FnOnce(&mut Terms, Term) -> Term,
    ) -> Option<Term> {
        let (Node::And(operands) | Node::Or(operands)) = self.terms.node(junction) else {
            return None;
        };
        let (mut lifted, rest): (Vec<Term>, Vec<Term>) = operands
            .iter()
            .partition(|&&operand| self.terms.is_fairness(operand));
        if lifted.is_empty() {
            return None;
        }
        let rest = self.terms.with_operands(junction, &rest);
        lifted.push(operator(self.terms, rest));
        Some(self.terms.with_operands(junction, &lifted))
    }
}
