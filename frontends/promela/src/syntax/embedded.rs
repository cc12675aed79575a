//! Accepts the embedded C that cannot affect a run, and refuses the rest.

use lasso_diagnostics::Problem;

use super::inline::braced_length;
use super::lexer::{Kind, Token, join, spell};

const KEYWORDS: [&str; 5] = ["c_code", "c_decl", "c_expr", "c_state", "c_track"];
const PRINTERS: [&str; 7] = [
    "printf", "Printf", "fprintf", "puts", "fputs", "putchar", "fflush",
];

/// Makes one token of each `c_code` statement that only prints, and drops each global `c_code` or
/// `c_decl` that only includes system headers.
pub fn fold(tokens: &[Token]) -> Result<Vec<Token>, Problem> {
    let mut output = Vec::new();
    let (mut rest, mut depth) = (tokens, 0);
    while let [first, after @ ..] = rest {
        if !KEYWORDS.contains(&&*first.text) {
            depth += i32::from(first.is("{")) - i32::from(first.is("}"));
            output.push(first.clone());
            rest = after;
            continue;
        }
        let refusal = || {
            Problem::unsupported("embedded C", first.span)
                .help("a `c_code` statement is accepted if all that it does is print")
        };
        let length = braced_length(after).ok_or_else(refusal)?;
        let body = &after[1..length - 1];
        match &*first.text {
            "c_code" | "c_decl" if depth == 0 && only_includes(body) => {}
            "c_code" if depth > 0 && only_prints(body) => output.push(Token {
                kind: Kind::EmbeddedC,
                text: spell(&rest[..=length]).into(),
                span: join(first.span, rest[length].span),
                gap: first.gap,
            }),
            _ => return Err(refusal()),
        }
        rest = &after[length..];
    }
    Ok(output)
}

/// Spin has them written `\#include <stdio.h>`, to get them past the preprocessor.
fn only_includes(body: &[Token]) -> bool {
    body.split_inclusive(|token| token.is(">")).all(|line| {
        let opening = line.iter().take(4).map(|token| &*token.text);
        opening.eq(["\\", "#", "include", "<"]) && line[line.len() - 1].is(">")
    })
}

fn only_prints(mut body: &[Token]) -> bool {
    while let [first, after @ ..] = body {
        body = after;
        if matches!(&*first.text, ";" | "{" | "}" | "else") {
            continue;
        }
        let is_allowed = first.is("if") || PRINTERS.contains(&&*first.text);
        match bracketed(after) {
            Some(arguments) if is_allowed && has_no_effect(arguments) => {
                body = &after[arguments.len()..];
            }
            _ => return false,
        }
    }
    true
}

/// The `( … )` that starts the tokens.
fn bracketed(tokens: &[Token]) -> Option<&[Token]> {
    tokens.first().filter(|first| first.is("("))?;
    let mut depth = 0;
    let last = tokens.iter().position(|token| {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        depth == 0
    })?;
    Some(&tokens[..=last])
}

fn has_no_effect(arguments: &[Token]) -> bool {
    let writes = |token: &Token| match token.kind {
        Kind::String => stores_count(&token.text),
        _ => matches!(&*token.text, "=" | "++" | "--" | "{"),
    };
    let is_call = |pair: &[Token]| {
        pair[1].is("(") && (pair[0].kind == Kind::Word || pair[0].is(")") || pair[0].is("]"))
    };
    !arguments.iter().any(writes) && !arguments.windows(2).any(is_call)
}

/// Whether a format has `%n`, which writes to its argument.
fn stores_count(format: &str) -> bool {
    let is_modifier = |it: char| it.is_ascii_digit() || "$hljzt".contains(it);
    let format = format.replace("%%", "");
    let mut conversions = format.split('%').skip(1);
    conversions.any(|it| it.trim_start_matches(is_modifier).starts_with('n'))
}
