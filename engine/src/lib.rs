//! Explores a labelled step function and decides temporal properties on it.
//!
//! Internal to `lasso-mc`: nothing here is a stable API. The engine knows no input language and
//! prints nothing.

pub mod atoms;
mod automata;
mod emptiness;
mod fairness;
pub mod graph;
pub mod liveness;
pub mod ltl;
pub mod model;
pub mod witness;
