//! Shortens a path to a fault that was not found breadth first, and replays it.
//!
//! Detours are cut where a state has a step to a later one. Then stretches of steps are left out,
//! as in delta debugging (Zeller and Hildebrandt, TSE 2002), and the rest are imitated: each by the
//! step that changes most nearly the same parts. Every candidate is a real path of the model.

use rustc_hash::FxHashMap;

use super::explorer::{Explorer, ModelExplorer, Stage, Successors, changes};
use crate::base::budget::Budget;
use crate::base::words::{Word, trimmed};
use crate::graph::StateId;
use crate::model::{ActionId, Fault, Model};
use crate::verdict::Verdict;
use crate::verdict::replay::{Replay, ReplayFailed, Visited};

/// How many states are expanded in attempts to leave steps out.
const MAX_EXPANSIONS: usize = 40_000;
/// To copy or pass over this many steps of a path counts as one expansion.
const HOPS_PER_EXPANSION: usize = 32;

/// A way from an initial state to one that holds a fault.
pub(super) struct FaultyPath<R> {
    pub states: Vec<Vec<Word>>,
    pub stage: Stage,
    pub fault: Option<Fault<R>>,
}

impl<R> FaultyPath<R> {
    pub fn into_verdict<M: Model<Reason = R>>(
        mut self,
        model: &M,
        budget: &Budget,
    ) -> Result<Verdict<R>, ReplayFailed> {
        if let Some(worker) = model.probe_worker() {
            let explorer = &mut ModelExplorer::new(model, worker);
            self.states = shortened(explorer, self.states, self.stage, budget);
        }
        let site = self.stage.at(StateId(self.states.len() as u32 - 1));
        let path = Path(self.states);
        let (reason, mut trace) = Replay::new(model, &path).fault(site, self.fault)?;
        trace.may_have_shorter = path.0.len() > 1;
        Ok(Verdict::Fault { reason, trace })
    }
}

/// Each state follows the one before.
pub(super) struct Path(pub Vec<Vec<Word>>);

impl Visited for Path {
    fn state(&self, state: StateId) -> &[Word] {
        &self.0[state.0 as usize]
    }

    fn key(&self, state: StateId) -> &[Word] {
        self.state(state)
    }

    fn parent(&self, state: StateId) -> Option<StateId> {
        state.0.checked_sub(1).map(StateId)
    }
}

/// A state of the path, and the step into it.
#[derive(Clone, Default)]
struct Hop {
    state: Vec<Word>,
    action: ActionId,
    changes: Vec<(u32, u64)>,
}

impl Hop {
    /// How unlike this step another is. `None` if it cannot stand in for it.
    fn distance(&self, action: ActionId, changes: &[(u32, u64)]) -> Option<(usize, usize, bool)> {
        let (mut places, mut values) = (0, 0);
        for (place, value) in changes {
            if let Ok(index) = self.changes.binary_search_by_key(place, |it| it.0) {
                places += 1;
                values += usize::from(self.changes[index].1 == *value);
            }
        }
        let other_places = self.changes.len() + changes.len() - 2 * places;
        let is_alike = places > 0 && (action == self.action || other_places == 0);
        is_alike.then_some((other_places, places - values, action != self.action))
    }
}

struct Shortener<'a> {
    explorer: &'a mut dyn Explorer,
    budget: &'a Budget,
    stage: Stage,
    successors: Successors,
    expansions: usize,
}

fn shortened(
    explorer: &mut dyn Explorer,
    states: Vec<Vec<Word>>,
    stage: Stage,
    budget: &Budget,
) -> Vec<Vec<Word>> {
    let mut shortener = Shortener {
        explorer,
        budget,
        stage,
        successors: Successors::default(),
        expansions: 0,
    };
    let Some(mut path) = shortener.without_detours(&states) else {
        return states;
    };
    shortener.expansions = 0;
    loop {
        let length = path.len();
        path = shortener.without_stretches(path);
        let states = Vec::from_iter(path.into_iter().map(|hop| hop.state));
        let is_done = states.len() == length || shortener.is_spent();
        match shortener.without_detours(&states) {
            Some(direct) if !is_done => path = direct,
            Some(direct) => return direct.into_iter().map(|hop| hop.state).collect(),
            None => return states,
        }
    }
}

