//! A task in parts, one for each element of a set that depends on the state.

use lasso_engine::base::words::Word;

use super::Group;
use super::choice::Choice;
use super::instances::Instances;
use super::race::Race;
use crate::eval::{Eval, Evaluation, Evaluator};
use crate::state::{Patch, Reader};
use crate::tasks::task::Task;

enum Parts {
    OfAction(Choice),
    OfTest(Instances),
}

pub struct Split {
    parts: Parts,
    pub race: Race,
}

impl Split {
    /// `depth` is that of the parts' groups.
    pub fn of(task: &Task, depth: u32, ev: &mut Evaluation) -> Option<Box<Self>> {
        let choice = Choice::within(task, depth, ev).map(Parts::OfAction);
        let parts = choice.or_else(|| Instances::within(task, depth, ev).map(Parts::OfTest))?;
        let race = Race::default();
        Some(Box::new(Self { parts, race }))
    }

    pub fn bytes(&self) -> usize {
        match &self.parts {
            Parts::OfAction(choice) => choice.bytes,
            Parts::OfTest(instances) => instances.group.bytes(),
        }
    }

    /// As [`crate::tasks::task::has_output`]. `None` if the task has to be evaluated whole.
    pub fn has_output(
        &mut self,
        evaluator: &mut Evaluator,
        state: &[Word],
        patches: &mut Vec<Patch>,
    ) -> Option<Eval<bool>> {
        match &mut self.parts {
            Parts::OfAction(choice) => choice.steps(evaluator, state, patches),
            Parts::OfTest(instances) => instances.all_pass(evaluator, state).then_some(Ok(false)),
        }
    }

    /// Tests that are worth looking up. Where none has an output, the task has none.
    pub fn tests(&mut self, reader: &Reader) -> Option<&mut Group> {
        let Parts::OfTest(instances) = &mut self.parts else {
            return None;
        };
        let is_usable = !self.race.has_whole_won() && instances.has_every_element(reader);
        is_usable.then_some(&mut instances.group)
    }
}
