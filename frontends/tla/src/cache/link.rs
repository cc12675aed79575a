//! An edge of a decision tree, in 32 bits.

use crate::state::Question;

const INDEX_BITS: u32 = 18;
pub(super) const MAX_INDEX: usize = (1 << INDEX_BITS) - 2;

pub(super) const SCAN: u32 = Question::END;
pub(super) const LEAF: u32 = u32::MAX >> INDEX_BITS;

/// A question above the index of the node that holds the links for its answers. With the question
/// in the link, a node is one cache line and a hop is one dependent load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link(pub(super) u32);

impl Link {
    pub const UNKNOWN: Link = Link(u32::MAX);
    /// Nothing to report: no steps, or a test that came out as usual.
    pub const EMPTY: Link = Link::new(LEAF, 0);
    /// Something to report, with no items.
    pub const NON_EMPTY: Link = Link::new(LEAF, 1);

    pub(super) const fn new(question: u32, index: usize) -> Link {
        Link(question << INDEX_BITS | index as u32)
    }

    #[inline]
    pub(super) fn question(self) -> u32 {
        self.0 >> INDEX_BITS
    }

    #[inline]
    pub(super) fn index(self) -> usize {
        (self.0 & ((1 << INDEX_BITS) - 1)) as usize
    }
}
