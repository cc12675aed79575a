//! The TLA+ front end: turns a specification and its configuration into a model and formulas.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

pub mod config;
pub mod syntax;
