//! Atomic propositions, and sets of them.

use std::hash::{Hash, Hasher};

const LOW_WORDS: usize = 2;

pub(crate) type LowWords = [u64; LOW_WORDS];

/// An atomic proposition. State atoms and edge atoms share one numbering, the front end's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom(pub u32);

/// The atoms that are true of a state, of a step, or of both.
#[derive(Clone, Debug, Default, Eq)]
pub struct AtomSet {
    /// Most models have no further atoms, and their sets need no loops.
    low: LowWords,
    /// The last word is never zero, so equal sets have equal words.
    high: Vec<u64>,
}

impl AtomSet {
    pub const fn new() -> Self {
        Self {
            low: [0; _],
            high: Vec::new(),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.low == [0; _] && self.high.is_empty()
    }

    #[inline]
    pub fn clear(&mut self) {
        self.low = [0; _];
        self.high.clear();
    }

    #[inline]
    pub fn contains(&self, atom: Atom) -> bool {
        self.word(atom.0 as usize / 64) >> (atom.0 % 64) & 1 == 1
    }

    #[inline]
    pub fn insert(&mut self, atom: Atom) {
        let (index, bit) = (atom.0 as usize / 64, 1 << (atom.0 % 64));
        match index.checked_sub(LOW_WORDS) {
            None => self.low[index] |= bit,
            Some(index) => self.high_words(index + 1)[index] |= bit,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Atom> + '_ {
        let words = self.low.iter().chain(&self.high);
        words.zip(0..).flat_map(|(&word, index)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            let rests = rests.take_while(|&rest| rest != 0);
            rests.map(move |rest| Atom(index * 64 + rest.trailing_zeros()))
        })
    }

    /// `None` if it has further atoms.
    #[inline]
    pub(crate) fn as_low_words(&self) -> Option<LowWords> {
        self.high.is_empty().then_some(self.low)
    }

    /// The bits of 64 atoms.
    #[inline]
    pub(crate) fn word(&self, index: usize) -> u64 {
        let word = (self.low.get(index)).or_else(|| self.high.get(index - LOW_WORDS));
        word.copied().unwrap_or(0)
    }

    pub fn union(&self, other: &AtomSet) -> AtomSet {
        let mut both = self.clone();
        both.add_all(other);
        both
    }

    #[inline]
    pub fn add_all(&mut self, other: &AtomSet) {
        self.low = [0, 1].map(|index| self.low[index] | other.low[index]);
        if !other.high.is_empty() {
            let pairs = self.high_words(other.high.len()).iter_mut();
            pairs
                .zip(&other.high)
                .for_each(|(own, other)| *own |= other);
        }
    }

    fn high_words(&mut self, count: usize) -> &mut [u64] {
        self.high.resize(self.high.len().max(count), 0);
        &mut self.high
    }
}

/// Written out, since sets are too short to be worth a call to `memcmp`.
impl PartialEq for AtomSet {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.low == other.low && self.high.iter().eq(&other.high)
    }
}

impl Hash for AtomSet {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.low.iter().for_each(|&word| hasher.write_u64(word));
        self.high.iter().for_each(|&word| hasher.write_u64(word));
    }
}

impl FromIterator<Atom> for AtomSet {
    fn from_iter<I: IntoIterator<Item = Atom>>(atoms: I) -> Self {
        let mut set = Self::new();
        atoms.into_iter().for_each(|atom| set.insert(atom));
        set
    }
}
