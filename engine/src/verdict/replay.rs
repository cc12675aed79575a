//! Runs a counterexample through the model again, on a worker that takes no short cuts.
//!
//! Nothing is printed that did not come out of this second run, so a fault in a cache, the store or
//! the liveness check shows as an internal error and not as a false alarm.

use serde::{Deserialize, Serialize};

use crate::base::words::{Word, same_state};
use crate::graph::{Edge, Graph, Lasso, StateId};
use crate::ltl::{Formula, holds_on};
use crate::model::atoms::AtomSet;
use crate::model::{ActionId, DynSink, Fault, Model, Sink, Step};

/// Under keys, how often a loop is gone round in the hope that the concrete states repeat too.
const MAX_ROUNDS: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TraceState {
    /// The step that led here. `None` if the previous state stuttered.
    pub action: Option<ActionId>,
    pub words: Vec<Word>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Finite,
    /// The last state repeats for ever.
    Stutters,
    /// A step leads from the last state back to the one at `index`. Unless `is_exact`, it does so
    /// only as far as keys can tell, and the same may go for the other steps.
    Loops {
        index: usize,
        action: Option<ActionId>,
        is_exact: bool,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    pub states: Vec<TraceState>,
    pub ending: Ending,
    /// For an infinite trace, the atoms that are true on leaving each state.
    pub letters: Vec<AtomSet>,
    /// It was not found breadth first.
    pub may_have_shorter: bool,
}

impl Trace {
    pub fn finite(states: Vec<TraceState>) -> Self {
        Self {
            states,
            ..Self::default()
        }
    }

    /// The position of the state that follows the last.
    pub fn loop_start(&self) -> Option<usize> {
        match self.ending {
            Ending::Finite => None,
            Ending::Stutters => Some(self.states.len() - 1),
            Ending::Loops { index, .. } => Some(index),
        }
    }

    /// The action and the target of the step that leaves a state, unless that stutters.
    pub fn step_from(&self, position: usize) -> Option<(ActionId, &[Word])> {
        match (self.states.get(position + 1), self.ending) {
            (Some(next), _) => Some((next.action?, &next.words)),
            (None, Ending::Loops { index, action, .. }) => {
                Some((action?, &self.states[index].words))
            }
            (None, Ending::Finite | Ending::Stutters) => None,
        }
    }
}

/// Where the model stopped the search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Site<Id = StateId> {
    Initial,
    Inspecting(Id),
    Expanding(Id),
}

#[derive(Debug, thiserror::Error)]
#[error("a counterexample did not survive its replay: {0}")]
pub struct ReplayFailed(pub(super) &'static str);

/// Looks for one step among those that a model offers.
struct Finder<F> {
    is_wanted: F,
    level: u32,
    found: Option<(TraceState, AtomSet)>,
    state_atoms: AtomSet,
    stutters: bool,
}

impl<F: Fn(&Step<'_>) -> bool> Finder<F> {
    fn new(level: usize, is_wanted: F) -> Self {
        let state_atoms = AtomSet::new();
        Self {
            is_wanted,
            level: level as u32,
            found: None,
            state_atoms,
            stutters: false,
        }
    }
}

impl<F: Fn(&Step<'_>) -> bool> Sink for Finder<F> {
    fn label(&mut self, atoms: &AtomSet) {
        self.state_atoms = atoms.clone();
    }

    fn step(&mut self, step: Step<'_>) {
        if self.found.is_none() && (self.is_wanted)(&step) {
            let state = TraceState {
                action: Some(step.action),
                words: step.target.to_vec(),
            };
            self.found = Some((state, step.atoms.clone()));
        }
    }

    fn stutter(&mut self) {
        self.stutters = true;
    }

    fn level(&self) -> u32 {
        self.level
    }
}

/// A replayed lasso: `letters[i]` is shown on leaving `states[i]`, and the last state is the one
/// at `loop_start` again.
#[derive(Clone)]
struct Walk {
    states: Vec<TraceState>,
    letters: Vec<AtomSet>,
    /// The last state's place in the graph.
    position: StateId,
    loop_start: usize,
    is_exact: bool,
}

/// The states that a search has kept.
pub(crate) trait Visited {
    fn state(&self, state: StateId) -> &[Word];
    fn key(&self, state: StateId) -> &[Word];
    fn parent(&self, state: StateId) -> Option<StateId>;
}

pub(crate) struct Replay<'a, M: Model> {
    model: &'a M,
    store: &'a dyn Visited,
    worker: M::Worker,
}

