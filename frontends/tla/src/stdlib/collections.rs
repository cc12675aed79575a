//! The native operators of SequencesExt and FiniteSetsExt.

use itertools::Itertools;

use super::folds::{Fold, keys_of, range};
use super::sequences::{concatenate, empty, length, slice, subsequence};
use super::{higher_order, native, tlc};
use crate::eval::{Eval, Evaluation, Native};
use crate::value::{Kind, Value};

pub static SEQUENCES_EXT: &[Native] = &[
    native("ToSet", 1, range),
    native("SetToSeq", 1, in_some_order),
    native("SetToSeqs", 1, orderings),
    native("Contains", 2, contains),
    native("Last", 1, |ev, args| {
        ev.sequence(args[0])?
            .last()
            .copied()
            .ok_or_else(|| empty("Last"))
    }),
    native("IsPrefix", 2, |ev, args| is_affix(ev, args, false)),
    native("IsSuffix", 2, |ev, args| is_affix(ev, args, true)),
    native("FlattenSeq", 1, flatten),
    native("ReplaceFirstSubSeq", 3, |ev, args| replace(ev, args, 1)),
    native("ReplaceAllSubSeqs", 3, |ev, args| {
        replace(ev, args, usize::MAX)
    }),
    higher_order("SelectInSubSeq", &[0, 0, 0, 1], |ev, args| {
        select_in(ev, args, false)
    }),
    higher_order("SelectLastInSubSeq", &[0, 0, 0, 1], |ev, args| {
        select_in(ev, args, true)
    }),
    higher_order("FoldLeft", &[2, 0, 0], |ev, args| {
        let function = ev.listed_function(args[2])?;
        let fold = Fold::new(args[0], args[1]).with_item_last();
        fold.over(ev, keys_of(function), function.entries())
    }),
    higher_order("FoldRight", &[2, 0, 0], |ev, args| {
        let function = ev.listed_function(args[1])?;
        let fold = Fold::new(args[0], args[2]).backwards();
        fold.over(ev, keys_of(function), function.entries())
    }),
];

pub static FINITE_SETS_EXT: &[Native] = &[
    higher_order("FoldSet", &[2, 0, 0], |ev, args| {
        let elements = ev.elements(args[2])?;
        Fold::new(args[0], args[1]).over(ev, elements, elements)
    }),
    native("kSubset", 2, subsets_of_size),
    native("Max", 1, |ev, args| extreme(ev, args[0], <[Value]>::last)),
    native("Min", 1, |ev, args| extreme(ev, args[0], <[Value]>::first)),
];

fn in_some_order<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let elements = ev.elements(args[0])?;
    if !ev.is_order_in_doubt(elements) {
        return Ok(ev.heap.tuple(elements));
    }
    let order = ev.order_of(elements)?.into_iter();
    Ok(ev.heap.tuple(&order.map(|it| elements[it]).collect_vec()))
}

fn orderings<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let sequences = tlc::orderings(ev, args[0])?
        .map(|order| ev.heap.tuple(&order))
        .collect_vec();
    Ok(ev.heap.object(Kind::Set, &sequences))
}

fn contains<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    for &entry in ev.sequence(args[0])? {
        if ev.equal(entry, args[1])? {
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}

/// As in TLC's Java, and unlike the module's text, the index counts from the start of the whole.
fn select_in<'a>(
    ev: &mut Evaluation<'a>,
    args: &[Value<'a>],
    is_backwards: bool,
) -> Eval<Value<'a>> {
    let part = subsequence(ev, &args[..3])?;
    let (entries, first) = (ev.sequence(part)?, ev.integer_of(args[1])?);
    for step in 0..entries.len() {
        let index = if is_backwards {
            entries.len() - 1 - step
        } else {
            step
        };
        if ev.satisfies(args[3], &[entries[index]])? {
            return Ok(Value::count(first as usize + index));
        }
    }
    Ok(Value::count(0))
}

/// Whether `part` stands in `whole` at `start`. Both are sequences, or both are strings.
fn occurs_at<'a>(
    ev: &mut Evaluation<'a>,
    part: Value<'a>,
    whole: Value<'a>,
    start: usize,
) -> Eval<bool> {
    let end = start + length(ev, part)?;
    if end == start || end > length(ev, whole)? {
        return Ok(end == start);
    }
    let window = slice(ev, whole, start..end)?;
    ev.equal(part, window)
}

fn is_affix<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>], is_suffix: bool) -> Eval<Value<'a>> {
    let spare = length(ev, args[1])?.saturating_sub(length(ev, args[0])?);
    occurs_at(ev, args[0], args[1], if is_suffix { spare } else { 0 }).map(Value::boolean)
}

fn flatten<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    if length(ev, args[0])? == 0 {
        return Ok(args[0]);
    }
    let parts = ev.sequence(args[0])?;
    let (first, others) = (parts[0], &parts[1..]);
    others
        .iter()
        .try_fold(first, |so_far, &next| concatenate(ev, &[so_far, next]))
}

/// Replaces up to `most` occurrences, from the left. The empty sequence occurs before each entry.
fn replace<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>], most: usize) -> Eval<Value<'a>> {
    let &[new, old, whole] = args else {
        unreachable!("the arity was checked")
    };
    let (width, end) = (length(ev, old)?, length(ev, whole)?);
    let mut parts = vec![slice(ev, whole, 0..0)?];
    let (mut copied, mut position, mut count) = (0, 0, 0);
    while count < most && position < end.max(1) {
        if occurs_at(ev, old, whole, position)? {
            parts.extend([slice(ev, whole, copied..position)?, new]);
            copied = position + width;
            count += 1;
        }
        position = copied.max(position + 1);
    }
    parts.push(slice(ev, whole, copied..end)?);
    let parts = ev.heap.tuple(&parts);
    flatten(ev, &[parts])
}

fn subsets_of_size<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let base = ev.list(args[1])?;
    Ok(match usize::try_from(ev.integer_of(args[0])?) {
        Ok(size) if size <= base.items().len() => {
            ev.heap.object(Kind::KSubsets, &[base, Value::count(size)])
        }
        _ => ev.heap.object(Kind::Set, &[]),
    })
}

fn extreme<'a>(
    ev: &mut Evaluation<'a>,
    set: Value<'a>,
    end: fn(&'a [Value<'a>]) -> Option<&'a Value<'a>>,
) -> Eval<Value<'a>> {
    let elements = ev.elements(set)?;
    elements
        .iter()
        .try_for_each(|&element| ev.integer_of(element).map(|_| ()))?;
    end(elements)
        .copied()
        .ok_or_else(|| ev.expected("a set with an element", set))
}
