//! The fair normal form: `∧` and `∨` over `□◇l` and `◇□l` with propositional `l`.
//!
//! Late enough in any word, `◇a` and `□a` have stopped changing and equal `□◇a` and `◇□a`. So
//! under `□◇` they are constants, which can be moved out. Every fairness within LTL(F, G) has
//! this form (Li, Song, Feng and Zhang, arXiv:1606.08116). We do not multiply it out.

use rustc_hash::FxHashMap;

use crate::ltl::{Node, Term, Terms, with_stack};

/// `□◇` of a conjunction with more cases than this is left to the automaton.
const MAX_CASES: usize = 256;

/// An equivalent term in which each fairness is in normal form, as far as it has one.
pub fn normalise(terms: &mut Terms, term: Term) -> Term {
    let subterms = terms.subterms([term]);
    let mut normaliser = Normaliser::new(terms);
    let mut normal: FxHashMap<Term, Term> = FxHashMap::default();
    for subterm in subterms {
        let result = if normaliser.terms.is_fairness(subterm) {
            normaliser.settled(subterm)
        } else {
            let operands = normaliser.terms.node(subterm).operands();
            let operands: Vec<Term> = operands.iter().map(|operand| normal[operand]).collect();
            normaliser.terms.with_operands(subterm, &operands)
        };
        normal.insert(subterm, result);
    }
    normal[&term]
}

/// A condition that every word which satisfies `term` meets, such as `◇□q` for `◇(p ∧ □q)`.
pub fn implied_condition(terms: &mut Terms, term: Term) -> Term {
    let mut implied: FxHashMap<Term, Term> = FxHashMap::default();
    for subterm in terms.subterms([term]) {
        let condition = match terms.node(subterm).clone() {
            _ if terms.is_condition(subterm) => subterm,
            Node::And(operands) => terms.and(operands.iter().map(|operand| implied[operand])),
            Node::Or(operands) => terms.or(operands.iter().map(|operand| implied[operand])),
            Node::Release(Term::FALSE, body) => {
                let persistence = !Normaliser::new(terms).recurrence(!body);
                let mut conjuncts = terms.conjuncts(persistence);
                conjuncts.retain(|&conjunct| terms.is_condition(conjunct));
                terms.and(conjuncts.into_iter().chain([implied[&body]]))
            }
            Node::Next(last) | Node::Until(_, last) | Node::Release(_, last) => implied[&last],
            Node::Constant(_) | Node::Literal(..) => Term::TRUE,
        };
        implied.insert(subterm, condition);
    }
    implied[&term]
}

struct Normaliser<'a> {
    terms: &'a mut Terms,
    settled: FxHashMap<Term, Term>,
    recurrences: FxHashMap<Term, Term>,
    cases: FxHashMap<Term, usize>,
}

impl<'a> Normaliser<'a> {
    fn new(terms: &'a mut Terms) -> Self {
        let (settled, recurrences, cases) = Default::default();
        Self {
            terms,
            settled,
            recurrences,
            cases,
        }
    }

    /// A term that agrees with `term` at all but finitely many positions of any word.
    fn settled(&mut self, term: Term) -> Term {
        if self.terms.is_propositional(term) || self.terms.is_condition(term) {
            return term;
        }
        if let Some(&known) = self.settled.get(&term) {
            return known;
        }
        let result = with_stack(|| match *self.terms.node(term) {
            Node::Until(Term::TRUE, body) => self.recurrence(body),
            Node::Release(Term::FALSE, body) => !self.recurrence(!body),
            Node::Next(last) | Node::Until(_, last) | Node::Release(_, last) => {
                let last = self.settled(last);
                if self.terms.is_fairness(last) {
                    last
                } else {
                    self.settle_operands(term)
                }
            }
            _ => self.settle_operands(term),
        });
        self.settled.insert(term, result);
        result
    }

    fn settle_operands(&mut self, term: Term) -> Term {
        let operands = self.terms.node(term).operands();
        let operands: Vec<Term> = operands
            .iter()
            .map(|&operand| self.settled(operand))
            .collect();
        self.terms.with_operands(term, &operands)
    }

    /// `□◇term`, in normal form.
    fn recurrence(&mut self, term: Term) -> Term {
        let settled = self.settled(term);
        self.recurrence_of_settled(settled)
    }

    fn recurrence_of_settled(&mut self, term: Term) -> Term {
        if self.terms.is_fairness(term) {
            return term;
        }
        if let Some(&known) = self.recurrences.get(&term) {
            return known;
        }
        let result = with_stack(|| match *self.terms.node(term) {
            Node::Next(goal) | Node::Until(_, goal) => self.recurrence_of_settled(goal),
            Node::Release(left, right) => {
                let never_released = !self.recurrence_of_settled(!right);
                let release = self.terms.and([left, right]);
                let often_released = self.recurrence_of_settled(release);
                self.terms.or([never_released, often_released])
            }
            _ if self.terms.is_propositional(term) => self.terms.infinitely_often(term),
            Node::Or(_) => self.recurrence_of_cases(Term::TRUE, term),
            _ => self.recurrence_of_conjunction(term),
        });
        self.recurrences.insert(term, result);
        result
    }

    /// `□◇(context ∧ disjunction)`: one case for all the propositional disjuncts, and one each
    /// for the others.
    fn recurrence_of_cases(&mut self, context: Term, disjunction: Term) -> Term {
        let disjuncts = self.terms.disjuncts(disjunction).into_iter();
        let (propositions, mut cases): (Vec<_>, Vec<_>) =
            disjuncts.partition(|&disjunct| self.terms.is_propositional(disjunct));
        cases.push(self.terms.or(propositions));
        for case in &mut cases {
            let in_context = self.terms.and([context, *case]);
            *case = self.recurrence_of_settled(in_context);
        }
        self.terms.or(cases)
    }

    fn recurrence_of_conjunction(&mut self, conjunction: Term) -> Term {
        let conjuncts = self.terms.conjuncts(conjunction).into_iter();
        let (mut constant, mut changing): (Vec<_>, Vec<_>) =
            conjuncts.partition(|&conjunct| self.terms.is_fairness(conjunct));
        if !constant.is_empty() {
            let rest = self.terms.and(changing);
            constant.push(self.recurrence_of_settled(rest));
            return self.terms.and(constant);
        }
        let mixed = changing
            .iter()
            .position(|&conjunct| !self.terms.is_propositional(conjunct));
        match mixed {
            Some(index) if self.case_count(conjunction) <= MAX_CASES => {
                let disjunction = changing.remove(index);
                let context = self.terms.and(changing);
                self.recurrence_of_cases(context, disjunction)
            }
            _ => self.terms.infinitely_often(conjunction),
        }
    }

    /// How many cases it takes to separate the propositions in a term from the fairness in it.
    /// No number will do if other temporal operators stand between them.
    fn case_count(&mut self, term: Term) -> usize {
        if self.terms.is_propositional(term) || self.terms.is_fairness(term) {
            return 1;
        }
        if let Some(&known) = self.cases.get(&term) {
            return known;
        }
        let count = with_stack(|| {
            let node = self.terms.node(term).clone();
            let counts = node
                .operands()
                .into_iter()
                .map(|operand| self.case_count(operand));
            match node {
                Node::And(_) => counts.fold(1, usize::saturating_mul),
                Node::Or(_) => counts.fold(0, usize::saturating_add),
                _ => usize::MAX,
            }
        });
        self.cases.insert(term, count);
        count
    }
}
