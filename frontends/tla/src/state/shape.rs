//! Which slots there are. A variable's slot has the variable's number.

use std::ops::Range;

use crate::value::{Kind, Permanent};

/// Keeps the number of every question within the bits that a cache has for it.
pub(super) const MAX_SLOTS: usize = 448;

pub type Slot = u32;

/// What a slot's code 0 means. Any other code stands for the whole value.
#[derive(Clone, Debug)]
pub enum Form {
    /// The value that it has in the first state.
    Plain(Permanent),
    /// The set of the elements whose bits are on.
    Set,
    /// A function with this domain, whose entries are in these slots.
    Entries {
        domain: Permanent,
        slots: Range<Slot>,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Shape {
    forms: Vec<Form>,
    parents: Vec<Option<Slot>>,
}

impl Shape {
    /// Cuts breadth first, so that the limit on slots stops the finest cuts.
    pub fn of(first: &[Permanent]) -> Self {
        let mut values = first.to_vec();
        let mut shape = Shape {
            forms: Vec::new(),
            parents: vec![None; first.len()],
        };
        while let Some(&value) = values.get(shape.forms.len()) {
            let entries = if value.get().is(Kind::Function) {
                value.entries()
            } else {
                &[]
            };
            let form = if value.get().is(Kind::Set) {
                Form::Set
            } else if entries.is_empty() || values.len() + entries.len() > MAX_SLOTS {
                Form::Plain(value)
            } else {
                let start = values.len() as Slot;
                values.extend(entries);
                shape
                    .parents
                    .resize(values.len(), Some(shape.forms.len() as Slot));
                Form::Entries {
                    domain: value.items()[0],
                    slots: start..values.len() as Slot,
                }
            };
            shape.forms.push(form);
        }
        shape
    }

    pub fn len(&self) -> usize {
        self.forms.len()
    }

    pub fn fits_a_cache(&self) -> bool {
        self.len() <= MAX_SLOTS
    }

    #[inline]
    pub fn form(&self, slot: Slot) -> &Form {
        &self.forms[slot as usize]
    }

    pub fn children(&self, slot: Slot) -> Range<Slot> {
        match self.form(slot) {
            Form::Entries { slots, .. } => slots.clone(),
            _ => 0..0,
        }
    }

    /// The slot itself, and then those that it is a part of.
    pub fn lineage(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        std::iter::successors(Some(slot), |&slot| self.parents[slot as usize])
    }
}
