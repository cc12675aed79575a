//! A model and one of its workers behind a trait object, so that a search is compiled only once.

use std::ops::Range;

use rand::Rng;
use rand::rngs::SmallRng;

use super::tree::Keyed;
use crate::base::progress::Counts;
use crate::base::words::Word;
use crate::graph::StateId;
use crate::model::atoms::AtomSet;
use crate::model::{ActionId, DynSink, Fault, Model, Sink, Step};
use crate::verdict::replay::Site;

/// What the model was doing with a state when it gave a reason to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Inspecting,
    Expanding,
}

impl Stage {
    pub fn at(self, state: StateId) -> Site {
        match self {
            Self::Inspecting => Site::Inspecting(state),
            Self::Expanding => Site::Expanding(state),
        }
    }
}

pub(super) trait Explorer {
    fn inspect(&mut self, state: &[Word], level: u32) -> Result<(), Stage>;

    fn expand(&mut self, state: &[Word], sink: &mut dyn Sink) -> Result<(), Stage>;

    /// See [`Model::parts`]. The list is cleared first.
    fn parts(&mut self, state: &[Word], parts: &mut Vec<u64>);
}

pub(super) struct ModelExplorer<'a, M: Model> {
    model: &'a M,
    worker: M::Worker,
    /// The latest.
    pub fault: Option<Fault<M::Reason>>,
}

impl<'a, M: Model> ModelExplorer<'a, M> {
    pub fn new(model: &'a M, worker: M::Worker) -> Self {
        Self {
            model,
            worker,
            fault: None,
        }
    }

    pub fn initial(&mut self, sink: &mut dyn Sink) -> Result<(), Fault<M::Reason>> {
        self.model.initial(&mut self.worker, &mut DynSink(sink))
    }

    fn keep(&mut self, fault: Fault<M::Reason>, stage: Stage) -> Stage {
        self.fault = Some(fault);
        stage
    }
}

impl<M: Model> Explorer for ModelExplorer<'_, M> {
    fn inspect(&mut self, state: &[Word], level: u32) -> Result<(), Stage> {
        let inspected = self.model.inspect(&mut self.worker, state, level);
        inspected.map_err(|reason| self.keep(reason.into(), Stage::Inspecting))
    }

    fn expand(&mut self, state: &[Word], sink: &mut dyn Sink) -> Result<(), Stage> {
        let expanded = self
            .model
            .expand(&mut self.worker, state, &mut DynSink(sink));
        expanded.map_err(|fault| self.keep(fault, Stage::Expanding))
    }

    fn parts(&mut self, state: &[Word], parts: &mut Vec<u64>) {
        parts.clear();
        self.model.parts(&mut self.worker, state, parts);
    }
}

/// The parts that differ between two states, each with its place and its new value.
pub(super) fn changes<'a>(old: &'a [u64], new: &'a [u64]) -> impl Iterator<Item = (u32, u64)> + 'a {
    let at = |parts: &[u64], place: usize| parts.get(place).copied().unwrap_or(0);
    let places = 0..old.len().max(new.len());
    let changed = places.filter(move |&place| at(old, place) != at(new, place));
    changed.map(move |place| (place as u32, at(new, place)))
}

pub(super) struct Successor {
    words: Range<usize>,
    key: Option<Range<usize>>,
    pub action: ActionId,
    pub atoms: AtomSet,
}

/// All that a model says about one state, in lists that serve one state after another.
#[derive(Default)]
pub(super) struct Successors {
    level: u32,
    pub counts: Counts,
    /// Whether an ample subset of the steps will do.
    pub accepts_ample_steps: bool,
    words: Vec<Word>,
    pub list: Vec<Successor>,
    pub atoms: AtomSet,
    pub stutters: bool,
    /// Given if any one step will do.
    pub random: Option<SmallRng>,
}

impl Successors {
    pub fn list_from(
        &mut self,
        explorer: &mut dyn Explorer,
        state: &[Word],
        level: u32,
    ) -> Result<(), Stage> {
        self.start(level);
        explorer.expand(state, self)
    }

    #[inline]
    pub fn start(&mut self, level: u32) {
        (self.level, self.stutters) = (level, false);
        self.words.clear();
        self.list.clear();
        self.atoms.clear();
    }

    pub fn target(&self, index: usize) -> Keyed<'_> {
        let Successor { words, key, .. } = &self.list[index];
        Keyed {
            state: &self.words[words.clone()],
            key: key.clone().map(|key| &self.words[key]),
        }
    }

    fn append(&mut self, words: &[Word]) -> Range<usize> {
        self.words.extend_from_slice(words);
        self.words.len() - words.len()..self.words.len()
    }
}

impl Sink for Successors {
    fn label(&mut self, atoms: &AtomSet) {
        self.atoms.clone_from(atoms);
    }

    fn step(&mut self, step: Step<'_>) {
        let successor = Successor {
            words: self.append(step.target),
            key: step.key.map(|key| self.append(key)),
            action: step.action,
            atoms: step.atoms.clone(),
        };
        self.list.push(successor);
    }

    fn stutter(&mut self) {
        self.stutters = true;
    }

    fn needs_all_steps(&mut self) -> bool {
        !self.accepts_ample_steps
    }

    fn pick(&mut self, count: usize) -> Option<usize> {
        let is_open = self.list.is_empty() && count > 0;
        let random = self.random.as_mut().filter(|_| is_open)?;
        Some(random.random_range(0..count))
    }

    fn level(&self) -> u32 {
        self.level
    }

    fn counts(&self) -> Counts {
        self.counts
    }
}
