//! What a state holds, apart from how one layout happens to encode it.

use std::cmp::Ordering;

use lasso_engine::base::words::Word;
use smallvec::SmallVec;

use super::{Form, Layout, Packing, Slot, differs};
use crate::value::{Value, content_order};

/// Of one slot, without those below it.
pub enum Content {
    Usual,
    Whole(Value),
    /// Of a set slot that holds a set, in order.
    Elements(SmallVec<[Value; 16]>),
}

impl Content {
    pub fn of(layout: &Layout, packing: &Packing, slot: Slot, state: &[Word]) -> Self {
        let code = packing.code(slot, state);
        let whole = (code != 0).then(|| layout.value(slot, code));
        match (layout.shape.form(slot), whole) {
            (Form::Set, None) => {
                let members = packing.members(slot, state).into_iter();
                Self::Elements(members.map(|(element, _)| element).collect())
            }
            (Form::Set, Some(set)) if let Some(elements) = set.as_set() => {
                Self::Elements(elements.into())
            }
            (_, whole) => whole.map_or(Self::Usual, Self::Whole),
        }
    }

    fn ranked(&self) -> (u8, &[Value]) {
        match self {
            Self::Usual => (0, &[]),
            Self::Whole(value) => (1, std::slice::from_ref(value)),
            Self::Elements(elements) => (2, elements),
        }
    }

    fn order(&self, other: &Self) -> Ordering {
        let ((rank, values), (other_rank, others)) = (self.ranked(), other.ranked());
        rank.cmp(&other_rank)
            .then_with(|| content_order(values, others))
    }
}

/// An order of states on which all layouts of one shape agree.
pub fn state_order(layout: &Layout, packing: &Packing, left: &[Word], right: &[Word]) -> Ordering {
    let slots = 0..layout.shape.len() as Slot;
    let changed = slots.filter(|&slot| differs(&packing.slot(slot).mask, left, right));
    let content = |slot, state| Content::of(layout, packing, slot, state);
    let mut orders = changed.map(|slot| content(slot, left).order(&content(slot, right)));
    orders
        .find(|order| order.is_ne())
        .unwrap_or(Ordering::Equal)
}
