//! Atomic propositions, and sets of them.

use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use crate::base::words::same_state;

/// An atomic proposition. State atoms and edge atoms share one numbering, the front end's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom(pub u32);

/// The atoms that are true of a state, of a step, or of both.
#[derive(Clone, Debug, Default, Eq)]
pub struct AtomSet {
    /// The last word is never zero, so equal sets have equal words.
    words: SmallVec<[u64; 2]>,
}

impl AtomSet {
    pub const fn new() -> Self {
        Self {
            words: SmallVec::new_const(),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    #[inline]
    pub fn clear(&mut self) {
        self.words.clear();
    }

    #[inline]
    pub fn contains(&self, atom: Atom) -> bool {
        let word = self.words.get(atom.0 as usize / 64);
        word.is_some_and(|word| word >> (atom.0 % 64) & 1 == 1)
    }

    #[inline]
    pub fn insert(&mut self, atom: Atom) {
        let index = atom.0 as usize / 64;
        while self.words.len() <= index {
            self.words.push(0);
        }
        self.words[index] |= 1 << (atom.0 % 64);
    }

    pub fn iter(&self) -> impl Iterator<Item = Atom> + '_ {
        self.words.iter().zip(0..).flat_map(|(&word, index)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            let rests = rests.take_while(|&rest| rest != 0);
            rests.map(move |rest| Atom(index * 64 + rest.trailing_zeros()))
        })
    }

    pub fn union(&self, other: &AtomSet) -> AtomSet {
        let mut both = self.clone();
        both.add_all(other);
        both
    }

    #[inline]
    pub fn add_all(&mut self, other: &AtomSet) {
        while self.words.len() < other.words.len() {
            self.words.push(0);
        }
        let pairs = self.words.iter_mut().zip(&other.words);
        pairs.for_each(|(own, other)| *own |= other);
    }
}

/// Written out, since sets are too short to be worth a call to `memcmp`.
impl PartialEq for AtomSet {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        same_state(&self.words, &other.words)
    }
}

impl Hash for AtomSet {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.words.iter().for_each(|&word| hasher.write_u64(word));
    }
}

impl FromIterator<Atom> for AtomSet {
    fn from_iter<I: IntoIterator<Item = Atom>>(atoms: I) -> Self {
        let mut set = Self::new();
        atoms.into_iter().for_each(|atom| set.insert(atom));
        set
    }
}
