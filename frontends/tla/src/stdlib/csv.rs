//! The CSV module. As in TLC, quotes mean nothing: they are part of the fields.

use std::path::Path;

use itertools::Itertools;
use regex_lite::Regex;

use super::files::{read, unsupported, write};
use super::template::fill;
use super::{native, tlc};
use crate::code::Effect;
use crate::eval::{Eval, Evaluation, Native};
use crate::value::Value;

pub static CSV: &[Native] = &[
    native("CSVWrite", 3, write_row).with_effect(Effect::Stateful),
    native("CSVWriteRecord", 4, write_record).with_effect(Effect::Stateful),
    native("CSVRead", 3, read_rows).with_effect(Effect::Random),
    native("CSVRecords", 1, |ev, args| {
        contents(ev, args[0]).map(|text| Value::count(text.lines().count()))
    })
    .with_effect(Effect::Stateful),
];

fn texts<'a>(ev: &mut Evaluation<'a>, values: &[Value<'a>]) -> Eval<Vec<String>> {
    values.iter().map(|&value| ev.printed(value)).collect()
}

fn write_row<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let fields = ev.sequence(args[1]).and_then(|values| texts(ev, values))?;
    let line = fill(ev, args[0], &fields)? + "\n";
    write(ev, args[2], line.as_bytes(), true)
}

fn write_record<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let (record, delimiter) = (ev.listed_function(args[0])?, ev.text_of(args[1])?);
    let names: Vec<_> = tlc::pairs(record)
        .map(|(key, _)| ev.text_of(key))
        .try_collect()?;
    let header = ev.boolean_of(args[2])?.then_some(names);
    let rows = header.into_iter().chain([texts(ev, record.entries())?]);
    let text = rows.map(|row| row.join(&delimiter) + "\n").join("");
    write(ev, args[3], text.as_bytes(), true)
}

/// A file that does not exist has no rows.
fn contents<'a>(ev: &mut Evaluation<'a>, path: Value<'a>) -> Eval<String> {
    ev.note_effect()?;
    if !Path::new(&ev.text_of(path)?).exists() {
        return Ok(String::new());
    }
    Ok(read(ev, path)?.1)
}

/// Every line is a row, even a blank one. A field that a line lacks is an error only where used.
fn read_rows<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let (columns, pattern) = (ev.sequence(args[0])?, ev.text_of(args[1])?);
    let Some(delimiter) = java_pattern(&pattern).and_then(|it| Regex::new(&it).ok()) else {
        return unsupported(&format!(
            "the regular expression `{pattern}` as a delimiter"
        ));
    };
    let symbols = &ev.runtime.symbols;
    let mut rows = Vec::new();
    for line in contents(ev, args[2])?.lines() {
        let mut fields = split(line, &delimiter).into_iter();
        let mut field = || match fields.next() {
            Some(text) => ev.string(text),
            None => symbols.opaque("missing").get(),
        };
        let pairs = columns
            .iter()
            .map(|&column| (column, field()))
            .collect_vec();
        rows.push(ev.function_from(&pairs)?);
    }
    Ok(ev.heap.tuple(&rows))
}

/// As in Java, an empty match at either end of the line separates nothing.
fn split<'a>(line: &'a str, delimiter: &Regex) -> Vec<&'a str> {
    let (mut fields, mut start) = (Vec::new(), 0);
    for found in delimiter.find_iter(line) {
        if found.end() > 0 && found.start() < line.len() {
            fields.push(&line[start..found.start()]);
            start = found.end();
        }
    }
    fields.push(&line[start..]);
    fields
}

/// Rewrites what the two dialects spell differently. `None` for what would change its meaning.
fn java_pattern(pattern: &str) -> Option<String> {
    let (mut rewritten, mut rest) = (String::new(), pattern);
    let mut follows_quantifier = false;
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        let is_possessive = follows_quantifier && first == '+';
        if is_possessive || (first == '[' && rest.starts_with(':') && rest.contains(":]]")) {
            return None;
        }
        follows_quantifier = "*+?}".contains(first);
        if first != '\\' {
            rewritten.push(first);
            continue;
        }
        let escaped = rest.chars().next()?;
        rest = &rest[escaped.len_utf8()..];
        match escaped {
            'Q' => {
                let (literal, after) = rest.split_once(r"\E").unwrap_or((rest, ""));
                rewritten += &regex_lite::escape(literal);
                rest = after;
            }
            'v' => return None,
            'a'..='z' | 'A'..='Z' | '0'..='9' => rewritten.extend(['\\', escaped]),
            _ => rewritten += &regex_lite::escape(&escaped.to_string()),
        }
    }
    Some(rewritten)
}
