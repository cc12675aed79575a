//! One worker's caches for the expressions inside its tasks.

use lasso_engine::base::words::Word;

use super::admission::AdmissionPolicy;
use super::link::Link;
use super::tree::{Place, Tree};
use crate::code::SiteId;
use crate::state::Reader;
use crate::value::{Arena, Value};

const MAX_BYTES: usize = 32 << 20;

#[derive(Default)]
struct Site<'a> {
    tree: Tree<Value<'a>>,
    admission: AdmissionPolicy,
    nibbles_seen: usize,
}

pub struct Sites<'a> {
    sites: Vec<Site<'a>>,
    /// Holds the results.
    arena: Arena<'a>,
    bytes: usize,
}

impl<'a> Sites<'a> {
    pub fn new(arena: Arena<'a>) -> Self {
        Self {
            sites: Vec::new(),
            arena,
            bytes: 0,
        }
    }

    /// Makes a cache for each of this many sites.
    pub fn provide_for(&mut self, count: usize) {
        self.sites.resize_with(count, Site::default);
    }

    pub fn add(&mut self) -> SiteId {
        self.sites.push(Site::default());
        SiteId::new(self.sites.len() - 1)
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.bytes > MAX_BYTES
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.sites.is_empty()
    }

    #[inline]
    pub fn admission(&mut self, id: SiteId) -> &mut AdmissionPolicy {
        &mut self.sites[id.index()].admission
    }

    #[inline]
    pub fn look_up(&mut self, id: SiteId, key: &[Word], reader: &Reader) -> Option<Value<'a>> {
        let site = &mut self.sites[id.index()];
        site.drop_if_stale(reader);
        let root = match key {
            [] => site.tree.root,
            _ => (site.tree.keyed_roots).look_up(key.len(), |index| key[index]),
        };
        match site.tree.look_up(root, reader, reader.states()) {
            Link::UNKNOWN => None,
            Link::EMPTY => Some(Value::FALSE),
            Link::NON_EMPTY => Some(Value::TRUE),
            leaf => Some(site.tree.only_item(leaf)),
        }
    }

    /// Stores a settled result, which depends on the key and on what a `reader` has recorded since
    /// that was looked up.
    pub fn insert(&mut self, id: SiteId, key: &[Word], reader: Option<&Reader>, value: Value<'a>) {
        let site = &mut self.sites[id.index()];
        // What was recorded before the packing grew leaves out the new nibbles.
        if reader.is_some_and(|it| site.drop_if_stale(it)) || self.bytes > MAX_BYTES {
            return;
        }
        let tree = &mut site.tree;
        if !tree.has_room_for(reader.map_or(&[], |it| &it.path)) {
            *tree = Tree::default();
        }
        let before = tree.bytes();
        let root = match key {
            [] => Place::Root,
            _ => Place::Keyed(tree.keyed_roots.entry(key.len(), |index| key[index])),
        };
        let (leaf, item) = match value {
            Value::FALSE => (Link::EMPTY, None),
            Value::TRUE => (Link::NON_EMPTY, None),
            _ => (
                Link::NON_EMPTY,
                Some(self.arena.copy(value, &mut self.bytes)),
            ),
        };
        match reader {
            Some(reader) => tree.insert(root, reader, leaf, item.as_slice()),
            None => tree.set_leaf(root, leaf, item.as_slice()),
        }
        self.bytes += tree.bytes() - before;
    }

    /// Forgets all results if the caches are full, and then returns their arena to be cleared.
    #[inline]
    pub fn forget_if_full(&mut self) -> Option<&mut Arena<'a>> {
        if !self.is_full() {
            return None;
        }
        for site in &mut self.sites {
            site.tree = Tree::default();
        }
        self.bytes = 0;
        Some(&mut self.arena)
    }
}

impl Site<'_> {
    /// Returns whether the packing has grown.
    #[inline]
    fn drop_if_stale(&mut self, reader: &Reader) -> bool {
        let owners = &reader.packing.owners;
        let grown = &owners[std::mem::replace(&mut self.nibbles_seen, owners.len())..];
        if self.tree.relies_on_any(grown) {
            self.tree = Tree::default();
            self.admission.start_again();
        }
        !grown.is_empty()
    }
}
