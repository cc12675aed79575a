//! Runs the grammar on the marked tokens, and leads from its parse tree back to the source.

use std::cell::Cell;

use lasso_diagnostics::{Problem, Span};
use pest::Parser;
use pest::iterators::Pairs;

use crate::ast::{Module, Name};
use crate::tokens::{self, Token};
use crate::{explain, layout};

#[derive(pest_derive::Parser)]
#[grammar = "tla.pest"]
struct Grammar;

pub type Node<'a> = pest::iterators::Pair<'a, Rule>;

pub fn parse_module(text: &str, tokens: &[Token]) -> Result<Module, Problem> {
    let layout = layout::mark(tokens)?;
    let mut terminals = String::new();
    let mut token_at = Vec::new();
    for (index, token) in layout.tokens.iter().enumerate() {
        terminals.push_str(token.terminal);
        terminals.push(' ');
        token_at.resize(terminals.len(), index as u32);
    }
    token_at.push(layout.tokens.len() as u32);
    match Grammar::parse(Rule::file, &terminals) {
        Ok(mut nodes) => {
            let builder = Builder {
                text,
                tokens: &layout.tokens,
                token_at,
                depth: Cell::new(0),
            };
            builder.module(required(&mut nodes))
        }
        Err(_) => {
            let (offset, expected) = furthest_attempt(&terminals);
            Err(explain::mismatch(
                text,
                &layout,
                token_at[offset] as usize,
                &expected,
            ))
        }
    }
}

/// Parses again with pest's slower tracking of the terminals that it tried.
fn furthest_attempt(terminals: &str) -> (usize, Vec<String>) {
    pest::set_error_detail(true);
    let attempts = Grammar::parse(Rule::file, terminals)
        .err()
        .and_then(|it| it.parse_attempts());
    attempts.map_or((0, Vec::new()), |attempts| {
        let expected = attempts.expected_tokens().into_iter();
        (
            attempts.max_position,
            expected
                .map(|it| it.to_string().trim_end().to_owned())
                .collect(),
        )
    })
}

/// The next child, where the grammar guarantees one.
pub fn required<'a>(children: &mut Pairs<'a, Rule>) -> Node<'a> {
    children.next().expect("the grammar requires this child")
}

/// The next child, if it is of this rule.
pub fn optional<'a>(children: &mut Pairs<'a, Rule>, rule: Rule) -> Option<Node<'a>> {
    children.peek().filter(|child| child.as_rule() == rule)?;
    children.next()
}

pub struct Builder<'a> {
    text: &'a str,
    tokens: &'a [Token],
    /// For each byte of the grammar's input, the index of its token.
    token_at: Vec<u32>,
    /// A bound on the depth of the expression being built.
    pub depth: Cell<usize>,
}

impl<'a> Builder<'a> {
    pub fn first_token(&self, node: &Node) -> &'a Token {
        &self.tokens[self.token_at[node.as_span().start()] as usize]
    }

    pub fn span(&self, node: &Node) -> Span {
        let last = &self.tokens[self.token_at[node.as_span().end() - 1] as usize];
        self.first_token(node).span.to(last.span)
    }

    pub fn written(&self, node: &Node) -> &'a str {
        let span = self.span(node);
        &self.text[span.start as usize..span.end as usize]
    }

    /// An identifier or an operator symbol.
    pub fn name(&self, node: &Node) -> Name {
        let token = self.first_token(node);
        let text = match (node.as_rule(), token.operator) {
            (Rule::prefix, _) if token.terminal == "-" => "-.",
            (_, Some(operator)) => operator.name(),
            (_, None) => tokens::name_value(self.written(node)),
        };
        Name {
            text: text.to_owned(),
            span: token.span,
        }
    }

    /// Takes the names at the front of `children`.
    pub fn names(&self, children: &mut Pairs<Rule>) -> Vec<Name> {
        std::iter::from_fn(|| optional(children, Rule::name))
            .map(|it| self.name(&it))
            .collect()
    }
}
