//! What a permutation does to values, and to whole packed states.

use lasso_engine::base::words::Word;
use lasso_engine::model::symmetry::Permutation;
use smallvec::SmallVec;

use super::group::PermutationGroup;
use crate::eval::{Eval, Evaluation, Evaluator, Mode};
use crate::state::{Slot, apply_patches};
use crate::value::{Kind, Permanent, Value, is_identical, scramble};

const KNOWN_IMAGES: usize = 1 << 12;
/// The pool is never freed, so only this many images are put there, of up to this size.
const MAX_KEPT: usize = 1 << 17;
const MAX_KEPT_ITEMS: usize = 12;

type Items<'a> = SmallVec<[Value<'a>; 24]>;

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

/// The images of small permanent values, such as messages, which turn up again and again.
#[derive(Default)]
pub struct KnownImages {
    /// Each is in the place that it hashes to, with the number of its permutation.
    places: Vec<((usize, Permanent), Permanent)>,
    kept: usize,
}

impl KnownImages {
    /// `all` must always be the same list, and begin with the identity.
    pub fn under<'m>(
        &'m mut self,
        group: &'m PermutationGroup,
        all: &'m [Permutation],
        number: usize,
    ) -> Mapping<'m> {
        self.places
            .resize(KNOWN_IMAGES, ((0, Permanent::NONE), Permanent::NONE));
        Mapping {
            group,
            permutation: &all[number],
            known: Some((self, number)),
        }
    }
}

/// A permutation, as it acts on values.
pub struct Mapping<'m> {
    group: &'m PermutationGroup,
    permutation: &'m Permutation,
    known: Option<(&'m mut KnownImages, usize)>,
}

impl Mapping<'_> {
    /// The value must hold no code, as a filter that is not listed does. What the permutation
    /// does not touch keeps its handle.
    #[inline]
    pub fn image<'a>(&mut self, ev: &mut Evaluation<'a>, value: Value<'a>) -> Eval<Value<'a>> {
        if value.is_object() {
            return self.recalled_image(ev, value);
        }
        let image = |point| self.group.points[self.permutation.of(point) as usize].get();
        Ok(self.group.point(value).map_or(value, image))
    }

    fn recalled_image<'a>(
        &mut self,
        ev: &mut Evaluation<'a>,
        object: Value<'a>,
    ) -> Eval<Value<'a>> {
        let (key, known) = match (&self.known, Permanent::of(object)) {
            (Some((_, 0)), _) => return Ok(object),
            (Some((known, number)), Some(permanent)) => ((*number, permanent), known),
            _ => return self.image_of_object(ev, object),
        };
        let place =
            scramble(object.bits() ^ (key.0 as u64).rotate_right(16)) as usize % KNOWN_IMAGES;
        if known.places[place].0 == key {
            return Ok(known.places[place].1.get());
        }
        let image = self.image_of_object(ev, object)?;
        let is_small = image.items().len() <= MAX_KEPT_ITEMS
            && image.items().iter().all(|item| item.is_permanent());
        let Some((known, _)) = self
            .known
            .as_mut()
            .filter(|it| is_small && it.0.kept < MAX_KEPT)
        else {
            return Ok(image);
        };
        known.kept += usize::from(!image.is_permanent());
        known.places[place] = (key, ev.runtime.pool.intern(image));
        Ok(known.places[place].1.get())
    }

    fn image_of_object<'a>(
        &mut self,
        ev: &mut Evaluation<'a>,
        object: Value<'a>,
    ) -> Eval<Value<'a>> {
        let (kind, mut items) = (object.kind(), Items::new());
        if kind != Kind::Function {
            return match self.add_images(ev, object.items(), &mut items)? {
                false => Ok(object),
                true if kind == Kind::Set => ev.listed_set(items.iter().copied()),
                true => Ok(ev.heap.object(kind, &items)),
            };
        }
        let (domain, old_keys) = (object.item(0), object.item(0).as_set().unwrap_or_default());
        let moves_keys = self.add_images(ev, old_keys, &mut items)?;
        let moves_entries = self.add_images(ev, object.entries(), &mut items)?;
        let (keys, entries) = items.split_at(old_keys.len());
        match (moves_keys, moves_entries) {
            (false, false) => return Ok(object),
            (false, true) => return Ok(ev.heap.joined(kind, [domain], entries)),
            (true, _) => {}
        }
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

    /// Returns whether some value is not its own image.
    #[inline(always)]
    fn add_images<'a>(
        &mut self,
        ev: &mut Evaluation<'a>,
        values: &[Value<'a>],
        images: &mut Items<'a>,
    ) -> Eval<bool> {
        let mut moves = false;
        for &value in values {
            let image = self.image(ev, value)?;
            moves |= image != value;
            images.push(image);
        }
        Ok(moves)
    }
}

impl PermutationGroup {
    /// See [`Mapping::image`].
    pub fn permute<'a>(
        &self,
        permutation: &Permutation,
        ev: &mut Evaluation<'a>,
        value: Value<'a>,
    ) -> Eval<Value<'a>> {
        let mut mapping = Mapping {
            group: self,
            permutation,
            known: None,
        };
        mapping.image(ev, value)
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
