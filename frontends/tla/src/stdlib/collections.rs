//! The native operators of SequencesExt and FiniteSetsExt.

use itertools::Itertools;

use super::folds::{fold, range};
use super::sequences::{concatenate, empty, length, slice, subsequence};
use super::{higher_order, native, tlc};
use crate::eval::{Eval, Evaluator, Native};
use crate::value::{Kind, Value};

pub static SEQUENCES_EXT: &[Native] = &[
    native("ToSet", 1, range),
    native("SetToSeq", 1, |m, args| {
        m.elements(args[0]).map(|all| m.arena.tuple(all))
    }),
    native("SetToSeqs", 1, orderings),
    native("Contains", 2, contains),
    native("Last", 1, |m, args| {
        m.sequence(args[0])?
            .last()
            .copied()
            .ok_or_else(|| empty("Last"))
    }),
    native("IsPrefix", 2, |m, args| is_affix(m, args, false)),
    native("IsSuffix", 2, |m, args| is_affix(m, args, true)),
    native("FlattenSeq", 1, flatten),
    native("ReplaceFirstSubSeq", 3, |m, args| replace(m, args, 1)),
    native("ReplaceAllSubSeqs", 3, |m, args| {
        replace(m, args, usize::MAX)
    }),
    higher_order("SelectInSubSeq", &[0, 0, 0, 1], |m, args| {
        select_in(m, args, false)
    }),
    higher_order("SelectLastInSubSeq", &[0, 0, 0, 1], |m, args| {
        select_in(m, args, true)
    }),
    higher_order("FoldLeft", &[2, 0, 0], |m, args| {
        let mut entries = m.listed_function(args[2])?.entries().iter();
        entries.try_fold(args[1], |so_far, &entry| {
            m.invoke(args[0], &[so_far, entry])
        })
    }),
    higher_order("FoldRight", &[2, 0, 0], |m, args| {
        let entries = m.listed_function(args[1])?.entries();
        fold(m, args[0], args[2], entries.iter().rev().copied())
    }),
];

pub static FINITE_SETS_EXT: &[Native] = &[
    higher_order("FoldSet", &[2, 0, 0], |m, args| {
        let elements = m.elements(args[2])?;
        fold(m, args[0], args[1], elements.iter().copied())
    }),
    native("kSubset", 2, subsets_of_size),
    native("Max", 1, |m, args| extreme(m, args[0], <[Value]>::last)),
    native("Min", 1, |m, args| extreme(m, args[0], <[Value]>::first)),
];

fn orderings(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let sequences = tlc::orderings(m, args[0])?
        .map(|order| m.arena.tuple(&order))
        .collect_vec();
    Ok(m.arena.object(Kind::Set, &sequences))
}

fn contains(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    for &entry in m.sequence(args[0])? {
        if m.equal(entry, args[1])? {
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}

/// As in TLC's Java, and unlike the module's text, the index counts from the start of the whole.
fn select_in(m: &mut Evaluator, args: &[Value], is_backwards: bool) -> Eval<Value> {
    let part = subsequence(m, &args[..3])?;
    let (entries, first) = (m.sequence(part)?, m.integer_of(args[1])?);
    for step in 0..entries.len() {
        let index = if is_backwards {
            entries.len() - 1 - step
        } else {
            step
        };
        if m.satisfies(args[3], &[entries[index]])? {
            return Ok(Value::count(first as usize + index));
        }
    }
    Ok(Value::count(0))
}

/// Whether `part` stands in `whole` at `start`. Both are sequences, or both are strings.
fn occurs_at(m: &mut Evaluator, part: Value, whole: Value, start: usize) -> Eval<bool> {
    let end = start + length(m, part)?;
    if end == start || end > length(m, whole)? {
        return Ok(end == start);
    }
    let window = slice(m, whole, start..end)?;
    m.equal(part, window)
}

fn is_affix(m: &mut Evaluator, args: &[Value], is_suffix: bool) -> Eval<Value> {
    let spare = length(m, args[1])?.saturating_sub(length(m, args[0])?);
    occurs_at(m, args[0], args[1], if is_suffix { spare } else { 0 }).map(Value::boolean)
}

fn flatten(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    if length(m, args[0])? == 0 {
        return Ok(args[0]);
    }
    let parts = m.sequence(args[0])?;
    let (first, others) = (parts[0], &parts[1..]);
    others
        .iter()
        .try_fold(first, |so_far, &next| concatenate(m, &[so_far, next]))
}

/// Replaces up to `most` occurrences, from the left. The empty sequence occurs before each entry.
fn replace(m: &mut Evaluator, args: &[Value], most: usize) -> Eval<Value> {
    let &[new, old, whole] = args else {
        unreachable!("the arity was checked")
    };
    let (width, end) = (length(m, old)?, length(m, whole)?);
    let mut parts = vec![slice(m, whole, 0..0)?];
    let (mut copied, mut position, mut count) = (0, 0, 0);
    while count < most && position < end.max(1) {
        if occurs_at(m, old, whole, position)? {
            parts.extend([slice(m, whole, copied..position)?, new]);
            copied = position + width;
            count += 1;
        }
        position = copied.max(position + 1);
    }
    parts.push(slice(m, whole, copied..end)?);
    let parts = m.arena.tuple(&parts);
    flatten(m, &[parts])
}

fn subsets_of_size(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let base = m.list(args[1])?;
    Ok(match usize::try_from(m.integer_of(args[0])?) {
        Ok(size) if size <= base.items().len() => {
            m.arena.object(Kind::KSubsets, &[base, Value::count(size)])
        }
        _ => m.arena.object(Kind::Set, &[]),
    })
}

fn extreme(m: &mut Evaluator, set: Value, end: fn(&[Value]) -> Option<&Value>) -> Eval<Value> {
    let elements = m.elements(set)?;
    elements
        .iter()
        .try_for_each(|&element| m.integer_of(element).map(|_| ()))?;
    end(elements)
        .copied()
        .ok_or_else(|| m.expected("a set with an element", set))
}
