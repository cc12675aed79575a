//! Splits text into tokens. A character that fits none is kept, since `#if` may yet skip it.

use std::rc::Rc;

use lasso_diagnostics::{FileId, Problem, Span};

use super::{PREPROCESS, SYNTAX};

/// Substitution can grow a text exponentially.
pub const MAX_TOKENS: usize = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Character,
    String,
    Symbol,
    Stray,
    /// A whole `c_code { … }` that only prints. The lexer makes none.
    EmbeddedC,
}

/// What separates a token from the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    None,
    Space,
    /// A line break inside a comment: it ends a statement, but not a directive.
    CommentedLine,
    Line,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Rc<str>,
    /// In the user's own text: for a token from a macro, where the macro is used.
    pub span: Span,
    pub gap: Gap,
}

impl Token {
    pub fn new(kind: Kind, text: &str, span: Span) -> Self {
        Self {
            kind,
            text: text.into(),
            span,
            gap: Gap::Space,
        }
    }

    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }
}

/// From one token's span to a later token's, which substitution may have put anywhere.
pub fn join(first: Span, last: Span) -> Span {
    if first.file == last.file && first.end <= last.end {
        first.to(last)
    } else {
        first
    }
}

/// The tokens as one line of text.
pub fn spell<'a>(tokens: impl IntoIterator<Item = &'a Token>) -> String {
    let mut line = String::new();
    for token in tokens {
        if token.gap != Gap::None && !line.is_empty() {
            line.push(' ');
        }
        line.push_str(&token.text);
    }
    line
}

/// Longer symbols come before their prefixes.
const SYMBOLS: &str = r"<-> ... :: -> -- ++ << >> <= >= == != !! ?? && || .. [] <> /\ \/ ##
    ( ) [ ] { } , ; : . @ + - * / % & | ^ ~ ! ? < > = #";

const END_OF_DOS_FILE: char = '\x1a';

pub fn tokens(file: FileId, text: &str) -> Result<Vec<Token>, Problem> {
    let symbols: Vec<&str> = SYMBOLS.split_whitespace().collect();
    let mut tokens = Vec::new();
    let mut gap = Gap::Line;
    let mut offset = 0;
    while let Some(first) = text[offset..].chars().next() {
        let rest = &text[offset..];
        if rest.starts_with("/*") && !rest[2..].contains("*/") {
            return Err(Problem::new(SYNTAX, "this comment is never closed")
                .at(Span::new(file, offset, offset + 2), "it starts here")
                .help("close it with `*/`"));
        }
        if let Some((length, blank)) = blank(rest, first) {
            gap = gap.max(blank);
            offset += length;
            continue;
        }
        let (kind, length) = classify(rest, first, &symbols);
        let span = Span::new(file, offset, offset + length);
        if tokens.len() == MAX_TOKENS {
            return Err(too_many_tokens(span));
        }
        tokens.push(Token {
            kind,
            text: rest[..length].into(),
            span,
            gap,
        });
        gap = Gap::None;
        offset += length;
    }
    Ok(tokens)
}

fn blank(text: &str, first: char) -> Option<(usize, Gap)> {
    if let Some(comment) = text.strip_prefix("/*") {
        let body = &comment[..comment.find("*/")?];
        return Some((
            body.len() + 4,
            if body.contains(['\n', '\r']) {
                Gap::CommentedLine
            } else {
                Gap::Space
            },
        ));
    }
    // Spin passes over the `*/` that is left when comments were meant to nest.
    if text.starts_with("*/") && !text.starts_with("*/*") {
        return Some((2, Gap::Space));
    }
    if text.starts_with("//") {
        let is_continued = |index: usize| text[..index].trim_end_matches('\r').ends_with('\\');
        let mut breaks = text.match_indices(['\n', '\r']).map(|(index, _)| index);
        let end = breaks.find(|&index| !is_continued(index));
        return Some((end.unwrap_or(text.len()), Gap::Space));
    }
    if let Some(after) = text.strip_prefix('\\') {
        let line_end = after.trim_start_matches([' ', '\t']);
        let length = text.len() - line_end.len() + line_break(line_end)?;
        return Some((length, Gap::Space));
    }
    let is_space = first.is_whitespace() || matches!(first, '\u{feff}' | END_OF_DOS_FILE);
    let space = is_space.then_some((first.len_utf8(), Gap::Space));
    line_break(text).map(|length| (length, Gap::Line)).or(space)
}

/// The length of the line break that starts the text.
fn line_break(text: &str) -> Option<usize> {
    let found = ["\r\n", "\n", "\r"]
        .into_iter()
        .find(|it| text.starts_with(it));
    found.map(str::len)
}

fn classify(text: &str, first: char, symbols: &[&str]) -> (Kind, usize) {
    let word = text
        .bytes()
        .take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        .count();
    let found = match first {
        '0'..='9' => Some((Kind::Number, word)),
        '"' => quoted_length(text, b'"').map(|length| (Kind::String, length)),
        '\'' => quoted_length(text, b'\'').map(|length| (Kind::Character, length)),
        _ if word > 0 => Some((Kind::Word, word)),
        _ => symbols
            .iter()
            .find(|&it| text.starts_with(it))
            .map(|it| (Kind::Symbol, it.len())),
    };
    found.unwrap_or((Kind::Stray, first.len_utf8()))
}

fn quoted_length(text: &str, quote: u8) -> Option<usize> {
    let mut escaped = false;
    for (index, byte) in text.bytes().enumerate().skip(1) {
        match byte {
            b'\r' => {}
            b'\n' if !escaped => return None,
            _ if byte == quote && !escaped => return Some(index + 1),
            _ => escaped = byte == b'\\' && !escaped,
        }
    }
    None
}

pub fn too_many_tokens(span: Span) -> Problem {
    Problem::new(
        PREPROCESS,
        format!("the model expands past the limit of {MAX_TOKENS} tokens"),
    )
    .at(span, "the limit is reached here")
}

/// The text between the quotes of a string or a character.
pub fn unescape(quoted: &str) -> String {
    let mut text = String::new();
    let mut characters = quoted[1..quoted.len() - 1].chars().filter(|&it| it != '\r');
    while let Some(character) = characters.next() {
        text.extend(
            match (character == '\\').then(|| characters.next()).flatten() {
                Some('n') => Some('\n'),
                Some('t') => Some('\t'),
                Some('r') => Some('\r'),
                Some('f') => Some('\x0c'),
                Some('\n') => None,
                escaped => escaped.or(Some(character)),
            },
        );
    }
    text
}
