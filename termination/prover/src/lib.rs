//! Proves that an integer transition system terminates, or that it does not.
//!
//! Nothing here is trusted: a verdict is given only with a certificate that `lasso-its-checker`
//! has accepted. Arithmetic is exact, and budgets count work, so a verdict is the same each time.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

#![forbid(unsafe_code)]

mod budget;
mod cases;
mod closed_form;
mod cover;
mod divergence;
mod elimination;
mod graph;
mod integer;
mod invariants;
mod loops;
mod poly;
mod ranking;
mod refinement;
mod schedule;
mod simplex;
mod solver;
mod termination;

pub use divergence::{Recurrence, Stretch, Witness};
pub use schedule::{Verdict, decide, decide_plainly};
