//! Certificates and proofs.
//!
//! The tests that are ignored need Lean on the PATH, and `lake build` in `lean/`. `LASSO_ROUNDS`
//! multiplies the number of generated cases.

mod generated;
mod models;
mod operators;
mod proofs;
mod support;
