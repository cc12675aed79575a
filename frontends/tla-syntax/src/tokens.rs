//! Splits the text of a module into tokens that know their columns.

use std::sync::LazyLock;

use lasso_diagnostics::{FileId, Problem, Span};
use rustc_hash::FxHashMap;

use crate::error::SYNTAX;
use crate::operators::{Fixity, OPERATORS, Operator};

const TAB_WIDTH: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    /// How the grammar spells it: a keyword, punctuation, or a class such as `name` or `infix`.
    pub terminal: &'static str,
    pub operator: Option<&'static Operator>,
    pub span: Span,
    pub column: u32,
}

const FIXED_TERMINALS: &[&str] = &[
    "( ) [ ] { } ]_ , : . ! @ _ ACTION AXIOM BY CASE CHOOSE DEFINE ELSE EXCEPT EXTENDS HAVE HIDE",
    "IF IN INSTANCE LAMBDA LET LOCAL MODULE NEW OBVIOUS OMITTED ONLY OTHER PICK PROOF PROVE QED",
    "RECURSIVE STATE SUFFICES TAKE TEMPORAL THEN USE WITH WITNESS",
];
/// Each entry lists the spellings of one terminal, the grammar's own first.
const SYNONYMS: &[&str] = &[
    "== ≜",
    "<- ← ⟵",
    "-> → ⟶",
    "|-> ↦ ⟼",
    ":: ∷",
    "<< ⟨ 〈",
    ">> ⟩ 〉",
    ">>_ ⟩_ 〉_",
    r"\A \forall ∀",
    r"\E \exists ∃",
    r"\AA ∀∀",
    r"\EE ∃∃",
    "ASSUME ASSUMPTION",
    "CONSTANT CONSTANTS",
    "DEF DEFS",
    "THEOREM LEMMA PROPOSITION COROLLARY",
    "VARIABLE VARIABLES",
];
const LONGEST_SYMBOL: usize = r"\sqsubseteq".len();

type Meaning = (&'static str, Option<&'static Operator>);

static SPELLINGS: LazyLock<FxHashMap<&str, Meaning>> = LazyLock::new(|| {
    let mut table = FxHashMap::default();
    for terminal in FIXED_TERMINALS.iter().flat_map(|line| line.split(' ')) {
        table.insert(terminal, (terminal, None));
    }
    for line in SYNONYMS {
        let terminal = line.split(' ').next().unwrap_or_default();
        table.extend(line.split(' ').map(|spelling| (spelling, (terminal, None))));
    }
    table.extend(["ℕ", "ℤ", "ℝ"].map(|spelling| (spelling, ("name", None))));
    for operator in OPERATORS {
        let terminal = match (operator.name(), operator.fixity) {
            // These are punctuation too, or have two fixities.
            (name @ ("=" | r"\in" | "-" | "[]"), _) => name,
            (_, Fixity::Prefix) => "prefix",
            (_, Fixity::Infix | Fixity::Associative) => "infix",
            (_, Fixity::Postfix) => "postfix",
        };
        table.extend(
            operator
                .spellings()
                .map(|spelling| (spelling, (terminal, Some(operator)))),
        );
    }
    table
});

/// Whether the text can be written as a name, such as that of a record's field.
pub fn is_identifier(text: &str) -> bool {
    let is_word = text
        .bytes()
        .all(|it| it.is_ascii_alphanumeric() || it == b'_');
    let is_reserved = SPELLINGS.contains_key(text) || matches!(text.get(..3), Some("WF_" | "SF_"));
    is_word && text.bytes().any(|it| it.is_ascii_alphabetic()) && !is_reserved
}

/// The offset of the first `---- MODULE` at or after `from`.
pub fn find_module(text: &str, mut from: usize) -> Option<usize> {
    loop {
        let start = from + text[from..].find("----")?;
        let after = text[start..].trim_start_matches('-');
        if after.trim_start().starts_with("MODULE") {
            return Some(start);
        }
        from = text.len() - after.len();
    }
}

/// The tokens from the header at `start` to its `====`, or to the end of the text.
pub fn read_module(file: FileId, text: &str, start: usize) -> Result<Vec<Token>, Problem> {
    let mut lexer = Lexer::new(file, text, start);
    let mut tokens: Vec<Token> = Vec::new();
    let mut open_modules = 0_usize;
    while let Some(token) = lexer.next_token()? {
        match token.terminal {
            "MODULE" if tokens.last().is_some_and(|last| last.terminal == "----") => {
                open_modules += 1;
            }
            "====" => open_modules = open_modules.saturating_sub(1),
            _ => {}
        }
        tokens.push(token);
        if token.terminal == "====" && open_modules == 0 {
            break;
        }
    }
    Ok(tokens)
}

