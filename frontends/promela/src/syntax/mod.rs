//! Text to a syntax tree.

pub mod ast;
mod embedded;
mod explain;
mod expressions;
mod inline;
mod lexer;
pub mod preprocess;
mod statements;
mod terminals;
mod tree;
mod units;

use lasso_diagnostics::{Problem, Span};

use self::lexer::Token;
use self::tree::{Builder, Rule};

/// Enough for the deepest nesting that the parser lets through. Untouched pages cost nothing.
pub const STACK_BYTES: usize = 256 << 20;

const PREPROCESS: &str = "lasso::promela::preprocess";
const SYNTAX: &str = "lasso::promela::syntax";

/// `start` is where an error points if there are no tokens.
pub fn parse(tokens: &[Token], start: Span) -> Result<Vec<ast::Unit>, Problem> {
    let tokens = embedded::fold(&inline::expand(tokens)?)?;
    let builder = Builder::new(terminals::classify(&tokens)?);
    let units = builder
        .parse(start)?
        .filter(|node| node.as_rule() != Rule::EOI);
    units.map(|unit| builder.unit(unit)).collect()
}
