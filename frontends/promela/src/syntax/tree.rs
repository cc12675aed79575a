//! Runs the grammar on the terminals, and leads from its parse tree back to the tokens.

use std::cell::Cell;

use lasso_diagnostics::{Problem, Span};
use pest::Parser;

use super::ast::Name;
use super::explain;
use super::lexer::{Token, join, spell};
use super::terminals::Terminal;

#[derive(pest_derive::Parser)]
#[grammar = "syntax/promela.pest"]
struct Grammar;

pub type Node<'a> = pest::iterators::Pair<'a, Rule>;
pub type Children<'a> = pest::iterators::Pairs<'a, Rule>;

/// The next child, where the grammar guarantees one.
pub fn required<'a>(children: &mut Children<'a>) -> Node<'a> {
    children.next().expect("the grammar requires this child")
}

/// The next child, if it is of this rule.
pub fn optional<'a>(children: &mut Children<'a>, rule: Rule) -> Option<Node<'a>> {
    children.peek().filter(|child| child.as_rule() == rule)?;
    children.next()
}

pub fn only_child(node: Node) -> Node {
    required(&mut node.into_inner())
}

pub struct Builder {
    terminals: Vec<Terminal>,
    input: String,
    /// For each byte of the grammar's input, the index of its terminal.
    terminal_at: Vec<u32>,
    /// A bound on the depth of the expression being built.
    pub depth: Cell<usize>,
}

impl Builder {
    pub fn new(terminals: Vec<Terminal>) -> Self {
        let mut input = String::new();
        let mut terminal_at = Vec::new();
        for (index, terminal) in terminals.iter().enumerate() {
            input.push_str(terminal.terminal);
            input.push(' ');
            terminal_at.resize(input.len(), index as u32);
        }
        terminal_at.push(terminals.len() as u32);
        Self {
            terminals,
            input,
            terminal_at,
            depth: Cell::new(0),
        }
    }

    pub fn parse(&self, start: Span) -> Result<Children<'_>, Problem> {
        Grammar::parse(Rule::file, &self.input).map_err(|_| {
            // Tracking the terminals that were tried is slow, so it is left to a second run.
            pest::set_error_detail(true);
            let attempts = Grammar::parse(Rule::file, &self.input)
                .err()
                .and_then(|it| it.parse_attempts());
            let offset = attempts
                .as_ref()
                .map_or(0, |attempts| attempts.max_position);
            let expected = attempts
                .iter()
                .flat_map(|attempts| attempts.expected_tokens());
            let expected: Vec<_> = expected
                .map(|it| it.to_string().trim_end().to_owned())
                .collect();
            explain::mismatch(
                &self.terminals,
                self.terminal_at[offset] as usize,
                &expected,
                start,
            )
        })
    }

    fn covered(&self, node: &Node) -> &[Terminal] {
        let index = |offset: usize| self.terminal_at[offset] as usize;
        &self.terminals[index(node.as_span().start())..index(node.as_span().end())]
    }

    pub fn first_token(&self, node: &Node) -> &Token {
        &self.covered(node)[0].token
    }

    pub fn last_token(&self, node: &Node) -> &Token {
        let covered = self.covered(node);
        &covered[covered.len() - 1].token
    }

    pub fn span(&self, node: &Node) -> Span {
        join(self.first_token(node).span, self.last_token(node).span)
    }

    pub fn text(&self, node: &Node) -> String {
        spell(self.covered(node).iter().map(|terminal| &terminal.token))
    }

    /// The node's first token, as a name.
    pub fn name(&self, node: &Node) -> Name {
        let token = self.first_token(node);
        Name {
            text: token.text.to_string(),
            span: token.span,
        }
    }
}
