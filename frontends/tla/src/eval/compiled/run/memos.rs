//! The nodes that keep their child's value: for a binding, for the run, or in a cache.

use lasso_engine::base::words::Word;
use smallvec::SmallVec;

use super::Outcome;
use super::table::keep;
use crate::code::SiteId;
use crate::eval::Evaluation;
use crate::eval::compiled::frame::{Cell, CellId};
use crate::eval::compiled::node::Node;
use crate::eval::memos::{Dependence, Stamp};
use crate::state::{Reader, word_at};
use crate::value::{Kind, Permanent, Value};

const MAX_KEY_WORDS: usize = 256;

/// Values, as words that mean the same in every evaluation.
type Key = SmallVec<[Word; 32]>;

#[inline(always)]
pub fn memo<'a>(node: &Node, ev: &mut Evaluation<'a>) -> Outcome<'a> {
    let of_variables = ev.memos.stamp_for(node.dependence);
    let stamp = ev.frame.binding(node.register).stamp.max(of_variables);
    let cell = *ev.frame.cell(CellId(node.slot()));
    if cell.stamp != stamp {
        return fill(node, ev, stamp);
    }
    ev.reader.depth = ev.reader.depth.max(cell.depth);
    Some(cell.value)
}

#[inline(never)]
pub fn recall<'a>(node: &Node, ev: &mut Evaluation<'a>) -> Outcome<'a> {
    memo(node, ev)
}

#[inline(never)]
fn fill<'a>(node: &Node, ev: &mut Evaluation<'a>, stamp: Stamp<'a>) -> Outcome<'a> {
    let outer_depth = std::mem::take(&mut ev.reader.depth);
    let (value, depth) = (node.children[0].run(ev)?, ev.reader.depth);
    *ev.frame.cell(CellId(node.slot())) = Cell {
        value,
        stamp,
        depth,
    };
    ev.reader.depth = depth.max(outer_depth);
    if value.is_object() {
        let position = ev.frame.binding(node.register).position;
        ev.heap.arena().note_write(position);
    }
    Some(value)
}

#[inline(never)]
pub fn once<'a>(node: &Node, ev: &mut Evaluation<'a>) -> Outcome<'a> {
    if let Some(value) = ev.frame.constants[node.slot() as usize] {
        return Some(value.get());
    }
    let value = node.children[0].run(ev)?;
    let value = ev.runtime.pool.intern(value);
    ev.frame.constants[node.slot() as usize] = Some(value);
    Some(value.get())
}

#[inline(never)]
pub fn site<'a>(node: &Node, ev: &mut Evaluation<'a>) -> Outcome<'a> {
    let site = SiteId::new(node.slot() as usize);
    let reads_state = node.dependence != Dependence::Nothing;
    match ev.site_cache.is_worth_consulting(site, reads_state) {
        true => consult(node, ev, site, reads_state),
        false => node.children[0].run(ev),
    }
}

#[inline(never)]
fn consult<'a>(
    node: &Node,
    ev: &mut Evaluation<'a>,
    site: SiteId,
    reads_state: bool,
) -> Outcome<'a> {
    let mut key = Key::new();
    start_key(&mut key, node, ev);
    let mut registers = node.facts.registers.iter();
    let is_keyed = registers.all(|it| push(&mut key, ev.frame.binding(it).value, &mut push_handle));
    let key = is_keyed.then_some(&key[..]);
    ev.cached_by_key(site, key, reads_state, &mut |ev| node.children[0].run(ev))
}

#[inline(never)]
pub fn keyed<'a>(node: &Node, ev: &mut Evaluation<'a>, reads_all: bool) -> Outcome<'a> {
    let site = SiteId::new(node.slot() as usize);
    match ev.site_cache.is_worth_consulting(site, !reads_all) {
        true => consult_by_inputs(node, ev, site),
        false => node.children[0].run(ev),
    }
}

#[inline(never)]
fn consult_by_inputs<'a>(node: &Node, ev: &mut Evaluation<'a>, site: SiteId) -> Outcome<'a> {
    let (mut key, height) = (Key::new(), ev.heap.height());
    start_key(&mut key, node, ev);
    let is_keyed = node.children[1..].iter().all(|input| {
        let Some(value) = input.get(ev) else {
            ev.recover(height);
            return false;
        };
        push(&mut key, value, &mut |key, view| {
            push_bits(key, view, &mut ev.reader)
        })
    });
    let key = is_keyed.then_some(&key[..]);
    ev.cached_by_key(site, key, false, &mut |ev| {
        let value = node.children[0].run(ev)?;
        Some(keep(ev, value).map_or(value, Permanent::get))
    })
}

#[inline(always)]
fn start_key(key: &mut Key, node: &Node, ev: &Evaluation) {
    // What is an error elsewhere may be false here.
    if ev.is_lenient && node.dependence == Dependence::Next {
        key.push(Value::TUPLE.bits());
    }
}

/// False if the value cannot be encoded, or not briefly.
#[inline(always)]
fn push(key: &mut Key, value: Value, push_view: &mut impl FnMut(&mut Key, Value)) -> bool {
    if value.as_view().is_some() {
        push_view(key, value);
    } else if value.is_permanent() {
        key.push(value.bits());
    } else {
        return push_object(key, value, push_view);
    }
    true
}

fn push_object(key: &mut Key, object: Value, push_view: &mut impl FnMut(&mut Key, Value)) -> bool {
    let (kind, items) = (object.kind(), object.items());
    let is_encoded =
        (kind <= Kind::Interval || kind == Kind::Draft) && key.len() + items.len() < MAX_KEY_WORDS;
    key.push(Value::NONE.bits());
    key.push((items.len() << 8 | kind as usize) as Word);
    is_encoded && items.iter().all(|&item| push(key, item, push_view))
}

/// For a cache that asks the state what the view stands for.
#[inline(always)]
fn push_handle(key: &mut Key, view: Value) {
    key.push(view.bits());
}

/// The slot, how many words follow, and its bits in those.
#[inline(always)]
fn push_bits(key: &mut Key, view: Value, reader: &mut Reader) {
    let Some((slot, primed)) = view.as_view() else {
        return;
    };
    reader.note_all_of(slot, primed);
    let (mask, state) = (
        &reader.packing.slot(slot).mask,
        reader.states()[usize::from(primed)],
    );
    key.push(view.bits() | (mask.len() as Word) << 32);
    for (index, mask) in mask.iter().enumerate() {
        key.push(word_at(state, index) & mask);
    }
}
