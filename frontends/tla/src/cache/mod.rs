//! Keeps results in decision trees over the parts of the state that their evaluations really read,
//! and decides which results are worth keeping.

mod admission;
mod classes;
mod keyed;
mod link;
mod sites;
mod tree;

pub use admission::{AdmissionPolicy, Miss, Nanoseconds, time_since};
pub use classes::Classes;
pub use link::Link;
pub use sites::Sites;
pub use tree::{Place, Tree};
