//! Graphs whose edges carry marks. A set of marks is a row of words, all of one width.

use std::ops::Range;

#[inline]
pub fn has_mark(row: &[u64], mark: usize) -> bool {
    row[mark / 64] >> (mark % 64) & 1 == 1
}

#[inline]
pub fn set_mark(row: &mut [u64], mark: usize) {
    row[mark / 64] |= 1 << (mark % 64);
}

// These two run for every edge. Most rows are one word, for which a loop would cost severalfold.

#[inline(always)]
pub fn add_marks(row: &mut [u64], more: &[u64]) {
    match more {
        [only] => row[0] |= only,
        _ => row
            .iter_mut()
            .zip(more)
            .for_each(|(word, more)| *word |= more),
    }
}

#[inline(always)]
pub fn share_a_mark(left: &[u64], right: &[u64]) -> bool {
    match (left, right) {
        ([left], [right]) => left & right != 0,
        _ => left
            .iter()
            .zip(right)
            .any(|(left, right)| left & right != 0),
    }
}

/// Numbered sets of marks.
#[derive(Clone, Debug)]
pub struct Rows {
    width: usize,
    words: Vec<u64>,
}

impl Rows {
    pub fn new(row_count: usize, mark_count: usize) -> Self {
        let width = mark_count.div_ceil(64).max(1);
        Self {
            width,
            words: vec![0; row_count * width],
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub fn get(&self, row: u32) -> &[u64] {
        &self.words[row as usize * self.width..][..self.width]
    }

    /// All the rows, one after the other.
    pub fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }

    pub fn get_mut(&mut self, row: usize) -> &mut [u64] {
        &mut self.words[row * self.width..][..self.width]
    }

    #[inline]
    pub fn set(&mut self, row: usize, mark: usize) {
        set_mark(self.get_mut(row), mark);
    }
}

/// Nodes are numbered from 0, and the lower the number, the nearer the start a node should be.
pub trait MarkedGraph: Sync {
    fn node_count(&self) -> usize;
    /// How many words a set of marks has.
    fn width(&self) -> usize;
    fn edges(&self, node: u32) -> Range<usize>;
    /// An edge whose target is not a node does not count.
    fn target(&self, edge: usize) -> u32;
    fn marks(&self, source: u32, edge: usize) -> &[u64];

    /// A hint that the node's edges and their marks will soon be read.
    fn prefetch(&self, _node: u32) {}
}

#[derive(Clone, Copy, Debug)]
pub struct MarkedEdge {
    pub target: u32,
    pub row: u32,
}

#[derive(Clone, Debug)]
pub struct StoredGraph {
    /// One entry for each node, and one more for the end.
    pub first_edge: Vec<usize>,
    pub edges: Vec<MarkedEdge>,
    pub rows: Rows,
}

impl StoredGraph {
    pub fn nodes_with_edges(&self) -> Vec<u32> {
        let nodes = 0..self.node_count() as u32;
        nodes.filter(|&node| !self.edges(node).is_empty()).collect()
    }
}

impl MarkedGraph for StoredGraph {
    fn node_count(&self) -> usize {
        self.first_edge.len() - 1
    }

    fn width(&self) -> usize {
        self.rows.width()
    }

    #[inline]
    fn edges(&self, node: u32) -> Range<usize> {
        self.first_edge[node as usize]..self.first_edge[node as usize + 1]
    }

    #[inline]
    fn target(&self, edge: usize) -> u32 {
        self.edges[edge].target
    }

    #[inline(always)]
    fn marks(&self, _source: u32, edge: usize) -> &[u64] {
        self.rows.get(self.edges[edge].row)
    }
}