/// Different strings in another encoding would all be read as the same one.
pub fn undecodable_string(code: &'static str, span: Span) -> Problem {
    Problem::new(code, "this string holds bytes that are not UTF-8")
        .at(span, "perhaps Latin-1")
        .help("save the file as UTF-8")
}

/// The value of a string token. An unknown escape stands for itself.
pub fn string_value(literal: &str) -> String {
    let mut value = String::new();
    let mut characters = literal[1..literal.len() - 1].chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            value.push(character);
            continue;
        }
        match characters.next() {
            Some('n') => value.push('\n'),
            Some('r') => value.push('\r'),
            Some('t') => value.push('\t'),
            Some('f') => value.push('\x0c'),
            Some(quoted @ ('"' | '\\')) => value.push(quoted),
            other => value.extend(Some('\\').into_iter().chain(other)),
        }
    }
    value
}

/// The value of a number token, if it fits.
pub fn integer_value(literal: &str) -> Option<i64> {
    match radix(literal) {
        Some(radix) => i64::from_str_radix(&literal[2..], radix).ok(),
        None => literal.parse().ok(),
    }
}

/// The canonical spelling of a name token.
pub fn name_value(written: &str) -> &str {
    match written {
        "ℕ" => "Nat",
        "ℤ" => "Int",
        "ℝ" => "Real",
        other => other,
    }
}

fn radix(text: &str) -> Option<u32> {
    match text.as_bytes() {
        [b'\\', b'b' | b'B', ..] => Some(2),
        [b'\\', b'o' | b'O', ..] => Some(8),
        [b'\\', b'h' | b'H', ..] => Some(16),
        _ => None,
    }
}

pub struct Lexer<'a> {
    file: FileId,
    text: &'a str,
    offset: usize,
    column: u32,
}

