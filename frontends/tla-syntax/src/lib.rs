//! TLA+ modules and configurations, from text to syntax trees.
//!
//! Each module goes through `tokens`, `layout` and the grammar in `tla.pest`; `units`,
//! `expressions` and `precedence` then build the tree, or `explain` says what is wrong.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

#![forbid(unsafe_code)]

pub mod ast;
pub mod config;
mod error;
mod explain;
mod expressions;
mod file;
mod layout;
mod operators;
mod precedence;
mod proofs;
mod terminals;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;
mod units;

pub use self::file::{check_expression, extent_of_modules, parse};
pub use self::terminals::{Stop, Terminals};
pub use self::tokens::{Lexer, Token, comment_length, is_identifier, string_value};
