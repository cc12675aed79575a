//! Defines and expands macros, by the rules of C.

use std::rc::Rc;

use lasso_diagnostics::{Problem, Span};
use rustc_hash::FxHashMap;

use super::PREPROCESS;
use crate::syntax::lexer::{self, Gap, Kind, MAX_TOKENS, Token, join, spell, too_many_tokens};

const MAX_DEPTH: usize = 200;

struct Macro {
    /// `None` if it is used without parentheses.
    parameters: Option<Parameters>,
    body: Vec<Token>,
}

#[derive(Default, PartialEq)]
pub struct Parameters {
    names: Vec<Rc<str>>,
    /// The last one takes all the arguments that are left, with their commas.
    is_variadic: bool,
}

impl Parameters {
    pub fn position(&self, token: &Token) -> Option<usize> {
        self.names.iter().position(|name| *name == token.text)
    }
}

#[derive(Default)]
pub struct Macros {
    defined: FxHashMap<Rc<str>, Rc<Macro>>,
    /// The macros being expanded, which do not expand again inside themselves.
    active: Vec<Rc<str>>,
    tokens_made: usize,
}

/// An entry of the stack of tokens still to be scanned.
enum Input {
    Token(Token),
    EndOfMacro,
}

impl Macros {
    pub fn is_defined(&self, name: &str) -> bool {
        self.defined.contains_key(name)
    }

    pub fn undefine(&mut self, name: &str) {
        self.defined.remove(name);
    }

    /// `rest` is what follows the name in a `#define`. Says whether it replaced another meaning.
    pub fn define(&mut self, name: &Token, rest: &[Token]) -> Result<bool, Problem> {
        let mut definition = Macro {
            parameters: None,
            body: rest.to_vec(),
        };
        if rest
            .first()
            .is_some_and(|first| first.is("(") && first.gap == Gap::None)
        {
            let (parameters, length) = parameter_list(name, rest)?;
            definition = Macro {
                parameters: Some(parameters),
                body: rest[length..].to_vec(),
            };
        }
        let new = Rc::new(definition);
        let old = self.defined.insert(name.text.clone(), new.clone());
        Ok(old.is_some_and(|old| {
            old.parameters != new.parameters || spell(&old.body) != spell(&new.body)
        }))
    }

    pub fn expand(&mut self, tokens: &[Token]) -> Result<Vec<Token>, Problem> {
        self.scan(tokens, 0)
    }

    fn scan(&mut self, tokens: &[Token], depth: usize) -> Result<Vec<Token>, Problem> {
        let mut input: Vec<Input> = tokens.iter().rev().cloned().map(Input::Token).collect();
        let mut output = Vec::new();
        // The gap before a macro's name passes to whatever comes out next.
        let mut gap = Gap::None;
        while let Some(token) = self.next_token(&mut input) {
            gap = gap.max(token.gap);
            let Some(definition) = self.invoked(&token, &input) else {
                output.push(Token { gap, ..token });
                gap = Gap::None;
                continue;
            };
            if depth + self.active.len() > MAX_DEPTH {
                let message = format!("macros nest deeper than the limit of {MAX_DEPTH} levels");
                return Err(Problem::new(PREPROCESS, message).at(token.span, "in this macro"));
            }
            let (arguments, span) = match &definition.parameters {
                Some(parameters) => {
                    let rest = std::iter::from_fn(|| self.next_token(&mut input));
                    argument_list(&token, parameters, rest)?
                }
                None => (Vec::new(), token.span),
            };
            // Nested calls copy their arguments once for each level.
            self.tokens_made += arguments.iter().map(Vec::len).sum::<usize>();
            if self.tokens_made > MAX_TOKENS {
                return Err(too_many_tokens(token.span));
            }
            let replacement = self.substitute(&definition, &arguments, span, depth)?;
            self.active.push(token.text);
            input.push(Input::EndOfMacro);
            input.extend(replacement.into_iter().rev().map(Input::Token));
        }
        Ok(output)
    }

    fn next_token(&mut self, input: &mut Vec<Input>) -> Option<Token> {
        loop {
            match input.pop()? {
                Input::Token(token) => return Some(token),
                Input::EndOfMacro => drop(self.active.pop()),
            }
        }
    }

    fn invoked(&self, name: &Token, input: &[Input]) -> Option<Rc<Macro>> {
        let definition = self
            .defined
            .get(&name.text)
            .filter(|_| !self.active.contains(&name.text))?;
        let next = input
            .iter()
            .rev()
            .find(|entry| matches!(entry, Input::Token(_)));
        let has_arguments = matches!(next, Some(Input::Token(next)) if next.is("("));
        (definition.parameters.is_none() || has_arguments).then(|| definition.clone())
    }

