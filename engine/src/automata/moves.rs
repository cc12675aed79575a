//! The choices that an automaton has, kept minimal.
//!
//! Invariant: on no letter does a list offer two moves of which one dominates the other, that is,
//! leaves no more obligations and postpones no more eventualities (Gastin and Oddoux, CAV 2001).

use bit_set::BitSet;

use crate::base::limits::{Limit, TooLarge};

/// A set of letters. With a single letter at hand, `bool` says whether it is in the set.
pub trait Guard: Clone {
    /// What one operation on guards costs, counted in comparisons of two moves.
    fn cost(&self) -> usize;
    fn is_empty(&self) -> bool;
    fn is_everything(&self) -> bool;
    fn both(&self, other: &Self) -> Result<Self, TooLarge>;
    fn either(&self, other: &Self) -> Result<Self, TooLarge>;
    fn without(&self, other: &Self) -> Result<Self, TooLarge>;
}

impl Guard for bool {
    fn cost(&self) -> usize {
        1
    }

    fn is_empty(&self) -> bool {
        !self
    }

    fn is_everything(&self) -> bool {
        *self
    }

    fn both(&self, other: &Self) -> Result<Self, TooLarge> {
        Ok(*self && *other)
    }

    fn either(&self, other: &Self) -> Result<Self, TooLarge> {
        Ok(*self || *other)
    }

    fn without(&self, other: &Self) -> Result<Self, TooLarge> {
        Ok(*self && !other)
    }
}

/// What a move leaves to do, as sets of obligations.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Remainder {
    /// What must hold from the next letter on.
    pub next: BitSet,
    /// The eventualities that were due and have been put off.
    pub postponed: BitSet,
}

impl Remainder {
    pub fn is_empty(&self) -> bool {
        self.next.is_empty()
    }

    fn dominates(&self, other: &Self) -> bool {
        self.next.is_subset(&other.next) && self.postponed.is_subset(&other.postponed)
    }

    fn plus(&self, other: &Self) -> Self {
        let mut sum = self.clone();
        sum.next.union_with(&other.next);
        sum.postponed.union_with(&other.postponed);
        sum
    }
}

#[derive(Clone, Debug)]
pub struct Move<G> {
    pub guard: G,
    pub remainder: Remainder,
}

/// Counts the work of building one automaton, so that a hopeless one is given up early.
#[derive(Debug, Default)]
pub struct Effort {
    spent: usize,
    /// If given, only this many of the best moves are kept in any list. The automaton then
    /// accepts only some of its formula's words.
    pub beam: Option<usize>,
}

impl Effort {
    pub fn spend(&mut self, steps: usize) -> Result<(), TooLarge> {
        self.spent = self.spent.saturating_add(steps);
        Limit::Effort.admit(self.spent)
    }

    pub fn refund(&mut self, steps: usize) {
        self.spent = self.spent.saturating_sub(steps);
    }
}

/// Making a move allocates, which costs about as much as this many comparisons.
const COST_OF_A_MOVE: usize = 16;

/// The ways to make one move from each list.
pub fn conjoin<G: Guard>(
    left: &[Move<G>],
    right: &[Move<G>],
    effort: &mut Effort,
) -> Result<Vec<Move<G>>, TooLarge> {
    let mut moves = Vec::new();
    for first in left {
        for second in right {
            effort.spend(COST_OF_A_MOVE + first.guard.cost() + second.guard.cost())?;
            let guard = first.guard.both(&second.guard)?;
            if !guard.is_empty() {
                moves.push(Move {
                    guard,
                    remainder: first.remainder.plus(&second.remainder),
                });
            }
        }
        if moves.len() > 4 * Limit::Choices.size() {
            moves = minimal(moves, effort)?;
        }
    }
    minimal(moves, effort)
}

/// Merges moves of equal remainder, and takes from each the letters on which a better one exists.
pub fn minimal<G: Guard>(
    mut moves: Vec<Move<G>>,
    effort: &mut Effort,
) -> Result<Vec<Move<G>>, TooLarge> {
    moves.sort_by_cached_key(|choice| {
        (
            choice.remainder.next.count(),
            choice.remainder.postponed.count(),
        )
    });
    let mut kept: Vec<Move<G>> = Vec::new();
    'moves: for mut choice in moves {
        effort.spend(kept.len())?;
        for better in kept
            .iter_mut()
            .filter(|better| better.remainder.dominates(&choice.remainder))
        {
            effort.spend(better.guard.cost() + choice.guard.cost())?;
            if better.remainder == choice.remainder {
                better.guard = better.guard.either(&choice.guard)?;
                continue 'moves;
            }
            choice.guard = choice.guard.without(&better.guard)?;
            if choice.guard.is_empty() {
                continue 'moves;
            }
        }
        if effort.beam == Some(kept.len()) {
            break;
        }
        kept.push(choice);
        Limit::Choices.admit(kept.len())?;
    }
    Ok(kept)
}
