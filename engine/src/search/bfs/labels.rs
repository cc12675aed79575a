//! Labels under numbers of a chunk's own, so that workers share nothing while they generate.

use crate::base::words::hash_state;
use crate::graph::{LabelId, Labels};
use crate::model::atoms::{AtomSet, LowWords};

const RECENT_LABELS: usize = 1 << 8;

#[derive(Default)]
pub struct LocalLabels {
    local: Labels,
    pub global: Vec<LabelId>,
    /// Each in the place that it hashes to. Empty until it is needed.
    recent: Vec<(LowWords, LabelId)>,
}

impl LocalLabels {
    #[inline(always)]
    pub fn intern(&mut self, atoms: &AtomSet) -> LabelId {
        let Some(words) = atoms.as_low_words() else {
            return self.local.intern(atoms);
        };
        let place = hash_state(&words) as usize % RECENT_LABELS;
        match self.recent.get(place) {
            Some(&(known, label)) if known == words => label,
            _ => self.remember(atoms, words, place),
        }
    }

    #[inline(never)]
    fn remember(&mut self, atoms: &AtomSet, words: LowWords, place: usize) -> LabelId {
        let label = self.local.intern(atoms);
        self.recent.resize(RECENT_LABELS, ([0; _], LabelId::EMPTY));
        self.recent[place] = (words, label);
        label
    }

    pub fn publish(&mut self, shared: &mut Labels) {
        for index in self.global.len()..self.local.iter().len() {
            self.global
                .push(shared.intern(self.local.get(LabelId(index as u32))));
        }
    }
}
