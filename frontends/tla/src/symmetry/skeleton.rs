//! The parts of a value that hold points, as a tree on which colours are refined.
//!
//! Every hash here is a sum over the elements of a set or the pairs of a function, and sees only
//! the colour of a point. So permuting the value and the colours alike changes no hash.

use lasso_engine::model::symmetry::Point;

use super::group::PermutationGroup;
use super::signature::pair;
use crate::value::{Kind, Value, content_hash};

const ELEMENT: u64 = 1;
const KEY: u64 = 2;
const ENTRY: u64 = 3;

/// An ordered partition of the points: for each, how many points the cells before its own have.
pub type Colours = Vec<u32>;

struct Node {
    parent: usize,
    /// What it is to its parent.
    role: u64,
    /// The hash of its children that hold no point.
    seed: u64,
    point: Option<Point>,
}

pub struct Skeleton {
    /// A parent comes before its children. The first stands above the value.
    nodes: Vec<Node>,
    hashes: Vec<u64>,
    signatures: Vec<u64>,
}

impl Skeleton {
    pub fn of(group: &PermutationGroup, value: Value) -> Self {
        let mut skeleton = Self {
            nodes: Vec::new(),
            hashes: Vec::new(),
            signatures: vec![0; group.points.len()],
        };
        skeleton.open(0, 0, None);
        skeleton.add(group, 0, ENTRY, value);
        skeleton
    }

    fn open(&mut self, parent: usize, role: u64, point: Option<Point>) -> usize {
        self.nodes.push(Node {
            parent,
            role,
            seed: 1,
            point,
        });
        self.nodes.len() - 1
    }

    fn absorb(&mut self, parent: usize, role: u64, hash: u64) {
        let seed = &mut self.nodes[parent].seed;
        *seed = seed.wrapping_add(pair(role, hash));
    }

    fn add(&mut self, group: &PermutationGroup, parent: usize, role: u64, value: Value) {
        let node = match value.kind() {
            Kind::Model if let point @ Some(_) = group.point(value) => {
                self.open(parent, role, point);
                return;
            }
            Kind::Set | Kind::Function => self.open(parent, role, None),
            _ => return self.absorb(parent, role, content_hash(value)),
        };
        match value.as_set() {
            Some(elements) => (elements.iter()).for_each(|&it| self.add(group, node, ELEMENT, it)),
            None => self.add_pairs(group, node, value),
        }
        self.close(node);
    }

    fn add_pairs(&mut self, group: &PermutationGroup, node: usize, function: Value) {
        for (index, &entry) in function.entries().iter().enumerate() {
            let key = function.key(index);
            if !key.is_object() && key.kind() != Kind::Model {
                self.add(group, node, content_hash(key), entry);
                continue;
            }
            let both = self.open(node, ENTRY, None);
            self.add(group, both, KEY, key);
            self.add(group, both, ENTRY, entry);
            self.close(both);
        }
    }

    /// A node without children goes into the seed of its parent.
    fn close(&mut self, node: usize) {
        if self.nodes.len() == node + 1
            && let Some(leaf) = self.nodes.pop()
        {
            self.absorb(leaf.parent, leaf.role, leaf.seed);
        }
    }

    /// Splits cells until their points play the same part. Returns a hash of the coloured value.
    pub fn refine(&mut self, colours: &mut Colours) -> u64 {
        loop {
            let whole = self.sign(colours);
            if !split(colours, &self.signatures) || is_discrete(colours) {
                return whole;
            }
        }
    }

    /// Hashes each subtree, and then each place in the tree. A point signs for all its places.
    fn sign(&mut self, colours: &Colours) -> u64 {
        let own =
            |node: &Node| (node.point).map_or(node.seed, |it| !u64::from(colours[it as usize]));
        self.hashes.clear();
        self.hashes.extend(self.nodes.iter().map(own));
        for (index, node) in self.nodes.iter().enumerate().skip(1).rev() {
            self.hashes[index] = pair(node.role, self.hashes[index]);
            self.hashes[node.parent] = self.hashes[node.parent].wrapping_add(self.hashes[index]);
        }
        self.signatures.fill(0);
        for (index, node) in self.nodes.iter().enumerate().skip(1) {
            self.hashes[index] = pair(self.hashes[node.parent], self.hashes[index]);
            if let Some(point) = node.point {
                let signature = &mut self.signatures[point as usize];
                *signature = signature.wrapping_add(self.hashes[index]);
            }
        }
        self.hashes[0]
    }
}

/// Orders each cell by its points' signatures. Returns whether any differed.
pub fn split(colours: &mut Colours, signatures: &[u64]) -> bool {
    let mut sorted = Vec::from_iter(
        colours
            .iter()
            .zip(signatures)
            .map(|(&a, &b)| (a, b))
            .zip(0..),
    );
    sorted.sort_unstable();
    let (mut start, mut has_split) = (0, false);
    for cell in sorted.chunk_by(|one, other| one.0 == other.0) {
        for &((old, _), point) in cell {
            let point: usize = point;
            has_split |= old != start;
            colours[point] = start;
        }
        start += cell.len() as u32;
    }
    has_split
}

/// Whether each point has a cell of its own. Only then do the colours add up to this much.
pub fn is_discrete(colours: &Colours) -> bool {
    let sum: usize = colours.iter().map(|&colour| colour as usize).sum();
    2 * sum + colours.len() == colours.len().pow(2)
}