    fn substitute(
        &mut self,
        definition: &Macro,
        arguments: &[Vec<Token>],
        span: Span,
        depth: usize,
    ) -> Result<Vec<Token>, Problem> {
        let argument = |token: &Token| {
            let index = definition.parameters.as_ref()?.position(token)?;
            Some(&arguments[index])
        };
        let mut output: Vec<Token> = Vec::new();
        let mut body = definition.body.iter().peekable();
        let (mut pastes, mut left_is_empty) = (false, true);
        while let Some(token) = body.next() {
            if token.is("##") {
                // `, ## __VA_ARGS__` pastes nothing, and loses its comma if there are no arguments.
                let is_after_comma = output.last().is_some_and(|last| last.is(","));
                let is_empty = body
                    .peek()
                    .and_then(|next| argument(next))
                    .is_some_and(Vec::is_empty);
                output.pop_if(|_| is_after_comma && is_empty);
                pastes = !left_is_empty && !is_after_comma;
                continue;
            }
            let quoted = body.next_if(|next| token.is("#") && argument(next).is_some());
            let is_verbatim = pastes || body.peek().is_some_and(|next| next.is("##"));
            let mut piece = match (quoted.and_then(argument), argument(token)) {
                (Some(text), _) => vec![Token::new(
                    Kind::String,
                    &format!("{:?}", spell(text)),
                    span,
                )],
                (_, Some(tokens)) if is_verbatim => tokens.clone(),
                (_, Some(tokens)) => self.scan(tokens, depth + 1)?,
                (_, None) => vec![Token {
                    span,
                    ..token.clone()
                }],
            };
            piece
                .iter_mut()
                .for_each(|it| it.gap = it.gap.min(Gap::Space));
            if let Some(first) = piece.first_mut() {
                first.gap = if output.is_empty() {
                    Gap::None
                } else {
                    token.gap.min(Gap::Space)
                };
                if let Some(left) = output.pop_if(|_| pastes) {
                    *first = paste(&left, first, span)?;
                }
            }
            left_is_empty = piece.is_empty() && !pastes;
            pastes = false;
            // Counted by length too, because pasting can double a single token.
            self.tokens_made += piece.iter().map(|it| 1 + it.text.len() / 64).sum::<usize>();
            if self.tokens_made > MAX_TOKENS {
                return Err(too_many_tokens(span));
            }
            output.append(&mut piece);
        }
        Ok(output)
    }
}

fn paste(left: &Token, right: &Token, span: Span) -> Result<Token, Problem> {
    let text = format!("{}{}", left.text, right.text);
    match lexer::tokens(span.file, &text).as_deref() {
        Ok([token]) => Ok(Token {
            span,
            gap: left.gap,
            ..token.clone()
        }),
        _ => Err(Problem::new(
            PREPROCESS,
            format!("`##` gives `{text}`, which is not one token"),
        )
        .at(span, "in this macro")),
    }
}

/// The names in the `(a, b)` that starts `tokens`, and the number of tokens that it takes.
pub fn parameter_list(owner: &Token, tokens: &[Token]) -> Result<(Parameters, usize), Problem> {
    let malformed = |span| {
        Problem::new(
            PREPROCESS,
            format!("the parameter list of `{}` is malformed", owner.text),
        )
        .at(span, "expected names in parentheses, separated by commas")
    };
    let close = tokens
        .iter()
        .position(|token| token.is(")"))
        .filter(|_| tokens[0].is("("));
    let close = close.ok_or_else(|| malformed(owner.span))?;
    let inside = &tokens[1..close];
    let mut parameters = Parameters::default();
    for parameter in inside
        .split(|token| token.is(","))
        .filter(|_| !inside.is_empty())
    {
        let name = match parameter {
            _ if parameters.is_variadic => return Err(malformed(owner.span)),
            [dots] if dots.is("...") => "__VA_ARGS__".into(),
            [name] if name.kind == Kind::Word => name.text.clone(),
            [name, dots] if name.kind == Kind::Word && dots.is("...") => name.text.clone(),
            other => return Err(malformed(other.last().unwrap_or(owner).span)),
        };
        parameters.names.push(name);
        parameters.is_variadic = parameter.iter().any(|token| token.is("..."));
    }
    Ok((parameters, close + 1))
}

/// Takes a list in parentheses from `tokens`. Also gives the span of the whole call.
pub fn argument_list(
    callee: &Token,
    parameters: &Parameters,
    tokens: impl Iterator<Item = Token>,
) -> Result<(Vec<Vec<Token>>, Span), Problem> {
    let expected = parameters.names.len();
    let mut arguments = Vec::new();
    let mut current = Vec::new();
    let mut depth = 0;
    for token in tokens.skip(1) {
        let takes_commas = parameters.is_variadic && arguments.len() + 1 == expected;
        match (&*token.text, depth) {
            (",", 0) if !takes_commas => arguments.push(std::mem::take(&mut current)),
            (")", 0) => {
                if expected > 0 || !current.is_empty() {
                    arguments.push(current);
                }
                if parameters.is_variadic && arguments.len() + 1 == expected {
                    arguments.push(Vec::new());
                }
                let span = join(callee.span, token.span);
                if arguments.len() == expected {
                    return Ok((arguments, span));
                }
                let message = format!("`{}` takes {expected} argument(s)", callee.text);
                let label = format!("given {}", arguments.len());
                return Err(Problem::new(PREPROCESS, message).at(span, label));
            }
            (text, _) => {
                depth += i32::from(text == "(") - i32::from(text == ")");
                current.push(token);
            }
        }
    }
    Err(Problem::new(
        PREPROCESS,
        format!("the arguments of `{}` are never closed", callee.text),
    )
    .at(callee.span, "this needs its `)`"))
}
