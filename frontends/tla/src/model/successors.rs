//! The steps out of one state, with the atoms of the fair actions that take them.

use lasso_engine::atoms::AtomSet;
use lasso_engine::model::{ActionId, Word, trimmed};

use super::plan::Plan;
use crate::state::{Packing, Patch, differs};

/// Up to this many steps, equal targets are found by comparing all pairs.
const FEW_STEPS: usize = 24;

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
    words: Vec<Word>,
    pub list: Vec<Successor>,
    /// For each successor, once [`Successors::label`] has run.
    pub atoms: Vec<AtomSet>,
    order: Vec<usize>,
}

impl Successors {
    #[inline]
    pub fn clear(&mut self) {
        self.words.clear();
        self.list.clear();
    }

    #[inline]
    pub fn words(&self, successor: Successor) -> &[Word] {
        &self.words[successor.start as usize..successor.end as usize]
    }

    /// Adds a successor of `source` for each step in `patches`, as trimmed words.
    #[inline]
    pub fn push(
        &mut self,
        source: &[Word],
        patches: &[Patch],
        width: usize,
        task: usize,
        action: ActionId,
    ) {
        let width = width.max(1);
        for step in patches.split_inclusive(|patch| patch.ends_step) {
            let start = self.words.len();
            self.words
                .extend((0..width).map(|index| source.get(index).copied().unwrap_or(0)));
            let target = &mut self.words[start..];
            for patch in step {
                let word = &mut target[patch.word as usize];
                *word = *word & patch.keep | patch.set;
            }
            let end = start + trimmed(target).len();
            self.list.push(Successor {
                start: start as u32,
                end: end as u32,
                task: task as u32,
                action,
            });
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
        self.atoms
            .resize(self.atoms.len().max(self.list.len()), AtomSet::new());
        self.atoms[..self.list.len()]
            .iter_mut()
            .for_each(AtomSet::clear);
        let mut is_any_labelled = false;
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
                    None => !is_same(source, target),
                    Some(slots) => slots
                        .iter()
                        .any(|&slot| differs(&packing.slot(slot).mask, source, target)),
                };
                if changes {
                    state_atoms.insert(action.enabled);
                    self.atoms[index].insert(action.taken);
                    is_any_labelled = true;
                }
            }
        }
        if is_any_labelled {
            self.share_atoms_among_equal_targets();
        }
    }

    /// `<<A>>_v` is true of a pair of states, whichever piece produced it.
    fn share_atoms_among_equal_targets(&mut self) {
        let count = self.list.len();
        if count <= FEW_STEPS {
            for later in 1..count {
                for earlier in 0..later {
                    self.share_if_equal(earlier, later);
                }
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

    #[inline]
    fn share_if_equal(&mut self, one: usize, other: usize) {
        if is_same(self.words(self.list[one]), self.words(self.list[other])) {
            let both = self.atoms[one].union(&self.atoms[other]);
            self.atoms[one] = both.clone();
            self.atoms[other] = both;
        }
    }
}

/// For trimmed states, which are too short to be worth a call to `memcmp`.
#[inline]
pub fn is_same(left: &[Word], right: &[Word]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(left, right)| left == right)
}
