//! One bounded search of a hunt. All that it does follows from its seed.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use rustc_hash::FxHashSet;

use super::steering::{Candidate, Steering};
use super::subgraph::Subgraph;
use crate::base::words::Word;
use crate::graph::StateId;
use crate::model::ActionId;
use crate::search::explorer::{Explorer, Stage, Successors};
use crate::search::tree::{Keyed, StateTree};
use crate::verdict::replay::Visited;

const STATES_BETWEEN_REPORTS: u64 = 64;
/// One state in this many is expanded in full, lest ample steps put a process off for ever.
const FULL_EXPANSION_ODDS: u32 = 8;

/// A state that a trial may start from.
pub struct Start {
    pub state: Vec<Word>,
    pub key: Option<Vec<Word>>,
    pub level: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    /// Depth first, always by the last new step, as Spin searches.
    LastStep,
    FirstStep,
    /// Depth first, by a new step that is drawn at random.
    Depth,
    /// Random walks from the start.
    Walks,
    /// Random walks from the states that have shown something new.
    Novelty,
}

#[derive(Clone, Copy)]
pub struct Design {
    pub seed: u64,
    pub strategy: Strategy,
    /// How many states to expand.
    pub size: u64,
    /// The most steps in one descent, or after its last novel state.
    pub depth: u32,
}

impl Design {
    pub fn of_seed(seed: u64) -> Self {
        use Strategy::{Depth, FirstStep, LastStep, Novelty, Walks};
        let mut random = SmallRng::seed_from_u64(!seed);
        let (strategy, size_bits, depth_bits) = match random.random_range(0..16) {
            0 => (LastStep, 10..=13, 6..=14),
            1 => (FirstStep, 10..=13, 6..=14),
            2..5 => (Depth, 11..=14, 5..=12),
            5..10 => (Walks, 12..=14, 5..=10),
            _ => (Novelty, 14..=17, 4..=5),
        };
        Self {
            seed,
            strategy,
            size: 1 << random.random_range::<u32, _>(size_bits),
            depth: 1 << random.random_range::<u32, _>(depth_bits),
        }
    }
}

/// What a trial has done since it last reported.
#[derive(Default)]
pub struct Effort {
    pub states: u64,
    pub depth: u32,
    pub actions: FxHashSet<ActionId>,
}

/// Takes a report, and says whether to go on.
pub type Supervisor<'a> = &'a mut dyn FnMut(&Effort) -> bool;

pub enum End {
    Spent,
    Fault(StateId, Stage),
}

pub struct Trial<'a> {
    explorer: &'a mut dyn Explorer,
    design: Design,
    starts: &'a [Start],
    supervisor: Supervisor<'a>,
    random: SmallRng,
    pub tree: StateTree,
    /// Kept if it is given.
    pub subgraph: Option<Subgraph>,
    /// The states before this number have been inspected and expanded.
    checked: u32,
    spent: u64,
    effort: Effort,
    steering: Steering,
    /// The novel states, each with how often a descent has started from it.
    archive: Vec<(StateId, u32)>,
    successors: Successors,
    candidates: Vec<Candidate>,
    /// Of the current state, and of a successor.
    parts: [Vec<u64>; 2],
}

impl<'a> Trial<'a> {
    /// There must be a start.
    pub fn new(
        explorer: &'a mut dyn Explorer,
        design: Design,
        starts: &'a [Start],
        supervisor: Supervisor<'a>,
    ) -> Self {
        Self {
            explorer,
            design,
            starts,
            supervisor,
            random: SmallRng::seed_from_u64(design.seed),
            tree: StateTree::default(),
            subgraph: None,
            checked: 0,
            spent: 0,
            effort: Effort::default(),
            steering: Steering::new(design.strategy == Strategy::Novelty),
            archive: Vec::new(),
            successors: Successors::default(),
            candidates: Vec::new(),
            parts: Default::default(),
        }
    }

    pub fn run(&mut self) -> End {
        let end = loop {
            if let Err(end) = self.descend() {
                break end;
            }
        };
        (self.supervisor)(&self.effort);
        end
    }

    /// Of a few novel states, the one that has been tried least, and then the shallowest.
    fn novel_state(&mut self) -> Option<StateId> {
        if self.design.strategy != Strategy::Novelty || self.archive.is_empty() {
            return None;
        }
        let drawn = (0..4).map(|_| self.random.random_range(0..self.archive.len()));
        let chosen = drawn.min_by_key(|&index| {
            let (state, tries) = self.archive[index];
            (tries, self.tree.level(state))
        })?;
        let (state, tries) = &mut self.archive[chosen];
        *tries += 1;
        // A fresh start now and then keeps it from staying with its first choices.
        self.random.random_ratio(15, 16).then_some(*state)
    }

