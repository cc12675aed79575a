//! Formulas in negation normal form, each stored once.
//!
//! Invariant: a term and its negation are stored side by side, after their operands. Negating is
//! therefore free, and a rule for `∧` or `U` gives the rule for `∨` or `R` by duality.

use std::ops::Not;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::model::atoms::Atom;

/// Runs one level of a recursion over terms, on a new stack if this one is nearly full.
pub fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 << 10, 1 << 20, level)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

impl Term {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn is_constant(self) -> bool {
        self <= Self::TRUE
    }
}

impl Not for Term {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(bool),
    Literal(Atom, bool),
    /// At least two operands, in ascending order, none of them a conjunction.
    And(Box<[Term]>),
    Or(Box<[Term]>),
    Next(Term),
    /// `◇b` is `true U b`.
    Until(Term, Term),
    /// `□b` is `false R b`.
    Release(Term, Term),
}

impl Node {
    fn negated(&self) -> Node {
        let negate = |operands: &[Term]| operands.iter().map(|&operand| !operand).collect();
        match *self {
            Node::Constant(value) => Node::Constant(!value),
            Node::Literal(atom, value) => Node::Literal(atom, !value),
            Node::And(ref operands) => Node::Or(negate(operands)),
            Node::Or(ref operands) => Node::And(negate(operands)),
            Node::Next(operand) => Node::Next(!operand),
            Node::Until(left, right) => Node::Release(!left, !right),
            Node::Release(left, right) => Node::Until(!left, !right),
        }
    }

