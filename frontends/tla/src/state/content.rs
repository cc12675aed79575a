//! What a state holds, apart from how one layout happens to encode it.

use std::cmp::Ordering;

use lasso_engine::base::words::Word;
use smallvec::SmallVec;

use super::{Form, Layout, Packing, Slot, differs, word_at};
use crate::value::{Kind, Permanent, content_order};

/// Of one slot, without those below it.
pub enum Content {
    Usual,
    Whole(Permanent),
    /// Of a set slot that holds a set, in order.
    Elements(SmallVec<[Permanent; 16]>),
}

impl Content {
    pub fn of(layout: &Layout, packing: &Packing, slot: Slot, state: &[Word]) -> Self {
        let code = packing.code(slot, state);
        let whole = (code != 0).then(|| layout.value(slot, code));
        match (layout.shape.form(slot), whole) {
            (Form::Set, None) => {
                let mut elements = SmallVec::new();
                packing.for_each_member(slot, state, |element, _| elements.push(element));
                Self::Elements(elements)
            }
            (Form::Set, Some(set)) if set.get().is(Kind::Set) => Self::Elements(set.items().into()),
            (_, whole) => whole.map_or(Self::Usual, Self::Whole),
        }
    }

    fn ranked(&self) -> (u8, &[Permanent]) {
        match self {
            Self::Usual => (0, &[]),
            Self::Whole(value) => (1, std::slice::from_ref(value)),
            Self::Elements(elements) => (2, elements),
        }
    }

    fn order(&self, other: &Self) -> Ordering {
        let ((rank, values), (other_rank, others)) = (self.ranked(), other.ranked());
        rank.cmp(&other_rank)
            .then_with(|| content_order(Permanent::get_all(values), Permanent::get_all(others)))
    }
}

/// An order of states on which all layouts of one shape agree.
pub fn state_order(layout: &Layout, packing: &Packing, left: &[Word], right: &[Word]) -> Ordering {
    let slots = 0..layout.shape.len() as Slot;
    let changed = slots.filter(|&slot| differs(&packing.slot(slot).mask, left, right));
    let order = |slot| {
        let are_bits = [left, right].iter().all(|it| packing.code(slot, it) == 0);
        if let (Form::Set, true) = (layout.shape.form(slot), are_bits) {
            return order_of_members(packing, slot, left, right);
        }
        let content = |state| Content::of(layout, packing, slot, state);
        content(left).order(&content(right))
    };
    (changed.map(order).find(|order| order.is_ne())).unwrap_or(Ordering::Equal)
}

/// As [`Content::order`] for two sets that differ and are stored as bits, without listing them.
fn order_of_members(packing: &Packing, slot: Slot, left: &[Word], right: &[Word]) -> Ordering {
    let universe = &packing.slot(slot).universe;
    let has = |state, rank: usize| {
        let bit = packing.member_bit(slot, universe.index_of_rank[rank]) as usize;
        word_at(state, bit / 64) >> (bit % 64) & 1 == 1
    };
    let ranks = 0..universe.sorted.len();
    let parting = ranks
        .clone()
        .find(|&rank| has(left, rank) != has(right, rank));
    let next = |state| {
        let rank = (parting?..ranks.end).find(|&rank| has(state, rank))?;
        Some(universe.sorted[rank].get())
    };
    content_order(next(left).as_slice(), next(right).as_slice())
}