impl Shortener<'_> {
    fn is_spent(&self) -> bool {
        self.expansions >= MAX_EXPANSIONS || self.budget.cause_to_stop().is_some()
    }

    fn expand(&mut self, path: &[Hop]) -> Result<(), Stage> {
        self.expansions += 1;
        let state = &path[path.len() - 1].state;
        self.successors
            .list_from(self.explorer, state, path.len() as u32)
    }

    fn parts(&mut self, state: &[Word]) -> Vec<u64> {
        let mut parts = Vec::new();
        self.explorer.parts(state, &mut parts);
        parts
    }

    /// The successor with this index, as a step from a state with these parts.
    fn hop(&mut self, source: &[u64], index: usize) -> Hop {
        let state = trimmed(self.successors.target(index).state).to_vec();
        let changes = changes(source, &self.parts(&state)).collect();
        Hop {
            state,
            action: self.successors.list[index].action,
            changes,
        }
    }

    /// Goes from each state to the latest one that it has a step to.
    fn without_detours(&mut self, states: &[Vec<Word>]) -> Option<Vec<Hop>> {
        let positions = FxHashMap::from_iter(states.iter().map(|it| trimmed(it)).zip(0..));
        let mut position: usize = positions[trimmed(&states[0])];
        let mut path = vec![Hop {
            state: states[0].clone(),
            ..Hop::default()
        }];
        while position + 1 < states.len() {
            // The search may have taken an ample step of a state whose other steps fail.
            self.expand(&path).ok()?;
            let later = (0..self.successors.list.len()).filter_map(|index| {
                let target = trimmed(self.successors.target(index).state);
                Some((*positions.get(target)?, index))
            });
            let (latest, index) = later.max().filter(|&(latest, _)| latest > position)?;
            let source = self.parts(&states[position]);
            path.push(self.hop(&source, index));
            position = latest;
        }
        Some(path)
    }

    /// Tries long stretches first, and each length from the end back, where attempts are cheap.
    fn without_stretches(&mut self, mut path: Vec<Hop>) -> Vec<Hop> {
        let mut length = path.len() / 2;
        while length > 0 {
            let mut end = path.len();
            while end > length && !self.is_spent() {
                let start = end - length;
                if let Some(shorter) = self.imitate(&path[..start], &path[end..]) {
                    path = shorter;
                }
                end = start.min(path.len());
            }
            length /= 2;
        }
        path
    }

    /// Goes on from `kept` with steps like the `later` ones, if that ends in a like fault.
    fn imitate(&mut self, kept: &[Hop], later: &[Hop]) -> Option<Vec<Hop>> {
        self.expansions += (kept.len() + later.len()) / HOPS_PER_EXPANSION;
        let (mut path, mut later) = (kept.to_vec(), later.iter());
        loop {
            let state = &path[path.len() - 1].state;
            let inspected = self.explorer.inspect(state, path.len() as u32);
            if let Err(stage) = inspected.and_then(|()| self.expand(&path)) {
                return (stage == self.stage).then_some(path);
            }
            let source = self.parts(state);
            let offered =
                Vec::from_iter((0..self.successors.list.len()).map(|it| self.hop(&source, it)));
            let nearest = later.find_map(|wanted| {
                let distances = offered.iter().enumerate().filter_map(|(index, hop)| {
                    Some((wanted.distance(hop.action, &hop.changes)?, index))
                });
                distances.min()
            });
            path.push(offered[nearest.filter(|_| !self.is_spent())?.1].clone());
        }
    }
}
