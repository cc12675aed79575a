//! Steps and whole state graphs as plain lists, for uses where speed is not the point.

use indexmap::IndexMap;

use super::atoms::AtomSet;
use super::{ActionId, DynSink, Model, Sink, Step};
use crate::base::progress::Counts;
use crate::base::words::{Word, trimmed};

#[derive(Clone, Debug)]
pub struct Listed {
    pub words: Vec<Word>,
    key: Option<Vec<Word>>,
    pub action: ActionId,
    pub atoms: AtomSet,
}

impl Listed {
    pub fn key(&self) -> &[Word] {
        trimmed(self.key.as_ref().unwrap_or(&self.words))
    }
}

/// All that a model says about one state.
#[derive(Default)]
pub(crate) struct Listing {
    pub level: u32,
    pub counts: Counts,
    pub atoms: AtomSet,
    pub steps: Vec<Listed>,
    pub stutters: bool,
}

impl Sink for Listing {
    fn label(&mut self, atoms: &AtomSet) {
        self.atoms = atoms.clone();
    }

    fn step(
        &mut self,
        Step {
            target,
            key,
            action,
            atoms,
        }: Step<'_>,
    ) {
        let (words, key) = (target.to_vec(), key.map(<[Word]>::to_vec));
        self.steps.push(Listed {
            words,
            key,
            action,
            atoms: atoms.clone(),
        });
    }

    fn stutter(&mut self) {
        self.stutters = true;
    }

    fn level(&self) -> u32 {
        self.level
    }

    fn counts(&self) -> Counts {
        self.counts
    }
}

pub struct Node {
    pub words: Vec<Word>,
    /// 1 for an initial state.
    pub level: u32,
    /// Each step's action, and the index of its target.
    pub edges: Vec<(ActionId, usize)>,
}

/// A graph that grows by the steps out of one state after another.
struct Growth {
    nodes: IndexMap<Vec<Word>, Node>,
    most: usize,
    /// Of the state that is being expanded.
    level: u32,
    edges: Vec<(ActionId, usize)>,
    counts: Counts,
}

impl Sink for Growth {
    fn label(&mut self, _: &AtomSet) {}

    fn step(&mut self, step: Step<'_>) {
        let key = step.key.unwrap_or(step.target);
        if self.discovers(key) && self.nodes.len() < self.most {
            let node = Node {
                words: step.target.to_vec(),
                level: self.level + 1,
                edges: Vec::new(),
            };
            self.nodes.insert(trimmed(key).to_vec(), node);
            self.counts.distinct += 1;
            self.counts.queued += 1;
            self.counts.depth = self.level + 1;
        }
        self.counts.generated += 1;
        let target = self.nodes.get_index_of(trimmed(key));
        self.edges.extend(target.map(|index| (step.action, index)));
    }

    fn stutter(&mut self) {}

    fn withheld(&mut self, count: u64) {
        self.counts.generated += count;
    }

    fn level(&self) -> u32 {
        self.level
    }

    fn counts(&self) -> Counts {
        self.counts
    }

    fn discovers(&mut self, key: &[Word]) -> bool {
        !self.nodes.contains_key(trimmed(key))
    }
}

/// The first `most` states in breadth-first order, from a plain worker. Faults are passed over.
pub fn list_states<M: Model>(model: &M, most: usize) -> Vec<Node> {
    let mut worker = model.plain_worker();
    let mut growth = Growth {
        nodes: IndexMap::new(),
        most,
        level: 0,
        edges: Vec::new(),
        counts: Counts::default(),
    };
    let _ = model.initial(&mut worker, &mut DynSink(&mut growth));
    growth.counts.initial = growth.counts.distinct;
    growth.edges.clear();
    let mut next = 0;
    while let Some((_, node)) = growth.nodes.get_index(next) {
        let words = node.words.clone();
        growth.level = node.level;
        growth.counts.queued -= 1;
        let _ = model.expand(&mut worker, &words, &mut DynSink(&mut growth));
        growth.nodes[next].edges = std::mem::take(&mut growth.edges);
        next += 1;
    }
    growth.nodes.into_values().collect()
}

/// The steps out of a state, as far as any fault.
pub fn steps_from<M: Model>(model: &M, state: &[Word]) -> Vec<Listed> {
    let mut listing = Listing::default();
    let _ = model.expand(&mut model.plain_worker(), state, &mut DynSink(&mut listing));
    listing.steps
}
