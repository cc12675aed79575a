//! Looks for a behaviour that a log describes, where the log may leave out values and steps.
//!
//! The search is depth first in the lines: it goes on from a state that has matched the most.
//! Between two lines it is breadth first, so it assumes as few unlogged steps as it can.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::base::budget::{Budget, Stop};

/// A state, by the number that the model has given it, and how many lines lie behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub lines: u32,
    pub state: u32,
}

/// A model together with a log. Each method appends to a list.
pub trait LoggedModel {
    type Error;

    fn line_count(&self) -> u32;

    fn initial(&mut self, places: &mut Vec<Place>) -> Result<(), Self::Error>;

    /// Where the steps lead that the next line allows.
    fn logged_steps(&mut self, from: Place, places: &mut Vec<Place>) -> Result<(), Self::Error>;

    /// Where the steps lead that the log may leave out.
    fn unlogged_steps(&mut self, from: Place, places: &mut Vec<Place>) -> Result<(), Self::Error>;
}

#[derive(Debug)]
pub enum End<E> {
    Accepted,
    Rejected,
    Stopped(Stop),
    Failed(E),
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub place: Place,
    /// How many unlogged steps have led here since the last logged one.
    pub unlogged: u32,
    parent: Option<u32>,
}

pub struct Followed<E> {
    pub end: End<E>,
    nodes: Vec<Node>,
    /// The node at which the search ended, unless it tried them all.
    last: Option<u32>,
}

impl<E> Followed<E> {
    pub fn state_count(&self) -> usize {
        self.nodes.len()
    }

    /// Where a log was accepted or an error was met. Otherwise the nodes that have matched the most
    /// lines, those with the fewest unlogged steps first.
    pub fn furthest(&self) -> Vec<Node> {
        if let Some(last) = self.last {
            return vec![self.nodes[last as usize]];
        }
        let most = self.nodes.iter().map(|node| node.place.lines).max();
        let furthest = self.nodes.iter().filter(|it| Some(it.place.lines) == most);
        let mut furthest = Vec::from_iter(furthest.copied());
        furthest.sort_by_key(|node| node.unlogged);
        furthest
    }

    pub fn path_to(&self, last: Node) -> Vec<Node> {
        let parent = |node: &Node| Some(self.nodes[node.parent? as usize]);
        let mut path = Vec::from_iter(std::iter::successors(Some(last), parent));
        path.reverse();
        path
    }
}

/// The greatest comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pending {
    lines: u32,
    /// The unlogged steps that its targets would have behind them.
    unlogged: Reverse<u32>,
    is_logged: bool,
    node: Reverse<u32>,
}

struct Search {
    nodes: Vec<Node>,
    /// The fewest unlogged steps with which each place has been reached.
    reached: FxHashMap<Place, u32>,
    pending: BinaryHeap<Pending>,
    most_unlogged: u32,
}

impl Search {
    fn add(&mut self, place: Place, parent: Option<u32>, unlogged: u32) {
        let is_new = match self.reached.entry(place) {
            Entry::Occupied(known) if *known.get() <= unlogged => return,
            entry => {
                let is_new = matches!(entry, Entry::Vacant(_));
                entry.insert_entry(unlogged);
                is_new
            }
        };
        let (lines, node) = (place.lines, Reverse(self.nodes.len() as u32));
        self.nodes.push(Node {
            place,
            unlogged,
            parent,
        });
        // What a line allows does not depend on the way here, but the room for unlogged steps does.
        let logged = is_new.then_some((unlogged, true));
        let further = (unlogged < self.most_unlogged).then(|| (unlogged + 1, false));
        for (unlogged, is_logged) in logged.into_iter().chain(further) {
            self.pending.push(Pending {
                lines,
                unlogged: Reverse(unlogged),
                is_logged,
                node,
            });
        }
    }

    fn run<E>(
        &mut self,
        model: &mut dyn LoggedModel<Error = E>,
        budget: &Budget,
    ) -> (End<E>, Option<u32>) {
        let mut places = Vec::new();
        if let Err(error) = model.initial(&mut places) {
            return (End::Failed(error), None);
        }
        places.drain(..).for_each(|place| self.add(place, None, 0));
        // Half of the numbers that a node can have leave room for any one expansion.
        let most_states = budget
            .allowance
            .states
            .unwrap_or(u64::MAX)
            .min(u64::from(u32::MAX / 2));
        while let Some(next) = self.pending.pop() {
            let (Reverse(node), Reverse(unlogged)) = (next.node, next.unlogged);
            if next.lines >= model.line_count() {
                return (End::Accepted, Some(node));
            }
            let over_limit = (self.nodes.len() as u64 > most_states).then_some(Stop::States);
            if let Some(cause) = budget.cause_to_stop().or(over_limit) {
                return (End::Stopped(cause), None);
            }
            let from = self.nodes[node as usize].place;
            let (listed, unlogged) = match next.is_logged {
                true => (model.logged_steps(from, &mut places), 0),
                false => (model.unlogged_steps(from, &mut places), unlogged),
            };
            if let Err(error) = listed {
                return (End::Failed(error), Some(node));
            }
            places
                .drain(..)
                .for_each(|place| self.add(place, Some(node), unlogged));
        }
        (End::Rejected, None)
    }
}

/// `most_unlogged` bounds the steps before each line.
pub fn follow<E>(
    model: &mut dyn LoggedModel<Error = E>,
    most_unlogged: u32,
    budget: &Budget,
) -> Followed<E> {
    let mut search = Search {
        nodes: Vec::new(),
        reached: FxHashMap::default(),
        pending: BinaryHeap::new(),
        most_unlogged,
    };
    let (end, last) = search.run(model, budget);
    Followed {
        end,
        nodes: search.nodes,
        last,
    }
}
