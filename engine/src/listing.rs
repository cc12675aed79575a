//! Steps and whole state graphs as plain lists, for uses where speed is not the point.

use indexmap::IndexMap;

use crate::atoms::AtomSet;
use crate::model::{ActionId, Model, Sink, Step, Word, trimmed};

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

    fn withheld(&mut self, _: u64) {}

    fn needs_all_steps(&mut self) -> bool {
        true
    }

    fn level(&self) -> u32 {
        self.level
    }
}

pub struct Node {
    pub words: Vec<Word>,
    /// 1 for an initial state.
    pub level: u32,
    /// Each step's action, and the index of its target.
    pub edges: Vec<(ActionId, usize)>,
}

/// The first `most` states in breadth-first order, from a plain worker. Faults are passed over.
pub fn list_states<M: Model>(model: &M, most: usize) -> Vec<Node> {
    let mut worker = model.plain_worker();
    let mut nodes = IndexMap::<Vec<Word>, Node>::new();
    let add = |nodes: &mut IndexMap<_, _>, listing: Listing| {
        let mut edges = Vec::new();
        for step in listing.steps {
            let key = step.key().to_vec();
            if nodes.len() < most {
                let node = Node {
                    words: step.words,
                    level: listing.level + 1,
                    edges: Vec::new(),
                };
                nodes.entry(key.clone()).or_insert(node);
            }
            edges.extend(nodes.get_index_of(&key).map(|target| (step.action, target)));
        }
        edges
    };
    let mut initial = Listing::default();
    let _ = model.initial(&mut worker, &mut initial);
    add(&mut nodes, initial);
    let mut next = 0;
    while let Some((_, node)) = nodes.get_index(next) {
        let mut listing = Listing {
            level: node.level,
            ..Listing::default()
        };
        let _ = model.expand(&mut worker, &node.words, &mut listing);
        nodes[next].edges = add(&mut nodes, listing);
        next += 1;
    }
    nodes.into_values().collect()
}

/// The steps out of a state, as far as any fault.
pub fn steps_from<M: Model>(model: &M, state: &[Word]) -> Vec<Listed> {
    let mut listing = Listing::default();
    let _ = model.expand(&mut model.plain_worker(), state, &mut listing);
    listing.steps
}
