//! Explores a labelled step function and decides temporal properties on it.
//!
//! Internal to `lasso-mc`: nothing here is a stable API. The engine knows no input language and
//! prints nothing.

pub mod atoms;
pub mod automata;
pub mod budget;
pub mod check;
pub mod checkpoint;
pub mod cluster;
mod course;
mod crew;
mod emptiness;
pub mod explain;
pub mod explore;
mod fairness;
pub mod follow;
pub mod graph;
pub mod identity;
pub mod listing;
pub mod liveness;
pub mod ltl;
pub mod model;
mod pauses;
pub mod portable;
pub mod replay;
pub mod simulate;
pub mod space;
pub mod witness;
pub mod words;
