//! Links that are found by a run of words.

use hashbrown::HashTable;
use lasso_engine::base::words::Word;

use super::tree::Link;
use crate::value::scramble;

/// Where a link is kept.
#[derive(Clone, Copy)]
pub struct Entry(u32);

#[derive(Default)]
pub struct KeyedLinks {
    entries: HashTable<Entry>,
    /// For each entry: its key's length above its link, and then its key.
    words: Vec<Word>,
}

#[inline]
fn hash_of(key: impl Iterator<Item = Word>) -> u64 {
    key.fold(1, |hash, word| scramble(hash ^ word))
}

#[inline]
fn key_at(words: &[Word], Entry(start): Entry) -> &[Word] {
    let (head, rest) = (words[start as usize], &words[start as usize + 1..]);
    &rest[..(head >> 32) as usize]
}

impl KeyedLinks {
    #[inline]
    fn find(&self, key: impl ExactSizeIterator<Item = Word> + Clone) -> Option<Entry> {
        let is_it = |&entry: &Entry| {
            let known = key_at(&self.words, entry);
            known.len() == key.len() && key.clone().zip(known).all(|(word, known)| word == *known)
        };
        self.entries.find(hash_of(key.clone()), is_it).copied()
    }

    #[inline]
    pub fn look_up(&self, key: impl ExactSizeIterator<Item = Word> + Clone) -> Link {
        self.find(key)
            .map_or(Link::UNKNOWN, |entry| self.link(entry))
    }

    pub fn entry(&mut self, key: impl ExactSizeIterator<Item = Word> + Clone) -> Entry {
        self.find(key.clone()).unwrap_or_else(|| {
            let entry = Entry(self.words.len() as u32);
            self.words
                .push((key.len() as Word) << 32 | Word::from(Link::UNKNOWN.0));
            self.words.extend(key.clone());
            let rehash = |&entry: &Entry| hash_of(key_at(&self.words, entry).iter().copied());
            *self
                .entries
                .insert_unique(hash_of(key), entry, rehash)
                .get()
        })
    }

    #[inline]
    pub fn link(&self, Entry(start): Entry) -> Link {
        Link(self.words[start as usize] as u32)
    }

    pub fn set_link(&mut self, Entry(start): Entry, link: Link) {
        let head = &mut self.words[start as usize];
        *head = *head >> 32 << 32 | Word::from(link.0);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + self.entries.len() * size_of::<Word>()
    }
}
