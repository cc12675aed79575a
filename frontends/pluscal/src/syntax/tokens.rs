//! Reads an algorithm's tokens, which are those of TLA+ and `;`, and names them for the grammar.

use lasso_diagnostics::{Problem, Span};
use lasso_tla_syntax::{Lexer, Token};

/// These end an expression.
const RESERVED: &str = "assert begin call define do either else elsif end fair goto if or print \
                        procedure process return skip then variable variables while with";
/// These may also be names.
const UNRESERVED: &str = "algorithm await macro when";
const PUNCTUATION: &str = r"; , : . ( ) [ ] { } << >> := || = \in + -";

/// From the algorithm's name to its end, or else to the end of the comment that it stands in.
pub fn read(text: &str, opening: Span) -> Result<Vec<Token>, Problem> {
    let mut lexer = Lexer::new(opening.file, text, opening.end as usize);
    let mut tokens: Vec<Token> = Vec::new();
    let mut braces = 0_usize;
    loop {
        lexer.skip_blanks_and_comments()?;
        let rest = lexer.rest();
        let token = if rest.starts_with(';') {
            Some(lexer.take(1, ";"))
        } else if rest.starts_with('*') && rest.trim_start_matches('*').starts_with(')') {
            None
        } else {
            lexer.next_token()?
        };
        let Some(token) = token.filter(|it| it.terminal != "====") else {
            return Ok(tokens);
        };
        tokens.push(token);
        let written = |back: usize| {
            let token = tokens.iter().rev().nth(back);
            token.map(|it| &text[it.span.range()])
        };
        match token.terminal {
            "{" => braces += 1,
            "}" => braces = braces.saturating_sub(1),
            _ => {}
        }
        let is_over = match tokens.get(1).map(|it| it.terminal) {
            Some("{") => braces == 0,
            _ => (written(1), written(0)) == (Some("end"), Some("algorithm")),
        };
        if is_over {
            return Ok(tokens);
        }
    }
}

/// Whether the token with this index names a field of a record, going by its neighbours.
pub fn is_field(tokens: &[Token], index: usize) -> bool {
    let terminal = |index: usize| tokens.get(index).map_or("", |it| it.terminal);
    let (before, after) = (terminal(index.wrapping_sub(1)), terminal(index + 1));
    before == "." || (matches!(before, "[" | ",") && matches!(after, ":" | "|->"))
}

pub fn is_word(written: &str) -> bool {
    let is_letter = |it: char| it.is_ascii_alphabetic();
    let is_part = |it: char| it.is_ascii_alphanumeric() || it == '_';
    written.contains(is_letter) && written.chars().all(is_part)
}

pub fn classify(text: &str, tokens: &[Token]) -> Vec<Token> {
    let find = |list: &'static str, word: &str| list.split(' ').find(|it| *it == word);
    let terminal = |index: usize, token: &Token| {
        let written = &text[token.span.range()];
        if is_word(written) {
            let keyword = find(RESERVED, written).or_else(|| find(UNRESERVED, written));
            let is_name = index == 0 || is_field(tokens, index);
            return keyword.filter(|_| !is_name).unwrap_or("name");
        }
        match token.operator.map_or(token.terminal, |it| it.name()) {
            "string" => "string",
            "]_" => "]",
            ">>_" => ">>",
            r"\A" | r"\E" => "quantifier",
            symbol => find(PUNCTUATION, symbol).unwrap_or("other"),
        }
    };
    let classified = tokens.iter().enumerate().map(|(index, token)| Token {
        terminal: terminal(index, token),
        ..*token
    });
    classified.collect()
}
