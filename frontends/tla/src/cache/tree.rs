//! A decision tree over the parts of a state that evaluations have read.
//!
//! Invariant: a path holds all that one evaluation read, so any state that answers its questions
//! alike has the result at its end.

use std::ops::Range;

use bit_set::BitSet;
use lasso_engine::base::words::Word;

use super::keyed::{Entry, KeyedLinks};
use super::link::{LEAF, Link, MAX_INDEX, SCAN};
use crate::state::{Asked, Items, Mask, Packing, Part, Planes, Question, Reader, Slot, Topic};
use crate::state::{ones, word_at};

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
    links: KeyedLinks,
}

/// A word for each that has bits of the set. Further bits only ever come at the end.
#[inline(always)]
fn key_of<'a>(
    members: &'a [(usize, Word)],
    ignored: &'a [Word],
    state: &'a [Word],
) -> impl Fn(usize) -> Word + 'a {
    #[inline(always)]
    move |nth| {
        let (index, mask) = members[nth];
        mask & word_at(state, index) & !word_at(ignored, index)
    }
}

/// Where a link is stored. A node's link is stored under every answer in the mask.
#[derive(Clone, Copy)]
pub enum Place {
    Root,
    Keyed(Entry),
    Node { index: usize, answers: u16 },
    Scan(usize, Entry),
}

/// A leaf holds a run of `T`s.
pub struct Tree<T> {
    pub root: Link,
    /// The answers to the first question that lead to [`Link::EMPTY`].
    empty_at_root: u16,
    /// In place of the root, where results also depend on a key.
    pub keyed_roots: KeyedLinks,
    nodes: Vec<Node>,
    /// For each node, the bits of the answer that it tells apart.
    bits: Vec<u8>,
    scans: Vec<Scan>,
    scan_bytes: usize,
    leaves: Vec<Range<u32>>,
    items: Vec<T>,
    /// The tree is stale once one of these gets another nibble.
    relied_on: BitSet,
}

impl<T> Default for Tree<T> {
    fn default() -> Self {
        Self {
            root: Link::UNKNOWN,
            empty_at_root: 0,
            keyed_roots: KeyedLinks::default(),
            nodes: Vec::new(),
            bits: Vec::new(),
            scans: Vec::new(),
            scan_bytes: 0,
            leaves: vec![0..0; 2],
            items: Vec::new(),
            relied_on: BitSet::new(),
        }
    }
}

impl<T: Copy> Tree<T> {
    /// The leaf below `link` for the states whose answers `reader` has, or [`Link::UNKNOWN`].
    #[inline(always)]
    pub fn look_up(&self, mut link: Link, reader: &Reader, states: [&[Word]; 2]) -> Link {
        loop {
            while link.question() < Question::END {
                link = self.nodes[link.index()].0[reader.answers.to(Question(link.question()))];
            }
            if link.question() == LEAF {
                return link;
            }
            link = self.follow_scan(link, &reader.packing, states[0], states[1]);
        }
    }

    /// Where the first item goes from a node, and the items that are sure to go with it.
    #[inline(always)]
    pub(super) fn split_at_node(&self, link: Link, items: Items, planes: &Planes) -> (Link, Items) {
        let (question, bits) = (Question(link.question()), self.bits[link.index()]);
        let (answer, alike) = planes.like_first(items, question, bits);
        (self.nodes[link.index()].0[answer], alike)
    }

    /// The items that the first question shows to be empty.
    #[inline(always)]
    pub fn empty_at_once(&self, planes: &Planes) -> Items {
        match self.root.question() {
            question @ ..Question::END => planes.answering(Question(question), self.empty_at_root),
            _ if self.root == Link::EMPTY => Items::MAX,
            _ => 0,
        }
    }

    /// As [`Tree::split_at_node`] for a scan, given the first item's states.
    #[inline(never)]
    pub(super) fn split_at_scan(
        &self,
        link: Link,
        mut items: Items,
        (planes, packing): (&Planes, &Packing),
        states: [&[Word]; 2],
    ) -> (Link, Items) {
        let scan = &self.scans[link.index()];
        for &(word, mask) in &packing.slot(scan.slot).member_words {
            let mask = mask & !word_at(&scan.ignored, word);
            items = planes.like_first_in(items, Topic::of(scan.primed), word, mask);
        }
        (self.follow_scan(link, packing, states[0], states[1]), items)
    }

    #[inline(never)]
    fn follow_scan(&self, link: Link, packing: &Packing, state: &[Word], primed: &[Word]) -> Link {
        let scan = &self.scans[link.index()];
        let members = &packing.slot(scan.slot).member_words[..];
        let state = if scan.primed { primed } else { state };
        (scan.links).look_up(members.len(), key_of(members, &scan.ignored, state))
    }

