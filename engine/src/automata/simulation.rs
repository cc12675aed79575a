//! Merges equivalent states and drops implied transitions (Somenzi and Bloem, CAV 2000).
//!
//! A state simulates another if it can answer each of the other's transitions, on the same
//! letter, with at least the same marks and a target that simulates the other's target.

use biodivine_lib_bdd::Bdd;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::moves::Guard;
use super::tgba::{Arrow, Tgba, joined};
use crate::base::limits::TooLarge;

/// Simulation compares all pairs of transitions, so larger automata get only bisimulation.
const MAX_SIMULATED_TRANSITIONS: usize = 2_000;

/// A chain of states takes one round for each, so bisimulation is given up after this much work.
const MAX_REFINED_TRANSITIONS: usize = 500_000;

/// Merges states that have the same transitions into the same classes of states.
pub fn merge_bisimilar(tgba: Tgba) -> Result<Tgba, TooLarge> {
    let mut class_of = vec![0; tgba.states.len()];
    let mut class_count = 1;
    for _ in 0..MAX_REFINED_TRANSITIONS / tgba.size().1.max(1) {
        let mut signatures: IndexSet<(usize, Vec<Arrow>), FxBuildHasher> = IndexSet::default();
        let mut refined = Vec::new();
        let mut members = Vec::new();
        for (state, arrows) in tgba.states.iter().enumerate() {
            let signature = (class_of[state], joined(arrows, |target| class_of[target])?);
            let (class, is_new) = signatures.insert_full(signature);
            refined.push(class);
            members.extend(is_new.then_some(state));
        }
        if members.len() == class_count || members.len() == tgba.states.len() {
            return tgba.quotient(&Vec::from_iter(refined.iter().map(|&class| members[class])));
        }
        (class_of, class_count) = (refined, members.len());
    }
    Ok(tgba)
}

pub fn reduce_by_simulation(tgba: Tgba) -> Result<Tgba, TooLarge> {
    let mut tgba = merge_bisimilar(tgba)?;
    if tgba.size().1 > MAX_SIMULATED_TRANSITIONS {
        return Ok(tgba);
    }
    let simulation = Simulation::greatest(&tgba)?;
    let representative = (0..tgba.states.len()).map(|state| {
        let equivalent = |&other: &usize| simulation.0[state][other] && simulation.0[other][state];
        (0..state).find(equivalent).unwrap_or(state)
    });
    let representative: Vec<usize> = representative.collect();
    for arrows in &mut tgba.states {
        // Once joined, no two arrows answer each other, so the best of them keep their letters.
        let distinct = joined(arrows, |target| representative[target])?;
        arrows.clone_from(&distinct);
        for (index, arrow) in arrows.iter_mut().enumerate() {
            let others = distinct[..index].iter().chain(&distinct[index + 1..]);
            arrow.guard = simulation.unanswered(arrow, others)?;
        }
    }
    tgba.quotient(&representative)
}

/// Entry `[weak][strong]` says whether `strong` simulates `weak`.
struct Simulation(Vec<Vec<bool>>);

impl Simulation {
    fn greatest(tgba: &Tgba) -> Result<Self, TooLarge> {
        let count = tgba.states.len();
        let mut simulation = Self(vec![vec![true; count]; count]);
        let mut shrunk = true;
        while std::mem::take(&mut shrunk) {
            // Targets tend to have higher numbers, so this order needs fewer rounds.
            for (weak, arrows) in tgba.states.iter().enumerate().rev() {
                for (strong, answers) in tgba.states.iter().enumerate().rev() {
                    let is_open = weak != strong && simulation.0[weak][strong];
                    if is_open && !simulation.answers_all(arrows, answers)? {
                        simulation.0[weak][strong] = false;
                        shrunk = true;
                    }
                }
            }
        }
        Ok(simulation)
    }

    fn answers_all(&self, arrows: &[Arrow], answers: &[Arrow]) -> Result<bool, TooLarge> {
        for arrow in arrows {
            if !self.unanswered(arrow, answers.iter())?.is_false() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The arrow's letters on which none of the `answers` is at least as good.
    fn unanswered<'a>(
        &self,
        arrow: &Arrow,
        answers: impl Iterator<Item = &'a Arrow>,
    ) -> Result<Bdd, TooLarge> {
        let mut letters = arrow.guard.clone();
        for answer in answers {
            if self.0[arrow.target][answer.target] && arrow.marks.is_subset(&answer.marks) {
                letters = letters.without(&answer.guard)?;
                if letters.is_false() {
                    break;
                }
            }
        }
        Ok(letters)
    }
}
