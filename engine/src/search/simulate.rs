//! Random walks, for models too large to search. They can find errors, never rule them out.
//!
//! Each walk has its own seed, and the first walk by number that fails is the one reported, so
//! the result does not depend on the number of workers.

use std::sync::{Mutex, PoisonError};

use indexmap::IndexMap;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::explorer::Successors;
use super::tree::Keyed;
use super::walk::Walk;
use crate::base::budget::Stop;
use crate::base::progress::{Counts, Phase, Progress};
use crate::base::words::{Word, trimmed};
use crate::graph::{Edge, Graph, LabelId, StateId};
use crate::liveness::Plan;
use crate::model::atoms::AtomSet;
use crate::model::listing::{Listed, Listing};
use crate::model::{DynSink, Fault, Model};
use crate::verdict::replay::{Replay, Site, Trace, Visited};
use crate::verdict::{Outcome, Task, Undecided, Verdict, limit};

const WALKS_PER_BATCH: u64 = 256;

#[derive(Clone, Copy, Debug)]
pub struct Simulation {
    pub walks: u64,
    /// The most states in a walk.
    pub depth: u32,
    pub seed: u64,
}

/// `Verdict::Holds` means only that no walk failed. `Counts::distinct` counts the walks.
pub fn simulate<M: Model>(
    model: &M,
    task: &Task,
    simulation: Simulation,
    progress: &Progress,
) -> Outcome<M::Reason> {
    simulate_recording(model, task, simulation, progress, None)
}

/// Takes each walk that did not fail, in order, and says whether to go on.
pub type Recorder<'a> = &'a (dyn Fn(&Trace) -> bool + Sync);

pub fn simulate_recording<M: Model>(
    model: &M,
    task: &Task,
    simulation: Simulation,
    progress: &Progress,
    recorder: Option<Recorder<'_>>,
) -> Outcome<M::Reason> {
    let mut counts = Counts::default();
    let verdict = task.in_pool(|| {
        let plan = Plan::new(&task.assumption, &task.properties, task.route).map_err(limit)?;
        Simulator {
            model,
            task,
            simulation,
            plan,
            progress,
            recorder,
        }
        .run(&mut counts)
    });
    Outcome {
        verdict: verdict.unwrap_or_else(Verdict::Undecided),
        counts,
        is_exhaustive: false,
        space: None,
    }
}

struct Simulator<'a, M> {
    model: &'a M,
    task: &'a Task,
    simulation: Simulation,
    plan: Plan,
    progress: &'a Progress,
    recorder: Option<Recorder<'a>>,
}

/// What a walk has seen of one of its states.
struct Labels {
    of_state: AtomSet,
    stutters: bool,
    /// Of the step that it took from there.
    of_step: AtomSet,
}

/// How a walk failed, if it did.
type Walked<R> = (Option<Result<Verdict<R>, Undecided>>, Walk);

