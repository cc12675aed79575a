//! Counterexamples: building short ones, and judging them by the plain semantics.

mod path_check;
mod paths;
mod semantics;
mod shorten;

pub use path_check::violates;
pub(crate) use paths::{Hop, accepted_cycle, reachable, stem_to};
pub use semantics::{holds_on, truth_values};
pub(crate) use shorten::shorten;