    #[inline]
    pub fn items(&self, leaf: Link) -> &[T] {
        let range = &self.leaves[leaf.index()];
        &self.items[range.start as usize..range.end as usize]
    }

    /// In a tree whose leaves have one item each, but for the two that have none.
    #[inline]
    pub fn only_item(&self, leaf: Link) -> T {
        self.items[leaf.index() - 2]
    }

    pub fn relies_on_any(&self, parts: &[Part]) -> bool {
        parts
            .iter()
            .any(|part| self.relied_on.contains(part.number()))
    }

    /// What is asked first, and where each answer leads.
    pub fn first_question(&self) -> Option<(Question, [Link; 16])> {
        let question = Some(self.root.question()).filter(|&it| it < Question::END)?;
        Some((Question(question), self.nodes[self.root.index()].0))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..])
            + size_of_val(&self.leaves[..])
            + size_of_val(&self.items[..])
            + self.scans.len() * 2 * size_of::<Scan>()
            + self.scan_bytes
            + self.keyed_roots.bytes()
    }

    pub fn has_room_for(&self, path: &[Asked]) -> bool {
        let most = self
            .nodes
            .len()
            .max(self.scans.len())
            .max(self.leaves.len());
        most + path.len() < MAX_INDEX
    }

    /// Stores the result of the evaluation that `reader` has just recorded.
    pub fn insert(&mut self, root: Place, reader: &Reader, leaf: Link, items: &[T]) {
        self.relied_on
            .extend(reader.relied_on.iter().map(Part::number));
        let step = |place, asked| self.step(place, asked, reader);
        if let Some(place) = reader.path.iter().try_fold(root, step) {
            self.set_leaf(place, leaf, items);
        }
    }

    pub fn set_leaf(&mut self, place: Place, mut leaf: Link, items: &[T]) {
        if !items.is_empty() {
            let start = self.items.len() as u32;
            leaf = Link::new(LEAF, self.leaves.len());
            self.items.extend_from_slice(items);
            self.leaves.push(start..self.items.len() as u32);
        }
        self.set_link(place, leaf);
    }

    /// The place after one more question. `None` if an earlier evaluation asked another here, as
    /// can happen when a memo saved one of them from repeating itself.
    fn step(&mut self, place: Place, asked: &Asked, reader: &Reader) -> Option<Place> {
        Some(match *asked {
            Asked::Bits { question, bits } => {
                let index = self.node_at(place, question, bits)?;
                let actual = reader.answers.to(question);
                let alike = (0..16).filter(|answer| (answer ^ actual) & usize::from(bits) == 0);
                let answers = match bits {
                    0xf => 1 << actual,
                    _ => alike.map(|answer| 1 << answer).sum(),
                };
                Place::Node { index, answers }
            }
            Asked::Scan {
                slot,
                primed,
                ref ignored,
            } => {
                let index = self.scan_at(place, slot, primed)?;
                let scan = &mut self.scans[index];
                scan.ignored
                    .resize(scan.ignored.len().max(ignored.len()), 0);
                scan.ignored
                    .iter_mut()
                    .zip(ignored)
                    .for_each(|(all, new)| *all |= new);
                let state = reader.states()[usize::from(primed)];
                let members = &reader.packing.slot(slot).member_words[..];
                let before = scan.links.bytes();
                let key = key_of(members, &scan.ignored, state);
                let entry = scan.links.entry(members.len(), key);
                self.scan_bytes += scan.links.bytes() - before;
                Place::Scan(index, entry)
            }
        })
    }

    fn link(&self, place: Place) -> Link {
        match place {
            Place::Root => self.root,
            Place::Keyed(entry) => self.keyed_roots.link(entry),
            Place::Node { index, answers } => {
                self.nodes[index].0[answers.trailing_zeros() as usize]
            }
            Place::Scan(index, entry) => self.scans[index].links.link(entry),
        }
    }

    fn set_link(&mut self, place: Place, link: Link) {
        match place {
            Place::Root => self.root = link,
            Place::Keyed(entry) => self.keyed_roots.set_link(entry, link),
            Place::Scan(index, entry) => self.scans[index].links.set_link(entry, link),
            Place::Node { index, answers } => {
                if link == Link::EMPTY
                    && self.root.question() < Question::END
                    && self.root.index() == index
                {
                    self.empty_at_root |= answers;
                }
                for answer in ones(answers.into()) {
                    self.nodes[index].0[answer] = link;
                }
            }
        }
    }

    fn node_at(&mut self, place: Place, Question(question): Question, bits: u8) -> Option<usize> {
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
            let (ignored, links) = Default::default();
            self.scans.push(Scan {
                slot,
                primed,
                ignored,
                links,
            });
        }
        let link = Some(self.link(place)).filter(|link| link.question() == SCAN)?;
        let scan = &self.scans[link.index()];
        (scan.slot == slot && scan.primed == primed).then_some(link.index())
    }
}
