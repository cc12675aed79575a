//! Checks a saved trace against a model, by a search that may only take the trace's steps.
//!
//! A saved state may fit several of the model's, so following the trace is itself a search. What
//! it finds is a behaviour of the model, and is judged and replayed like any other.

use std::num::NonZeroUsize;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::check;
use crate::base::progress::Progress;
use crate::base::words::{Word, same_state};
use crate::ltl::Formula;
use crate::model::atoms::AtomSet;
use crate::model::listing::{Listed, Listing};
use crate::model::{ActionId, DynSink, Fault, Model, Sink, Step};
use crate::verdict::replay::{Ending, Trace};
use crate::verdict::{Task, Verdict};

/// Stands for a stuttering step that moves on to the next saved state.
const STUTTER: ActionId = ActionId(u32::MAX);

/// A trace that the engine knows only by which states fit its positions.
pub struct Script<'a> {
    /// At least 1.
    pub length: usize,
    /// The position that follows the last.
    pub loop_start: Option<usize>,
    /// If false, the step that closes the loop need only lead to the same key.
    pub is_exact: bool,
    pub fits: &'a (dyn Fn(usize, &[Word]) -> bool + Sync),
    pub advances: &'a Advances<'a>,
}

/// A saved step may be several of the model's, merged by a reduction. This is given how many saved
/// states lie behind, how far the step after them has got, and one of the model's steps. If that
/// is a further part of the saved step, it says how far that has got then.
pub type Advances<'a> = dyn Fn(usize, usize, &[Word], ActionId) -> Option<usize> + Sync + 'a;

#[derive(Debug)]
pub enum Validation<R> {
    /// The verdict on the trace. It is never `Holds`.
    Failed(Verdict<R>),
    /// It is a behaviour of the model, and violates nothing. If it loops and the task has
    /// properties, here it is with its letters.
    Harmless(Option<Trace>),
    Mismatch(Mismatch),
}

#[derive(Clone, Debug, Default)]
pub struct Mismatch {
    /// How many states fit. If all do, the step that closes the loop does not.
    pub fitting: usize,
    /// How far the next step gets.
    pub done: usize,
    /// The state reached, and the steps that the model has instead. With none, its initial states.
    pub source: Option<Vec<Word>>,
    pub offered: Vec<Listed>,
}

pub fn validate<M: Model>(model: &M, task: &Task, script: &Script<'_>) -> Validation<M::Reason> {
    let guided = Guided {
        model,
        script,
        findings: Mutex::default(),
    };
    let search = |assumption: &Formula, properties: &[Formula]| {
        let task = Task {
            assumption: assumption.clone(),
            properties: properties.to_vec(),
            state_limit: None,
            workers: NonZeroUsize::MIN,
            ..*task
        };
        let mut verdict = check(&guided, &task, &Progress::default()).verdict;
        if let Verdict::Fault { trace, .. } | Verdict::Violated { trace, .. } = &mut verdict {
            drop_positions(trace);
        }
        verdict
    };
    match search(&task.assumption, &task.properties) {
        Verdict::Holds => {}
        verdict => return Validation::Failed(verdict),
    }
    let furthest = std::mem::take(&mut guided.findings().furthest);
    if furthest.fitting < script.length + usize::from(script.loop_start.is_some()) {
        return Validation::Mismatch(furthest);
    }
    if task.properties.is_empty() {
        return Validation::Harmless(None);
    }
    match search(&Formula::constant(true), &[Formula::constant(false)]) {
        Verdict::Violated { trace, .. } => Validation::Harmless(Some(trace)),
        _ => Validation::Harmless(None),
    }
}

fn drop_positions(trace: &mut Trace) {
    let unless_stuttering = |action: &mut Option<ActionId>| action.take_if(|it| *it == STUTTER);
    for state in &mut trace.states {
        state.words.remove(0);
        unless_stuttering(&mut state.action);
    }
    if let Ending::Loops { action, .. } = &mut trace.ending {
        unless_stuttering(action);
    }
}

/// The model's states, each behind a word that holds its [`Cursor`].
struct Guided<'a, M> {
    model: &'a M,
    script: &'a Script<'a>,
    findings: Mutex<Findings>,
}

#[derive(Default)]
struct Findings {
    furthest: Mismatch,
    /// The states that fit the start of the loop.
    entries: Vec<Listed>,
}

/// How many saved states lie behind, and how far the next step has got.
type Cursor = (usize, usize);

