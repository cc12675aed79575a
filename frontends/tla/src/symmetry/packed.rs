//! Reads and permutes whole packed states.

use lasso_engine::base::words::Word;
use lasso_engine::model::symmetry::Permutation;

use super::group::PermutationGroup;
use crate::eval::{Eval, Evaluation, Evaluator, Mode};
use crate::state::{Slot, apply_patches};
use crate::value::Value;

/// The words of a state that is zero but for these slots.
pub fn packed<'a>(
    ev: &mut Evaluation<'a>,
    slots: impl Iterator<Item = (Slot, Value<'a>)>,
) -> Eval<Vec<Word>> {
    for (slot, value) in slots {
        ev.write(slot, value)?;
    }
    let (mut patches, mut words) = (Vec::new(), Vec::new());
    ev.reader.finish_step(&mut patches);
    apply_patches(&mut words, &patches);
    Ok(words)
}

/// The tuple of the variables' values in the evaluation's state.
pub fn variables<'a>(ev: &mut Evaluation<'a>) -> Eval<Value<'a>> {
    let slots = 0..ev.runtime.program.root_variables as Slot;
    let values = slots.map(|slot| ev.force(Value::view(slot, false)));
    let values: Vec<_> = values.collect::<Eval<_>>()?;
    Ok(ev.heap.tuple(&values))
}

/// The inverse of [`variables`].
pub fn state_of<'a>(ev: &mut Evaluation<'a>, variables: Value<'a>) -> Eval<Vec<Word>> {
    packed(ev, (0..).zip(variables.entries().iter().copied()))
}

impl PermutationGroup {
    pub fn image_of_state(
        &self,
        permutation: &Permutation,
        evaluator: &mut Evaluator,
        state: &[Word],
    ) -> Eval<Vec<Word>> {
        evaluator.run(Mode::State, [state, &[]], |ev| {
            let values = variables(ev)?;
            let image = self.permute(permutation, ev, values)?;
            state_of(ev, image)
        })
    }
}
