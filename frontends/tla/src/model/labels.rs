//! The atoms of the fair actions whose steps are generated.

use lasso_engine::base::words::{hash_state, same_state, with_width};
use lasso_engine::model::atoms::AtomSet;
use lasso_engine::model::batch::States;

use super::plan::{FairAction, Plan};
use super::successors::Successors;
use crate::state::{Packing, differs};

/// So many that a second probe, which the processor cannot foresee, is rare.
const BUCKETS_PER_STEP: usize = 8;
/// It is the number of a source.
const NO_STEP: u32 = 0;

/// The fair actions that a piece is a part of.
#[derive(Default)]
struct Membership {
    /// Of those whose subscript is the whole state.
    enabled: AtomSet,
    taken: AtomSet,
    others: Vec<&'static FairAction>,
}

#[derive(Default)]
pub struct Labels {
    /// For each state of a [`Successors`]: the atoms of a source, or of the step to a target.
    pub atoms: Vec<AtomSet>,
    memberships: Vec<Membership>,
    /// A hash table of steps, by source and target.
    buckets: Vec<u32>,
    /// Each step that has the source and the target of an earlier one, with the first such.
    repeats: Vec<[usize; 2]>,
}

impl Labels {
    /// Leaves out the fair actions that are `abandoned`.
    pub fn assign(&mut self, plan: &Plan, abandoned: &[bool]) {
        self.memberships.clear();
        for purpose in plan.purposes {
            let mut membership = Membership::default();
            for &fair in purpose.fair.iter().filter(|&&fair| !abandoned[fair]) {
                let action = &plan.fair_actions[fair];
                if action.subscript.is_some() {
                    membership.others.push(action);
                } else {
                    membership.enabled.insert(action.enabled);
                    membership.taken.insert(action.taken);
                }
            }
            self.memberships.push(membership);
        }
    }

    pub fn clear_for(&mut self, successors: &Successors) {
        let count = successors.steps().end;
        self.atoms
            .resize(self.atoms.len().max(count), AtomSet::new());
        self.atoms[..count].iter_mut().for_each(AtomSet::clear);
    }

    /// Gives each step the `taken` atom of every fair action that can lead to its target, and its
    /// source their `enabled` atoms. The moves must have been found.
    pub fn add_fair_atoms(&mut self, successors: &Successors, packing: &Packing) {
        let states = successors.states();
        for step in successors.moves.iter().map(|&step| step as usize) {
            let (source, task) = (successors.sources[step] as usize, successors.tasks[step]);
            let Some(membership) = self.memberships.get(task as usize) else {
                continue;
            };
            self.atoms[source].add_all(&membership.enabled);
            self.atoms[step].add_all(&membership.taken);
            for action in &membership.others {
                let mut masks = action
                    .subscript
                    .iter()
                    .flatten()
                    .map(|&it| &packing.slot(it).mask);
                if masks.any(|mask| differs(mask, states.get(source), states.get(step))) {
                    self.atoms[source].insert(action.enabled);
                    self.atoms[step].insert(action.taken);
                }
            }
        }
        // `<<A>>_v` is true of a pair of states, whichever piece produced it.
        with_width(
            states.width,
            #[inline(always)]
            |width| self.find_repeats(successors, States { width, ..states }),
        );
        let gathering = self.repeats.iter().copied();
        for pair in gathering.chain(self.repeats.iter().map(|&[step, first]| [first, step])) {
            if let Ok([from, to]) = self.atoms.get_disjoint_mut(pair) {
                to.add_all(from);
            }
        }
    }

    #[inline(always)]
    fn find_repeats(&mut self, successors: &Successors, states: States<'_>) {
        let sources = &successors.sources[..];
        let size = (BUCKETS_PER_STEP * successors.moves.len()).next_power_of_two();
        self.buckets.clear();
        self.buckets.resize(size, NO_STEP);
        self.repeats.clear();
        for step in successors.moves.iter().map(|&step| step as usize) {
            let (source, target) = (sources[step], states.get(step));
            let mut place = (hash_state(target) as usize).wrapping_add(source as usize);
            loop {
                let bucket = &mut self.buckets[place & (size - 1)];
                let other = *bucket as usize;
                if *bucket == NO_STEP {
                    break *bucket = step as u32;
                }
                if sources[other] == source && same_state(states.get(other), target) {
                    break self.repeats.push([step, other]);
                }
                place = place.wrapping_add(1);
            }
        }
    }
}
