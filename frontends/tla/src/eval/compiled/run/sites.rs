//! Takes the values of costly nodes from their caches. The key is what their registers hold.

use smallvec::SmallVec;

use crate::code::SiteId;
use crate::eval::Evaluation;
use crate::eval::compiled::frame::Register;
use crate::eval::compiled::node::Facts;
use crate::eval::compiled::operand::Operand;
use crate::eval::memos::Dependence;
use crate::value::{Kind, Permanent, Value};

const MAX_WORDS: usize = 256;

type Key = SmallVec<[Permanent; 32]>;

pub fn site(id: SiteId, operand: Operand, facts: Facts) -> Operand {
    let registers = Vec::from_iter(facts.registers.iter());
    let reads_state = facts.dependence != Dependence::Nothing;
    Operand::of(
        move |ev| match ev.site_cache.is_worth_consulting(id, reads_state) {
            true => consult(ev, id, &registers, (&operand, reads_state)),
            false => operand.get(ev),
        },
    )
}

#[inline(never)]
fn consult<'a>(
    ev: &mut Evaluation<'a>,
    id: SiteId,
    registers: &[Register],
    (operand, reads_state): (&Operand, bool),
) -> Option<Value<'a>> {
    let mut key = Key::new();
    let mut values = registers.iter().map(|&it| ev.frame.binding(it).value);
    let key = values
        .all(|value| push(&mut key, value))
        .then_some(&key[..]);
    ev.cached_by_key(id, key, reads_state, &mut |ev| operand.get(ev))
}

/// False if the value cannot be encoded, or not briefly.
fn push(key: &mut Key, value: Value) -> bool {
    if let Some(permanent) = Permanent::of(value) {
        key.push(permanent);
        return true;
    }
    let (kind, items) = (value.kind(), value.items());
    let is_encoded = kind <= Kind::Interval && key.len() + items.len() < MAX_WORDS;
    key.push(Permanent::NONE);
    key.push(Permanent::count(items.len() << 8 | kind as usize));
    is_encoded && items.iter().all(|&item| push(key, item))
}
