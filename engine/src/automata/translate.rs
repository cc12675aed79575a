//! Builds the whole automaton of a formula, and simplifies it to a fixed point.

use bit_set::BitSet;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::alternating::{Alternating, Reading};
use super::degeneralise::degeneralise;
use super::letter_sets::AllLetters;
use super::prune::{Transient, prune};
use super::simulation::{merge_bisimilar, reduce_by_simulation};
use super::tgba::{Arrow, Automaton, Tgba};
use crate::base::limits::{Limit, TooLarge};
use crate::ltl::fairness::normalise;
use crate::ltl::{Formula, Term, Terms, simplify};

const BEAM_TRANSITIONS: usize = 1_000;

/// An automaton that accepts exactly the words which satisfy the formula.
pub fn translate(formula: &Formula) -> Result<Automaton, TooLarge> {
    let (tgba, letters) = smallest(formula)?;
    tgba.with_cubes(&letters)
}

/// Like [`translate`], with one mark, which is on all of a state's transitions or on none.
pub fn translate_to_buchi(formula: &Formula) -> Result<Automaton, TooLarge> {
    let (tgba, letters) = smallest(formula)?;
    merge_bisimilar(degeneralise(&tgba)?)?.with_cubes(&letters)
}

/// The fair normal form mostly makes the automaton smaller, but not always, so both are tried.
fn smallest(formula: &Formula) -> Result<(Tgba, AllLetters), TooLarge> {
    let mut terms = Terms::default();
    let term = terms.add_formula(formula)?;
    let plain = simplify(&mut terms, term);
    let normal = normalise(&mut terms, plain);
    let normal = simplify(&mut terms, normal);
    let letters = AllLetters::new(terms.atoms(plain))?;
    let automaton = |term| simplified(expand(&terms, term, &letters, None)?);
    let mut results = vec![automaton(normal)];
    if plain != normal {
        results.push(automaton(plain));
    }
    let best = results
        .into_iter()
        .min_by_key(|result| (result.is_err(), result.as_ref().ok().map(Tgba::size)));
    Ok((best.expect("there is a first result")?, letters))
}

/// Every state that can be reached. There is a mark for each obligation that is ever postponed,
/// carried by the transitions that do not postpone it.
///
/// With a `beam`, only part of the automaton: that many moves from each of the first few states.
pub fn expand(
    terms: &Terms,
    term: Term,
    letters: &AllLetters,
    beam: Option<usize>,
) -> Result<Tgba, TooLarge> {
    let mut alternating = Alternating::new(terms, false);
    alternating.effort.beam = beam;
    let mut reading = Reading::new(letters);
    let mut sets: IndexSet<BitSet, FxBuildHasher> = IndexSet::default();
    sets.insert(alternating.state_of(term));
    let mut expansions = Vec::new();
    let mut ever_postponed = BitSet::new();
    let mut transition_count = 0;
    while let Some(set) = sets.get_index(expansions.len()) {
        let moves = match beam {
            Some(_) if transition_count > BEAM_TRANSITIONS => Vec::new(),
            Some(_) => alternating.expand(set, &mut reading).unwrap_or_default(),
            None => alternating.expand(set, &mut reading)?,
        };
        transition_count += moves.len();
        Limit::Transitions.admit(transition_count)?;
        for choice in &moves {
            ever_postponed.union_with(&choice.remainder.postponed);
            sets.insert(choice.remainder.next.clone());
        }
        expansions.push(moves);
    }
    let states = expansions.into_iter().map(|moves| {
        let arrows = moves.into_iter().map(|choice| {
            let marks = ever_postponed.iter().enumerate();
            let marks = marks.filter(|&(_, due)| !choice.remainder.postponed.contains(due));
            Arrow {
                target: sets
                    .get_index_of(&choice.remainder.next)
                    .expect("inserted above"),
                marks: marks.map(|(mark, _)| mark).collect(),
                guard: choice.guard,
            }
        });
        arrows.collect()
    });
    Ok(Tgba {
        mark_count: ever_postponed.count(),
        states: states.collect(),
    })
}

/// Marks off cycles do not affect the language, but they decide which states look alike, so
/// each way to set them gets its turn.
fn simplified(tgba: Tgba) -> Result<Tgba, TooLarge> {
    let mut best = prune(reduce_by_simulation(tgba)?, Transient::Unmarked)?;
    loop {
        let mut tgba = reduce_by_simulation(best.clone())?;
        for transient in [Transient::Marked, Transient::LikeTarget] {
            tgba = reduce_by_simulation(prune(tgba, transient)?)?;
        }
        let tgba = prune(tgba, Transient::Unmarked)?;
        if tgba.size() >= best.size() {
            return Ok(best);
        }
        best = tgba;
    }
}
