//! Many states at once, for a model that can share work among them.

use std::ops::Range;

use super::atoms::AtomSet;
use super::{ActionId, Sink, Step};
use crate::base::words::Word;

/// How many states a search offers at once.
pub const BATCH_STATES: usize = 64;

/// States side by side, each padded with zeros.
#[derive(Clone, Copy)]
pub struct States<'a> {
    pub words: &'a [Word],
    /// Never zero.
    pub width: usize,
}

impl<'a> States<'a> {
    #[inline(always)]
    pub fn get(&self, index: usize) -> &'a [Word] {
        &self.words[index * self.width..][..self.width]
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &'a [Word]> + use<'a> {
        self.words.chunks_exact(self.width)
    }
}

/// All that a model says about each state of a batch.
pub struct Expanded<'a> {
    /// For each state: where its steps end, and how many more it has withheld.
    pub ends: &'a [u32],
    pub withheld: &'a [u32],
    /// For each step, its place in the next three lists.
    pub steps: &'a [u32],
    pub targets: States<'a>,
    pub actions: &'a [ActionId],
    /// The states' own come first. Empty if no state stutters and no atom is true.
    pub atoms: &'a [AtomSet],
    /// If the model has keys: for each step, where its key is among the words.
    pub keys: &'a [Range<usize>],
    pub key_words: &'a [Word],
}

impl Expanded<'_> {
    /// Sends what [`super::Model::expand`] would for one of the states.
    #[inline]
    pub fn send(&self, state: usize, sink: &mut impl Sink) {
        let start = state
            .checked_sub(1)
            .map_or(0, |previous| self.ends[previous]);
        let no_atoms = AtomSet::new();
        for step in start as usize..self.ends[state] as usize {
            let place = self.steps[step] as usize;
            sink.step(Step {
                target: self.targets.get(place),
                key: self.keys.get(step).map(|it| &self.key_words[it.clone()]),
                action: self.actions[place],
                atoms: self.atoms.get(place).unwrap_or(&no_atoms),
            });
        }
        sink.withheld(self.withheld[state].into());
        if let Some(atoms) = self.atoms.get(state) {
            sink.label(atoms);
            sink.stutter();
        }
    }
}
