//! For a simulation: the steps of one action that is picked at random, as in TLC.

use lasso_engine::base::words::Word;
use lasso_engine::model::DynSink;
use rand::{RngCore, SeedableRng};
use rand_xoshiro::SplitMix64;
use smallvec::SmallVec;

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
        let mut untried = Shuffle::new(self.units.len());
        let mut has_successor = false;
        while !untried.is_empty()
            && let Some(seed) = sink.0.pick(usize::MAX)
        {
            successors.start_from(source);
            let units = untried
                .drain(seed as u64)
                .map(|index| self.units[index].clone());
            let push = |output: TaskOutput| {
                let origin = Origin::of(output.task, self.plan.purposes);
                successors.push(output.patches, output.width, origin);
                output.failure.map_or(Ok(()), Err)
            };
            let found = self
                .steps
                .run_some(&mut self.evaluator, [source, &[]], units, push);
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
        has_successor
    }
}

/// The numbers below some count that have not been drawn yet.
struct Shuffle(SmallVec<[u32; 64]>);

impl Shuffle {
    fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Draws them in an order that depends on nothing but the seed.
    #[inline]
    fn drain(&mut self, seed: u64) -> impl Iterator<Item = usize> {
        let mut random = SplitMix64::seed_from_u64(seed);
        std::iter::from_fn(move || {
            let index = (u64::from(random.next_u32()) * self.0.len() as u64) >> 32;
            (!self.is_empty()).then(|| self.0.swap_remove(index as usize) as usize)
        })
    }
}
