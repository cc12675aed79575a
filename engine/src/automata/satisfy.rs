//! Finds a word that satisfies a formula.
//!
//! Hoisted `□◇l` stay out of the automaton here too. Any letter may be chosen, so a transition
//! serves `l` if one of its letters does, and a cycle may take it once for each `l`.

use super::alternating::Reading;
use super::letter_sets::AllLetters;
use super::moves::Guard;
use super::tgba::Arrow;
use super::translate::expand_fully;
use crate::atoms::AtomSet;
use crate::emptiness::{Condition, find_accepting};
use crate::fairness::{Hoisted, combinations, hoist};
use crate::liveness::{Limit, TooLarge};
use crate::ltl::{Formula, Terms};
use crate::witness::{Hop, accepted_cycle, holds_on, shorten, stem_to};

/// The letters of `stem`, then those of `cycle` for ever.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    pub stem: Vec<AtomSet>,
    /// Never empty.
    pub cycle: Vec<AtomSet>,
}

/// A word on which the formula has been evaluated and is true, if there is any.
pub fn satisfying_word(formula: &Formula) -> Result<Option<Word>, TooLarge> {
    let mut terms = Terms::default();
    let term = terms.add_formula(formula)?;
    let letters = AllLetters::new(terms.atoms(term))?;
    for disjunct in terms.disjuncts(term) {
        let hoisted = hoist(&mut terms, disjunct);
        for case in combinations(&mut terms, hoisted)? {
            if let Some(word) = word_for(&terms, case, &letters)? {
                let unrolled = [&word.stem[..], &word.cycle[..]].concat();
                assert!(
                    holds_on(formula, &unrolled, word.stem.len()),
                    "a witness failed its replay"
                );
                return Ok(Some(word));
            }
        }
    }
    Ok(None)
}

/// The case's condition is a conjunction of `□◇l`.
fn word_for(terms: &Terms, case: Hoisted, letters: &AllLetters) -> Result<Option<Word>, TooLarge> {
    let mut tgba = expand_fully(terms, case.kept, letters)?;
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
