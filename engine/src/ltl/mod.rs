//! Linear temporal logic: formulas as the user wrote them, and their rewriting.

mod convert;
pub(crate) mod fairness;
mod formula;
mod implication;
mod print;
mod progression;
mod rewrite;
mod semantics;
mod terms;

pub use convert::are_alike;
pub use formula::{Formula, Operator};
pub use progression::GoodPrefixes;
pub(crate) use rewrite::simplify;
pub use semantics::{holds_on, truth_values};
pub(crate) use terms::{Node, Term, Terms, with_stack};
