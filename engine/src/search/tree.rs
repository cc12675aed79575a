//! The states that one thread has found, each with the state that it was first reached from.

use hashbrown::HashTable;

use crate::base::words::{Word, hash_state, trimmed};
use crate::graph::StateId;
use crate::verdict::replay::Visited;

struct Node {
    /// Where its words start. Its key follows them, unless the words are the key.
    start: usize,
    length: u32,
    key_length: Option<u32>,
    parent: Option<StateId>,
    level: u32,
}

#[derive(Default)]
struct Nodes {
    list: Vec<Node>,
    words: Vec<Word>,
}

impl Nodes {
    fn state(&self, id: StateId) -> &[Word] {
        let node = &self.list[id.0 as usize];
        &self.words[node.start..][..node.length as usize]
    }

    fn key(&self, id: StateId) -> &[Word] {
        let node = &self.list[id.0 as usize];
        match node.key_length {
            Some(length) => &self.words[node.start + node.length as usize..][..length as usize],
            None => self.state(id),
        }
    }
}

/// A state, and what is compared in its place.
#[derive(Clone, Copy)]
pub(super) struct Keyed<'a> {
    pub state: &'a [Word],
    pub key: Option<&'a [Word]>,
}

impl<'a> Keyed<'a> {
    pub fn identity(self) -> &'a [Word] {
        trimmed(self.key.unwrap_or(self.state))
    }
}

/// States are numbered in the order in which they are added.
#[derive(Default)]
pub(super) struct StateTree {
    nodes: Nodes,
    by_key: HashTable<StateId>,
}

impl StateTree {
    pub fn len(&self) -> usize {
        self.nodes.list.len()
    }

    pub fn level(&self, id: StateId) -> u32 {
        self.nodes.list[id.0 as usize].level
    }

    pub fn find(&self, key: &[Word]) -> Option<StateId> {
        let key = trimmed(key);
        let is_same = |&id: &StateId| self.nodes.key(id) == key;
        self.by_key.find(hash_state(key), is_same).copied()
    }

    /// The state's number, and whether it is new.
    pub fn insert(
        &mut self,
        new: Keyed<'_>,
        parent: Option<StateId>,
        level: u32,
    ) -> (StateId, bool) {
        if let Some(known) = self.find(new.identity()) {
            return (known, false);
        }
        let (state, key) = (trimmed(new.state), new.key.map(trimmed));
        let (id, nodes) = (StateId(self.len() as u32), &mut self.nodes);
        nodes.list.push(Node {
            start: nodes.words.len(),
            length: state.len() as u32,
            key_length: key.map(|key| key.len() as u32),
            parent,
            level,
        });
        nodes.words.extend_from_slice(state);
        nodes.words.extend_from_slice(key.unwrap_or_default());
        let rehash = |&id: &StateId| hash_state(nodes.key(id));
        self.by_key
            .insert_unique(hash_state(new.identity()), id, rehash);
        (id, true)
    }
}

impl Visited for StateTree {
    fn state(&self, state: StateId) -> &[Word] {
        self.nodes.state(state)
    }

    fn key(&self, state: StateId) -> &[Word] {
        self.nodes.key(state)
    }

    fn parent(&self, state: StateId) -> Option<StateId> {
        self.nodes.list[state.0 as usize].parent
    }
}

/// The states on the way to this one, which comes last.
pub(super) fn path_to(states: &dyn Visited, last: StateId) -> Vec<Vec<Word>> {
    let ancestors = std::iter::successors(Some(last), |&state| states.parent(state));
    let mut path = Vec::from_iter(ancestors.map(|state| trimmed(states.state(state)).to_vec()));
    path.reverse();
    path
}
