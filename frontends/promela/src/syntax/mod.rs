//! Preprocessed tokens to a syntax tree.

pub mod ast;
mod embedded;
mod explain;
mod expressions;
mod inline;
mod statements;
mod terminals;
mod tree;
mod units;

use lasso_diagnostics::{Problem, Span};

pub use self::expressions::unescape;
use self::tree::{Builder, Rule};
use crate::preprocess::lexer::Token;

pub const SYNTAX: &str = "lasso::promela::syntax";

/// `start` is where an error points if there are no tokens.
pub fn parse(tokens: &[Token], start: Span) -> Result<Vec<ast::Unit>, Problem> {
    let tokens = embedded::fold(&inline::expand(tokens)?)?;
    let builder = Builder::new(terminals::classify(&tokens)?);
    let units = builder
        .parse(start)?
        .filter(|node| node.as_rule() != Rule::EOI);
    units.map(|unit| builder.unit(unit)).collect()
}
