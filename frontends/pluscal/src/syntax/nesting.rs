//! Bounds the depth of an algorithm before the grammar, which recurses, sees it.

use lasso_diagnostics::{Problem, Span};
use lasso_tla_syntax::Token;

use crate::error::problem;

/// Of statements and brackets. Each `elsif`, and each name that a `with` binds, is one level more.
pub const MAX_NESTING: usize = 500;

pub fn too_deep(span: Span) -> Problem {
    let message = format!("this is nested deeper than the limit of {MAX_NESTING} levels");
    problem(message, span, "the limit is reached here")
        .help("move the inner part to a procedure, or to a definition")
}

pub fn check(tokens: &[Token]) -> Result<(), Problem> {
    let has_braces = tokens.get(1).is_some_and(|it| it.terminal == "{");
    // For each open bracket, the depth just inside it.
    let (mut brackets, mut depth) = (Vec::new(), 0_usize);
    for (index, token) in tokens.iter().enumerate() {
        let terminal = |index: usize| tokens.get(index).map_or("", |it| it.terminal);
        match token.terminal {
            "(" | "[" | "{" | "<<" => {
                depth += 1;
                brackets.push(depth);
            }
            ")" | "]" | "}" | ">>" => depth = brackets.pop().unwrap_or(1) - 1,
            "if" | "while" | "with" | "either" if terminal(index.wrapping_sub(1)) == "end" => {
                depth = depth.saturating_sub(1);
            }
            "if" | "while" | "with" | "either" => depth += 1,
            ";" if has_braces && !matches!(terminal(index + 1), "else" | "or") => {
                depth = brackets.last().copied().unwrap_or_default();
            }
            _ => {}
        }
        // A statement in braces counts twice here.
        if depth > 2 * MAX_NESTING {
            return Err(too_deep(token.span));
        }
    }
    Ok(())
}
