//! The very weak alternating automaton of a term, and the moves of a set of its states.
//!
//! A set of obligations is a state of the generalised Büchi automaton. A run is accepting if it
//! postpones no obligation for ever, unless one of that obligation's excuses holds. The same code
//! expands a set for all letters at once and for a single letter.
//!
//! Gastin and Oddoux, CAV 2001; Babiak et al., TACAS 2012.

use std::rc::Rc;

use bit_set::BitSet;
use rustc_hash::FxHashMap;

use super::moves::{Effort, Guard, Move, Remainder, conjoin, minimal};
use super::obligations::{Obligation, Obligations};
use crate::base::limits::TooLarge;
use crate::ltl::{Node, Term, Terms, with_stack};
use crate::model::atoms::Atom;

/// The letters under consideration.
pub trait Alphabet {
    type Guard: Guard;
    fn constant(&self, value: bool) -> Self::Guard;
    fn literal(&self, atom: Atom, value: bool) -> Self::Guard;
}

type Moves<A> = Rc<[Move<<A as Alphabet>::Guard>]>;

/// An alphabet, and the moves that terms have been found to have on it.
pub struct Reading<A: Alphabet> {
    pub alphabet: A,
    guards: FxHashMap<Term, A::Guard>,
    moves: FxHashMap<Term, Moves<A>>,
}

impl<A: Alphabet> Reading<A> {
    pub fn new(alphabet: A) -> Self {
        Self {
            alphabet,
            guards: FxHashMap::default(),
            moves: FxHashMap::default(),
        }
    }

    /// The letters that satisfy a propositional term.
    pub fn guard(&mut self, terms: &Terms, term: Term) -> Result<A::Guard, TooLarge> {
        let (operands, is_conjunction) = match *terms.node(term) {
            Node::Literal(atom, value) => return Ok(self.alphabet.literal(atom, value)),
            Node::And(ref operands) => (operands, true),
            Node::Or(ref operands) => (operands, false),
            _ => return Ok(self.alphabet.constant(term == Term::TRUE)),
        };
        if let Some(known) = self.guards.get(&term) {
            return Ok(known.clone());
        }
        let mut guard = self.alphabet.constant(is_conjunction);
        for &operand in operands {
            let operand = with_stack(|| self.guard(terms, operand))?;
            guard = if is_conjunction {
                guard.both(&operand)?
            } else {
                guard.either(&operand)?
            };
        }
        self.guards.insert(term, guard.clone());
        Ok(guard)
    }

    fn unguarded(&self, remainder: Remainder) -> Vec<Move<A::Guard>> {
        vec![Move {
            guard: self.alphabet.constant(true),
            remainder,
        }]
    }
}

pub struct Alternating<'a> {
    terms: &'a Terms,
    /// Whether fairness conditions ride along as excuses, or are expanded like any other term.
    riding: bool,
    pub obligations: Obligations,
    pub effort: Effort,
}

impl<'a> Alternating<'a> {
    pub fn new(terms: &'a Terms, riding: bool) -> Self {
        Self {
            terms,
            riding,
            obligations: Obligations::default(),
            effort: Effort::default(),
        }
    }

    pub fn state_of(&mut self, term: Term) -> BitSet {
        self.obligations.closure(self.terms, term)
    }

    /// The minimal ways to meet all of a state's obligations.
    pub fn expand<A: Alphabet>(
        &mut self,
        state: &BitSet,
        reading: &mut Reading<A>,
    ) -> Result<Vec<Move<A::Guard>>, TooLarge> {
        let mut factors = Vec::new();
        for number in &self.obligations.roots(self.terms, state) {
            let Obligation { term, excuses } = self.obligations.get(number).clone();
            let moves = self.moves(term, reading)?;
            factors.push(self.excuse(moves, &excuses, reading)?);
        }
        self.conjoin_all(factors, reading)
    }

    fn conjoin_all<A: Alphabet>(
        &mut self,
        mut factors: Vec<Moves<A>>,
        reading: &Reading<A>,
    ) -> Result<Vec<Move<A::Guard>>, TooLarge> {
        // What leaves no choice comes first, since it may rule out or dominate later choices.
        factors.sort_by_key(|factor| factor.len());
        let mut product = reading.unguarded(Remainder::default());
        for factor in factors {
            product = conjoin(&product, &factor, &mut self.effort)?;
        }
        Ok(product)
    }

    fn moves<A: Alphabet>(
        &mut self,
        term: Term,
        reading: &mut Reading<A>,
    ) -> Result<Moves<A>, TooLarge> {
        if let Some(known) = reading.moves.get(&term) {
            return Ok(known.clone());
        }
        let moves = with_stack(|| self.find_moves(term, reading))?;
        reading.moves.insert(term, moves.clone());
        Ok(moves)
    }