impl<'a> Lexer<'a> {
    pub fn new(file: FileId, text: &'a str, start: usize) -> Self {
        let line_start = text[..start]
            .rfind(['\n', '\r'])
            .map_or(0, |newline| newline + 1);
        let mut lexer = Self {
            file,
            text,
            offset: line_start,
            column: 0,
        };
        lexer.advance(start - line_start);
        lexer
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    fn span(&self, length: usize) -> Span {
        Span::new(self.file, self.offset, self.offset + length)
    }

    fn advance(&mut self, length: usize) {
        for character in self.rest()[..length].chars() {
            self.column = match character {
                '\n' | '\r' => 0,
                '\t' => (self.column / TAB_WIDTH + 1) * TAB_WIDTH,
                _ => self.column + 1,
            };
        }
        self.offset += length;
    }

    pub fn next_token(&mut self) -> Result<Option<Token>, Problem> {
        self.skip_blanks_and_comments()?;
        if self.rest().is_empty() {
            return Ok(None);
        }
        let (length, (terminal, operator)) = self.classify()?;
        Ok(Some(Token {
            operator,
            ..self.take(length, terminal)
        }))
    }

    /// Makes a token of the next bytes.
    pub fn take(&mut self, length: usize, terminal: &'static str) -> Token {
        let token = Token {
            terminal,
            operator: None,
            span: self.span(length),
            column: self.column,
        };
        self.advance(length);
        token
    }

    pub fn skip_blanks_and_comments(&mut self) -> Result<(), Problem> {
        loop {
            self.advance(self.rest().len() - self.rest().trim_start().len());
            let rest = self.rest();
            if rest.starts_with(r"\*") {
                self.advance(rest.find(['\n', '\r']).unwrap_or(rest.len()));
            } else if rest.starts_with("(*") {
                self.advance(comment_length(rest).ok_or_else(|| {
                    Problem::new(SYNTAX, "this comment is never closed")
                        .at(self.span(2), "it starts here")
                        .help("close it with `*)`; comments nest, so each `(*` needs its own")
                })?);
            } else {
                return Ok(());
            }
        }
    }

    fn classify(&self) -> Result<(usize, Meaning), Problem> {
        let rest = self.rest();
        let class = |length, terminal| Ok((length, (terminal, None)));
        if rest.starts_with('"') {
            let length = string_length(rest).ok_or_else(|| self.unclosed_string())?;
            if rest[..length].contains(char::REPLACEMENT_CHARACTER) {
                return Err(undecodable_string(SYNTAX, self.span(length)));
            }
            return class(length, "string");
        }
        // `A!!!(x, y)` selects the operator `!!`.
        if rest.starts_with("!!!") {
            return class(1, "!");
        }
        for rule in ["----", "===="] {
            if rest.starts_with(rule) {
                return class(run(rest, |byte| byte == rule.as_bytes()[0]), rule);
            }
        }
        if let Some(fairness) = ["WF_", "SF_"]
            .into_iter()
            .find(|form| rest.starts_with(form))
        {
            return class(fairness.len(), fairness);
        }
        if let Some((length, terminal)) = number(rest) {
            return class(length, terminal);
        }
        if let Some(length) = step_length(rest) {
            return class(length, "step");
        }
        let word = &rest[..run(rest, is_word_byte)];
        if !word.is_empty() {
            return Ok((
                word.len(),
                SPELLINGS.get(word).copied().unwrap_or(("name", None)),
            ));
        }
        let longest = rest
            .bytes()
            .take(LONGEST_SYMBOL)
            .take_while(|&byte| byte != b' ')
            .count();
        (1..=longest)
            .rev()
            .find_map(|length| Some((length, *SPELLINGS.get(rest.get(..length)?)?)))
            .ok_or_else(|| self.stray_character())
    }

    fn unclosed_string(&self) -> Problem {
        Problem::new(SYNTAX, "this string is never closed")
            .at(self.span(1), "it starts here")
            .help("close it with `\"` on the same line")
    }

    fn stray_character(&self) -> Problem {
        let character = self.rest().chars().next().unwrap_or_default();
        let shown = character.escape_debug();
        let problem = Problem::new(
            SYNTAX,
            format!("the character `{shown}` is not part of TLA+"),
        )
        .at(
            self.span(character.len_utf8()),
            "allowed only in comments and strings",
        );
        match character {
            '“' | '”' => problem.help("write strings with straight quotes: `\"text\"`"),
            ';' => problem.help("join formulas with `/\\`; a definition needs no terminator"),
            _ if character.is_alphabetic() => {
                problem.help("names use ASCII letters, digits and `_`")
            }
            _ => problem,
        }
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// How many leading bytes pass the test.
fn run(text: &str, test: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&byte| test(byte)).count()
}

/// The length of the string that starts the text, if it ends on its line.
pub fn string_length(text: &str) -> Option<usize> {
    let mut escaped = false;
    for (index, byte) in text.bytes().enumerate().skip(1) {
        match byte {
            b'\n' | b'\r' => break,
            b'"' if !escaped => return Some(index + 1),
            _ => escaped = byte == b'\\' && !escaped,
        }
    }
    None
}

/// The length of the `(* … *)` that starts the text, if it ends.
pub fn comment_length(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let mut offset = 0;
    loop {
        match text.as_bytes().get(offset..offset + 2)? {
            b"(*" => depth += 1,
            b"*)" => depth -= 1,
            _ => {
                offset += 1;
                continue;
            }
        }
        offset += 2;
        if depth == 0 {
            return Some(offset);
        }
    }
}

fn number(text: &str) -> Option<(usize, &'static str)> {
    if let Some(radix) = radix(text) {
        let digits = run(&text[2..], |byte| char::from(byte).is_digit(radix));
        return (digits > 0).then_some((2 + digits, "number"));
    }
    // A name may start with digits, as `2PC` does.
    let digits = |text: &str| {
        let count = run(text, |byte| byte.is_ascii_digit());
        let is_name = text
            .as_bytes()
            .get(count)
            .is_some_and(|&byte| is_word_byte(byte));
        if is_name { 0 } else { count }
    };
    let whole = digits(text);
    match text[whole..].strip_prefix('.').map_or(0, digits) {
        0 => (whole > 0).then_some((whole, "number")),
        fraction => Some((whole + 1 + fraction, "decimal")),
    }
}

/// A proof step's label, such as `<2>a.` or `<*>`.
fn step_length(text: &str) -> Option<usize> {
    let level = text.strip_prefix('<')?;
    let digits = run(level, |byte| byte.is_ascii_digit());
    let after_level = if digits > 0 {
        &level[digits..]
    } else {
        level.strip_prefix(['*', '+'])?
    };
    // `<<x<1>>` is a tuple.
    let name = after_level
        .strip_prefix('>')
        .filter(|name| !name.starts_with('>'))?;
    Some(
        text.len()
            - name[run(name, is_word_byte)..]
                .trim_start_matches('.')
                .len(),
    )
}
