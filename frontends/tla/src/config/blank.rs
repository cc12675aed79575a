//! Replaces comments, and the text around a `CONFIG` block, with spaces, so offsets are kept.

use std::ops::Range;

use lasso_diagnostics::{FileId, Problem, Span};

use super::CONFIG;
use crate::syntax::{comment_length, string_length, undecodable_string};

/// The parser recurses once for each level.
const MAX_NESTING: usize = 100;

pub fn all_but_settings(file: FileId, text: &str) -> Result<String, Problem> {
    let settings = config_block(text).unwrap_or(0..text.len());
    let mut kept = " ".repeat(settings.start);
    let mut depth = 0_usize;
    while let Some(first) = text[kept.len()..settings.end].chars().next() {
        let rest = &text[kept.len()..settings.end];
        let here = Span::new(file, kept.len(), kept.len() + first.len_utf8());
        let unclosed = |what| {
            Problem::new(CONFIG, format!("this {what} is never closed")).at(here, "it starts here")
        };
        if rest.starts_with(r"\*") {
            kept.push_str(&" ".repeat(rest.find(['\n', '\r']).unwrap_or(rest.len())));
        } else if rest.starts_with("(*") {
            kept.push_str(&" ".repeat(comment_length(rest).ok_or_else(|| unclosed("comment"))?));
        } else if first == '"' {
            let length = string_length(rest).ok_or_else(|| unclosed("string"))?;
            if rest[..length].contains(char::REPLACEMENT_CHARACTER) {
                return Err(undecodable_string(CONFIG, here));
            }
            kept.push_str(&rest[..length]);
        } else if let Some(bracket) = ["{", "<<"].into_iter().find(|it| rest.starts_with(it)) {
            depth += 1;
            kept.push_str(bracket);
        } else if let Some(bracket) = ["}", ">>"].into_iter().find(|it| rest.starts_with(it)) {
            depth = depth.saturating_sub(1);
            kept.push_str(bracket);
        } else {
            kept.push(first);
        }
        if depth > MAX_NESTING {
            let message = format!("this is nested deeper than the limit of {MAX_NESTING} levels");
            return Err(Problem::new(CONFIG, message).at(here, "the limit is reached here"));
        }
    }
    Ok(kept)
}

pub fn has_block(text: &str) -> bool {
    config_block(text).is_some()
}

/// What lies between a line `---- CONFIG Name ----` and the next `====`.
fn config_block(text: &str) -> Option<Range<usize>> {
    let mut start = 0;
    text.split_inclusive('\n').find(|line| {
        start += line.len();
        let title = line.trim_start().strip_prefix("----").unwrap_or_default();
        title.trim_start_matches('-').split_whitespace().next() == Some("CONFIG")
    })?;
    Some(
        start
            ..text[start..]
                .find("====")
                .map_or(text.len(), |length| start + length),
    )
}