fn positioned((fitting, done): Cursor, words: &[Word]) -> Vec<Word> {
    [&[fitting as Word | (done as Word) << 32], words].concat()
}

fn place_of(state: &[Word]) -> Cursor {
    (state[0] as u32 as usize, (state[0] >> 32) as usize)
}

fn send(sink: &mut impl Sink, place: Cursor, words: &[Word], action: ActionId, atoms: &AtomSet) {
    sink.step(Step {
        target: &positioned(place, words),
        key: None,
        action,
        atoms,
    });
}

impl<M: Model> Guided<'_, M> {
    fn findings(&self) -> MutexGuard<'_, Findings> {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sends on the steps that keep to the trace.
    fn forward(
        &self,
        place: Cursor,
        source: Option<&[Word]>,
        listing: Listing,
        sink: &mut impl Sink,
    ) {
        let (script, (fitting, done)) = (self.script, place);
        let next = Some(fitting)
            .filter(|&it| it < script.length)
            .or(script.loop_start);
        let mut has_fit = false;
        for step in &listing.steps {
            let further = source.and_then(|it| (script.advances)(fitting, done, it, step.action));
            if let Some(done) = further {
                send(sink, (fitting, done), &step.words, step.action, &step.atoms);
            }
            if let Some(next) = next
                && let Some(words) = self.arrival(fitting, next, step)
            {
                has_fit = true;
                send(sink, (next + 1, 0), &words, step.action, &step.atoms);
            }
        }
        if let Some((source, next)) = source.zip(next)
            && listing.stutters
            && (script.fits)(next, source)
        {
            has_fit = true;
            if (next + 1, 0) == place {
                sink.stutter();
            } else {
                send(sink, (next + 1, 0), source, STUTTER, &AtomSet::new());
            }
        }
        let (fitting, mut findings) = (fitting + usize::from(has_fit), self.findings());
        let done = if has_fit { 0 } else { done };
        if (fitting, done) >= (findings.furthest.fitting, findings.furthest.done) {
            findings.furthest = Mismatch {
                fitting,
                done,
                source: source.map(<[Word]>::to_vec),
                offered: listing.steps,
            };
        }
    }

    /// The state at position `next`, if the step leads there.
    fn arrival(&self, fitting: usize, next: usize, step: &Listed) -> Option<Vec<Word>> {
        let (script, mut findings) = (self.script, self.findings());
        let closes = fitting == script.length;
        if (script.fits)(next, &step.words) {
            if !closes && script.loop_start == Some(next) {
                findings.entries.push(step.clone());
            }
            return Some(step.words.clone());
        }
        let mut entries = findings
            .entries
            .iter()
            .filter(|_| closes && !script.is_exact);
        let entry = entries.find(|entry| same_state(entry.key(), step.key()))?;
        Some(entry.words.clone())
    }
}

fn position_step<R>(mut fault: Fault<R>) -> Fault<R> {
    if let Some((_, words)) = &mut fault.step {
        *words = positioned((0, 0), words);
    }
    fault
}

impl<M: Model> Model for Guided<'_, M> {
    type Worker = M::Worker;
    type Reason = M::Reason;

    fn worker(&self) -> M::Worker {
        self.model.plain_worker()
    }

    fn is_repeatable(&self) -> bool {
        self.model.is_repeatable()
    }

    fn initial(
        &self,
        worker: &mut M::Worker,
        sink: &mut impl Sink,
    ) -> Result<(), Fault<M::Reason>> {
        let mut listing = Listing::default();
        let result = self.model.initial(worker, &mut DynSink(&mut listing));
        self.forward((0, 0), None, listing, sink);
        result.map_err(position_step)
    }

    fn inspect(&self, worker: &mut M::Worker, state: &[Word], level: u32) -> Result<(), M::Reason> {
        self.model.inspect(worker, &state[1..], level)
    }

    fn expand(
        &self,
        worker: &mut M::Worker,
        state: &[Word],
        sink: &mut impl Sink,
    ) -> Result<(), Fault<M::Reason>> {
        let source = &state[1..];
        let mut listing = Listing {
            level: sink.level(),
            ..Listing::default()
        };
        let result = self
            .model
            .expand(worker, source, &mut DynSink(&mut listing));
        sink.label(&listing.atoms);
        self.forward(place_of(state), Some(source), listing, sink);
        result.map_err(position_step)
    }
}
