//! Bounds the depth of a text before the grammar, which recurses, sees it.

use lasso_diagnostics::{FileId, Problem, Span};

use crate::error::Lowered;

const MAX_NESTING: usize = 10_000;
/// Of an expression's tree, in which each operator of a chain is a level.
pub const MAX_DEPTH: usize = 50_000;

pub fn too_deep(limit: usize, span: Span) -> Box<Problem> {
    let message = format!("this is nested deeper than the limit of {limit} levels");
    let problem = Problem::new("lasso::limit", message).at(span, "the limit is reached here");
    Box::new(problem.help("give the inner part a name with `DEFINE`"))
}

pub fn check(file: FileId, text: &str) -> Lowered<()> {
    let (mut open, mut at) = (Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let length = if let Some(comment) = rest.strip_prefix("/--") {
            comment
                .find("--/")
                .map_or(rest.len(), |end| end + "/----/".len())
        } else if rest.starts_with("--") {
            rest.find('\n').unwrap_or(rest.len())
        } else {
            let word = rest.find(|it: char| !it.is_ascii_alphanumeric() && it != '_');
            word.unwrap_or(rest.len()).max(first.len_utf8())
        };
        match (&rest[..length], open.last().copied()) {
            (opening @ ("(" | "[" | "{" | "?" | "case" | "array"), _) => open.push(opening),
            (")", Some("(")) | ("]", Some("[")) | ("}", Some("{")) => _ = open.pop(),
            (":", Some("?")) | ("esac", Some("case")) => _ = open.pop(),
            (";", _) => while open.pop_if(|it| *it == "array").is_some() {},
            _ => {}
        }
        if open.len() > MAX_NESTING {
            return Err(too_deep(MAX_NESTING, Span::new(file, at, at + length)));
        }
        at += length;
    }
    Ok(())
}
