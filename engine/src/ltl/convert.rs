//! From formulas to negation normal form, and back for display.

use rustc_hash::FxHashMap;

use super::{Formula, Node, Operator, Term, Terms};
use crate::base::limits::{Limit, TooLarge};

/// Whether two formulas differ only in, say, the order of conjuncts, and so mean the same.
pub fn are_alike(one: &Formula, other: &Formula) -> bool {
    let mut terms = Terms::default();
    let [one, other] = [one, other].map(|formula| terms.add_formula(formula).ok());
    one.is_some() && one == other
}

impl Terms {
    pub fn add_formula(&mut self, formula: &Formula) -> Result<Term, TooLarge> {
        Limit::Nesting.admit(formula.depth())?;
        let mut converted: FxHashMap<usize, Term> = FxHashMap::default();
        for subformula in formula.subformulas() {
            let operands = subformula.operands().iter();
            let operands: Vec<Term> = operands.map(|next| converted[&next.identity()]).collect();
            converted.insert(
                subformula.identity(),
                self.apply(subformula.operator(), &operands),
            );
        }
        Ok(converted[&formula.identity()])
    }

    fn apply(&mut self, operator: Operator, operands: &[Term]) -> Term {
        let operand = |index: usize| operands.get(index).copied().unwrap_or(Term::TRUE);
        let (a, b) = (operand(0), operand(1));
        match operator {
            Operator::Constant(true) => Term::TRUE,
            Operator::Constant(false) => Term::FALSE,
            Operator::Atom(atom) => self.atom(atom),
            Operator::Not => !a,
            Operator::And => self.and(operands.iter().copied()),
            Operator::Or => self.or(operands.iter().copied()),
            Operator::Implies => self.or([!a, b]),
            Operator::Iff => {
                let cases = [self.and([a, b]), self.and([!a, !b])];
                self.or(cases)
            }
            Operator::Next => self.next(a),
            Operator::Always => self.always(a),
            Operator::Eventually => self.eventually(a),
            Operator::Until => self.until(a, b),
            Operator::Release => self.release(a, b),
            Operator::WeakUntil => {
                let either = self.or([a, b]);
                self.release(b, either)
            }
            Operator::StrongRelease => {
                let both = self.and([a, b]);
                self.until(b, both)
            }
            Operator::WeakFairness => {
                let served = self.or([!a, b]);
                self.infinitely_often(served)
            }
            Operator::StrongFairness => {
                let cases = [!self.infinitely_often(a), self.infinitely_often(b)];
                self.or(cases)
            }
        }
    }

    pub fn to_formula(&self, term: Term) -> Formula {
        let mut converted: FxHashMap<Term, Formula> = FxHashMap::default();
        for subterm in self.subterms([term]) {
            let of = |operand: &Term| converted[operand].clone();
            let formula = match self.node(subterm) {
                Node::Constant(value) => Formula::constant(*value),
                Node::Literal(atom, true) => Formula::atom(*atom),
                Node::Literal(atom, false) => Formula::negation(Formula::atom(*atom)),
                Node::And(operands) => Formula::and(operands.iter().map(of)),
                Node::Or(operands) => Formula::or(operands.iter().map(of)),
                Node::Next(operand) => Formula::next(of(operand)),
                Node::Until(Term::TRUE, body) => Formula::eventually(of(body)),
                Node::Release(Term::FALSE, body) => Formula::always(of(body)),
                Node::Until(left, right) => Formula::until(of(left), of(right)),
                Node::Release(left, right) => Formula::release(of(left), of(right)),
            };
            converted.insert(subterm, formula);
        }
        converted[&term].clone()
    }
}
