//! The steps out of one state, with the atoms of the fair actions that take them.

use lasso_engine::base::words::{Word, copy_padded, same_state, trimmed};
use lasso_engine::model::ActionId;
use lasso_engine::model::atoms::AtomSet;

use super::plan::Plan;
use crate::state::{Packing, Patch, differs};

/// Up to this many steps with atoms, each is simply compared with all the others.
const FEW_STEPS: usize = 48;

#[derive(Clone, Copy)]
pub struct Successor {
    start: u32,
    end: u32,
    /// The piece that generated it.
    pub task: u32,
    pub action: ActionId,
}

#[derive(Default)]
pub struct Successors {
    /// May go on past the last successor.
    words: Vec<Word>,
    pub list: Vec<Successor>,
    /// For each successor, once [`Successors::label`] has run.
    pub atoms: Vec<AtomSet>,
    /// The successors whose own pieces gave them atoms.
    labelled: Vec<usize>,
    order: Vec<usize>,
}

impl Successors {
    #[inline]
    pub fn clear(&mut self) {
        self.list.clear();
    }

    #[inline]
    pub fn words(&self, successor: Successor) -> &[Word] {
        trimmed(self.padded_words(successor))
    }

    #[inline(always)]
    pub fn padded_words(&self, successor: Successor) -> &[Word] {
        &self.words[successor.start as usize..successor.end as usize]
    }

    /// Adds a successor of `source` for each step in `patches`.
    #[inline(always)]
    pub fn push(
        &mut self,
        source: &[Word],
        patches: &[Patch],
        width: usize,
        task: usize,
        action: ActionId,
    ) {
        let width = width.max(1);
        let mut start = self.list.last().map_or(0, |last| last.end as usize);
        let mut patches = patches.iter();
        while patches.len() > 0 {
            let end = start + width;
            if self.words.len() < end {
                self.words.resize(2 * end, 0);
            }
            let target = &mut self.words[start..end];
            copy_padded(target, source);
            for patch in patches.by_ref() {
                let word = &mut target[patch.word as usize];
                *word = *word & patch.keep | patch.set;
                if patch.ends_step {
                    break;
                }
            }
            self.list.push(Successor {
                start: start as u32,
                end: end as u32,
                task: task as u32,
                action,
            });
            start = end;
        }
    }

    /// Gives each successor the `taken` atom of every fair action that can lead to it, and adds
    /// their `enabled` atoms to `state_atoms`. Fair actions that are `abandoned` are left out.
    pub fn label(
        &mut self,
        source: &[Word],
        plan: &Plan,
        packing: &Packing,
        abandoned: &[bool],
        state_atoms: &mut AtomSet,
    ) {
        if self.atoms.len() < self.list.len() {
            self.atoms.resize(self.list.len(), AtomSet::new());
        }
        self.atoms[..self.list.len()]
            .iter_mut()
            .for_each(AtomSet::clear);
        self.labelled.clear();
        for (index, &successor) in self.list.iter().enumerate() {
            let target = &self.words[successor.start as usize..successor.end as usize];
            let fair = plan
                .purposes
                .get(successor.task as usize)
                .map_or(&[][..], |purpose| &purpose.fair);
            for action in fair
                .iter()
                .filter(|&&fair| !abandoned[fair])
                .map(|&fair| &plan.fair_actions[fair])
            {
                let changes = match &action.subscript {
                    None => !same_state(source, target),
                    Some(slots) => slots
                        .iter()
                        .any(|&slot| differs(&packing.slot(slot).mask, source, target)),
                };
                if changes {
                    state_atoms.insert(action.enabled);
                    self.atoms[index].insert(action.taken);
                }
            }
            if !self.atoms[index].is_empty() {
                self.labelled.push(index);
            }
        }
        self.share_atoms_among_equal_targets();
    }

    /// `<<A>>_v` is true of a pair of states, whichever piece produced it.
    fn share_atoms_among_equal_targets(&mut self) {
        let count = self.list.len();
        if self.labelled.len() <= FEW_STEPS {
            for nth in 0..self.labelled.len() {
                let one = self.labelled[nth];
                (0..count).for_each(|other| self.share_if_equal(one, other));
            }
            return;
        }
        let mut order = std::mem::take(&mut self.order);
        order.clear();
        order.extend(0..count);
        order.sort_unstable_by_key(|&index| self.words(self.list[index]));
        for pair in order.windows(2).chain(order.windows(2).rev()) {
            self.share_if_equal(pair[0], pair[1]);
        }
        self.order = order;
    }

    #[inline(always)]
    fn share_if_equal(&mut self, one: usize, other: usize) {
        if same_state(
            self.padded_words(self.list[one]),
            self.padded_words(self.list[other]),
        ) && let Ok([one, other]) = self.atoms.get_disjoint_mut([one, other])
        {
            one.add_all(other);
            other.add_all(one);
        }
    }
}
