//! One task's decision tree.
//!
//! Invariant: a path holds all that one evaluation read, so any state that answers its questions
//! alike has the result at its end.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use lasso_engine::model::{Word, trimmed};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::state::{Asked, Mask, Packing, Part, Patch, Reader, Slot, differs, nibble_at, word_at};

const INDEX_BITS: u32 = 18;
const MAX_INDEX: usize = (1 << INDEX_BITS) - 2;

/// A question below `CHANGED` is a nibble's number, plus this if it is of the primed state.
const PRIMED: u32 = 1 << 12;
/// Plus the slot's number.
const CHANGED: u32 = 2 << 12;
const SCAN: u32 = 3 << 12;
const LEAF: u32 = (4 << 12) - 1;

/// A question above the index of the node that holds the links for its answers. With the question
/// in the link, a node is one cache line and a hop is one dependent load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link(u32);

impl Link {
    pub const UNKNOWN: Link = Link(u32::MAX);
    /// Nothing to report: no steps, or a test that came out as usual.
    pub const QUIET: Link = Link::new(LEAF, 0);
    /// Something to report, with no steps.
    pub const LOUD: Link = Link::new(LEAF, 1);

    const fn new(question: u32, index: usize) -> Link {
        Link(question << INDEX_BITS | index as u32)
    }

    #[inline]
    fn question(self) -> u32 {
        self.0 >> INDEX_BITS
    }

    #[inline]
    fn index(self) -> usize {
        (self.0 & ((1 << INDEX_BITS) - 1)) as usize
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Node([Link; 16]);

/// Branches on which of a set's elements are present, leaving out those that do not matter here.
///
/// `ignored` only grows. An entry made before then still holds for the elements that it names.
struct Scan {
    slot: Slot,
    primed: bool,
    ignored: Mask,
    /// The key's place in `Tree::keys`, and the place of its link in `Tree::scan_links`.
    entries: HashTable<(Range<u32>, u32)>,
}

impl Scan {
    #[inline]
    fn key(&self, packing: &Packing, states: [&[Word]; 2], key: &mut Vec<Word>) {
        let words = states[usize::from(self.primed)];
        let mask = packing.slot(self.slot).member_mask.iter().enumerate();
        key.clear();
        key.extend(mask.map(|(i, mask)| mask & word_at(words, i) & !word_at(&self.ignored, i)));
        key.truncate(trimmed(key).len());
    }
}

/// Where a link is stored. A node's link is stored under every answer in the mask.
#[derive(Clone, Copy)]
enum Place {
    Root,
    Node { index: usize, answers: u16 },
    Scan(usize),
}

pub struct Tree {
    root: Link,
    nodes: Vec<Node>,
    /// For each node, the bits of the nibble that it tells apart.
    bits: Vec<u8>,
    scans: Vec<Scan>,
    scan_links: Vec<Link>,
    keys: Vec<Word>,
    key: Vec<Word>,
    leaves: Vec<Range<u32>>,
    patches: Vec<Patch>,
    /// The tree is stale once one of these gets another nibble.
    relied_on: FxHashSet<Part>,
}

impl Default for Tree {
    fn default() -> Self {
        Self {
            root: Link::UNKNOWN,
            nodes: Vec::new(),
            bits: Vec::new(),
            scans: Vec::new(),
            scan_links: Vec::new(),
            keys: Vec::new(),
            key: Vec::new(),
            leaves: vec![0..0; 2],
            patches: Vec::new(),
            relied_on: FxHashSet::default(),
        }
    }
}

fn slice<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}

impl Tree {
    /// The leaf for these states, or [`Link::UNKNOWN`].
    #[inline]
    pub fn look_up(&mut self, packing: &Packing, states: [&[Word]; 2]) -> Link {
        let mut link = self.root;
        loop {
            while link.question() < PRIMED {
                link = self.nodes[link.index()].0[nibble_at(states[0], link.question()) as usize];
            }
            if link.question() == LEAF {
                return link;
            }
            link = self.follow_other(link, packing, states);
        }
    }

    fn follow_other(&mut self, link: Link, packing: &Packing, states: [&[Word]; 2]) -> Link {
        let answer = match link.question() {
            SCAN => {
                let scan = &self.scans[link.index()];
                scan.key(packing, states, &mut self.key);
                let is_same =
                    |(key, _): &(Range<u32>, u32)| slice(&self.keys, key).iter().eq(&self.key);
                let entry = scan
                    .entries
                    .find(FxBuildHasher.hash_one(&self.key[..]), is_same);
                return entry.map_or(Link::UNKNOWN, |&(_, place)| self.scan_links[place as usize]);
            }
            question if question >= CHANGED => {
                differs(&packing.slot(question - CHANGED).mask, states[0], states[1]).into()
            }
            question => nibble_at(states[1], question - PRIMED),
        };
        self.nodes[link.index()].0[answer as usize]
    }

    #[inline]
    pub fn patches(&self, leaf: Link) -> &[Patch] {
        slice(&self.patches, &self.leaves[leaf.index()])
    }

    pub fn relies_on(&self, part: Part) -> bool {
        self.relied_on.contains(&part)
    }

    /// Whether it is quiet whatever the state.
    pub fn is_silent(&self) -> bool {
        self.root == Link::QUIET
    }