impl<M: Model> Simulator<'_, M> {
    fn run(&self, counts: &mut Counts) -> Result<Verdict<M::Reason>, Undecided> {
        let progress = self.progress;
        progress.enter(Phase::Initial);
        let idle = Mutex::new(Vec::new());
        let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        let mut initial = Listing::default();
        if let Err(fault) = self
            .model
            .initial(&mut self.model.worker(), &mut DynSink(&mut initial))
        {
            return self.fault(&Walk::default(), Site::Initial, fault);
        }
        counts.initial = initial.steps.len() as u64;
        progress.enter(Phase::Simulating);
        while counts.distinct < self.simulation.walks && !initial.steps.is_empty() {
            match progress.budget.cause_to_stop() {
                None => {}
                Some(Stop::Requested) => break,
                // Time is then the only bound that the simulation was given.
                Some(Stop::Time) if self.simulation.walks == u64::MAX => break,
                Some(cause) => return Err(Undecided::Limit(cause.to_string())),
            }
            // Such a model may read the counts, or ask to stop, in any walk.
            let size = match self.model.watches_the_search() {
                true => 1,
                false => WALKS_PER_BATCH,
            };
            let (batch, before) = (
                counts.distinct..self.simulation.walks.min(counts.distinct + size),
                *counts,
            );
            let walk = |number| {
                let spare = idle().pop();
                let mut worker = spare.unwrap_or_else(|| self.model.worker());
                let walked = self.walk(&mut worker, &initial.steps, number, before);
                idle().push(worker);
                walked
            };
            let results: Box<dyn Iterator<Item = Walked<M::Reason>>> = match self.task.workers.get()
            {
                1 => Box::new(batch.map(walk)),
                _ => Box::new(
                    batch
                        .into_par_iter()
                        .map(walk)
                        .collect::<Vec<_>>()
                        .into_iter(),
                ),
            };
            for (failure, walk) in results {
                let length = walk.len();
                counts.distinct += 1;
                counts.generated += length as u64;
                counts.depth = counts.depth.max(length as u32);
                if let Some(failure) = failure {
                    return failure;
                }
                if !self.record(&walk)? {
                    return Ok(Verdict::Holds);
                }
            }
            progress.update(|status| status.counts = *counts);
        }
        Ok(Verdict::Holds)
    }

    fn record(&self, walk: &Walk) -> Result<bool, Undecided> {
        let Some(recorder) = self.recorder else {
            return Ok(true);
        };
        let states = Replay::new(self.model, walk).path_to(walk.last())?;
        Ok(recorder(&Trace::finite(states)))
    }

    fn walk(
        &self,
        worker: &mut M::Worker,
        initial: &[Listed],
        number: u64,
        before: Counts,
    ) -> Walked<M::Reason> {
        let seed = self
            .simulation
            .seed
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .wrapping_add(number);
        let mut random = SmallRng::seed_from_u64(seed);
        let (mut walk, first) = (
            Walk::default(),
            &initial[random.random_range(0..initial.len())],
        );
        walk.push(Keyed {
            state: &first.words,
            key: Some(first.key()),
        });
        let (mut labels, has_no_property) = (Vec::new(), self.task.properties.is_empty());
        let mut steps = Successors::default();
        steps.random = has_no_property.then(|| SmallRng::from_rng(&mut random));
        loop {
            let (last, level) = (walk.last(), walk.len() as u32);
            steps.start(level);
            steps.counts = Counts {
                distinct: number + 1,
                generated: before.generated + u64::from(level),
                ..before
            };
            let state = walk.state(last);
            let result = match self.model.inspect(worker, state, level) {
                Ok(()) => self
                    .model
                    .expand(worker, state, &mut DynSink(&mut steps))
                    .map_err(|fault| (Site::Expanding(last), fault)),
                Err(reason) => Err((Site::Inspecting(last), reason.into())),
            };
            if let Err((site, fault)) = result {
                return (Some(self.fault(&walk, site, fault)), walk);
            }
            let is_stopped = self.progress.budget.cause_to_stop().is_some();
            let goes_on = !steps.list.is_empty() && level < self.simulation.depth && !is_stopped;
            let taken = goes_on.then(|| random.random_range(0..steps.list.len()));
            if !has_no_property {
                labels.push(Labels {
                    of_state: steps.atoms.clone(),
                    stutters: steps.stutters,
                    of_step: taken.map_or_else(AtomSet::new, |it| steps.list[it].atoms.clone()),
                });
            }
            let Some(taken) = taken else {
                return (self.lasso(&walk, &labels).transpose(), walk);
            };
            walk.push(steps.target(taken));
        }
    }

    fn fault(
        &self,
        walk: &Walk,
        site: Site,
        fault: Fault<M::Reason>,
    ) -> Result<Verdict<M::Reason>, Undecided> {
        let (reason, trace) = Replay::new(self.model, walk).fault(site, Some(fault))?;
        Ok(Verdict::Fault { reason, trace })
    }

    /// The steps that were taken form part of the state graph, so any fair lasso in them is real.
    fn lasso(
        &self,
        walk: &Walk,
        labels: &[Labels],
    ) -> Result<Option<Verdict<M::Reason>>, Undecided> {
        if self.task.properties.is_empty() {
            return Ok(None);
        }
        let mut graph = Graph::default();
        graph.initial.push(StateId(0));
        // For each distinct state: where it first comes in the walk, and its edges.
        let mut nodes = IndexMap::<&[Word], (usize, Vec<Edge>), FxBuildHasher>::default();
        let mut previous: Option<usize> = None;
        for position in 0..walk.len() {
            let entry = nodes.entry(trimmed(walk.state(StateId(position as u32))));
            let node = entry.index();
            entry.or_insert((position, Vec::new()));
            if let Some(source) = previous.replace(node) {
                let edge = Edge {
                    target: StateId(node as u32),
                    label: graph.edge_labels.intern(&labels[position - 1].of_step),
                };
                nodes[source].1.push(edge);
            }
        }
        for ((position, edges), node) in nodes.values().zip(0..) {
            let Labels {
                of_state, stutters, ..
            } = &labels[*position];
            let stutter = stutters.then_some(Edge {
                target: StateId(node),
                label: LabelId::EMPTY,
            });
            let label = graph.state_labels.intern(of_state);
            graph.push_state(label, edges.iter().copied().chain(stutter));
        }
        let Some((property, lasso)) = self.plan.find_violation(&graph).map_err(limit)? else {
            return Ok(None);
        };
        let distinct = walk.only(nodes.values().map(|(position, _)| *position));
        let trace = Replay::new(self.model, &distinct).lasso(
            &graph,
            &lasso,
            &self.task.violation(property),
        )?;
        Ok(Some(Verdict::Violated { property, trace }))
    }
}
