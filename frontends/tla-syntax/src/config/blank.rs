//! Replaces comments, and the text around a `CONFIG` block, with spaces, so offsets are kept.

use lasso_diagnostics::{FileId, Problem, Span};

use super::CONFIG;
use crate::tokens::{comment_length, string_length, undecodable_string};

/// The parser recurses once for each level.
const MAX_NESTING: usize = 100;

/// `block` is where the settings start, if they are a block that a `====` ends.
pub fn all_but_settings(file: FileId, text: &str, block: Option<usize>) -> Result<String, Problem> {
    let mut kept = " ".repeat(block.unwrap_or(0));
    let mut depth = 0_usize;
    while let Some(first) = text[kept.len()..].chars().next() {
        let rest = &text[kept.len()..];
        if block.is_some() && rest.starts_with("====") {
            break;
        }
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
