//! HyperLTL with one alternation: does every fair outer run have a fair inner run beside it?
//!
//! `inclusion` brings a formula to that form. Four methods then answer it, and `portfolio` runs
//! them side by side. An outer run counts as an answer only once `matching` has checked it.

mod candidates;
mod determinise;
mod game;
mod inclusion;
mod matching;
mod parametric;
mod portfolio;
mod unrolling;

pub use inclusion::{Answer, Inclusion};
pub use matching::{Closest, Refutation};
pub use portfolio::{Method, decide};
