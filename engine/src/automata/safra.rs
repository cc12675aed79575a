//! The states of a deterministic parity automaton for a generalised Büchi one.
//!
//! These are Safra's trees with Piterman's order by age. As in Schewe and Varghese, each node waits
//! for one accepting set at a time. A word is accepted if the least recurring priority is even.

/// A set of states of the Büchi automaton.
pub trait StateSet: Clone + Sized {
    type Error;

    fn is_empty(&self) -> bool;
    fn intersection(&self, other: &Self) -> Result<Self, Self::Error>;
    fn difference(&self, other: &Self) -> Result<Self, Self::Error>;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Node<S> {
    parent: Option<usize>,
    states: S,
    /// The accepting set through which a state passes to a child.
    awaited: usize,
}

/// The oldest node comes first. With none, no run is left.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SafraTree<S>(Vec<Node<S>>);

impl<S: StateSet> SafraTree<S> {
    pub fn new(initial: S) -> Self {
        let root = Node {
            parent: None,
            states: initial,
            awaited: 0,
        };
        Self(Vec::from_iter(
            Some(root).filter(|it| !it.states.is_empty()),
        ))
    }

    /// The first holds every state that some run is in.
    pub fn sets(&self) -> impl Iterator<Item = &S> {
        self.0.iter().map(|node| &node.states)
    }

    /// The accepting sets that the next step depends on.
    pub fn awaited(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|node| node.awaited)
    }

    /// `successors` are those of [`Self::sets`]. There must be an accepting set. Also gives the
    /// step's priority.
    pub fn step(&self, successors: Vec<S>, accepting: &[S]) -> Result<(Self, u32), S::Error> {
        let moved = self.0.iter().zip(successors);
        let mut nodes = Vec::from_iter(moved.map(|(old, states)| Node { states, ..*old }));
        for parent in 0..self.0.len() {
            let Node {
                states, awaited, ..
            } = &nodes[parent];
            nodes.push(Node {
                parent: Some(parent),
                states: states.intersection(&accepting[*awaited])?,
                awaited: 0,
            });
        }
        // A state stays with the oldest sibling that has it. These are in no child.
        let mut own: Vec<S> = Vec::new();
        for node in &mut nodes {
            if let Some(parent) = node.parent {
                node.states = node.states.intersection(&own[parent])?;
                own[parent] = own[parent].difference(&node.states)?;
            }
            own.push(node.states.clone());
        }
        let (mut kept, mut priority) = (Vec::new(), u32::MAX);
        // For each node that may keep its children, its new place.
        let mut places: Vec<Option<usize>> = vec![None; nodes.len()];
        for (age, mut node) in nodes.into_iter().enumerate() {
            let is_orphan = node.parent.is_some_and(|it| places[it].is_none());
            if is_orphan || node.states.is_empty() {
                if age < self.0.len() {
                    priority = priority.min(2 * age as u32 + 1);
                }
                continue;
            }
            if own[age].is_empty() {
                priority = priority.min(2 * age as u32 + 2);
                node.awaited = (node.awaited + 1) % accepting.len();
            } else {
                places[age] = Some(kept.len());
            }
            node.parent = node.parent.and_then(|it| places[it]);
            kept.push(node);
        }
        Ok((Self(kept), priority))
    }
}
