//! Takes specifications and properties apart: into what the search checks as it goes, and LTL
//! formulas over atoms for the rest.

mod conjuncts;
mod formula;

pub use conjuncts::{Conjunct, conjuncts};
pub use formula::{Atoms, Fairness, Proposition, Translator};
