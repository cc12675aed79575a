//! What a fact says about each point, in terms that no permutation changes.

use lasso_engine::base::words::Word;

use super::group::PermutationGroup;
use super::sums::Fact;
use crate::state::{Form, Shape, Slot};
use crate::value::{Kind, Permanent, Value, content_hash, scramble};

const ITSELF: Word = 2;
const ANOTHER_POINT: Word = 6;

/// A word for each point.
pub fn of(group: &PermutationGroup, shape: &Shape, fact: Fact) -> Vec<Word> {
    let (slot, values) = match fact {
        // A set may be stored whole where its image is stored as bits.
        Fact::Value(slot, set)
            if set.get().is(Kind::Set) && matches!(shape.form(slot), Form::Set) =>
        {
            (slot, set.items().to_vec())
        }
        Fact::Value(slot, value) | Fact::Member(slot, value) => (slot, vec![value]),
    };
    let signature = |&point| {
        let viewpoint = Viewpoint { group, point };
        let place = viewpoint.place(shape, slot);
        let hashes = values
            .iter()
            .map(|&value| pair(place, viewpoint.value(value.get())));
        hashes.fold(0, Word::wrapping_add)
    };
    group.points.iter().map(signature).collect()
}

pub fn pair(first: Word, second: Word) -> Word {
    scramble(scramble(first).wrapping_add(second) ^ first.rotate_left(23))
}

struct Viewpoint<'a> {
    group: &'a PermutationGroup,
    point: Permanent,
}

impl Viewpoint<'_> {
    /// The variable, and the keys that lead from it to the slot.
    fn place(&self, shape: &Shape, slot: Slot) -> Word {
        match shape
            .lineage(slot)
            .nth(1)
            .map(|parent| (parent, shape.form(parent)))
        {
            Some((parent, Form::Entries { domain, slots })) => {
                let index = (slot - slots.start) as usize;
                let key = domain
                    .get()
                    .as_set()
                    .map_or(Value::count(index), |keys| keys[index]);
                pair(self.place(shape, parent), self.value(key))
            }
            _ => Word::from(slot) + 1,
        }
    }

    /// Sums, since a permutation changes the order of elements and of keys.
    fn value(&self, value: Value) -> Word {
        match value.kind() {
            _ if value == self.point.get() => ITSELF,
            Kind::Model if self.group.point(value).is_some() => ANOTHER_POINT,
            Kind::Set => {
                let hashes = value
                    .items()
                    .iter()
                    .map(|&element| pair(1, self.value(element)));
                hashes.fold(1, Word::wrapping_add)
            }
            Kind::Function => {
                let entries = value.entries().iter().enumerate();
                let hash = |(index, &entry)| pair(self.value(value.key(index)), self.value(entry));
                entries.map(hash).fold(0, Word::wrapping_add)
            }
            _ => content_hash(value),
        }
    }
}