    fn start(&mut self) -> StateId {
        let start = &self.starts[self.random.random_range(0..self.starts.len())];
        let keyed = Keyed {
            state: &start.state,
            key: start.key.as_deref(),
        };
        self.tree.insert(keyed, None, start.level).0
    }

    fn descend(&mut self) -> Result<(), End> {
        let mut state = self.novel_state().unwrap_or_else(|| self.start());
        let Design {
            strategy, depth, ..
        } = self.design;
        let is_walk = matches!(strategy, Strategy::Walks | Strategy::Novelty);
        let last_level = self.tree.level(state).saturating_add(depth);
        // Backtracking would never get far from the bottom, so it too starts again at last.
        let length = if is_walk {
            depth
        } else {
            depth.saturating_mul(4)
        };
        self.steering.begin_descent(&mut self.random);
        self.visit(state)?;
        let mut steps = 0;
        while steps < length {
            let (novel, may_go_on) = (
                self.archive.len(),
                is_walk || self.tree.level(state) < last_level,
            );
            let next = may_go_on.then(|| self.advance(state, is_walk)).flatten();
            match next.or_else(|| self.tree.parent(state).filter(|_| !is_walk)) {
                Some(next) => state = next,
                None => break,
            }
            self.visit(state)?;
            let is_promising = strategy == Strategy::Novelty && self.archive.len() > novel;
            steps = if is_promising { 0 } else { steps + 1 };
        }
        Ok(())
    }

    /// Lists the state's successors, and checks it if that has not been done.
    fn visit(&mut self, state: StateId) -> Result<(), End> {
        if self.effort.states == STATES_BETWEEN_REPORTS {
            let effort = std::mem::take(&mut self.effort);
            if !(self.supervisor)(&effort) {
                return Err(End::Spent);
            }
        }
        if self.spent == self.design.size {
            return Err(End::Spent);
        }
        let (words, level) = (self.tree.state(state), self.tree.level(state));
        self.spent += 1;
        self.effort.states += 1;
        self.effort.depth = self.effort.depth.max(level);
        let (is_new, fault) = (state.0 == self.checked, |stage| End::Fault(state, stage));
        if is_new {
            self.explorer.inspect(words, level).map_err(fault)?;
        }
        self.successors.accepts_ample_steps = !self.random.random_ratio(1, FULL_EXPANSION_ODDS);
        self.successors.counts.generated = self.spent;
        self.successors
            .list_from(self.explorer, words, level)
            .map_err(fault)?;
        if is_new {
            self.checked += 1;
            if let Some(subgraph) = &mut self.subgraph {
                subgraph.add(&self.tree, state, &self.successors);
            }
        }
        Ok(())
    }

    /// Takes one of the steps out of the state that was visited last.
    fn advance(&mut self, source: StateId, may_revisit: bool) -> Option<StateId> {
        let is_visited = |index| {
            self.tree
                .find(self.successors.target(index).identity())
                .is_some()
        };
        let mut indices = 0..self.successors.list.len();
        let index = match self.design.strategy {
            Strategy::LastStep => indices.rfind(|&index| !is_visited(index))?,
            Strategy::FirstStep => indices.find(|&index| !is_visited(index))?,
            _ => return self.advance_at_random(source, may_revisit),
        };
        Some(self.take(source, index).0)
    }

    fn advance_at_random(&mut self, source: StateId, may_revisit: bool) -> Option<StateId> {
        let [before, after] = &mut self.parts;
        self.explorer.parts(self.tree.state(source), before);
        self.candidates.clear();
        for (index, successor) in self.successors.list.iter().enumerate() {
            let target = self.successors.target(index);
            let is_visited = self.tree.find(target.identity()).is_some();
            if may_revisit || !is_visited {
                self.explorer.parts(target.state, after);
                let (kind, is_novel) = self.steering.classify(successor.action, before, after);
                self.candidates.push(Candidate {
                    index,
                    action: successor.action,
                    kind,
                    is_novel,
                    is_visited,
                });
            }
        }
        let chosen = self.steering.choose(&self.candidates, &mut self.random)?;
        let (target, is_new) = self.take(source, chosen.index);
        if is_new || chosen.is_novel {
            let [before, after] = &mut self.parts;
            self.explorer
                .parts(self.successors.target(chosen.index).state, after);
            if self.steering.observe(chosen.kind, before, after) && is_new {
                self.archive.push((target, 0));
            }
        }
        Some(target)
    }

    fn take(&mut self, source: StateId, index: usize) -> (StateId, bool) {
        self.effort
            .actions
            .insert(self.successors.list[index].action);
        let level = self.tree.level(source) + 1;
        self.tree
            .insert(self.successors.target(index), Some(source), level)
    }
}
