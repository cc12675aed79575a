//! Linear temporal logic: formulas as the user wrote them, and their rewriting.

mod formula;
mod print;

pub use formula::{Formula, Operator};
