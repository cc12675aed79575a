//! The public library. No type of an internal crate appears in it.

mod automaton;
mod error;
mod formula;
mod search;
mod system;
mod verdict;

pub use automaton::{Automaton, Word};
pub use error::Error;
pub use formula::Formula;
pub use system::{Steps, System};
pub use verdict::{Lasso, Step, Verdict};