impl<'a, M: Model> Replay<'a, M> {
    pub fn new(model: &'a M, store: &'a dyn Visited) -> Self {
        Self {
            model,
            store,
            worker: model.plain_worker(),
        }
    }

    /// The shortest trace to a fault, and the reason that the model gives the second time.
    pub fn fault(
        &mut self,
        site: Site,
        first: Option<Fault<M::Reason>>,
    ) -> Result<(M::Reason, Trace), ReplayFailed> {
        let mut states = match site {
            Site::Initial => Vec::new(),
            Site::Inspecting(state) | Site::Expanding(state) => self.path_to(state)?,
        };
        let fault = match first.filter(|_| !self.model.is_repeatable()) {
            Some(first) => first,
            None => self
                .run_again(site, states.len())
                .err()
                .ok_or(ReplayFailed("the error is gone"))?,
        };
        states.extend(fault.step.map(|(action, words)| TraceState {
            action: Some(action),
            words,
        }));
        Ok((fault.reason, Trace::finite(states)))
    }

    fn run_again(&mut self, site: Site, level: usize) -> Result<(), Fault<M::Reason>> {
        let (model, worker) = (self.model, &mut self.worker);
        let mut ignore = Finder::new(level, |_| false);
        match site {
            Site::Initial => model.initial(worker, &mut DynSink(&mut ignore)),
            Site::Inspecting(id) => {
                Ok(model.inspect(worker, self.store.state(id), level as u32)?)
            }
            Site::Expanding(id) => {
                model.expand(worker, self.store.state(id), &mut DynSink(&mut ignore))
            }
        }
    }

    pub fn path_to(&mut self, last: StateId) -> Result<Vec<TraceState>, ReplayFailed> {
        let ancestors: Vec<_> =
            std::iter::successors(Some(last), |&state| self.store.parent(state)).collect();
        let mut states: Vec<TraceState> = Vec::new();
        for &state in ancestors.iter().rev() {
            states.push(self.step_to(states.last(), state, states.len())?);
        }
        Ok(states)
    }

    fn step_to(
        &mut self,
        source: Option<&TraceState>,
        target: StateId,
        level: usize,
    ) -> Result<TraceState, ReplayFailed> {
        let words = self.store.state(target);
        let mut finder = Finder::new(level, |step| same_state(step.target, words));
        // A fault after the wanted step is no part of this trace.
        let _ = match source {
            None => self
                .model
                .initial(&mut self.worker, &mut DynSink(&mut finder)),
            Some(source) => {
                self.model
                    .expand(&mut self.worker, &source.words, &mut DynSink(&mut finder))
            }
        };
        match finder.found {
            Some((state, _)) => Ok(state),
            None if self.model.is_repeatable() => Err(ReplayFailed("a step is missing")),
            None => Ok(TraceState {
                action: Some(ActionId::default()),
                words: words.to_vec(),
            }),
        }
    }

    /// Follows a lasso, and confirms that `violation` is true of it.
    pub fn lasso(
        &mut self,
        graph: &Graph,
        lasso: &Lasso,
        violation: &Formula,
    ) -> Result<Trace, ReplayFailed> {
        let confirms = |walk: &Walk| holds_on(violation, &walk.letters, walk.loop_start);
        let start = self.step_to(None, lasso.start, 0)?;
        let walk = (self
            .walk_concretely(graph, lasso, start.clone())
            .filter(confirms))
        .or_else(|| self.walk_up_to_keys(graph, lasso, start))
        .ok_or(ReplayFailed("a step is missing"))?;
        if !confirms(&walk) {
            return Err(ReplayFailed("it is unfair, or it satisfies the property"));
        }
        Ok(Some(walk.without_stuttering())
            .filter(confirms)
            .unwrap_or(walk)
            .into_trace())
    }

