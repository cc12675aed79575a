//! An index of a set that is stored as bits. A condition on the element alone is evaluated once
//! for each element that the slot has ever held.

use super::loops::Binder;
use super::{Outcome, bind, with_register};
use crate::eval::compiled::frame::{Register, Selection};
use crate::eval::compiled::node::Node;
use crate::eval::{Evaluation, size_bound};
use crate::state::{Slot, add_bits, word_at};
use crate::value::Kind;

/// A search of a larger set may be meant to stop early.
const MAX_ELEMENTS: u64 = 1 << 16;

#[inline(never)]
pub fn select<'a>(node: &Node, ev: &mut Evaluation<'a>, register: Register) -> Outcome<'a> {
    let set = node.children[0].get(ev)?;
    let Some((slot, primed)) = set.as_view().filter(|_| ev.is_editable(set)) else {
        let set = ev.force(set).ok()?;
        size_bound(set).filter(|&size| size <= MAX_ELEMENTS)?;
        return Binder::of(node, register).filter(ev, set);
    };
    let (number, size) = (
        node.slot() as usize,
        ev.reader.packing.slot(slot).universe.sorted.len(),
    );
    let known = ev.frame.selections[number].get(slot as usize);
    if known.is_none_or(|selection| selection.known != size) {
        update(node, ev, register, slot);
    }
    let selection = &ev.frame.selections[number][slot as usize];
    ev.reader.note_members(slot, primed, &selection.rejected);
    let words = &ev.reader.words[usize::from(primed)];
    if (selection.doubtful.iter().zip(words)).any(|(doubtful, word)| doubtful & word != 0) {
        return None;
    }
    let start = ev.heap.height();
    for &(element, bit) in &selection.selected {
        if is_set(words, bit) {
            ev.heap.push(element.get());
        }
    }
    Some(ev.heap.pop_object(Kind::Set, start))
}

#[inline]
fn is_set(words: &[u64], bit: u32) -> bool {
    word_at(words, bit as usize / 64) >> (bit % 64) & 1 == 1
}

/// Takes in the elements that the slot has gained.
#[cold]
fn update(node: &Node, ev: &mut Evaluation, register: Register, slot: Slot) {
    let by_slot = &mut ev.frame.selections[node.slot() as usize];
    by_slot.resize_with(by_slot.len().max(slot as usize + 1), Selection::default);
    let mut selection = std::mem::take(&mut by_slot[slot as usize]);
    let (packing, height) = (ev.reader.packing.clone(), ev.heap.height());
    let universe = &packing.slot(slot).universe;
    selection.selected.clear();
    for (&element, &index) in universe.sorted.iter().zip(&universe.index_of_rank) {
        let bit = packing.member_bit(slot, index);
        if index as usize >= selection.known {
            let holds = with_register(ev, register, |ev| {
                bind(ev, register, element.get());
                node.children[1].truth(ev)
            });
            match holds {
                Some(true) => {}
                Some(false) => add_bits(&mut selection.rejected, bit, 1),
                None => {
                    ev.recover(height);
                    add_bits(&mut selection.doubtful, bit, 1);
                }
            }
        }
        if !is_set(&selection.rejected, bit) {
            selection.selected.push((element, bit));
        }
    }
    selection.known = universe.sorted.len();
    ev.frame.selections[node.slot() as usize][slot as usize] = selection;
}
