//! What the two grammars share: the limit on nesting, and the wording of their errors.

use std::fmt::Debug;
use std::hash::Hash;

use itertools::Itertools;
use lasso_diagnostics::{FileId, Problem, Span};
use pest::error::{Error, ErrorVariant, InputLocation};
use pest::iterators::Pair;

/// ARI files nest their conjunctions, one level for each variable.
const MAX_NESTING: usize = 5000;
pub const STACK_BYTES: usize = 256 << 20;

pub fn mistake(message: impl Into<String>, span: Span) -> Problem {
    Problem::new("lasso::its::syntax", message).at(span, "here")
}

pub fn span<R: Copy + Debug + Hash + Ord>(file: FileId, pair: &Pair<'_, R>) -> Span {
    let start = pair.as_span().start();
    Span::new(file, start, start + pair.as_str().trim_end().len())
}

/// Only parentheses make the parsers recurse. Those in comments and between `quotes` do not count.
pub fn check_nesting(text: &str, file: FileId, comment: u8, quotes: &[u8]) -> Result<(), Problem> {
    let (mut depth, mut skips_to) = (0_usize, None);
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            _ if skips_to.is_some() => skips_to = skips_to.filter(|end| *end != byte),
            _ if byte == comment => skips_to = Some(b'\n'),
            _ if quotes.contains(&byte) => skips_to = Some(byte),
            b'(' => depth += 1,
            b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_NESTING {
            let message = format!("parentheses are nested deeper than the limit of {MAX_NESTING}");
            return Err(mistake(message, Span::new(file, offset, offset + 1)));
        }
    }
    Ok(())
}

pub fn explain<R>(
    error: &Error<R>,
    text: &str,
    file: FileId,
    describe: fn(&R) -> &'static str,
) -> Problem {
    let (InputLocation::Pos(start) | InputLocation::Span((start, _))) = error.location;
    let (found, length) = match text[start..].chars().next() {
        Some(next) => (format!("`{}`", next.escape_debug()), next.len_utf8()),
        None => ("end of file".to_owned(), 0),
    };
    let problem = mistake(
        format!("unexpected {found}"),
        Span::new(file, start, start + length),
    );
    match &error.variant {
        ErrorVariant::ParsingError { positives, .. } if !positives.is_empty() => {
            let expected = positives.iter().map(describe).unique().join(", or ");
            problem.help(format!("expected {expected}"))
        }
        _ => problem,
    }
}