    pub fn operands(&self) -> SmallVec<[Term; 4]> {
        match *self {
            Node::Constant(_) | Node::Literal(..) => SmallVec::new(),
            Node::And(ref operands) | Node::Or(ref operands) => SmallVec::from_slice(operands),
            Node::Next(operand) => smallvec![operand],
            Node::Until(left, right) | Node::Release(left, right) => smallvec![left, right],
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Class {
    propositional: bool,
    eventual: bool,
    condition: bool,
}

/// The constructors fold only constants, duplicates and plain contradictions.
#[derive(Clone, Debug)]
pub struct Terms {
    nodes: IndexSet<Node, FxBuildHasher>,
    classes: Vec<Class>,
}

impl Default for Terms {
    fn default() -> Self {
        let mut terms = Self {
            nodes: IndexSet::default(),
            classes: Vec::new(),
        };
        terms.intern(Node::Constant(false));
        terms
    }
}

impl Terms {
    pub fn node(&self, term: Term) -> &Node {
        &self.nodes[term.0 as usize]
    }

    pub fn is_propositional(&self, term: Term) -> bool {
        self.classes[term.0 as usize].propositional
    }

    /// A pure eventuality stays true when letters are put in front of the word.
    pub fn is_eventual(&self, term: Term) -> bool {
        self.classes[term.0 as usize].eventual
    }

    /// A purely universal term stays true when letters are taken off the front of the word.
    pub fn is_universal(&self, term: Term) -> bool {
        self.is_eventual(!term)
    }

    /// A fairness, also called an alternating formula, is unaffected by any finite prefix.
    pub fn is_fairness(&self, term: Term) -> bool {
        self.is_eventual(term) && self.is_universal(term)
    }

    /// Whether the term is made by `∧` and `∨` from `□◇l` and `◇□l` with propositional `l`.
    pub fn is_condition(&self, term: Term) -> bool {
        self.classes[term.0 as usize].condition
    }

    /// The `b` of `◇b`.
    pub fn as_eventually(&self, term: Term) -> Option<Term> {
        match *self.node(term) {
            Node::Until(Term::TRUE, body) => Some(body),
            _ => None,
        }
    }

    /// The `b` of `□b`.
    pub fn as_always(&self, term: Term) -> Option<Term> {
        self.as_eventually(!term).map(Term::not)
    }

    /// The `l` of `□◇l`, if it is propositional.
    pub fn as_recurrence(&self, term: Term) -> Option<Term> {
        let body = self.as_eventually(self.as_always(term)?)?;
        self.is_propositional(body).then_some(body)
    }

    pub fn conjuncts(&self, term: Term) -> Vec<Term> {
        match self.node(term) {
            Node::Constant(true) => Vec::new(),
            Node::And(operands) => operands.to_vec(),
            _ => vec![term],
        }
    }

    pub fn disjuncts(&self, term: Term) -> Vec<Term> {
        self.conjuncts(!term).into_iter().map(Term::not).collect()
    }

    /// The roots and all their subterms, each once and after its operands.
    pub fn subterms(&self, roots: impl IntoIterator<Item = Term>) -> Vec<Term> {
        let mut seen = FxHashSet::default();
        let mut pending: Vec<Term> = roots.into_iter().collect();
        while let Some(term) = pending.pop() {
            if seen.insert(term) {
                pending.extend(self.node(term).operands());
            }
        }
        let mut subterms: Vec<Term> = seen.into_iter().collect();
        subterms.sort_unstable();
        subterms
    }

    /// The atoms that occur in a term, in ascending order.
    pub fn atoms(&self, term: Term) -> Vec<Atom> {
        let atom_of = |subterm| match *self.node(subterm) {
            Node::Literal(atom, _) => Some(atom),
            _ => None,
        };
        let mut atoms: Vec<Atom> = self
            .subterms([term])
            .into_iter()
            .filter_map(atom_of)
            .collect();
        atoms.sort_unstable();
        atoms.dedup();
        atoms
    }

    pub fn atom(&mut self, atom: Atom) -> Term {
        self.intern(Node::Literal(atom, true))
    }

    pub fn and(&mut self, operands: impl IntoIterator<Item = Term>) -> Term {
        let mut flat: Vec<Term> = operands
            .into_iter()
            .flat_map(|t| self.conjuncts(t))
            .collect();
        flat.sort_unstable();
        flat.dedup();
        if flat.first() == Some(&Term::FALSE) || flat.windows(2).any(|pair| pair[0] == !pair[1]) {
            return Term::FALSE;
        }
        match flat[..] {
            [] => Term::TRUE,
            [only] => only,
            _ => self.intern(Node::And(flat.into())),
        }
    }

    pub fn or(&mut self, operands: impl IntoIterator<Item = Term>) -> Term {
        !self.and(operands.into_iter().map(Term::not))
    }

    pub fn next(&mut self, operand: Term) -> Term {
        if operand.is_constant() {
            operand
        } else {
            self.intern(Node::Next(operand))
        }
    }

    pub fn until(&mut self, left: Term, right: Term) -> Term {
        if right.is_constant() || left == Term::FALSE || left == right {
            return right;
        }
        self.intern(Node::Until(left, right))
    }

    pub fn release(&mut self, left: Term, right: Term) -> Term {
        !self.until(!left, !right)
    }

    pub fn eventually(&mut self, operand: Term) -> Term {
        self.until(Term::TRUE, operand)
    }

    pub fn always(&mut self, operand: Term) -> Term {
        !self.eventually(!operand)
    }

    pub fn infinitely_often(&mut self, operand: Term) -> Term {
        let eventually = self.eventually(operand);
        self.always(eventually)
    }

    /// The term's operator applied to other operands.
    pub fn with_operands(&mut self, term: Term, operands: &[Term]) -> Term {
        match self.node(term) {
            Node::Constant(_) | Node::Literal(..) => term,
            Node::And(_) => self.and(operands.iter().copied()),
            Node::Or(_) => self.or(operands.iter().copied()),
            Node::Next(_) => self.next(operands[0]),
            Node::Until(..) => self.until(operands[0], operands[1]),
            Node::Release(..) => self.release(operands[0], operands[1]),
        }
    }

    fn intern(&mut self, node: Node) -> Term {
        if let Some(index) = self.nodes.get_index_of(&node) {
            return Term(index as u32);
        }
        let term = Term(self.nodes.len() as u32);
        let negation = node.negated();
        self.nodes.extend([node, negation]);
        self.classes
            .extend([self.classify(term), self.classify(!term)]);
        term
    }

    fn classify(&self, term: Term) -> Class {
        let operands = self.node(term).operands();
        let all = |test: fn(&Self, Term) -> bool| operands.iter().all(|&t| test(self, t));
        match *self.node(term) {
            Node::Literal(..) => Class {
                propositional: true,
                eventual: false,
                condition: false,
            },
            Node::Constant(_) | Node::And(_) | Node::Or(_) => Class {
                propositional: all(Self::is_propositional),
                eventual: all(Self::is_eventual),
                condition: all(Self::is_condition),
            },
            Node::Next(last) | Node::Until(_, last) | Node::Release(_, last) => Class {
                propositional: false,
                eventual: self.is_eventual(last) || self.as_eventually(term).is_some(),
                condition: self
                    .as_recurrence(term)
                    .or(self.as_recurrence(!term))
                    .is_some(),
            },
        }
    }
}
