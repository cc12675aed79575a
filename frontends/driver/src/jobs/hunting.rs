//! A hunt, over all its jobs: its coverage, its memory, and what is said of it.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use indicatif::HumanCount;
use lasso_engine::base::budget::Pressure;
use lasso_engine::model::Model;
use lasso_engine::search::hunt::{Coverage, Hunt, hunt};
use lasso_engine::verdict::{Outcome, Undecided, Verdict};
use lasso_report::Subject;
use lasso_report::console::unmute;

use super::searcher::Searcher;
use crate::limits::elapsed;
use crate::monitor::Notice;
use crate::restart::{self, Carried, carried};

/// By how much each worker may let the process grow before it is started anew.
const GROWTH_PER_WORKER: u64 = 512 << 20;
const REPORTS_BETWEEN_MEASUREMENTS: u32 = 16;
const MAX_NAMED: usize = 12;

/// How much of a model's text a hunt has exercised.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// What is counted, such as `actions`.
    pub noun: &'static str,
    pub total: usize,
    pub missing: Vec<String>,
}

impl Reach {
    fn fraction(&self) -> String {
        let Self {
            noun,
            total,
            missing,
        } = self;
        format!("{} of {total} {noun}", total - missing.len())
    }
}

pub struct Hunting {
    seed: u64,
    coverage: Mutex<Coverage>,
    /// The best of any job.
    reach: Mutex<Option<Reach>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn resident_bytes() -> u64 {
    memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem as u64)
}

/// Tells when the process has grown enough to be started anew.
struct Gauge {
    /// From here on no trial begins.
    high: u64,
    /// From here on none goes on.
    exceeded: u64,
    reports: AtomicU32,
    is_high: AtomicBool,
    is_exceeded: AtomicBool,
}

impl Gauge {
    fn new(searcher: &Searcher<'_>) -> Self {
        let (now, allowed) = (
            resident_bytes(),
            searcher.progress.budget().allowance.memory,
        );
        let room = allowed.map_or(u64::MAX, |allowed| allowed.saturating_sub(now) / 2);
        let growth = room.min(GROWTH_PER_WORKER * searcher.workers.get() as u64);
        Self {
            high: now + growth,
            exceeded: now + growth + growth / 2,
            reports: AtomicU32::new(1),
            is_high: AtomicBool::new(false),
            is_exceeded: AtomicBool::new(false),
        }
    }

    fn pressure(&self) -> Pressure {
        let number = self.reports.fetch_add(1, Ordering::Relaxed);
        if restart::IS_POSSIBLE && number.is_multiple_of(REPORTS_BETWEEN_MEASUREMENTS) {
            let bytes = resident_bytes();
            self.is_high.fetch_or(bytes > self.high, Ordering::Relaxed);
            self.is_exceeded
                .fetch_or(bytes > self.exceeded, Ordering::Relaxed);
        }
        match [&self.is_high, &self.is_exceeded].map(|it| it.load(Ordering::Relaxed)) {
            [_, true] => Pressure::Exceeded,
            [true, _] => Pressure::High,
            _ => Pressure::Low,
        }
    }
}

impl Hunting {
    pub(crate) fn start(seed: u64, searcher: &Searcher<'_>) -> Self {
        match carried() {
            Some(_) => unmute(),
            None => searcher
                .monitor
                .notify(Notice::Remark(&format!("Hunting with seed {seed}."))),
        }
        Self {
            seed,
            coverage: Mutex::new(carried().map(|it| it.coverage.clone()).unwrap_or_default()),
            reach: Mutex::new(None),
        }
    }

    /// The number of the first trial that has not been run.
    pub fn next_trial(&self) -> u64 {
        locked(&self.coverage).next
    }

    /// Runs the trials with these numbers. `Holds` means that they found nothing, or met a limit.
    pub fn run<M: Model>(
        &self,
        searcher: &Searcher<'_>,
        (model, subject): (&M, Subject<'_>),
        trials: Range<u64>,
        reach: &(dyn Fn(&Coverage) -> Reach + Sync),
    ) -> Outcome<M::Reason> {
        let gauge = Gauge::new(searcher);
        let settings = Hunt {
            seed: self.seed,
            trials,
            coverage: &self.coverage,
            pressure: &|| gauge.pressure(),
        };
        let work = || hunt(model, subject.task, &settings, searcher.progress);
        let line = || {
            let coverage = locked(&self.coverage).clone();
            format!(
                "hunting: {}, {}",
                figures(&coverage),
                reach(&coverage).fraction()
            )
        };
        let mut outcome = searcher.monitor.watch_as(searcher.progress, &line, work);
        self.note_reach(reach(&locked(&self.coverage)));
        let has_time = searcher.progress.budget().cause_to_stop().is_none();
        if matches!(outcome.verdict, Verdict::Holds)
            && has_time
            && gauge.pressure() != Pressure::Low
        {
            let error = restart::restart(Carried {
                seed: self.seed,
                elapsed: elapsed(),
                coverage: locked(&self.coverage).clone(),
            });
            let message = format!("the hunt cannot start anew to free its memory: {error}");
            outcome.verdict = Verdict::Undecided(Undecided::Limit(message));
        }
        outcome
    }

    fn note_reach(&self, reach: Reach) {
        let mut best = locked(&self.reach);
        if best
            .as_ref()
            .is_none_or(|best| reach.missing.len() <= best.missing.len())
        {
            *best = Some(reach);
        }
    }

    /// The closing lines.
    pub(super) fn summary(&self, has_failed: bool) -> Vec<String> {
        let (coverage, reach) = (
            locked(&self.coverage),
            locked(&self.reach).clone().unwrap_or_default(),
        );
        let mut lines = vec![format!(
            "The hunt has covered {}, {}.",
            figures(&coverage),
            reach.fraction()
        )];
        if let Some(number) = coverage.finder {
            let seed = self.seed.wrapping_add(number);
            lines.push(format!(
                "`--hunt --seed {seed}` starts with the search that found this."
            ));
            return lines;
        }
        if !reach.missing.is_empty() {
            let mut names = reach.missing[..reach.missing.len().min(MAX_NAMED)].join(", ");
            if reach.missing.len() > MAX_NAMED {
                names += &format!(" and {} more", reach.missing.len() - MAX_NAMED);
            }
            lines.push(format!("It never took {names}."));
        }
        if !has_failed {
            lines.push("It has found nothing, which proves nothing.".to_owned());
        }
        lines
    }
}

fn figures(coverage: &Coverage) -> String {
    let [trials, states] = [coverage.trials, coverage.states].map(HumanCount);
    let noun = if coverage.trials == 1 {
        "search"
    } else {
        "searches"
    };
    format!(
        "{states} states in {trials} {noun}, depth {}",
        coverage.depth
    )
}
