//! Removes the `inline` definitions and substitutes them at their calls, token by token.

use std::rc::Rc;

use lasso_diagnostics::Problem;
use rustc_hash::FxHashMap;

use super::SYNTAX;
use super::lexer::{Gap, Kind, MAX_TOKENS, Token, too_many_tokens};
use super::preprocess::macros::{Parameters, argument_list, parameter_list};

const MAX_DEPTH: usize = 200;

/// What `select` is renamed to inside an inline, where Spin never unfolds it.
pub const INLINED_SELECT: &str = "select ";

struct Inline<'a> {
    parameters: Parameters,
    /// With its braces.
    body: &'a [Token],
}

pub fn expand(tokens: &[Token]) -> Result<Vec<Token>, Problem> {
    let mut inlines = FxHashMap::default();
    let mut text = Vec::new();
    let mut rest = tokens;
    while let [first, after @ ..] = rest {
        rest = after;
        if !first.is("inline") {
            text.push(first.clone());
            continue;
        }
        let malformed = || {
            Problem::new(SYNTAX, "this inline is malformed or never closed")
                .at(first.span, "expected `inline name(parameters) { … }`")
        };
        let (name, after) = after.split_first().ok_or_else(malformed)?;
        let (parameters, length) = parameter_list(name, after)?;
        let body_length = braced_length(&after[length..]).ok_or_else(malformed)?;
        let body;
        (body, rest) = after[length..].split_at(body_length);
        if inlines
            .insert(name.text.clone(), Inline { parameters, body })
            .is_some()
        {
            let message = format!("the inline `{}` is defined twice", name.text);
            return Err(Problem::new(SYNTAX, message).at(name.span, "again here"));
        }
    }
    let mut expander = Expander {
        inlines: &inlines,
        active: Vec::new(),
        output: Vec::new(),
    };
    expander.scan(text)?;
    Ok(expander.output)
}

/// The number of tokens in the `{ … }` that starts these.
pub fn braced_length(tokens: &[Token]) -> Option<usize> {
    tokens.first().filter(|first| first.is("{"))?;
    let mut depth = 0;
    let last = tokens.iter().position(|token| {
        depth += i32::from(token.is("{")) - i32::from(token.is("}"));
        depth == 0
    })?;
    Some(last + 1)
}

struct Expander<'a> {
    inlines: &'a FxHashMap<Rc<str>, Inline<'a>>,
    active: Vec<Rc<str>>,
    output: Vec<Token>,
}

impl Expander<'_> {
    fn scan(&mut self, tokens: Vec<Token>) -> Result<(), Problem> {
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            if self.output.len() > MAX_TOKENS {
                return Err(too_many_tokens(token.span));
            }
            let is_call = tokens.peek().is_some_and(|next| next.is("("));
            let Some(inline) = self.inlines.get(&token.text).filter(|_| is_call) else {
                self.output.push(token);
                continue;
            };
            if self.active.contains(&token.text) || self.active.len() > MAX_DEPTH {
                let message = format!(
                    "`{}` calls itself, or nests past the limit of {MAX_DEPTH} inlines",
                    token.text
                );
                return Err(Problem::new(SYNTAX, message)
                    .at(token.span, "called here")
                    .help(
                        "an inline is substituted as text; use a loop or a proctype to recurse",
                    ));
            }
            let (arguments, _) = argument_list(&token, &inline.parameters, &mut tokens)?;
            let receiver = self.take_receiver();
            let mut body = substitute(inline, &arguments, &receiver)?;
            body[0].gap = receiver.first().unwrap_or(&token).gap;
            self.active.push(token.text);
            self.scan(body)?;
            self.active.pop();
        }
        Ok(())
    }

    /// Takes back the `x =` of `x = name(…)`, which then stands in for the inline's `return`.
    fn take_receiver(&mut self) -> Vec<Token> {
        let Some((_, before)) = self.output.split_last().filter(|(last, _)| last.is("=")) else {
            return Vec::new();
        };
        let mut depth = 0;
        let start = (0..before.len()).rfind(|&index| {
            depth += i32::from(before[index].is("]")) - i32::from(before[index].is("["));
            let is_field = before[..index]
                .last()
                .is_some_and(|previous| previous.is("."));
            depth == 0 && before[index].kind == Kind::Word && !is_field
        });
        start.map_or_else(Vec::new, |start| self.output.split_off(start))
    }
}

fn substitute(
    inline: &Inline,
    arguments: &[Vec<Token>],
    receiver: &[Token],
) -> Result<Vec<Token>, Problem> {
    let mut output = Vec::new();
    for token in inline.body {
        let replacement = match inline.parameters.position(token) {
            Some(index) => arguments[index].as_slice(),
            None if token.is("return") && !receiver.is_empty() => receiver,
            None if token.is("select") => &[Token {
                text: INLINED_SELECT.into(),
                ..token.clone()
            }],
            None => std::slice::from_ref(token),
        };
        output.extend(replacement.iter().enumerate().map(|(index, new)| {
            let gap = if index == 0 {
                token.gap
            } else {
                new.gap.min(Gap::Space)
            };
            Token {
                span: token.span,
                gap,
                ..new.clone()
            }
        }));
        if output.len() > MAX_TOKENS {
            return Err(too_many_tokens(token.span));
        }
    }
    Ok(output)
}
