//! The pieces of the file: numbers, lists, text, and tables of shared trees.
//!
//! `lean/Lasso/Read/Bytes.lean` reads them.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::limits::{DEPTH, TREE_SIZE, Unwritten};

#[derive(Default)]
pub struct Bytes(pub Vec<u8>);

impl Bytes {
    /// LEB128: seven bits to a byte, lowest first.
    #[inline]
    pub fn wide(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    #[inline]
    pub fn number(&mut self, number: usize) {
        self.wide(number as u64);
    }

    pub fn id(&mut self, id: Id) {
        self.number(id.index());
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len());
        self.0.extend(bytes);
    }

    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        let items = items.into_iter();
        self.number(items.len());
        items.for_each(|item| write(self, item));
    }

    pub fn ids(&mut self, ids: &[Id]) {
        self.list(ids, |out, &id| out.id(id));
    }

    pub fn numbers(&mut self, numbers: &[u32]) {
        self.list(numbers, |out, &number| out.wide(number.into()));
    }

    pub fn texts<'t>(
        &mut self,
        texts: impl IntoIterator<Item = &'t String, IntoIter: ExactSizeIterator>,
    ) {
        self.list(texts, |out, text| out.bytes(text.as_bytes()));
    }
}

/// An entry of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u32);

impl Id {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Node {
    pub tag: u32,
    pub number: u64,
    pub children: Box<[Id]>,
}

/// Trees, in which equal subtrees are one entry. Children come before their parents.
#[derive(Default)]
pub struct Table(IndexSet<Node, FxBuildHasher>);

impl Table {
    pub fn add(&mut self, tag: u32, number: u64, children: &[Id]) -> Id {
        let node = Node {
            tag,
            number,
            children: children.into(),
        };
        Id(self.0.insert_full(node).0 as u32)
    }

    pub fn nodes(&self) -> impl ExactSizeIterator<Item = &Node> {
        self.0.iter()
    }

    /// Refuses what the checker would. `copies` says how often it visits a tag's children.
    pub fn check_sizes(&self, copies: fn(u32) -> usize) -> Result<(), Unwritten> {
        let mut measures: Vec<(usize, usize)> = Vec::with_capacity(self.0.len());
        for node in &self.0 {
            let children = node.children.iter().map(|child| measures[child.index()]);
            let size = 1 + copies(node.tag) * children.clone().map(|it| it.0).sum::<usize>();
            let depth = 1 + children.map(|it| it.1).max().unwrap_or(0);
            TREE_SIZE.admit(size)?;
            DEPTH.admit(depth)?;
            measures.push((size, depth));
        }
        Ok(())
    }

    pub fn write(&self, out: &mut Bytes) {
        out.list(&self.0, |out, node| {
            out.wide(node.tag.into());
            out.wide(node.number);
            out.ids(&node.children);
        });
    }
}
