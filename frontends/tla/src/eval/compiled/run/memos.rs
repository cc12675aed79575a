//! The nodes that keep their child's value: for a binding, for the run, or in a cache.

use smallvec::SmallVec;

use super::Outcome;
use crate::code::SiteId;
use crate::eval::Evaluation;
use crate::eval::compiled::frame::{Cell, CellId};
use crate::eval::compiled::node::Node;
use crate::eval::memos::{Dependence, Stamp};
use crate::value::{Kind, Permanent, Value};

const MAX_KEY_WORDS: usize = 256;

/// What the registers of a node hold, as words that mean the same in every evaluation.
type Key = SmallVec<[Permanent; 32]>;

#[inline(always)]
pub fn memo<'a>(node: &Node, ev: &mut Evaluation<'a>) -> Outcome<'a> {
    let of_variables = ev.memos.stamp_for(node.facts.dependence);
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
    if let Some(value) = node.value.get() {
        return Some(value.get());
    }
    let value = node.children[0].run(ev)?;
    Some(
        node.value
            .get_or_init(|| ev.runtime.pool.intern(value))
            .get(),
    )
}

#[inline(never)]
pub fn site<'a>(node: &Node, ev: &mut Evaluation<'a>) -> Outcome<'a> {
    let site = SiteId::new(node.slot() as usize);
    let reads_state = node.facts.dependence != Dependence::Nothing;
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
    let evaluate = &mut |ev: &mut _| node.children[0].run(ev);
    if node.facts.registers.is_empty() {
        return ev.cached_by_key(site, Some(&[]), reads_state, evaluate);
    }
    let mut key = Key::new();
    let mut values = node
        .facts
        .registers
        .iter()
        .map(|it| ev.frame.binding(it).value);
    let key = values
        .all(|value| push(&mut key, value))
        .then_some(&key[..]);
    ev.cached_by_key(site, key, reads_state, evaluate)
}

/// False if the value cannot be encoded, or not briefly.
#[inline]
fn push(key: &mut Key, value: Value) -> bool {
    match Permanent::of(value) {
        Some(permanent) => {
            key.push(permanent);
            true
        }
        None => push_object(key, value),
    }
}

fn push_object(key: &mut Key, object: Value) -> bool {
    let (kind, items) = (object.kind(), object.items());
    let is_encoded =
        (kind <= Kind::Interval || kind == Kind::Draft) && key.len() + items.len() < MAX_KEY_WORDS;
    key.push(Permanent::NONE);
    key.push(Permanent::count(items.len() << 8 | kind as usize));
    is_encoded && items.iter().all(|&item| push(key, item))
}
