//! The text of an algorithm to its syntax tree.
//!
//! Expressions stay lists of tokens, since macros, priming and renaming all work on those.

pub mod ast;
mod explain;
pub mod expression;
mod nesting;
mod tokens;
mod tree;

use lasso_diagnostics::{Problem, Span};
use lasso_tla_syntax::{Terminals, Token};

pub use self::nesting::{MAX_NESTING, too_deep};
use self::tree::{Builder, Grammar, Rule};
use crate::error::CODE;
use crate::sections::Sections;

pub struct Parsed {
    pub algorithm: ast::Algorithm,
    /// Each expression as TLA+ has it, with the token that follows it.
    expressions: Vec<Vec<Token>>,
}

pub fn parse(text: &str, sections: &Sections) -> Result<Parsed, Problem> {
    let written = tokens::read(text, sections.opening).map_err(as_ours)?;
    let tokens = tokens::classify(text, &written);
    nesting::check(&tokens)?;
    let terminals = Terminals::of(&tokens);
    let mut nodes = (terminals.parse::<Grammar, _>(Rule::file))
        .map_err(|stop| explain::mismatch(text, &tokens, &stop, sections.opening))?;
    let mut builder = Builder::new(text, &written, &terminals);
    let root = nodes.next().expect("the grammar requires an algorithm");
    Ok(Parsed {
        algorithm: builder.algorithm(root, sections)?,
        expressions: builder.expressions,
    })
}

impl Parsed {
    /// The first expression that is no TLA+ by itself. A macro's parameter may stand for any text,
    /// so this is asked only once the translation has proved faulty.
    pub fn faulty_expression(&self, text: &str) -> Option<Problem> {
        let check = |tokens: &Vec<Token>| lasso_tla_syntax::check_expression(text, tokens).err();
        let mut fault = as_ours(self.expressions.iter().find_map(check)?);
        let starts_line = |span: Span| {
            let before = text[..span.start as usize].trim_end_matches([' ', '\t']);
            before.ends_with('\n')
        };
        if fault.help.is_none() && fault.labels.first().is_some_and(|it| starts_line(it.0)) {
            fault = fault.help("does the line before lack its `;`?");
        }
        Some(fault)
    }
}

fn as_ours(problem: Problem) -> Problem {
    Problem {
        code: CODE,
        ..problem
    }
}
