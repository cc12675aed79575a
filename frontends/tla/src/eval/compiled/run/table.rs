//! Remembers the values of small pure expressions by the handles of their arguments.

use std::sync::atomic::Ordering;

use lasso_engine::base::words::same_state;

use super::Outcome;
use crate::eval::Evaluation;
use crate::eval::compiled::frame::{Register, TableEntry};
use crate::eval::compiled::node::Node;
use crate::value::{Permanent, Value, scramble};

const ENTRIES: usize = 1 << 12;
/// A node stops using the table once it has lost this much: one for each hit, and less for a miss.
const MAX_DEBT: u32 = 1 << 14;
const MISS_COST: u32 = 4;
/// A larger result is not made permanent.
const MAX_ITEMS: usize = 16;

#[inline(never)]
pub fn look_up<'a>(node: &Node, ev: &mut Evaluation<'a>, registers: [Register; 2]) -> Outcome<'a> {
    let debt = node.slot();
    if debt >= MAX_DEBT {
        return node.children[0].run(ev);
    }
    let [first, second] = registers.map(|it| handle_of(ev, it));
    // A temporary handle is never stored, so it is never found.
    let key = [std::ptr::from_ref(node).addr() as u64, first, second];
    let index =
        scramble(key[0] ^ first.rotate_left(17) ^ second.rotate_left(37)) as usize % ENTRIES;
    match ev.frame.table.get(index) {
        Some(entry) if same_state(&entry.key, &key) => {
            node.slot.store(debt.saturating_sub(1), Ordering::Relaxed);
            Some(entry.value.get())
        }
        _ => fill(node, ev, registers, (index, key)),
    }
}

#[inline(always)]
fn handle_of(ev: &mut Evaluation, register: Register) -> u64 {
    let value = ev.frame.binding(register).value;
    match value.is_permanent() {
        true => value.bits(),
        false => make_permanent(ev, register),
    }
}

/// As for the subsets of a small set, which are made anew each time. Returns the handle.
#[inline(never)]
fn make_permanent(ev: &mut Evaluation, register: Register) -> u64 {
    let value = ev.frame.binding(register).value;
    let value = keep(ev, value).map_or(value, Permanent::get);
    ev.frame.binding(register).value = value;
    value.bits()
}

#[inline(never)]
fn fill<'a>(
    node: &Node,
    ev: &mut Evaluation<'a>,
    registers: [Register; 2],
    (index, key): (usize, [u64; 3]),
) -> Outcome<'a> {
    node.slot.store(node.slot() + MISS_COST, Ordering::Relaxed);
    let computed = node.children[0].run(ev)?;
    let is_permanent = |it: &Register| ev.frame.binding(*it).value.is_permanent();
    let Some(value) = registers
        .iter()
        .all(is_permanent)
        .then(|| keep(ev, computed))
        .flatten()
    else {
        return Some(computed);
    };
    ev.frame.table.resize(ENTRIES, TableEntry::EMPTY);
    ev.frame.table[index] = TableEntry { key, value };
    Some(value.get())
}

/// Makes a small value permanent, so that its handle stands for it.
pub fn keep<'a>(ev: &mut Evaluation<'a>, value: Value<'a>) -> Option<Permanent> {
    Permanent::of(value).or_else(|| {
        let is_small = |it: &Value| it.is_permanent() || it.items().len() <= MAX_ITEMS;
        let is_kept = !value.is_lazy() && is_small(&value) && value.items().iter().all(is_small);
        (is_kept && ev.frame.values_left > 0).then_some(())?;
        let before = ev.recent_values.misses();
        let kept = ev.recent_values.intern(value, ev.runtime.pool);
        let added = (ev.recent_values.misses() - before) as u32;
        ev.frame.values_left = ev.frame.values_left.saturating_sub(added);
        kept
    })
}
