//! Takes up to 64 states through a tree together.
//!
//! States that follow each other in a search are much alike, so few paths serve them all. A set of
//! them is split only where their answers differ.

use lasso_engine::base::words::Word;

use super::link::{LEAF, Link, SCAN};
use super::tree::Tree;
use crate::state::{Items, MAX_ITEMS, Packing, Planes};

/// The sets are disjoint, so this leaves room to write one before knowing if it is wanted.
const ROOM: usize = 2 * MAX_ITEMS;

/// A queue of sets of items, each with the link that it has come to.
struct Queue {
    entries: [(Link, Items); ROOM],
}

impl Queue {
    /// Appends without a branch, which the processor could not foresee. Returns the new end.
    #[inline(always)]
    fn put(&mut self, end: usize, entry: (Link, Items), is_wanted: bool) -> usize {
        self.entries[end % ROOM] = entry;
        end + usize::from(is_wanted)
    }
}

pub struct Classes {
    under_way: Queue,
    arrived: Queue,
}

impl Default for Classes {
    fn default() -> Self {
        let [under_way, arrived] = [[(Link::UNKNOWN, 0); ROOM]; 2].map(|entries| Queue { entries });
        Self { under_way, arrived }
    }
}

impl Classes {
    /// The sets of items that end anywhere but at [`Link::EMPTY`], each with its link.
    #[inline(always)]
    pub fn of<'s, T: Copy>(
        &mut self,
        tree: &Tree<T>,
        items: Items,
        (planes, packing): (&Planes, &Packing),
        states: impl Fn(usize) -> [&'s [Word]; 2],
    ) -> &[(Link, Items)] {
        let (root, mut start) = (tree.root, 0);
        let mut end = self
            .under_way
            .put(0, (root, items), root.question() != LEAF);
        let mut count = self
            .arrived
            .put(0, (root, items), end == 0 && root != Link::EMPTY);
        while start < end {
            let (link, items) = self.under_way.entries[start % ROOM];
            start += 1;
            let (next, alike) = if link.question() == SCAN {
                let first = states(items.trailing_zeros() as usize);
                tree.split_at_scan(link, items, (planes, packing), first)
            } else {
                tree.split_at_node(link, items, planes)
            };
            let (is_leaf, is_empty) = (next.question() == LEAF, next == Link::EMPTY);
            end = self
                .under_way
                .put(end, (link, items & !alike), items != alike);
            end = self.under_way.put(end, (next, alike), !is_leaf);
            count = self.arrived.put(count, (next, alike), is_leaf & !is_empty);
        }
        &self.arrived.entries[..count]
    }
}