    fn find_moves<A: Alphabet>(
        &mut self,
        term: Term,
        reading: &mut Reading<A>,
    ) -> Result<Moves<A>, TooLarge> {
        let terms = self.terms;
        if terms.is_propositional(term) {
            let only = Move {
                guard: reading.guard(terms, term)?,
                remainder: Remainder::default(),
            };
            return Ok(Some(only)
                .into_iter()
                .filter(|only| !only.guard.is_empty())
                .collect());
        }
        if self.rides(term) {
            return self.excuse(Rc::new([]), &[term], reading);
        }
        let moves = match *terms.node(term) {
            Node::And(ref operands) => self.conjunction(operands, reading)?,
            Node::Or(ref operands) => {
                let (excuses, operands): (Vec<Term>, Vec<Term>) =
                    operands.iter().partition(|&&operand| self.rides(operand));
                let moves = self.disjunction(&operands, reading)?;
                return self.excuse(moves.into(), &excuses, reading);
            }
            Node::Next(operand) => reading.unguarded(Remainder {
                next: self.state_of(operand),
                ..Remainder::default()
            }),
            Node::Until(left, right) => {
                let postponed = BitSet::from_iter([self.obligations.number(term, &[])]);
                let wait = reading.unguarded(Remainder {
                    next: self.state_of(term),
                    postponed,
                });
                let mut moves = conjoin(&self.moves(left, reading)?, &wait, &mut self.effort)?;
                moves.extend_from_slice(&self.moves(right, reading)?);
                minimal(moves, &mut self.effort)?
            }
            Node::Release(left, right) => {
                let stay = Remainder {
                    next: self.state_of(term),
                    ..Remainder::default()
                };
                let mut stay_or_end = reading.unguarded(stay);
                stay_or_end.extend_from_slice(&self.moves(left, reading)?);
                conjoin(&self.moves(right, reading)?, &stay_or_end, &mut self.effort)?
            }
            Node::Constant(_) | Node::Literal(..) => unreachable!("these are propositional"),
        };
        Ok(moves.into())
    }

    fn rides(&self, term: Term) -> bool {
        self.riding && self.terms.is_condition(term)
    }

    /// Propositions come first: on a single letter they often settle the matter.
    fn propositions_first(&self, operands: &[Term]) -> Vec<Term> {
        let mut operands = operands.to_vec();
        operands.sort_by_key(|&operand| !self.terms.is_propositional(operand));
        operands
    }

    fn conjunction<A: Alphabet>(
        &mut self,
        operands: &[Term],
        reading: &mut Reading<A>,
    ) -> Result<Vec<Move<A::Guard>>, TooLarge> {
        let mut factors = Vec::new();
        for operand in self.propositions_first(operands) {
            let moves = self.moves(operand, reading)?;
            if moves.is_empty() {
                return Ok(Vec::new());
            }
            factors.push(moves);
        }
        self.conjoin_all(factors, reading)
    }

    fn disjunction<A: Alphabet>(
        &mut self,
        operands: &[Term],
        reading: &mut Reading<A>,
    ) -> Result<Vec<Move<A::Guard>>, TooLarge> {
        let mut choices = Vec::new();
        for operand in self.propositions_first(operands) {
            let moves = self.moves(operand, reading)?;
            choices.extend_from_slice(&moves);
            if moves
                .iter()
                .any(|choice| choice.guard.is_everything() && choice.remainder.is_empty())
            {
                break;
            }
        }
        minimal(choices, &mut self.effort)
    }

    /// The moves of `ψ ∨ excuses`, given those of `ψ`: follow `ψ` as long as it can move, and
    /// only then fall back on the excuses. No prefix affects them, so waiting loses nothing.
    fn excuse<A: Alphabet>(
        &mut self,
        moves: Moves<A>,
        excuses: &[Term],
        reading: &Reading<A>,
    ) -> Result<Moves<A>, TooLarge> {
        if excuses.is_empty() {
            return Ok(moves);
        }
        let mut stuck = reading.alphabet.constant(true);
        let mut excused = Vec::new();
        for Move { guard, remainder } in moves.iter() {
            stuck = stuck.without(guard)?;
            let next = self.obligations.excused(&remainder.next, excuses);
            let postponed = self.obligations.excused(&remainder.postponed, excuses);
            excused.push(Move {
                guard: guard.clone(),
                remainder: Remainder { next, postponed },
            });
        }
        if !stuck.is_empty() {
            let next = BitSet::from_iter([self.obligations.number(Term::FALSE, excuses)]);
            excused.push(Move {
                guard: stuck,
                remainder: Remainder {
                    postponed: next.clone(),
                    next,
                },
            });
        }
        Ok(minimal(excused, &mut self.effort)?.into())
    }
}
