//! What every layer builds on: the words of a state, memory, threads and limits.

pub mod budget;
pub mod encoding;
pub mod identity;
pub mod limits;
pub mod memory;
pub(crate) mod pages;
pub(crate) mod parallel;
pub mod partition;
pub mod progress;
pub mod words;
