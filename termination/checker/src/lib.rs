//! Integer transition systems, certificates of their termination or non-termination, and the
//! checker that every verdict must pass.
//!
//! The checker searches for nothing and has its own arithmetic. The prover takes only the shapes of
//! the data from here. `lean/Lasso/Its/` is the same checker, with a proof that it is sound.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

#![forbid(unsafe_code)]

mod certificate;
mod cover;
mod file;
mod implication;
mod polynomial;
mod recurrence;
mod system;
mod termination;

pub use certificate::{
    Argument, Cover, Dominance, Effect, Leaf, Node, Plan, Proof, Rank, Region, Step, Termination,
    Tree,
};
pub use file::{Certificate, check, write};
pub use implication::Rejection;
pub use polynomial::{Polynomial, Variable};
pub use system::{Location, Rule, System};
