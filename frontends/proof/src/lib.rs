//! Proves that an invariant of a TLA+ specification is inductive, for all values of its constants.
//!
//! [`export`] infers types and gives the specification and its goals as Lean text. It is trusted.
//! A [`Prover`] has Lean close the goals, and check the theorem that they add up to.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

#![forbid(unsafe_code)]

mod export;
mod goals;
mod inference;
mod names;
mod notation;
mod operators;
mod print;
mod project;
mod prover;
mod term;
mod theory;
mod translate;
mod types;

pub use export::{Export, Goal, export};
pub use prover::{Prover, Status};
