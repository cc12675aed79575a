//! Runs the grammar on the marked tokens, and leads from its parse tree back to the source.

use std::cell::Cell;

use lasso_diagnostics::{Problem, Span};
use pest::iterators::Pairs;

use crate::ast::{Module, Name};
use crate::terminals::Terminals;
use crate::tokens::{self, Token};
use crate::{explain, layout};

#[derive(pest_derive::Parser)]
#[grammar = "tla.pest"]
struct Grammar;

pub type Node<'a> = pest::iterators::Pair<'a, Rule>;

pub fn parse_module(text: &str, tokens: &[Token]) -> Result<Module, Problem> {
    build(Rule::file, text, tokens, |builder, node| {
        builder.module(node)
    })
}

/// The last token is the one that follows the expression.
pub fn check_expression(text: &str, tokens: &[Token]) -> Result<(), Problem> {
    let mut tokens = tokens.to_vec();
    if let Some(follower) = tokens.last_mut() {
        (follower.terminal, follower.operator) = ("follower", None);
    }
    build(Rule::embedded, text, &tokens, |builder, node| {
        builder.expression(node).map(drop)
    })
}

fn build<T>(
    rule: Rule,
    text: &str,
    tokens: &[Token],
    convert: fn(&Builder<'_>, Node<'_>) -> Result<T, Problem>,
) -> Result<T, Problem> {
    let layout = layout::mark(tokens)?;
    let terminals = Terminals::of(&layout.tokens);
    let mut nodes = (terminals.parse::<Grammar, _>(rule))
        .map_err(|stop| explain::mismatch(text, &layout, stop.token, &stop.expected))?;
    let builder = Builder {
        text,
        tokens: &layout.tokens,
        terminals: &terminals,
        depth: Cell::new(0),
    };
    convert(&builder, required(&mut nodes))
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
    terminals: &'a Terminals,
    /// A bound on the depth of the expression being built.
    pub depth: Cell<usize>,
}

impl<'a> Builder<'a> {
    pub fn first_token(&self, node: &Node) -> &'a Token {
        &self.tokens[self.terminals.tokens_in(node.as_span()).start]
    }

    pub fn span(&self, node: &Node) -> Span {
        let last = &self.tokens[self.terminals.tokens_in(node.as_span()).end - 1];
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
