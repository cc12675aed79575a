//! Counterexamples: building short ones, and judging them by the plain semantics.

mod semantics;

pub use semantics::{holds_on, truth_values};
