//! Sequences. As in TLC, a string is a sequence to `Len`, `\o`, `SubSeq` and `Tail`.

use super::{higher_order, native};
use crate::eval::{Eval, Evaluation, Failure, Native, check_length};
use crate::value::{Kind, Value};

pub static SEQUENCES: &[Native] = &[
    native("Seq", 1, |ev, args| {
        ev.check_set(args[0])
            .map(|_| ev.heap.object(Kind::Sequences, args))
    }),
    native("Len", 1, |ev, args| length(ev, args[0]).map(Value::count)),
    native("\\o", 2, concatenate),
    native("Append", 2, append),
    native("Head", 1, |ev, args| {
        ev.sequence(args[0])?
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

pub fn length<'a>(ev: &mut Evaluation<'a>, value: Value<'a>) -> Eval<usize> {
    if is_string(value) {
        Ok(ev.text_of(value)?.chars().count())
    } else {
        Ok(ev.sequence(value)?.len())
    }
}

/// The part of a sequence or a string at these indices, which count from 0.
pub fn slice<'a>(
    ev: &mut Evaluation<'a>,
    value: Value<'a>,
    indices: std::ops::Range<usize>,
) -> Eval<Value<'a>> {
    if is_string(value) {
        let text: String = ev
            .text_of(value)?
            .chars()
            .take(indices.end)
            .skip(indices.start)
            .collect();
        return Ok(ev.string(&text));
    }
    let entries = ev.sequence(value)?;
    Ok(ev.heap.tuple(&entries[indices]))
}

pub fn empty(operator: &str) -> Box<Failure> {
    let message = format!("`{operator}` is applied to the empty sequence");
    Failure::new(
        message,
        "nothing to take",
        "guard it with a test such as `s # <<>>`",
    )
}

pub fn concatenate<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    if is_string(args[0]) {
        let text = ev.text_of(args[0])? + &ev.text_of(args[1])?;
        check_length(text.len())?;
        return Ok(ev.string(&text));
    }
    let (first, second) = (ev.sequence(args[0])?, ev.sequence(args[1])?);
    ev.joined_sequence(first, second)
}

fn append<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    if is_string(args[0]) {
        return concatenate(ev, args);
    }
    let (entries, last) = (ev.sequence(args[0])?, ev.settle(args[1])?);
    ev.joined_sequence(entries, &[last])
}

fn tail<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    match length(ev, args[0])? {
        0 => Err(empty("Tail")),
        length => slice(ev, args[0], 1..length),
    }
}

pub fn subsequence<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let (length, first, last) = (
        length(ev, args[0])?,
        ev.integer_of(args[1])?,
        ev.integer_of(args[2])?,
    );
    if first > last {
        return slice(ev, args[0], 0..0);
    }
    if first < 1 || last > length as i64 {
        let message = format!("{first}..{last} is outside {}", ev.show(args[0]).briefly());
        return Err(Failure::new(
            message,
            "out of bounds",
            "both ends must lie in `1..Len(s)`",
        ));
    }
    slice(ev, args[0], first as usize - 1..last as usize)
}

fn select<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let mut kept = Vec::new();
    for &entry in ev.sequence(args[0])? {
        if ev.satisfies(args[1], &[entry])? {
            kept.push(entry);
        }
    }
    Ok(ev.heap.tuple(&kept))
}
