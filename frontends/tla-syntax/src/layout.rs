//! Marks in the token stream what a PEG cannot see, or could find only by backtracking.
//!
//! - A bullet becomes `list` (the first) or `item`, and `end` follows the last item.
//! - A `{` that holds a `:` becomes `{:`, and a `[` that holds a `|->` becomes `[|->`.
//! - A proof step's label becomes `name` where it is a reference.
//!
//! This pass judges nothing but depth: on faulty input its marks lead the grammar to the fault.

use lasso_diagnostics::{Problem, Span};

use crate::error::SYNTAX;
use crate::tokens::Token;

/// The parser recurses once for each level.
const MAX_NESTING: usize = 2_000;

#[derive(Default)]
pub struct Layout {
    pub tokens: Vec<Token>,
    /// For each token, and for the end of the text, what was open just before it.
    pub contexts: Vec<Context>,
}

/// Indices of tokens.
#[derive(Clone, Copy, Default)]
pub struct Context {
    /// The innermost bracket or keyword that still waits for its partner.
    pub unfinished: Option<usize>,
    /// The first bullet of the innermost list.
    pub list: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Open {
    /// Ends only at this terminal.
    Until(&'static str),
    List,
    /// The value of a `CASE` arm.
    Arm,
    /// A body that extends as far as it can, as after `ELSE`.
    Tail,
}

struct Frame {
    open: Open,
    opener: usize,
    inside: Context,
}

#[derive(Default)]
struct Marker {
    layout: Layout,
    frames: Vec<Frame>,
    after_operand: bool,
}

pub fn mark(tokens: &[Token]) -> Result<Layout, Problem> {
    let mut marker = Marker::default();
    for (index, &token) in tokens.iter().enumerate() {
        marker.take(
            token,
            tokens.get(index + 1).map_or("", |next| next.terminal),
        );
        if marker.frames.len() > MAX_NESTING {
            let message = format!("this is nested deeper than the limit of {MAX_NESTING} levels");
            return Err(Problem::new(SYNTAX, message)
                .at(token.span, "the limit is reached here")
                .help("move the inner part to a definition of its own"));
        }
    }
    marker.close_while(|open| !matches!(open, Open::Until(_)));
    marker.layout.contexts.push(marker.context());
    Ok(marker.layout)
}

fn is_bullet(token: &Token) -> bool {
    token
        .operator
        .is_some_and(|operator| matches!(operator.name(), r"/\" | r"\/"))
}

impl Marker {
    fn take(&mut self, mut token: Token, next: &str) {
        if self.align(token) {
            self.emit(Token {
                terminal: "item",
                ..token
            });
            self.after_operand = false;
            return;
        }
        let previous = self
            .layout
            .tokens
            .last()
            .map_or("", |previous| previous.terminal);
        if previous == "!" && !matches!(token.terminal, "(" | "[" | ".") {
            // A selector such as `!<<` or `!+` is neither a bracket nor an operator.
            self.emit(token);
            self.after_operand = true;
            return;
        }
        token.terminal = self.reclassify(&token, previous, next);
        if self.after_operand {
            self.end_operand(token.terminal);
        }
        self.emit(token);
        self.open_or_close(token.terminal, previous);
        self.after_operand = match token.terminal {
            "name" | "number" | "decimal" | "string" | "postfix" | "@" | "_" => true,
            ")" | "]" | "}" | ">>" | "PROOF" | "QED" | "OBVIOUS" | "OMITTED" => true,
            // With no left operand, the symbol itself is the operand.
            "infix" | "=" | r"\in" => !self.after_operand,
            _ => false,
        };
    }

    fn reclassify(&self, token: &Token, previous: &str, next: &str) -> &'static str {
        let spelling = token
            .operator
            .map_or(token.terminal, |operator| operator.name());
        let is_keyword = spelling.starts_with(|first: char| first.is_ascii_uppercase());
        let is_field = previous == "."
            || (matches!(previous, "[" | "[|->" | ",") && matches!(next, "|->" | ":"));
        if is_keyword && is_field {
            "name"
        } else if self.after_operand {
            token.terminal
        } else if token.terminal == "step" {
            "name"
        } else if is_bullet(token) && !matches!(next, "," | ")" | "<-") {
            "list"
        } else {
            token.terminal
        }
    }

    /// Ends the lists that the token is not inside. Says whether it starts an item of one.
    fn align(&mut self, token: Token) -> bool {
        while let Some(list) = self.context().list {
            let bullet = self.layout.tokens[list];
            if token.column > bullet.column {
                break;
            }
            self.close_while(|open| matches!(open, Open::Arm | Open::Tail));
            let is_finished = self.frames.last().is_some_and(|frame| frame.opener == list);
            if is_finished && token.column == bullet.column && token.operator == bullet.operator {
                return true;
            }
            self.emit_end();
            while self.frames.pop_if(|frame| frame.opener >= list).is_some() {}
        }
        false
    }

    /// Ends whatever cannot continue with this terminal after a complete operand.
    fn end_operand(&mut self, terminal: &str) {
        match terminal {
            "infix" | "postfix" | "=" | r"\in" | "-" | "(" | "[" | "." | "!" | "::" => {}
            "[]" => self.close_while(|open| matches!(open, Open::List | Open::Tail)),
            _ => self.close_while(|open| !matches!(open, Open::Until(_))),
        }
    }

    fn open_or_close(&mut self, terminal: &'static str, previous: &str) {
        let top = self.frames.last().map(|frame| (frame.open, frame.opener));
        match (terminal, top) {
            ("(", _) => self.open(Open::Until(")")),
            ("[", _) => self.open(Open::Until("]")),
            ("{", _) => self.open(Open::Until("}")),
            ("<<", _) => self.open(Open::Until(">>")),
            ("IF", _) => self.open(Open::Until("THEN")),
            ("LET", _) => self.open(Open::Until("IN")),
            (r"\A" | r"\E" | r"\AA" | r"\EE" | "CHOOSE" | "LAMBDA", _) => {
                self.open(Open::Until(":"))
            }
            ("CASE", _) if previous != "step" => self.open(Open::Until("->")),
            ("list", _) => self.open(Open::List),
            ("::", _) => self.open(Open::Tail),
            // `ASSUME` nests in its own hypotheses.
            ("ASSUME", _) if matches!(previous, "ASSUME" | "," | "::") => {
                self.open(Open::Until("PROVE"));
            }
            ("MODULE", _) if previous == "----" => self.open(Open::Until("====")),
            ("[]", Some((Open::Arm, _))) if self.after_operand => self.replace(Open::Until("->")),
            (":", Some((Open::Until("}"), opener))) => self.layout.tokens[opener].terminal = "{:",
            ("|->", Some((Open::Until("]"), opener))) => {
                self.layout.tokens[opener].terminal = "[|->"
            }
            (",", Some((Open::Until(")"), opener))) => self.mark_subtraction(opener),
            (_, Some((Open::Until(partner), _))) if partner == terminal.trim_end_matches('_') => {
                match partner {
                    "THEN" => self.replace(Open::Until("ELSE")),
                    "->" => self.replace(Open::Arm),
                    "ELSE" | "IN" | ":" => self.replace(Open::Tail),
                    _ => drop(self.frames.pop()),
                }
            }
            _ => {}
        }
    }

    /// In `-(a, b)` the minus is the infix operator.
    fn mark_subtraction(&mut self, parenthesis: usize) {
        let before = self.layout.tokens[..parenthesis].last_mut();
        if let Some(minus) = before.filter(|token| token.terminal == "-") {
            minus.terminal = "infix";
        }
    }

    fn context(&self) -> Context {
        self.frames
            .last()
            .map_or_else(Context::default, |frame| frame.inside)
    }

    /// Opens a frame at the token just emitted.
    fn open(&mut self, open: Open) {
        let opener = self.layout.tokens.len() - 1;
        let mut inside = self.context();
        match open {
            Open::Until(_) => inside.unfinished = Some(opener),
            Open::List => inside.list = Some(opener),
            Open::Arm | Open::Tail => {}
        }
        self.frames.push(Frame {
            open,
            opener,
            inside,
        });
    }

    fn replace(&mut self, open: Open) {
        self.frames.pop();
        self.open(open);
    }

    fn close_while(&mut self, closes: impl Fn(Open) -> bool) {
        while let Some(open) = self
            .frames
            .last()
            .map(|frame| frame.open)
            .filter(|&it| closes(it))
        {
            if open == Open::List {
                self.emit_end();
            }
            self.frames.pop();
        }
    }

    fn emit(&mut self, token: Token) {
        self.layout.contexts.push(self.context());
        self.layout.tokens.push(token);
    }

    fn emit_end(&mut self) {
        if let Some(&last) = self.layout.tokens.last() {
            let span = Span {
                start: last.span.end,
                ..last.span
            };
            self.emit(Token {
                terminal: "end",
                operator: None,
                span,
                ..last
            });
        }
    }
}
