//! Many small searches of different kinds, for models too large for one that is exhaustive. They
//! can find errors, never rule them out. See Holzmann, Joshi and Groce, "Swarm Verification
//! Techniques", TSE 2011.
//!
//! Trial `n` has the seed `seed + n`, and shares nothing with the others. The first by number that
//! finds something is the one reported, so the result does not depend on the number of workers.

mod steering;
mod subgraph;
pub(super) mod trial;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use self::subgraph::Subgraph;
use self::trial::{Design, Effort, End, Start, Trial};
use super::explorer::ModelExplorer;
use super::shorten::{FaultyPath, Path};
use super::tree::{StateTree, path_to};
use crate::base::budget::{Pressure, Stop};
use crate::base::progress::{Counts, Phase, Progress};
use crate::base::words::Word;
use crate::graph::{Graph, Lasso};
use crate::liveness::Plan;
use crate::model::atoms::AtomSet;
use crate::model::{Model, Sink, Step};
use crate::verdict::replay::{Replay, Site};
use crate::verdict::{Outcome, Task, Undecided, Verdict, limit};

/// Of more initial states than this, a sample is kept.
const MAX_STARTS: usize = 1 << 16;

/// How far a hunt has come. It may be carried from one call of [`hunt`] to the next.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Coverage {
    pub trials: u64,
    /// Those that were expanded. A state counts each time.
    pub states: u64,
    pub depth: u32,
    /// The ids of the actions that were taken.
    pub actions: BTreeSet<u32>,
    /// The number of the next trial.
    pub next: u64,
    /// The sizes of the trials so far, which count against a limit on states.
    pub allotted: u64,
    /// The number of the trial that found something.
    pub finder: Option<u64>,
}

impl Coverage {
    /// As for a simulation: `distinct` counts the trials, and `generated` their states.
    pub fn counts(&self) -> Counts {
        Counts {
            generated: self.states,
            distinct: self.trials,
            depth: self.depth,
            ..Counts::default()
        }
    }
}

pub struct Hunt<'a> {
    pub seed: u64,
    /// The numbers of the trials to run.
    pub trials: Range<u64>,
    pub coverage: &'a Mutex<Coverage>,
    /// No trial begins unless it is low, and none goes on once it is exceeded.
    pub pressure: &'a (dyn Fn() -> Pressure + Sync),
}

/// `Verdict::Holds` means only that no trial failed.
pub fn hunt<M: Model>(
    model: &M,
    task: &Task,
    hunt: &Hunt<'_>,
    progress: &Progress,
) -> Outcome<M::Reason> {
    let verdict = task.in_pool(|| {
        let plan = Plan::new(&task.assumption, &task.properties, task.route).map_err(limit)?;
        progress.enter(Phase::Initial);
        let mut starts = Starts::default();
        if let Err(fault) = ModelExplorer::new(model, model.worker()).initial(&mut starts) {
            let (reason, trace) =
                Replay::new(model, &Path(Vec::new())).fault(Site::Initial, Some(fault))?;
            return Ok(Verdict::Fault { reason, trace });
        }
        if starts.kept.is_empty() {
            return Err(Undecided::Limit(
                "there is no initial state to hunt from".to_owned(),
            ));
        }
        progress.enter(Phase::Simulating);
        let schedule = Schedule {
            hunt,
            progress,
            first_failing: AtomicU64::new(u64::MAX),
        };
        schedule.coverage().next = hunt.trials.start;
        let hunter = Hunter {
            model,
            task,
            plan,
            starts: starts.kept,
            schedule,
        };
        hunter.run()
    });
    let coverage = hunt.coverage.lock().unwrap_or_else(PoisonError::into_inner);
    Outcome {
        verdict: verdict.unwrap_or_else(Verdict::Undecided),
        counts: coverage.counts(),
        is_exhaustive: false,
        space: None,
    }
}

/// A uniform sample of the initial states. It is the same for every seed.
struct Starts {
    kept: Vec<Start>,
    count: usize,
    random: SmallRng,
}

impl Default for Starts {
    fn default() -> Self {
        Self {
            kept: Vec::new(),
            count: 0,
            random: SmallRng::seed_from_u64(0),
        }
    }
}

impl Sink for Starts {
    fn label(&mut self, _: &AtomSet) {}

    fn step(&mut self, step: Step<'_>) {
        let start = Start {
            state: step.target.to_vec(),
            key: step.key.map(<[Word]>::to_vec),
            level: 1,
        };
        self.count += 1;
        if self.kept.len() < MAX_STARTS {
            self.kept.push(start);
        } else if let Some(place) = self.kept.get_mut(self.random.random_range(0..self.count)) {
            *place = start;
        }
    }

    fn stutter(&mut self) {}

