//! The prover and both checkers, on systems whose answers are known.
//!
//! The tests that are ignored need `lake build` in `lean/`. `LASSO_ROUNDS` multiplies the number of
//! generated systems.

mod forged;
mod generated;
mod methods;
mod support;
