//! Writes certificates: a graph, formulas as they were written, and ranks that show them to hold.
//!
//! Nothing here is trusted to be right, since the checker in `lean/` derives the automata's
//! obligations again and tests every rank. Nor does it use the engine's rewriting or searches.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

#![forbid(unsafe_code)]

mod automaton;
mod bytes;
mod cases;
mod formulas;
mod letters;
mod limits;
mod part;
mod ranks;
mod safety;
mod specification;
mod terms;
mod threads;

pub use bytes::Id;
pub use limits::Unwritten;
pub use part::{Certificate, Claim, Part};
pub use safety::safe_states;
pub use specification::{Expressions, Specification, Values};
