//! The searches of a run: what a language says of them, and the loop that does them.
//!
//! Each module uses only those before it: `searcher`, `hunting`, `review`, `evidence`, `job`,
//! `checker`, `verdict`, `runner`.

mod checker;
mod evidence;
mod hunting;
mod job;
mod review;
mod runner;
mod searcher;
mod verdict;

pub use checker::{Checker, Finished};
pub use evidence::{Evidence, Witness};
pub use hunting::{Hunting, Reach};
pub use job::{Fault, Job};
pub use review::{FairnessWording, Review};
pub use runner::{Runner, Turn};
pub use searcher::Searcher;
