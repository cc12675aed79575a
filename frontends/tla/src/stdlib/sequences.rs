//! Sequences. As in TLC, a string is a sequence to `Len`, `\o`, `SubSeq` and `Tail`.

use super::{higher_order, native};
use crate::eval::{Eval, Evaluator, Failure, Native};
use crate::value::{Kind, Value};

pub static SEQUENCES: &[Native] = &[
    native("Seq", 1, |m, args| {
        m.check_set(args[0])
            .map(|_| m.arena.object(Kind::Sequences, args))
    }),
    native("Len", 1, |m, args| length(m, args[0]).map(Value::count)),
    native("\\o", 2, concatenate),
    native("Append", 2, append),
    native("Head", 1, |m, args| {
        m.sequence(args[0])?
            .first()
            .copied()
            .ok_or_else(|| empty("Head"))
    }),
    native("Tail", 1, tail),
    native("SubSeq", 3, subsequence),
    higher_order("SelectSeq", &[0, 1], select),
];

fn is_string(value: Value) -> bool {
    value.kind() == Kind::String
}

pub fn length(m: &mut Evaluator, value: Value) -> Eval<usize> {
    if is_string(value) {
        Ok(m.text_of(value)?.chars().count())
    } else {
        Ok(m.sequence(value)?.len())
    }
}

/// The part of a sequence or a string at these indices, which count from 0.
pub fn slice(m: &mut Evaluator, value: Value, indices: std::ops::Range<usize>) -> Eval<Value> {
    if is_string(value) {
        let text: String = m
            .text_of(value)?
            .chars()
            .take(indices.end)
            .skip(indices.start)
            .collect();
        return Ok(m.string(&text));
    }
    let entries = m.sequence(value)?;
    Ok(m.arena.tuple(&entries[indices]))
}

pub fn empty(operator: &str) -> Box<Failure> {
    let message = format!("`{operator}` is applied to the empty sequence");
    Failure::new(
        message,
        "nothing to take",
        "guard it with a test such as `s # <<>>`",
    )
}

fn joined(m: &mut Evaluator, first: &[Value], second: &[Value]) -> Eval<Value> {
    let start = m.stack.len();
    m.stack.push(Value::TUPLE);
    m.stack.extend_from_slice(first);
    m.stack.extend_from_slice(second);
    m.check_listing(start)?;
    Ok(m.pop_object(Kind::Function, start))
}

pub fn concatenate(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    if is_string(args[0]) {
        let text = m.text_of(args[0])? + &m.text_of(args[1])?;
        m.check_length(text.len())?;
        return Ok(m.string(&text));
    }
    let (first, second) = (m.sequence(args[0])?, m.sequence(args[1])?);
    joined(m, first, second)
}

fn append(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    if is_string(args[0]) {
        return concatenate(m, args);
    }
    let (entries, last) = (m.sequence(args[0])?, m.settle(args[1])?);
    joined(m, entries, &[last])
}

fn tail(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    match length(m, args[0])? {
        0 => Err(empty("Tail")),
        length => slice(m, args[0], 1..length),
    }
}

pub fn subsequence(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let (length, first, last) = (
        length(m, args[0])?,
        m.integer_of(args[1])?,
        m.integer_of(args[2])?,
    );
    if first > last {
        return slice(m, args[0], 0..0);
    }
    if first < 1 || last > length as i64 {
        let message = format!("{first}..{last} is outside {}", m.show(args[0]).briefly());
        return Err(Failure::new(
            message,
            "out of bounds",
            "both ends must lie in `1..Len(s)`",
        ));
    }
    slice(m, args[0], first as usize - 1..last as usize)
}

fn select(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let mut kept = Vec::new();
    for &entry in m.sequence(args[0])? {
        if m.satisfies(args[1], &[entry])? {
            kept.push(entry);
        }
    }
    Ok(m.arena.tuple(&kept))
}
