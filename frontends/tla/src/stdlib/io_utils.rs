//! The native operators of IOUtils.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use itertools::Itertools;
use lasso_engine::base::encoding::to_bytes;
use lasso_engine::base::identity::digest;

use super::charset::Charset;
use super::commands::execute;
use super::files::{io_failure, unsupported};
use super::memos::Outcome;
use super::{Native, json, native};
use crate::code::Effect;
use crate::eval::{Eval, Machine};
use crate::value::Value;

pub static IO_UTILS: &[Native] = &[
    native("IOEnv", 0, environment),
    native("atoi", 1, parse_integer),
    native("Serialize", 3, serialize).with_effect(Effect::Stateful),
    native("Deserialize", 2, deserialize).with_effect(Effect::Random),
    native("IOSerialize", 3, |_, _| unsupported(BINARY_FORMAT)),
    native("IODeserialize", 2, |_, _| unsupported(BINARY_FORMAT)),
    native("IOExec", 1, |m, args| execute(m, None, args[0], None)).with_effect(Effect::Stateful),
    native("IOEnvExec", 2, |m, args| {
        execute(m, Some(args[0]), args[1], None)
    })
    .with_effect(Effect::Stateful),
    native("IOExecTemplate", 2, |m, args| {
        execute(m, None, args[0], Some(args[1]))
    })
    .with_effect(Effect::Stateful),
    native("IOEnvExecTemplate", 3, |m, args| {
        execute(m, Some(args[0]), args[1], Some(args[2]))
    })
    .with_effect(Effect::Stateful),
];

const BINARY_FORMAT: &str = "TLC's binary format for values";
/// What TLC reports, which a specification may compare with.
const WRITTEN: &str = "Finish writing to the file with success!";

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

fn charset_of(m: &mut Machine, options: Value) -> Eval<Option<Charset>> {
    let Some(name) = option(m, options, "charset")? else {
        return Ok(None);
    };
    let name = m.text_of(name)?;
    match Charset::named(&name) {
        None => unsupported(&format!("the character set `{name}`")),
        charset => Ok(charset),
    }
}

fn outcome_of(result: io::Result<String>) -> Outcome {
    let (exit, stdout, stderr) = match result {
        Ok(text) => (0, text, String::new()),
        Err(error) => (1, String::new(), error.to_string()),
    };
    Outcome {
        exit,
        stdout,
        stderr,
    }
}

/// As text it reports how it went. As NDJSON it is `TRUE`, or an error.
fn serialize(m: &mut Machine, args: &[Value]) -> Eval<Value> {
    m.note_effect()?;
    match format_of(m, args[2])?.as_str() {
        "TXT" => {
            let text = m.text_of(args[0]).ok();
            write_unless_replayed(m, text.as_deref(), args[1], args[2])?.record(m)
        }
        "NDJSON" => {
            let text = json::lines(m, args[0])?;
            let outcome = write_unless_replayed(m, Some(&text), args[1], args[2])?;
            match outcome.exit {
                0 => Ok(Value::TRUE),
                _ => Err(io_failure(
                    "write",
                    m.text_of(args[1])?.as_ref(),
                    outcome.stderr,
                )),
            }
        }
        _ => unsupported("a format other than \"TXT\" and \"NDJSON\""),
    }
}

fn write_unless_replayed(
    m: &mut Machine,
    text: Option<&str>,
    path: Value,
    options: Value,
) -> Eval<Outcome> {
    let (path, charset) = (m.text_of(path)?, charset_of(m, options)?);
    let modes = option(m, options, "openOptions")?;
    let (Some(text), Some(charset), Some(modes)) = (text, charset, modes) else {
        let cause = "it takes a string, and options with `charset` and `openOptions`";
        return Ok(outcome_of(Err(io::Error::other(cause))));
    };
    let Some(bytes) = charset.encode(text) else {
        let cause = "the character set lacks a character of the text";
        return Ok(outcome_of(Err(io::Error::other(cause))));
    };
    let modes: Vec<String> = m
        .sequence(modes)?
        .iter()
        .map(|&it| m.text_of(it))
        .try_collect()?;
    // Only where the file must be new does it matter which of several writes this is.
    let payload = modes
        .iter()
        .any(|mode| mode == "CREATE_NEW")
        .then_some(text);
    let key = digest(&to_bytes(&(&path, &modes, payload)));
    let mut outcomes = m.runtime.host.memos.outcomes();
    if m.is_muted {
        let recorded = outcomes.recall(key);
        return Ok(recorded.unwrap_or_else(|| outcome_of(Ok(WRITTEN.to_owned()))));
    }
    let outcome = outcome_of(write(path.as_ref(), &bytes, &modes).map(|()| WRITTEN.to_owned()));
    outcomes.note(key, &outcome);
    outcomes.forget_early();
    Ok(outcome)
}

/// The modes are Java's `StandardOpenOption`s.
fn write(path: &Path, bytes: &[u8], modes: &[String]) -> io::Result<()> {
    let mut options = OpenOptions::new();
    options
        .write(true)
        .create(modes.is_empty())
        .truncate(modes.is_empty());
    for mode in modes {
        match mode.as_str() {
            "APPEND" => _ = options.append(true),
            "CREATE" => _ = options.create(true),
            "CREATE_NEW" => _ = options.create_new(true),
            "TRUNCATE_EXISTING" => _ = options.truncate(true),
            "WRITE" | "SPARSE" | "SYNC" | "DSYNC" | "DELETE_ON_CLOSE" => {}
            _ => {
                return Err(io::Error::other(format!(
                    "`{mode}` is no option for writing"
                )));
            }
        }
    }
    let has = |wanted: &str| modes.iter().any(|mode| mode == wanted);
    if has("APPEND") && has("TRUNCATE_EXISTING") {
        return Err(io::Error::other("`APPEND` excludes `TRUNCATE_EXISTING`"));
    }
    let mut file = options.open(path)?;
    file.write_all(bytes)?;
    if (has("SYNC") || has("DSYNC")) && file.metadata()?.is_file() {
        file.sync_all()?;
    }
    drop(file);
    if has("DELETE_ON_CLOSE") {
        fs::remove_file(path)?;
    }
    Ok(())
}

/// The text comes as it is, with its own line ends.
fn deserialize(m: &mut Machine, args: &[Value]) -> Eval<Value> {
    m.note_effect()?;
    if format_of(m, args[1])? != "TXT" {
        return unsupported("a format other than \"TXT\"");
    }
    let (path, charset) = (m.text_of(args[0])?, charset_of(m, args[1])?);
    let read = || {
        let charset = charset.ok_or_else(|| io::Error::other("the options lack `charset`"))?;
        let text = charset.decode(&m.runtime.host.inputs.read_bytes(path.as_ref())?);
        text.ok_or_else(|| io::Error::other("the file is not in this character set"))
    };
    outcome_of(read()).record(m)
}
