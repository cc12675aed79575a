//! CSV and IOUtils. A specification may read and write files, but never run a command.

use std::fmt::Display;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use lasso_diagnostics::{Problem, read_text};

use super::{Native, native, tlc};
use crate::code::Effect;
use crate::eval::{Eval, Failure, Machine};
use crate::value::Value;

pub static CSV: &[Native] = &[
    native("CSVWrite", 3, write_row).with_effect(Effect::Stateful),
    native("CSVWriteRecord", 4, write_record).with_effect(Effect::Stateful),
    native("CSVRead", 3, read_rows).with_effect(Effect::Random),
    native("CSVRecords", 1, count_rows).with_effect(Effect::Stateful),
];

pub static IO_UTILS: &[Native] = &[
    native("IOEnv", 0, environment),
    native("atoi", 1, parse_integer),
    native("Serialize", 3, serialize).with_effect(Effect::Stateful),
    native("Deserialize", 2, deserialize).with_effect(Effect::Random),
    native("IOSerialize", 3, |_, _| {
        unsupported("Java's binary format for values")
    }),
    native("IODeserialize", 2, |_, _| {
        unsupported("Java's binary format for values")
    }),
    native("IOExec", 1, |_, _| unsupported("running a command")),
    native("IOEnvExec", 2, |_, _| unsupported("running a command")),
    native("IOExecTemplate", 2, |_, _| unsupported("running a command")),
    native("IOEnvExecTemplate", 3, |_, _| {
        unsupported("running a command")
    }),
];

pub fn unsupported(what: &str) -> Eval<Value> {
    Err(Failure::of(Problem::new(
        "lasso::unsupported",
        format!("{what} is not supported"),
    )))
}

pub fn io_failure(verb: &str, path: &Path, error: impl Display) -> Box<Failure> {
    let message = format!("cannot {verb} `{}`: {error}", path.display());
    Failure::new(
        message,
        "here",
        "a relative path starts from the working folder",
    )
}

pub fn read(m: &mut Machine, path: Value) -> Eval<(PathBuf, String)> {
    m.note_effect()?;
    let path = PathBuf::from(m.text_of(path)?);
    let text = read_text(&path).map_err(|error| io_failure("read", &path, error))?;
    m.runtime.host.inputs.note_file(&path, &text);
    Ok((path, text))
}

/// Writes nothing during a replay, which would otherwise write it twice.
pub fn write(m: &mut Machine, path: Value, text: &str, appends: bool) -> Eval<Value> {
    m.note_effect()?;
    let path = PathBuf::from(m.text_of(path)?);
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut options = OpenOptions::new();
        options
            .create(true)
            .write(true)
            .append(appends)
            .truncate(!appends);
        options.open(&path)?.write_all(text.as_bytes())
    };
    if !m.is_muted {
        write().map_err(|error| io_failure("write", &path, error))?;
    }
    Ok(Value::TRUE)
}

/// Fills the `%s` and `%1$s` of a template in the style of Java's `String.format`.
fn fill(template: &str, fields: &[String]) -> Option<String> {
    let (mut line, mut rest, mut unnumbered) = (String::new(), template, fields.iter());
    while let Some((before, after)) = rest.split_once('%') {
        let (specifier, after) = after.split_at(after.find(['s', 'd', 'n', '%'])? + 1);
        line += before;
        line += match specifier {
            "%" => "%",
            "n" => "\n",
            "s" | "d" => unnumbered.next()?,
            _ => fields.get(
                specifier
                    .split_once('$')?
                    .0
                    .parse::<usize>()
                    .ok()?
                    .checked_sub(1)?,
            )?,
        };
        rest = after;
    }
    Some(line + rest)
}

fn texts(m: &mut Machine, values: &[Value]) -> Eval<Vec<String>> {
    values.iter().map(|&value| tlc::text(m, value)).collect()
}

fn write_row(m: &mut Machine, args: &[Value]) -> Eval<Value> {
    let fields = m.sequence(args[1]).and_then(|values| texts(m, values))?;
    let line = fill(&m.text_of(args[0])?, &fields);
    let line =
        line.ok_or_else(|| m.expected("a template with `%s` or `%1$s` for each value", args[0]))?;
    write(m, args[2], &(line + "\n"), true)
}

