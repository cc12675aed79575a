//! Takes specifications and properties apart: into what the search checks as it goes, and LTL
//! formulas over atoms for the rest.

mod checks;
mod composition;
mod conjuncts;
mod formula;
mod order;

pub use checks::{Checks, Named};
pub use formula::{Fairness, Proposition};
