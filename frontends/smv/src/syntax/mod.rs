//! Text to syntax trees.

pub mod ast;
mod explain;
mod expression;
mod grammar;
mod modules;
mod nesting;

use lasso_diagnostics::FileId;
use pest::Parser;

use self::ast::{HyperFormula, Module};
use self::expression::Builder;
use self::grammar::{Grammar, Node, Rule};
use crate::error::Lowered;

fn nodes(file: FileId, text: &str, rule: Rule) -> Lowered<impl Iterator<Item = Node<'_>>> {
    nesting::check(file, text)?;
    let nodes = Grammar::parse(rule, text).map_err(|it| explain::mismatch(file, text, &it))?;
    Ok(nodes.filter(grammar::is_significant))
}

pub fn parse_model(file: FileId, text: &str) -> Lowered<Vec<Module>> {
    let builder = Builder::new(file);
    (nodes(file, text, Rule::model)?.map(|it| builder.module(it))).collect()
}

pub fn parse_formula(file: FileId, text: &str) -> Lowered<HyperFormula> {
    Builder::new(file).hyper_formula(nodes(file, text, Rule::formula)?.collect())
}
