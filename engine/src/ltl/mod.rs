//! Linear temporal logic: formulas as the user wrote them, and their rewriting.

mod convert;
mod formula;
mod implication;
mod print;
mod rewrite;
mod terms;

pub use formula::{Formula, Operator};
pub(crate) use rewrite::simplify;
pub(crate) use terms::{Node, Term, Terms, with_stack};