    fn walk_concretely(&mut self, graph: &Graph, lasso: &Lasso, start: TraceState) -> Option<Walk> {
        let mut walk = Walk::starting_at(lasso.start, start);
        for &edge in &lasso.stem {
            self.follow(graph, edge, &mut walk)?;
        }
        let mut round_starts = Vec::new();
        let mut first_round = None;
        for _ in 0..MAX_ROUNDS {
            round_starts.push(walk.letters.len());
            for &edge in &lasso.cycle {
                self.follow(graph, edge, &mut walk)?;
            }
            let last = &walk.states.last()?.words;
            let repeats = |&&index: &&usize| same_state(&walk.states[index].words, last);
            if let Some(&loop_start) = round_starts.iter().find(repeats) {
                return Some(Walk { loop_start, ..walk });
            }
            first_round.get_or_insert_with(|| Walk {
                loop_start: lasso.stem.len(),
                is_exact: false,
                ..walk.clone()
            });
        }
        first_round.filter(|_| self.model.has_keys())
    }

    /// Goes on after each step from the state that the search expanded for the target's key.
    fn walk_up_to_keys(&mut self, graph: &Graph, lasso: &Lasso, start: TraceState) -> Option<Walk> {
        let is_repeatable = self.model.is_repeatable();
        if is_repeatable && !self.model.has_keys() {
            return None;
        }
        let mut walk = Walk::starting_at(lasso.start, start);
        for &edge in lasso.stem.iter().chain(&lasso.cycle) {
            let source = walk.position;
            let followed = self.follow(graph, edge, &mut walk);
            if is_repeatable {
                followed?;
            } else if followed.is_some() {
                *walk.letters.last_mut()? = graph.letter(source, edge);
            } else {
                walk.letters.push(graph.letter(source, edge));
                walk.states.push(TraceState {
                    action: Some(ActionId::default()),
                    words: vec![],
                });
            }
            walk.states.last_mut()?.words = self.store.state(edge.target).to_vec();
            walk.position = edge.target;
        }
        Some(Walk {
            loop_start: lasso.stem.len(),
            is_exact: !self.model.has_keys(),
            ..walk
        })
    }

    fn follow(&mut self, graph: &Graph, edge: Edge, walk: &mut Walk) -> Option<()> {
        let source = walk.states.last()?;
        let (key, atoms) = (
            self.store.key(edge.target),
            graph.edge_labels.get(edge.label),
        );
        let mut finder = Finder::new(walk.states.len(), |step| {
            step.atoms == atoms && same_state(step.key.unwrap_or(step.target), key)
        });
        self.model
            .expand(&mut self.worker, &source.words, &mut DynSink(&mut finder))
            .ok()?;
        let stays = walk.position == edge.target;
        let (state, edge_atoms) = if stays && finder.stutters && atoms.is_empty() {
            (
                TraceState {
                    action: None,
                    words: source.words.clone(),
                },
                AtomSet::new(),
            )
        } else {
            finder.found?
        };
        walk.letters.push(finder.state_atoms.union(&edge_atoms));
        walk.states.push(state);
        walk.position = edge.target;
        Some(())
    }
}

impl Walk {
    fn starting_at(position: StateId, state: TraceState) -> Self {
        Self {
            states: vec![state],
            letters: Vec::new(),
            position,
            loop_start: 0,
            is_exact: true,
        }
    }

    /// Keeps one stuttering step if the loop has no other.
    fn without_stuttering(&self) -> Walk {
        let mut walk = Walk {
            states: self.states[..1].to_vec(),
            letters: Vec::new(),
            ..*self
        };
        for (index, letter) in self.letters.iter().enumerate() {
            if index == self.loop_start {
                walk.loop_start = walk.letters.len();
            }
            let is_last = index + 1 == self.letters.len();
            let loop_is_empty = is_last && walk.letters.len() == walk.loop_start;
            if self.states[index + 1].action.is_some() || loop_is_empty {
                walk.letters.push(letter.clone());
                walk.states.push(self.states[index + 1].clone());
            }
        }
        walk
    }

    fn into_trace(mut self) -> Trace {
        let action = self.states.pop().and_then(|again| again.action);
        let ending = if action.is_none() && self.loop_start + 1 == self.states.len() {
            Ending::Stutters
        } else {
            Ending::Loops {
                index: self.loop_start,
                action,
                is_exact: self.is_exact,
            }
        };
        Trace {
            states: self.states,
            ending,
            letters: self.letters,
            may_have_shorter: false,
        }
    }
}
