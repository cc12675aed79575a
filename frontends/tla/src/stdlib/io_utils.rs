//! The native operators of IOUtils.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use itertools::Itertools;
use lasso_engine::base::encoding::to_bytes;
use lasso_engine::base::identity::digest;

use super::charset::Charset;
use super::commands::{execute, outcome_record};
use super::files::{io_failure, unsupported};
use super::{json, native};
use crate::code::Effect;
use crate::eval::{Eval, Evaluation, Native, Outcome, lookup};
use crate::value::Value;

pub static IO_UTILS: &[Native] = &[
    native("IOEnv", 0, environment),
    native("atoi", 1, parse_integer),
    native("Serialize", 3, serialize).with_effect(Effect::Stateful),
    native("Deserialize", 2, deserialize).with_effect(Effect::Random),
    native("IOSerialize", 3, |_, _| unsupported(BINARY_FORMAT)),
    native("IODeserialize", 2, |_, _| unsupported(BINARY_FORMAT)),
    native("IOExec", 1, |ev, args| execute(ev, None, args[0], None)).with_effect(Effect::Stateful),
    native("IOEnvExec", 2, |ev, args| {
        execute(ev, Some(args[0]), args[1], None)
    })
    .with_effect(Effect::Stateful),
    native("IOExecTemplate", 2, |ev, args| {
        execute(ev, None, args[0], Some(args[1]))
    })
    .with_effect(Effect::Stateful),
    native("IOEnvExecTemplate", 3, |ev, args| {
        execute(ev, Some(args[0]), args[1], Some(args[2]))
    })
    .with_effect(Effect::Stateful),
];

const BINARY_FORMAT: &str = "TLC's binary format for values";
/// What TLC reports, which a specification may compare with.
const WRITTEN: &str = "Finish writing to the file with success!";

fn environment<'a>(ev: &mut Evaluation<'a>, _: &[Value<'a>]) -> Eval<Value<'a>> {
    ev.runtime.host.inputs.note_environment(&ev.runtime.symbols);
    let variables = std::env::vars_os().map(|(name, value)| {
        (
            ev.string(&name.to_string_lossy()),
            ev.string(&value.to_string_lossy()),
        )
    });
    let pairs = variables.collect_vec();
    ev.function_from(&pairs)
}

fn parse_integer<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let number = ev
        .text_of(args[0])?
        .parse()
        .map_err(|_| ev.expected("a string of digits", args[0]))?;
    Ok(ev.heap.integer(number))
}

fn option<'a>(ev: &mut Evaluation<'a>, options: Value<'a>, name: &str) -> Eval<Option<Value<'a>>> {
    let key = ev.string(name);
    Ok(lookup(ev.listed_function(options)?, key))
}

fn format_of<'a>(ev: &mut Evaluation<'a>, options: Value<'a>) -> Eval<String> {
    option(ev, options, "format")?.map_or(Ok(String::new()), |format| ev.text_of(format))
}

fn charset_of<'a>(ev: &mut Evaluation<'a>, options: Value<'a>) -> Eval<Option<Charset>> {
    let Some(name) = option(ev, options, "charset")? else {
        return Ok(None);
    };
    let name = ev.text_of(name)?;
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
fn serialize<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    ev.note_effect()?;
    match format_of(ev, args[2])?.as_str() {
        "TXT" => {
            let text = ev.text_of(args[0]).ok();
            let outcome = write_unless_replayed(ev, text.as_deref(), args[1], args[2])?;
            outcome_record(ev, &outcome)
        }
        "NDJSON" => {
            let text = json::lines(ev, args[0])?;
            let outcome = write_unless_replayed(ev, Some(&text), args[1], args[2])?;
            match outcome.exit {
                0 => Ok(Value::TRUE),
                _ => Err(io_failure(
                    "write",
                    ev.text_of(args[1])?.as_ref(),
                    outcome.stderr,
                )),
            }
        }
        _ => unsupported("a format other than \"TXT\" and \"NDJSON\""),
    }
}

fn write_unless_replayed<'a>(
    ev: &mut Evaluation<'a>,
    text: Option<&str>,
    path: Value<'a>,
    options: Value<'a>,
) -> Eval<Outcome> {
    let (path, charset) = (ev.text_of(path)?, charset_of(ev, options)?);
    let modes = option(ev, options, "openOptions")?;
    let (Some(text), Some(charset), Some(modes)) = (text, charset, modes) else {
        let cause = "it takes a string, and options with `charset` and `openOptions`";
        return Ok(outcome_of(Err(io::Error::other(cause))));
    };
    let Some(bytes) = charset.encode(text) else {
        let cause = "the character set lacks a character of the text";
        return Ok(outcome_of(Err(io::Error::other(cause))));
    };
    let modes: Vec<String> = ev
        .sequence(modes)?
        .iter()
        .map(|&it| ev.text_of(it))
        .try_collect()?;
    // Only where the file must be new does it matter which of several writes this is.
    let payload = modes
        .iter()
        .any(|mode| mode == "CREATE_NEW")
        .then_some(text);
    let key = digest(&to_bytes(&(&path, &modes, payload)));
    let mut outcomes = ev.runtime.host.results.outcomes();
    if ev.effects.is_muted() {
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
fn deserialize<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    ev.note_effect()?;
    if format_of(ev, args[1])? != "TXT" {
        return unsupported("a format other than \"TXT\"");
    }
    let (path, charset) = (ev.text_of(args[0])?, charset_of(ev, args[1])?);
    let read = || {
        let charset = charset.ok_or_else(|| io::Error::other("the options lack `charset`"))?;
        let text = charset.decode(&ev.runtime.host.inputs.read_bytes(path.as_ref())?);
        text.ok_or_else(|| io::Error::other("the file is not in this character set"))
    };
    let outcome = outcome_of(read());
    outcome_record(ev, &outcome)
}