    /// The unprimed nibble that is asked first, and the values for which that settles it as quiet.
    pub fn first_question(&self) -> Option<(u32, [bool; 16])> {
        let quiet = || {
            self.nodes[self.root.index()]
                .0
                .map(|link| link == Link::QUIET)
        };
        (self.root.question() < PRIMED).then(|| (self.root.question(), quiet()))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..])
            + size_of_val(&self.keys[..])
            + size_of_val(&self.leaves[..])
            + size_of_val(&self.patches[..])
            + self.scans.len() * 2 * size_of::<Scan>()
            + self.scan_links.len() * 32
    }

    pub fn has_room_for(&self, path: &[Asked]) -> bool {
        self.nodes
            .len()
            .max(self.scans.len())
            .max(self.leaves.len())
            + path.len()
            < MAX_INDEX
    }

    /// Stores the result of the evaluation that `reader` has just recorded.
    pub fn insert(&mut self, reader: &Reader, mut leaf: Link, patches: &[Patch]) {
        self.relied_on.extend(&reader.relied_on);
        let step = |place, asked| self.step(place, asked, reader);
        let Some(place) = reader.path.iter().try_fold(Place::Root, step) else {
            return;
        };
        if !patches.is_empty() {
            let start = self.patches.len() as u32;
            leaf = Link::new(LEAF, self.leaves.len());
            self.patches.extend_from_slice(patches);
            self.leaves.push(start..self.patches.len() as u32);
        }
        self.set_link(place, leaf);
    }

    /// The place after one more question. `None` if an earlier evaluation asked another here, as
    /// can happen when a memo saved one of them from repeating itself.
    fn step(&mut self, place: Place, asked: &Asked, reader: &Reader) -> Option<Place> {
        let states = [&reader.words[0][..], &reader.words[1][..]];
        Some(match *asked {
            Asked::Nibble {
                nibble,
                primed,
                bits,
            } => {
                let actual = nibble_at(states[usize::from(primed)], nibble);
                let index = self.node_at(place, nibble + u32::from(primed) * PRIMED, bits as u8)?;
                let alike = (0..16).filter(|answer| (answer ^ actual) & bits == 0);
                Place::Node {
                    index,
                    answers: alike.map(|answer| 1 << answer).sum(),
                }
            }
            Asked::Changed(slot) => {
                let answer = differs(&reader.packing.slot(slot).mask, states[0], states[1]);
                let index = self.node_at(place, CHANGED + slot, 1)?;
                Place::Node {
                    index,
                    answers: 1 << u8::from(answer),
                }
            }
            Asked::Scan {
                slot,
                primed,
                ref ignored,
            } => {
                let index = self.scan_at(place, slot, primed)?;
                self.scan_entry(index, ignored, &reader.packing, states)
            }
        })
    }

    fn link(&self, place: Place) -> Link {
        match place {
            Place::Root => self.root,
            Place::Node { index, answers } => {
                self.nodes[index].0[answers.trailing_zeros() as usize]
            }
            Place::Scan(index) => self.scan_links[index],
        }
    }

    fn set_link(&mut self, place: Place, link: Link) {
        match place {
            Place::Root => self.root = link,
            Place::Scan(index) => self.scan_links[index] = link,
            Place::Node { index, answers } => {
                for answer in (0..16).filter(|answer| answers >> answer & 1 == 1) {
                    self.nodes[index].0[answer] = link;
                }
            }
        }
    }

    fn node_at(&mut self, place: Place, question: u32, bits: u8) -> Option<usize> {
        if self.link(place) == Link::UNKNOWN {
            self.set_link(place, Link::new(question, self.nodes.len()));
            self.nodes.push(Node([Link::UNKNOWN; 16]));
            self.bits.push(bits);
        }
        let link = self.link(place);
        (link.question() == question && self.bits[link.index()] == bits).then_some(link.index())
    }

    fn scan_at(&mut self, place: Place, slot: Slot, primed: bool) -> Option<usize> {
        if self.link(place) == Link::UNKNOWN {
            self.set_link(place, Link::new(SCAN, self.scans.len()));
            self.scans.push(Scan {
                slot,
                primed,
                ignored: Mask::new(),
                entries: HashTable::new(),
            });
        }
        let link = Some(self.link(place)).filter(|link| link.question() == SCAN)?;
        let scan = &self.scans[link.index()];
        (scan.slot == slot && scan.primed == primed).then_some(link.index())
    }

    fn scan_entry(
        &mut self,
        index: usize,
        ignored: &Mask,
        packing: &Packing,
        states: [&[Word]; 2],
    ) -> Place {
        let scan = &mut self.scans[index];
        scan.ignored
            .resize(scan.ignored.len().max(ignored.len()), 0);
        scan.ignored
            .iter_mut()
            .zip(ignored)
            .for_each(|(all, new)| *all |= new);
        scan.key(packing, states, &mut self.key);
        let hash_of = |key: &[Word]| FxBuildHasher.hash_one(key);
        let is_same = |(key, _): &(Range<u32>, u32)| *slice(&self.keys, key) == *self.key;
        if let Some(&(_, place)) = scan.entries.find(hash_of(&self.key), is_same) {
            return Place::Scan(place as usize);
        }
        let start = self.keys.len() as u32;
        self.keys.extend_from_slice(&self.key);
        let entry = (start..self.keys.len() as u32, self.scan_links.len() as u32);
        scan.entries
            .insert_unique(hash_of(&self.key), entry, |(key, _)| {
                hash_of(slice(&self.keys, key))
            });
        self.scan_links.push(Link::UNKNOWN);
        Place::Scan(self.scan_links.len() - 1)
    }
}
