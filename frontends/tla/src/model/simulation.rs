//! For a simulation: the steps of one action that is picked at random, as in TLC.

use lasso_engine::base::words::Word;
use lasso_engine::model::DynSink;

use super::Pass;
use super::successors::{Origin, Successors};
use super::worker::Checker;
use crate::tasks::TaskOutput;

impl Pass<'_> {
    /// A simulation stores no states, so it needs no `VIEW`.
    pub fn for_simulation(self) -> Self {
        Self { view: None, ..self }
    }
}

impl Checker {
    /// Whether a state's other actions can be left unevaluated.
    pub(super) fn can_sample(&self, pass: &Pass<'_>) -> bool {
        !self.is_plain && !self.is_sequential && !pass.is_temporal && self.stepper.is_none()
    }

    /// Tries actions until the sink has a step. False at a deadlock or any other fault, which a
    /// whole expansion then finds in the usual order.
    #[inline(never)]
    pub(super) fn sample(
        &mut self,
        pass: &Pass<'_>,
        source: &[Word],
        successors: &mut Successors,
        sink: &mut DynSink<'_>,
    ) -> bool {
        if self.units.is_empty() {
            self.units = self.steps.units();
        }
        let mut untried = self.units.clone();
        let mut has_successor = false;
        loop {
            successors.start_from(source);
            let mut units = std::iter::from_fn(|| {
                let index = sink.0.pick(untried.len())?;
                Some(untried.swap_remove(index))
            });
            let mut push = |output: TaskOutput| {
                let origin = Origin::of(output.task, self.plan.purposes);
                successors.push(output.patches, output.width, origin);
                output.failure.map_or(Ok(()), Err)
            };
            let found =
                self.steps
                    .run_some(&mut self.evaluator, [source, &[]], &mut units, &mut push);
            match found {
                Ok(true) => {}
                Ok(false) => return has_successor,
                Err(_) => return false,
            }
            match self.offer_all(pass, source, successors, sink) {
                Ok(is_allowed) => has_successor |= is_allowed,
                Err(_) => return false,
            }
        }
    }
}
