//! LTL formulas as text, explicit transition systems, and the formats in which automata are shown.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

#![forbid(unsafe_code)]

mod answer;
pub mod formats;
mod lines;
mod names;
mod parse;
mod queries;
mod system;

pub use answer::Answer;
pub use names::Names;
pub use parse::parse_formula;
pub use queries::{Query, parse_queries};
pub use system::{TransitionSystem, parse_system};