fn write_record(m: &mut Machine, args: &[Value]) -> Eval<Value> {
    let (record, delimiter) = (m.listed_function(args[0])?, m.text_of(args[1])?);
    let names: Vec<_> = tlc::pairs(record)
        .map(|(key, _)| m.text_of(key))
        .try_collect()?;
    let header = m.boolean_of(args[2])?.then_some(names);
    let rows = header.into_iter().chain([texts(m, record.entries())?]);
    write(
        m,
        args[3],
        &rows.map(|row| row.join(&delimiter) + "\n").join(""),
        true,
    )
}

/// As in TLC, a line is split at each delimiter: quotes are part of the fields.
fn read_rows(m: &mut Machine, args: &[Value]) -> Eval<Value> {
    let (columns, delimiter) = (m.sequence(args[0])?, m.text_of(args[1])?);
    let (path, text) = read(m, args[2])?;
    let mut rows = Vec::new();
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.is_empty()) {
        let fields = line.split(&delimiter).map(|field| m.string(field));
        let pairs = columns.iter().copied().zip(fields).collect_vec();
        if pairs.len() < columns.len() {
            let fault = format!(
                "line {number} has {} fields, not {}",
                pairs.len(),
                columns.len()
            );
            return Err(io_failure("read", &path, fault));
        }
        rows.push(m.function_from(&pairs)?);
    }
    Ok(m.arena.tuple(&rows))
}

fn count_rows(m: &mut Machine, args: &[Value]) -> Eval<Value> {
    m.note_effect()?;
    if !Path::new(&m.text_of(args[0])?).exists() {
        return Ok(Value::count(0));
    }
    Ok(Value::count(read(m, args[0])?.1.lines().count()))
}

fn environment(m: &mut Machine, _: &[Value]) -> Eval<Value> {
    m.runtime.host.inputs.note_environment(&m.runtime.symbols);
    let variables = std::env::vars_os().map(|(name, value)| {
        (
            m.string(&name.to_string_lossy()),
            m.string(&value.to_string_lossy()),
        )
    });
    let pairs = variables.collect_vec();
    m.function_from(&pairs)
}

fn parse_integer(m: &mut Machine, args: &[Value]) -> Eval<Value> {
    let number = m
        .text_of(args[0])?
        .parse()
        .map_err(|_| m.expected("a string of digits", args[0]))?;
    Ok(m.arena.integer(number))
}

fn option(m: &mut Machine, options: Value, name: &str) -> Eval<Option<Value>> {
    let key = m.string(name);
    Ok(Machine::lookup(m.listed_function(options)?, key))
}

fn format_of(m: &mut Machine, options: Value) -> Eval<String> {
    option(m, options, "format")?.map_or(Ok(String::new()), |format| m.text_of(format))
}

/// The record by which IOUtils reports success or failure.
fn outcome(m: &mut Machine, result: Eval<String>) -> Eval<Value> {
    let (exit, output, error) = match result {
        Ok(output) => (0, output, String::new()),
        Err(failure) => (1, String::new(), failure.into_problem(m.runtime).message),
    };
    let [output, error] = [output, error].map(|text| m.string(&text));
    m.record(&[
        ("exitValue", Value::count(exit)),
        ("stdout", output),
        ("stderr", error),
    ])
}

fn serialize(m: &mut Machine, args: &[Value]) -> Eval<Value> {
    let text = match format_of(m, args[2])?.as_str() {
        "TXT" => m.text_of(args[0])?,
        "NDJSON" => {
            let symbols = &m.runtime.symbols;
            m.sequence(args[0])?
                .iter()
                .map(|&line| format!("{}\n", super::to_json(line, symbols)))
                .join("")
        }
        _ => return unsupported("a format other than \"TXT\" and \"NDJSON\""),
    };
    let modes =
        option(m, args[2], "openOptions")?.map_or(Ok(&[][..]), |modes| m.sequence(modes))?;
    let appends = modes
        .iter()
        .any(|&mode| m.text_of(mode).is_ok_and(|mode| mode == "APPEND"));
    let result = write(m, args[1], &text, appends).map(|_| String::new());
    outcome(m, result)
}

fn deserialize(m: &mut Machine, args: &[Value]) -> Eval<Value> {
    if format_of(m, args[1])? != "TXT" {
        return unsupported("a format other than \"TXT\"");
    }
    let result = read(m, args[0]).map(|(_, text)| text);
    outcome(m, result)
}
