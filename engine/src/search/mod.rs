//! The ways to visit states in one process, and the loop that drives an exhaustive one.

pub(crate) mod bfs;
pub(crate) mod checkpointer;
pub(crate) mod run;
pub mod simulate;