    fn level(&self) -> u32 {
        0
    }
}

/// Hands out the trials, and takes their reports.
struct Schedule<'a> {
    hunt: &'a Hunt<'a>,
    progress: &'a Progress,
    first_failing: AtomicU64,
}

impl Schedule<'_> {
    fn coverage(&self) -> MutexGuard<'_, Coverage> {
        (self.hunt.coverage.lock()).unwrap_or_else(PoisonError::into_inner)
    }

    fn is_wanted(&self, number: u64) -> bool {
        number < self.first_failing.load(Ordering::Relaxed)
            && self.progress.budget().cause_to_stop().is_none()
            && (self.hunt.pressure)() != Pressure::Exceeded
    }

    fn next(&self) -> Option<(u64, Design)> {
        let mut coverage = self.coverage();
        let most = self.progress.budget().allowance.states.unwrap_or(u64::MAX);
        let (number, room) = (coverage.next, most.saturating_sub(coverage.allotted));
        let has_room = room > 0 && (self.hunt.pressure)() == Pressure::Low;
        if number == self.hunt.trials.end || !has_room || !self.is_wanted(number) {
            return None;
        }
        let mut design = Design::of_seed(self.hunt.seed.wrapping_add(number));
        design.size = design.size.min(room);
        coverage.allotted += design.size;
        coverage.next += 1;
        coverage.trials += 1;
        Some((number, design))
    }

    fn report(&self, number: u64, effort: &Effort) -> bool {
        let mut coverage = self.coverage();
        coverage.states += effort.states;
        coverage.depth = coverage.depth.max(effort.depth);
        coverage
            .actions
            .extend(effort.actions.iter().map(|it| it.0));
        self.progress
            .update(|status| status.counts = coverage.counts());
        self.is_wanted(number)
    }
}

/// What a trial has found. It has not been replayed yet.
enum Finding<R> {
    Fault(FaultyPath<R>),
    Lasso(usize, Box<(Lasso, Graph, StateTree)>),
    Failure(Undecided),
}

struct Hunter<'a, M> {
    model: &'a M,
    task: &'a Task,
    plan: Plan,
    starts: Vec<Start>,
    schedule: Schedule<'a>,
}

impl<M: Model> Hunter<'_, M> {
    fn run(&self) -> Result<Verdict<M::Reason>, Undecided> {
        let findings = rayon::broadcast(|_| self.work()).into_iter().flatten();
        let progress = self.schedule.progress;
        let Some((number, finding)) = findings.min_by_key(|&(number, _)| number) else {
            return match progress.budget().cause_to_stop() {
                None | Some(Stop::Time | Stop::Requested) => Ok(Verdict::Holds),
                Some(cause) => Err(Undecided::Limit(cause.to_string())),
            };
        };
        self.schedule.coverage().finder = Some(number);
        match finding {
            Finding::Fault(path) => Ok(path.into_verdict(self.model, progress.budget())?),
            Finding::Lasso(property, found) => {
                let ((lasso, graph, tree), violation) = (*found, self.task.violation(property));
                let mut trace = Replay::new(self.model, &tree).lasso(&graph, &lasso, &violation)?;
                trace.may_have_shorter = true;
                Ok(Verdict::Violated { property, trace })
            }
            Finding::Failure(undecided) => Err(undecided),
        }
    }

    fn work(&self) -> Option<(u64, Finding<M::Reason>)> {
        let mut explorer = ModelExplorer::new(self.model, self.model.worker());
        loop {
            let (number, design) = self.schedule.next()?;
            if let Some(finding) = self.try_one(&mut explorer, number, design) {
                self.schedule
                    .first_failing
                    .fetch_min(number, Ordering::Relaxed);
                return Some((number, finding));
            }
        }
    }

    fn try_one(
        &self,
        explorer: &mut ModelExplorer<'_, M>,
        number: u64,
        design: Design,
    ) -> Option<Finding<M::Reason>> {
        let mut supervisor = |effort: &Effort| self.schedule.report(number, effort);
        let mut trial = Trial::new(explorer, design, &self.starts, &mut supervisor);
        trial.subgraph = (!self.task.properties.is_empty()).then(Subgraph::default);
        let end = trial.run();
        let Trial { tree, subgraph, .. } = trial;
        if let End::Fault(state, stage) = end {
            return Some(Finding::Fault(FaultyPath {
                states: path_to(&tree, state),
                stage,
                fault: explorer.fault.take(),
            }));
        }
        let graph = subgraph?.into_graph(&tree);
        match self.plan.find_violation(&graph).transpose()? {
            Ok((property, lasso)) => Some(Finding::Lasso(property, Box::new((lasso, graph, tree)))),
            Err(too_large) => Some(Finding::Failure(limit(too_large))),
        }
    }
}
