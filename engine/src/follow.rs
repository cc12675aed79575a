//! Checks a saved trace against a model, by a search that may only take the trace's steps.
//!
//! A saved state may fit several of the model's, so following the trace is itself a search. What
//! it finds is a behaviour of the model, and is judged and replayed like any other.

use std::num::NonZeroUsize;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::atoms::AtomSet;
use crate::check::{Task, Verdict, check};
use crate::explore::{Progress, same_state};
use crate::listing::{Listed, Listing};
use crate::ltl::Formula;
use crate::model::{ActionId, Fault, Model, Sink, Step, Word};
use crate::replay::{Ending, Trace};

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
}

#[derive(Debug)]
pub enum Followed<R> {
    /// The verdict on the trace. It is never `Holds`.
    Failed(Verdict<R>),
    /// It is a behaviour of the model, and violates nothing. If it loops and the task has
    /// properties, here it is with its letters.
    Harmless(Option<Trace>),
    Misfit(Misfit),
}

#[derive(Clone, Debug, Default)]
pub struct Misfit {
    /// How many states fit. If all do, the step that closes the loop does not.
    pub fitting: usize,
    /// The last of them, and the steps that the model has instead. With none, its initial states.
    pub source: Option<Vec<Word>>,
    pub offered: Vec<Listed>,
}

pub fn follow<M: Model>(model: &M, task: &Task, script: &Script<'_>) -> Followed<M::Reason> {
    let guided = Guided {
        model,
        script,
        notes: Mutex::default(),
    };
    let search = |assumption: &Formula, properties: &[Formula]| {
        let task = Task {
            assumption: assumption.clone(),
            properties: properties.to_vec(),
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
        verdict => return Followed::Failed(verdict),
    }
    let furthest = std::mem::take(&mut guided.notes().furthest);
    if furthest.fitting < script.length + usize::from(script.loop_start.is_some()) {
        return Followed::Misfit(furthest);
    }
    if task.properties.is_empty() {
        return Followed::Harmless(None);
    }
    match search(&Formula::constant(true), &[Formula::constant(false)]) {
        Verdict::Violated { trace, .. } => Followed::Harmless(Some(trace)),
        _ => Followed::Harmless(None),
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

/// The model's states, each behind a word that says how many saved states lead up to it.
struct Guided<'a, M> {
    model: &'a M,
    script: &'a Script<'a>,
    notes: Mutex<Notes>,
}

#[derive(Default)]
struct Notes {
    furthest: Misfit,
    /// The states that fit the start of the loop.
    entries: Vec<Listed>,
}

fn positioned(position: usize, words: &[Word]) -> Vec<Word> {
    [&[position as Word + 1], words].concat()
}

impl<M: Model> Guided<'_, M> {
    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sends on the steps that fit what comes after `fitting` saved states.
    fn forward(
        &self,
        fitting: usize,
        source: Option<&[Word]>,
        listing: Listing,
        sink: &mut impl Sink,
    ) {
        let script = self.script;
        let closes = fitting == script.length;
        let mut notes = self.notes();
        let next = if closes {
            script.loop_start
        } else {
            Some(fitting)
        };
        let mut has_fit = false;
        if let Some(next) = next {
            let mut send = |words: &[Word], action, atoms: &AtomSet| {
                has_fit = true;
                let target = &positioned(next, words);
                sink.step(Step {
                    target,
                    key: None,
                    action,
                    atoms,
                });
            };
            for step in &listing.steps {
                if (script.fits)(next, &step.words) {
                    send(&step.words, step.action, &step.atoms);
                    if !closes && script.loop_start == Some(next) {
                        notes.entries.push(step.clone());
                    }
                } else if closes && !script.is_exact {
                    let mut entries = notes.entries.iter();
                    let entry = entries.find(|entry| same_state(entry.key(), step.key()));
                    entry.inspect(|entry| send(&entry.words, step.action, &step.atoms));
                }
            }
            match source.filter(|source| listing.stutters && (script.fits)(next, source)) {
                Some(_) if next + 1 == fitting => {
                    has_fit = true;
                    sink.stutter();
                }
                Some(source) => send(source, STUTTER, &AtomSet::new()),
                None => {}
            }
        }
        let fitting = fitting + usize::from(has_fit);
        if fitting >= notes.furthest.fitting {
            notes.furthest = Misfit {
                fitting,
                source: source.map(<[Word]>::to_vec),
                offered: listing.steps,
            };
        }
    }
}

fn position_step<R>(mut fault: Fault<R>, position: usize) -> Fault<R> {
    if let Some((_, words)) = &mut fault.step {
        *words = positioned(position, words);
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
        let result = self.model.initial(worker, &mut listing);
        self.forward(0, None, listing, sink);
        result.map_err(|fault| position_step(fault, 0))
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
        let (fitting, source) = (state[0] as usize, &state[1..]);
        let mut listing = Listing {
            level: sink.level(),
            ..Listing::default()
        };
        let result = self.model.expand(worker, source, &mut listing);
        sink.label(&listing.atoms);
        self.forward(fitting, Some(source), listing, sink);
        result.map_err(|fault| position_step(fault, fitting))
    }
}
