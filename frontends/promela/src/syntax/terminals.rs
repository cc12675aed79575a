//! Says which terminal of the grammar each token is, and adds the `;` that line ends imply.

use std::rc::Rc;

use lasso_diagnostics::Problem;
use rustc_hash::FxHashSet;

use super::SYNTAX;
use super::inline::INLINED_SELECT;
use super::lexer::{Gap, Kind, Token};

/// The parser recurses once for each level.
const MAX_NESTING: usize = 1_000;

const KEYWORDS: [&str; 36] = [
    "active",
    "assert",
    "atomic",
    "break",
    "d_step",
    "do",
    "else",
    "eval",
    "fi",
    "for",
    "goto",
    "hidden",
    "if",
    "init",
    "local",
    "ltl",
    "mtype",
    "never",
    "notrace",
    "od",
    "of",
    "printf",
    "printm",
    "priority",
    "proctype",
    "provided",
    "return",
    "run",
    "select",
    "set_priority",
    "show",
    "trace",
    "typedef",
    "unless",
    "xr",
    "xs",
];
const PUNCTUATION: [&str; 24] = [
    "(", ")", "[", "]", "{", "}", ",", ";", ":", "::", ".", "..", "@", "->", "=", "!", "!!", "?",
    "??", "++", "--", "-", "<", ">",
];

pub struct Terminal {
    pub terminal: &'static str,
    pub token: Token,
    /// The index of the innermost bracket, `if` or `do` that is open before this token.
    pub inside: Option<usize>,
}

pub fn partner(opener: &str) -> Option<&'static str> {
    Some(match opener {
        "(" => ")",
        "[" => "]",
        "{" => "}",
        "if" => "fi",
        "do" => "od",
        _ => return None,
    })
}

pub fn classify(tokens: &[Token]) -> Result<Vec<Terminal>, Problem> {
    let declared = tokens.windows(2).filter(|pair| pair[0].is("proctype"));
    let proctypes: FxHashSet<&Rc<str>> = declared.map(|pair| &pair[1].text).collect();
    let mut terminals: Vec<Terminal> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let mut in_formula = false;
    for (index, token) in tokens.iter().enumerate() {
        let previous = terminals.last().map_or("", |previous| previous.terminal);
        let next = tokens.get(index + 1).map_or("", |next| &next.text);
        let inside = open.last().copied();
        let opener = inside.map_or("", |inside| terminals[inside].terminal);
        let in_for = inside.is_some_and(|it| it > 0 && terminals[it - 1].terminal == "for");
        let is_remote = matches!(next, "@" | ":" | "[") && !matches!(previous, "." | "@");
        let terminal = match formula_terminal(token).filter(|_| in_formula && inside.is_some()) {
            Some(terminal) => terminal,
            None if token.is("in") && in_for && matches!(previous, "name" | "]") => "in",
            None if proctypes.contains(&token.text) && is_remote => "process",
            None => plain_terminal(token)?,
        };
        let in_sequence = matches!(opener, "{" | "if" | "do") && !in_formula;
        if in_sequence && implies_separator(previous, token, terminal) {
            let token = Token::new(Kind::Symbol, ";", token.span);
            terminals.push(Terminal {
                terminal: ";",
                token,
                inside,
            });
        }
        if partner(terminal).is_some() {
            open.push(terminals.len());
        } else if partner(opener) == Some(terminal) {
            open.pop();
        }
        if open.len() > MAX_NESTING {
            let message = format!("this is nested deeper than the limit of {MAX_NESTING} levels");
            return Err(Problem::new(SYNTAX, message).at(token.span, "the limit is reached here"));
        }
        in_formula = terminal == "ltl" || (in_formula && terminal != "}");
        terminals.push(Terminal {
            terminal,
            token: token.clone(),
            inside,
        });
    }
    Ok(terminals)
}

fn formula_terminal(token: &Token) -> Option<&'static str> {
    match &*token.text {
        "[]" | "<>" | "X" | "always" | "eventually" | "next" => Some("prefix"),
        "U" | "V" | "W" | "until" | "stronguntil" | "weakuntil" | "release" => Some("infix"),
        "->" | "<->" | "implies" | "equivalent" | r"/\" | r"\/" => Some("infix"),
        _ => None,
    }
}

fn plain_terminal(token: &Token) -> Result<&'static str, Problem> {
    let text = &*token.text;
    Ok(match (token.kind, text) {
        (Kind::Number | Kind::Character, _) | (_, "skip" | "true" | "false") => "number",
        (Kind::String, _) => "string",
        (_, "bit" | "bool" | "byte" | "chan" | "int" | "pid" | "short" | "unsigned") => "type",
        (_, "len" | "empty" | "nempty" | "full" | "nfull") => "function",
        (_, "enabled" | "pc_value" | "get_priority") => "function",
        (Kind::EmbeddedC, _) => "c_code",
        (_, "D_proctype") => return Err(Problem::unsupported("`D_proctype`", token.span)),
        (_, INLINED_SELECT) => "select",
        (Kind::Word, _) => KEYWORDS
            .into_iter()
            .find(|&word| word == text)
            .unwrap_or("name"),
        (_, "~") => "prefix",
        (Kind::Stray, _) | (_, "#" | "##" | "..." | "[]" | "<>" | "<->" | r"/\" | r"\/") => "stray",
        _ => PUNCTUATION
            .into_iter()
            .find(|&symbol| symbol == text)
            .unwrap_or("infix"),
    })
}

fn implies_separator(previous: &str, token: &Token, terminal: &str) -> bool {
    let starts_statement = match token.kind {
        Kind::Symbol => matches!(terminal, "(" | "{" | "!" | "!!" | "-" | "prefix"),
        _ => !matches!(terminal, "unless" | "fi" | "od" | "of" | "priority"),
    };
    let ends_statement = match previous {
        "}" | "c_code" | "fi" | "od" | "else" => true,
        ")" | "]" | "break" | "name" | "number" | "++" | "--" => token.gap >= Gap::CommentedLine,
        _ => false,
    };
    starts_statement && ends_statement
}
