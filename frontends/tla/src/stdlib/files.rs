//! Reading and writing, for the modules that use files.

use std::fmt::Display;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use lasso_diagnostics::{Problem, read_text};

use crate::eval::{Eval, Evaluation, Failure};
use crate::value::Value;

pub fn unsupported<T>(what: &str) -> Eval<T> {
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

pub fn read<'a>(ev: &mut Evaluation<'a>, path: Value<'a>) -> Eval<(PathBuf, String)> {
    ev.note_effect()?;
    let path = PathBuf::from(ev.text_of(path)?);
    let text = read_text(&path).map_err(|error| io_failure("read", &path, error))?;
    ev.runtime.host.inputs.note_file(&path, &text);
    Ok((path, text))
}

/// Writes nothing during a replay, which would otherwise write it twice.
pub fn write<'a>(
    ev: &mut Evaluation<'a>,
    path: Value<'a>,
    bytes: &[u8],
    appends: bool,
) -> Eval<Value<'a>> {
    ev.note_effect()?;
    let path = PathBuf::from(ev.text_of(path)?);
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut options = OpenOptions::new();
        options
            .create(true)
            .write(true)
            .append(appends)
            .truncate(!appends);
        options.open(&path)?.write_all(bytes)
    };
    if !ev.effects.is_muted() {
        ev.runtime.host.results.outcomes().forget_early();
        write().map_err(|error| io_failure("write", &path, error))?;
    }
    Ok(Value::TRUE)
}
