//! Integer transition systems as text: the formats KoAT and ARI, and the argument for a verdict.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

#![forbid(unsafe_code)]

mod ari;
mod condition;
mod cpf;
mod explanation;
mod koat;
mod notation;
mod outline;
mod program;
mod read;
mod syntax;

pub use condition::{Condition, Relation, multiply, raise, too_large};
pub use cpf::export as export_cpf;
pub use explanation::{Explanation, rejected};
pub use program::{Builder, Draft, Extraction, Origin, Program};
pub use read::read;
