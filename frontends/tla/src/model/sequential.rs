//! The search of a specification that can tell in what order things are evaluated.
//!
//! Invariant: registers and counts are, at each evaluation, what TLC with one worker would have.
//! So each step is checked as soon as it is found, and each new state as soon as it is stored.

use std::sync::atomic::Ordering;
use std::time::Duration;

use lasso_engine::base::progress::Counts;
use lasso_engine::base::words::Word;
use lasso_engine::model::{DynSink, Fault, Sink};

use super::successors::{Origin, Successors};
use super::worker::{Checked, Checker};
use super::{Model, Pass, Reason, Stage};
use crate::eval::{Eval, Flow};
use crate::spec::Named;
use crate::state::Patch;

/// TLC evaluates `_PERIODIC` after this long, and then each time that it reports progress.
const FIRST_PERIOD: Duration = Duration::from_secs(3);
const PROGRESS_INTERVAL: (&str, Duration) = ("tlc2.TLC.progressInterval", Duration::from_secs(60));

impl Model {
    pub(super) fn count(&self, change: impl FnOnce(&mut Counts)) {
        change(&mut self.runtime.host.mutable().counts);
    }

    pub(super) fn count_discovery(&self, level: u32) {
        self.count(|counts| {
            counts.distinct += 1;
            counts.depth = counts.depth.max(level);
        });
    }

    /// Whether `_PERIODIC` is due, in which case the next period begins.
    fn ends_a_period(&self) -> bool {
        let host = &self.runtime.host;
        let (property, default) = PROGRESS_INTERVAL;
        let seconds = (host.mutable().properties.get(property)).and_then(|it| it.parse().ok());
        let interval = seconds.map_or(default, Duration::from_secs);
        let (now, last) = (host.started.elapsed(), &self.last_period_ms);
        let due = match last.load(Ordering::Relaxed) {
            0 => FIRST_PERIOD.min(interval),
            last => Duration::from_millis(last).saturating_add(interval),
        };
        if now >= due {
            last.store(now.as_millis() as u64, Ordering::Relaxed);
        }
        now >= due
    }
}

impl Checker {
    pub(super) fn begin_in_order(
        &mut self,
        pass: &Pass<'_>,
        source: &[Word],
        sink: &impl Sink,
    ) -> Checked<()> {
        pass.model.count(|counts| *counts = sink.counts());
        let uninspected = &pass.model.uninspected;
        if !self.is_plain && uninspected.load(Ordering::Relaxed) > 0 {
            uninspected.fetch_sub(1, Ordering::Relaxed);
            self.inspect(pass, source, sink.level())?;
        }
        Ok(())
    }

    /// Offers each step while `Next` is still being evaluated. Returns whether there is one, and
    /// how the evaluation ended.
    pub(super) fn interleave(
        &mut self,
        pass: &Pass<'_>,
        source: &[Word],
        successors: &mut Successors,
        sink: &mut DynSink<'_>,
    ) -> Result<(bool, Eval<()>), Fault<Reason>> {
        let mut stepper = self.stepper.take().expect("the caller has seen it");
        stepper.reader_mut().catch_up();
        stepper.set_level(self.evaluator.level());
        let action = self.plan.purposes.first().map(|purpose| purpose.action);
        let mut offered = Ok(false);
        let mut offer = |patches: &[Patch], width, action| {
            successors.start_from(source);
            successors.push(patches, width, Origin { task: 0, action });
            let target = successors.states().get(1);
            self.evaluator.reader_mut().catch_up();
            self.label.clear();
            let is_step = self.offer(pass, [source, target], action, sink);
            offered = is_step.map(|is_step| is_step || matches!(offered, Ok(true)));
            if offered.is_ok() {
                Flow::Found
            } else {
                Flow::Stop
            }
        };
        let generated = (pass.model.actions).steps(&mut stepper, source, action, &mut offer);
        self.stepper = Some(stepper);
        Ok((offered?, generated))
    }

    pub(super) fn check_periodic(&mut self, pass: &Pass<'_>) -> Checked<()> {
        let periodic = pass.model.checks.periodic.as_ref();
        let is_due =
            |_: &&Named| !self.evaluator.effects().is_muted() && pass.model.ends_a_period();
        let Some(Named { name, formula }) = periodic.filter(is_due) else {
            return Ok(());
        };
        let evaluator = &mut self.evaluator;
        match evaluator.constant(|ev| ev.truth(formula.code, formula.env())) {
            Ok(true) => Ok(()),
            Ok(false) => Err(Reason::Periodic(name.clone())),
            Err(failure) => Err(self.failed(Stage::Behaviour, failure)),
        }
    }
}
