//! Links that are found by a run of words. A key is given as its length and its word at each index.

use lasso_engine::base::words::{Word, with_width};

use super::link::Link;
use crate::value::scramble;

/// So many that a second probe, which the processor cannot foresee, is rare.
const PLACES_PER_ENTRY: usize = 3;
const VACANT: Entry = Entry(u32::MAX);

/// Where a link is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Entry(u32);

#[derive(Default)]
pub struct KeyedLinks {
    /// Probed linearly. Their number is a power of two, or zero.
    places: Vec<Entry>,
    len: usize,
    /// For each entry: its key's length above its link, and then its key.
    words: Vec<Word>,
}

impl KeyedLinks {
    /// The key's entry, or else the place that it would take.
    #[inline(always)]
    fn find(&self, length: usize, key: impl Fn(usize) -> Word) -> Result<Entry, usize> {
        let hash = (0..length).fold(1, |hash, index| scramble(hash ^ key(index)));
        let mut place = hash as usize;
        loop {
            place &= self.places.len().wrapping_sub(1);
            let entry = self.places.get(place).filter(|&&entry| entry != VACANT);
            let &entry = entry.ok_or(place)?;
            let known = self.key_at(entry);
            let difference = || (0..length).fold(0, |bits, index| bits | known[index] ^ key(index));
            if known.len() == length && difference() == 0 {
                return Ok(entry);
            }
            place += 1;
        }
    }

    #[inline(always)]
    fn key_at(&self, Entry(start): Entry) -> &[Word] {
        let rest = &self.words[start as usize..];
        &rest[1..][..(rest[0] >> 32) as usize]
    }

    #[inline(always)]
    pub fn look_up(&self, length: usize, key: impl Fn(usize) -> Word) -> Link {
        let found = with_width(
            length,
            #[inline(always)]
            |length| self.find(length, key),
        );
        found.map_or(Link::UNKNOWN, |entry| self.link(entry))
    }

    pub fn entry(&mut self, length: usize, key: impl Fn(usize) -> Word) -> Entry {
        if self.len * PLACES_PER_ENTRY >= self.places.len() {
            self.grow();
        }
        self.find(length, &key).unwrap_or_else(|place| {
            self.places[place] = Entry(self.words.len() as u32);
            self.len += 1;
            self.words
                .push((length as Word) << 32 | Word::from(Link::UNKNOWN.0));
            self.words.extend((0..length).map(key));
            self.places[place]
        })
    }

    #[cold]
    fn grow(&mut self) {
        self.places = vec![VACANT; (2 * self.places.len()).max(4)];
        let mut start = 0;
        while start < self.words.len() {
            let entry = Entry(start as u32);
            let key = self.key_at(entry);
            start += 1 + key.len();
            if let Err(place) = self.find(key.len(), |index| key[index]) {
                self.places[place] = entry;
            }
        }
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
        size_of_val(&self.words[..]) + size_of_val(&self.places[..])
    }
}
