//! The ways to visit states in one process, and the loop that drives an exhaustive one.

pub(crate) mod bfs;
pub(crate) mod checkpointer;
pub(crate) mod depth;
mod explorer;
pub mod follow;
pub mod hunt;
pub(crate) mod probes;
pub(crate) mod run;
mod shorten;
pub mod simulate;
mod tree;
mod walk;
