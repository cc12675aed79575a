//! The states of a random walk, in order. Each follows the one before.

use std::ops::Range;

use super::tree::Keyed;
use crate::base::words::{Word, trimmed};
use crate::graph::StateId;
use crate::verdict::replay::Visited;

#[derive(Default)]
pub(super) struct Walk {
    words: Vec<Word>,
    /// Where each state is among the words, and its key.
    places: Vec<[Range<usize>; 2]>,
}

impl Walk {
    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn last(&self) -> StateId {
        StateId(self.len() as u32 - 1)
    }

    #[inline]
    pub fn push(&mut self, Keyed { state, key }: Keyed<'_>) {
        let mut append = |words: &[Word]| {
            self.words.extend_from_slice(words);
            self.words.len() - words.len()..self.words.len()
        };
        let state = append(state);
        let key = key.map_or(state.clone(), append);
        self.places.push([state, key]);
    }

    /// Of the states at these positions.
    pub fn only(&self, positions: impl Iterator<Item = usize>) -> Self {
        let mut part = Self::default();
        for id in positions.map(|position| StateId(position as u32)) {
            let (state, key) = (self.state(id), Some(self.key(id)));
            part.push(Keyed { state, key });
        }
        part
    }
}

impl Visited for Walk {
    fn state(&self, state: StateId) -> &[Word] {
        &self.words[self.places[state.0 as usize][0].clone()]
    }

    fn key(&self, state: StateId) -> &[Word] {
        trimmed(&self.words[self.places[state.0 as usize][1].clone()])
    }

    fn parent(&self, state: StateId) -> Option<StateId> {
        state.0.checked_sub(1).map(StateId)
    }
}
