//! What a permutation does to values, and to whole packed states.

use lasso_engine::base::words::Word;
use lasso_engine::model::symmetry::Permutation;
use smallvec::SmallVec;

use super::group::PermutationGroup;
use crate::eval::{Eval, Evaluation, Evaluator, Mode};
use crate::state::{Slot, apply_patches};
use crate::value::{Kind, Value, is_identical};

type Items<'a> = SmallVec<[Value<'a>; 16]>;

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
    /// The value must hold no code, as a filter that is not listed does. What the permutation
    /// does not touch keeps its handle.
    #[inline]
    pub fn permute<'a>(
        &self,
        permutation: &Permutation,
        ev: &mut Evaluation<'a>,
        value: Value<'a>,
    ) -> Eval<Value<'a>> {
        if value.is_object() {
            return self.permute_object(permutation, ev, value);
        }
        let image = |point| self.points[permutation.of(point) as usize].get();
        Ok(self.point(value).map_or(value, image))
    }

    fn permute_object<'a>(
        &self,
        permutation: &Permutation,
        ev: &mut Evaluation<'a>,
        object: Value<'a>,
    ) -> Eval<Value<'a>> {
        let kind = object.kind();
        if kind != Kind::Function {
            return match self.permute_all(permutation, ev, object.items())? {
                None => Ok(object),
                Some(elements) if kind == Kind::Set => ev.listed_set(elements),
                Some(items) => Ok(ev.heap.object(kind, &items)),
            };
        }
        let (domain, old_keys) = (object.item(0), object.item(0).as_set().unwrap_or_default());
        let keys = self.permute_all(permutation, ev, old_keys)?;
        let entries = self.permute_all(permutation, ev, object.entries())?;
        let Some(keys) = keys else {
            return Ok(entries.map_or(object, |it| ev.heap.joined(kind, [domain], &it)));
        };
        let entries = entries.as_deref().unwrap_or(object.entries());
        // Most such functions are on a whole set of points, so their domain stays.
        let mut placed = Items::from_slice(entries);
        for (key, &entry) in keys.iter().zip(entries) {
            match old_keys.binary_search_by_key(&key.bits(), |old| old.bits()) {
                Ok(index) => placed[index] = entry,
                Err(_) => {
                    let pairs = keys.iter().copied().zip(entries.iter().copied());
                    return ev.function_from(&Vec::from_iter(pairs));
                }
            }
        }
        Ok(ev.heap.joined(kind, [domain], &placed))
    }

    /// `None` if each is its own image.
    #[inline]
    fn permute_all<'a>(
        &self,
        permutation: &Permutation,
        ev: &mut Evaluation<'a>,
        values: &[Value<'a>],
    ) -> Eval<Option<Items<'a>>> {
        let mut images = None;
        for (index, &value) in values.iter().enumerate() {
            let image = self.permute(permutation, ev, value)?;
            if image != value {
                images.get_or_insert_with(|| Items::from_slice(values))[index] = image;
            }
        }
        Ok(images)
    }

    pub fn fixes<'a>(&self, it: &Permutation, ev: &mut Evaluation<'a>, value: Value<'a>) -> bool {
        let image = ev.attempt(|ev| self.permute(it, ev, value));
        image.is_ok_and(|image| is_identical(image, value))
    }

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
