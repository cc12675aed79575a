//! From a file in either format to a program.

use lasso_diagnostics::{FileId, Problem, Sources, Span};

use crate::program::{Parsed, Program};
use crate::syntax::{STACK_BYTES, mistake};
use crate::{ari, koat};

const START: &str = "lasso::its::start";

/// `entry` overrides the start that the file names.
pub fn read(sources: &Sources, file: FileId, entry: Option<&str>) -> Result<Program, Problem> {
    let text = sources.text(file);
    let parse = if is_ari(text) {
        ari::parse
    } else {
        koat::parse
    };
    let Parsed { mut builder, start } = stacker::grow(STACK_BYTES, || parse(text, file))?;
    let (name, span) = match (entry, &start) {
        (Some(entry), _) => (entry, None),
        (None, Some((name, span))) => (name.as_str(), Some(*span)),
        (None, None) => {
            let problem = mistake(
                "the file does not say where runs start",
                Span::new(file, 0, 0),
            );
            return Err(problem.help("give `--entry`, or add a `STARTTERM` or an `entrypoint`"));
        }
    };
    if span.is_some() && builder.names().next().is_none() {
        builder.declare(name, 0);
    }
    // A mistyped start would have no rules, and so would terminate.
    let mut unknown = Problem::new(START, format!("no rule mentions the start `{name}`"));
    if let Some(span) = span {
        unknown = unknown.at(span, "named here");
    }
    let unknown = unknown.suggest(name, builder.names());
    builder.finish(name).ok_or(unknown)
}

/// ARI's keywords are in lower case, and KoAT's in upper case.
fn is_ari(text: &str) -> bool {
    let lines = text
        .lines()
        .map(str::trim_start)
        .filter(|it| !it.starts_with(['#', ';']));
    let first = lines.flat_map(str::chars).find(|it| it.is_alphabetic());
    first.is_some_and(char::is_lowercase)
}
