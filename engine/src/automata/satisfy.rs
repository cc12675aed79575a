//! Finds a word that satisfies a formula.
//!
//! Hoisted `□◇l` stay out of the automaton here too. Any letter may be chosen, so a transition
//! serves `l` if one of its letters does, and a cycle may take it once for each `l`.
//!
//! A specification of many requirements has too large an automaton, but is seldom hard. Part of
//! the automaton often has a word, and a few of the requirements often contradict each other.

use super::alternating::Reading;
use super::letter_sets::AllLetters;
use super::moves::Guard;
use super::tgba::Arrow;
use super::translate::expand;
use crate::base::limits::{Limit, TooLarge};
use crate::graph::condition::Condition;
use crate::graph::fair_cycle::find_accepting;
use crate::graph::paths::{Hop, accepted_cycle, stem_to};
use crate::graph::shorten::shorten;
use crate::ltl::fairness::{Hoisted, combinations, hoist};
use crate::ltl::{Formula, Term, Terms, holds_on};
use crate::model::atoms::AtomSet;

/// How many moves are kept for each state in the attempts on part of an automaton.
const BEAMS: [usize; 3] = [2, 16, 64];

/// How many conjuncts are tried together in the search for a contradiction.
const MAX_SUSPECTS: usize = 32;

/// The letters of `stem`, then those of `cycle` for ever.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    pub stem: Vec<AtomSet>,
    /// Never empty.
    pub cycle: Vec<AtomSet>,
}

impl Word {
    fn satisfies(&self, formula: &Formula) -> bool {
        holds_on(
            formula,
            &[&self.stem[..], &self.cycle[..]].concat(),
            self.stem.len(),
        )
    }
}

type Outcome = Result<Option<Word>, TooLarge>;

/// A word on which the formula has been evaluated and is true, if there is any.
pub fn satisfying_word(formula: &Formula) -> Result<Option<Word>, TooLarge> {
    let mut terms = Terms::default();
    let term = terms.add_formula(formula)?;
    let letters = AllLetters::new(terms.atoms(term))?;
    for disjunct in terms.disjuncts(term) {
        let word = exactly(&mut terms, disjunct, &letters).or_else(|too_large| {
            let in_part = |beam| word_for(&terms, Hoisted::nothing(disjunct), &letters, Some(beam));
            match BEAMS
                .into_iter()
                .map_while(|beam| in_part(beam).ok())
                .flatten()
                .next()
            {
                Some(word) => Ok(Some(word)),
                None => by_conjuncts(&mut terms, disjunct, &letters).unwrap_or(Err(too_large)),
            }
        })?;
        if let Some(word) = word {
            assert!(word.satisfies(formula), "a witness failed its replay");
            return Ok(Some(word));
        }
    }
    Ok(None)
}

fn exactly(terms: &mut Terms, term: Term, letters: &AllLetters) -> Outcome {
    let hoisted = hoist(terms, term);
    let cases = combinations(terms, hoisted)?.into_iter();
    cases
        .filter_map(|case| word_for(terms, case, letters, None).transpose())
        .next()
        .transpose()
}

/// Satisfies a few conjuncts, and adds one that the word violates, until there is no word or no
/// such conjunct. The last comes first, since in `assumptions → claim` that is the claim.
fn by_conjuncts(terms: &mut Terms, term: Term, letters: &AllLetters) -> Option<Outcome> {
    let conjuncts = terms.conjuncts(term);
    let mut suspects = *conjuncts.last().filter(|_| conjuncts.len() > 1)?;
    for _ in 0..MAX_SUSPECTS {
        let word = match exactly(terms, suspects, letters) {
            Ok(Some(word)) => word,
            unsatisfiable_or_too_large => return Some(unsatisfiable_or_too_large),
        };
        match conjuncts
            .iter()
            .rfind(|&&conjunct| !word.satisfies(&terms.to_formula(conjunct)))
        {
            Some(&violated) => suspects = terms.and([suspects, violated]),
            None => return Some(Ok(Some(word))),
        }
    }
    None
}

/// The case's condition is a conjunction of `□◇l`.
fn word_for(terms: &Terms, case: Hoisted, letters: &AllLetters, beam: Option<usize>) -> Outcome {
    let mut tgba = expand(terms, case.kept, letters, beam)?;
    let recurrences = terms.conjuncts(case.condition);
    Limit::Transitions.admit(tgba.size().1.saturating_mul(recurrences.len()))?;
    let plain = tgba.states.clone();
    let mut reading = Reading::new(letters);
    for recurrence in recurrences {
        let predicate = terms
            .as_recurrence(recurrence)
            .expect("regions have been latched");
        let serving = reading.guard(terms, predicate)?;
        for (arrows, plain) in tgba.states.iter_mut().zip(&plain) {
            for arrow in plain {
                let mut copy = Arrow {
                    guard: arrow.guard.both(&serving)?,
                    ..arrow.clone()
                };
                copy.marks.insert(tgba.mark_count);
                arrows.extend(Some(copy).filter(|copy| !copy.guard.is_false()));
            }
        }
        tgba.mark_count += 1;
    }

    let graph = tgba.marked_graph();
    let condition = Condition::all_often(0..tgba.mark_count);
    let states = Vec::from_iter(0..tgba.states.len() as u32);
    let Some(component) = find_accepting(&graph, &states, &condition)? else {
        return Ok(None);
    };
    let (stem, entry) = stem_to(&graph, &[0], &component);
    let cycle = accepted_cycle(&graph, &component, &condition, entry);
    let arrows: Vec<&Arrow> = tgba.states.iter().flatten().collect();
    let letter = |hop: Hop| {
        letters
            .example(&arrows[hop.edge].guard)
            .expect("no guard is empty")
    };
    let spell = |hops: Vec<Hop>| hops.into_iter().map(letter).collect();
    let mut word = Word {
        stem: spell(stem),
        cycle: spell(cycle),
    };
    shorten(&mut word.stem, &mut word.cycle);
    Ok(Some(word))
}
