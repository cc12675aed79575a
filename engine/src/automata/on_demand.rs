//! A term's automaton, built only for the states and letters that a model leads it to.

use bit_set::BitSet;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::alternating::{Alphabet, Alternating, Reading};
use super::obligations::Obligation;
use crate::base::limits::{Limit, TooLarge};
use crate::ltl::{Formula, Node, Term, Terms};
use crate::model::atoms::{Atom, AtomSet};

/// An expansion this cheap does not count towards [`Limit::Effort`]: a large model may need many.
const FREE_EFFORT: usize = 1 << 12;

impl Alphabet for &AtomSet {
    type Guard = bool;

    fn constant(&self, value: bool) -> bool {
        value
    }

    fn literal(&self, atom: Atom, value: bool) -> bool {
        self.contains(atom) == value
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Transition {
    pub target: u32,
    /// An index into [`OnDemand::postponed_sets`].
    pub postponed: u32,
}

/// State 0 is the initial one.
pub struct OnDemand<'a> {
    terms: &'a Terms,
    alternating: Alternating<'a>,
    atoms: Vec<Atom>,
    /// The terms beneath a release: only these can be demanded again and again.
    recurring: FxHashSet<Term>,
    states: IndexSet<BitSet, FxBuildHasher>,
    postponed_sets: IndexSet<BitSet, FxBuildHasher>,
    transitions: FxHashMap<(u32, AtomSet), Vec<Transition>>,
}

impl<'a> OnDemand<'a> {
    pub fn new(terms: &'a Terms, term: Term, riding: bool) -> Self {
        let mut alternating = Alternating::new(terms, riding);
        let mut releases = terms.subterms([term]);
        releases.retain(|&subterm| matches!(terms.node(subterm), Node::Release(..)));
        Self {
            terms,
            atoms: terms.atoms(term),
            recurring: terms.subterms(releases).into_iter().collect(),
            states: IndexSet::from_iter([alternating.state_of(term)]),
            alternating,
            postponed_sets: IndexSet::default(),
            transitions: FxHashMap::default(),
        }
    }

    /// The atoms that transitions depend on.
    pub fn atoms(&self) -> &[Atom] {
        &self.atoms
    }

    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    /// The transitions on the letter in which `is_true` says which atoms are.
    pub fn transitions(
        &mut self,
        state: u32,
        is_true: impl Fn(Atom) -> bool,
    ) -> Result<&[Transition], TooLarge> {
        let key = (
            state,
            self.atoms
                .iter()
                .copied()
                .filter(|&atom| is_true(atom))
                .collect(),
        );
        if !self.transitions.contains_key(&key) {
            let transitions = self.expand(state, &key.1)?;
            self.transitions.insert(key.clone(), transitions);
        }
        Ok(&self.transitions[&key])
    }

    fn expand(&mut self, state: u32, letter: &AtomSet) -> Result<Vec<Transition>, TooLarge> {
        let state = &self.states[state as usize];
        let moves = self.alternating.expand(state, &mut Reading::new(letter))?;
        self.alternating.effort.refund(FREE_EFFORT);
        let transitions = moves.into_iter().map(|choice| Transition {
            target: self.states.insert_full(choice.remainder.next).0 as u32,
            postponed: self
                .postponed_sets
                .insert_full(choice.remainder.postponed)
                .0 as u32,
        });
        let transitions = transitions.collect();
        Limit::AutomatonStates.admit(self.states.len())?;
        Ok(transitions)
    }

    /// False if no accepting cycle passes through the state. An obligation that nothing demands
    /// again is either met, which leaves the cycle, or postponed for ever.
    pub fn may_accept(&self, state: u32) -> bool {
        self.obligations(state).all(|obligation| {
            self.recurring.contains(&obligation.term) || !obligation.excuses.is_empty()
        })
    }

    fn obligations(&self, state: u32) -> impl Iterator<Item = &Obligation> {
        self.states[state as usize]
            .iter()
            .map(|number| self.alternating.obligations.get(number))
    }

    /// The sets of obligations that transitions have postponed.
    pub fn postponed_sets(&self) -> impl Iterator<Item = &BitSet> {
        self.postponed_sets.iter()
    }

    /// The conditions under any of which an obligation may be postponed for ever.
    pub fn excuses(&self, obligation: usize) -> &[Term] {
        &self.alternating.obligations.get(obligation).excuses
    }

    /// What a state demands of the rest of the word.
    pub fn meaning(&self, state: u32) -> Formula {
        Formula::and(self.obligations(state).map(|obligation| {
            let sides = [obligation.term]
                .into_iter()
                .chain(obligation.excuses.iter().copied());
            let sides = sides.filter(|&side| side != Term::FALSE);
            Formula::or(sides.map(|side| self.terms.to_formula(side)))
        }))
    }
}
