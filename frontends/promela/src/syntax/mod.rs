//! Preprocessed tokens to a syntax tree.

pub mod ast;
mod explain;
mod expressions;
mod inline;
mod statements;
mod terminals;
mod tree;
mod units;

use lasso_diagnostics::{Problem, Span};

use self::tree::{Builder, Rule, required};
use crate::preprocess::lexer::Token;

pub const SYNTAX: &str = "lasso::promela::syntax";

/// `start` is where an error points if there are no tokens.
pub fn parse(tokens: &[Token], start: Span) -> Result<Vec<ast::Unit>, Problem> {
    let builder = Builder::new(terminals::classify(&inline::expand(tokens)?)?);
    let units = builder
        .parse(Rule::file, start)?
        .filter(|node| node.as_rule() != Rule::EOI);
    units.map(|unit| builder.unit(unit)).collect()
}

pub fn parse_expression(tokens: Vec<Token>, start: Span) -> Result<ast::Expr, Problem> {
    let builder = Builder::new(terminals::classify(&tokens)?);
    builder.expression(required(&mut builder.parse(Rule::lone_expression, start)?))
}
