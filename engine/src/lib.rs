//! Explores a labelled step function and decides temporal properties on it.
//!
//! Internal to `lasso-mc`: nothing here is a stable API. The engine knows no input language and
//! prints nothing.
//!
//! The modules are layers. Each uses only those that come before it here: `base`, `model`, `ltl`,
//! `graph`, `inclusion`, `automata`, `liveness`, `checkpoint`, `verdict`, `search`, `cluster`,
//! `check` and `explain`.

pub mod automata;
pub mod base;
pub mod check;
pub mod checkpoint;
pub mod cluster;
pub mod explain;
pub mod graph;
pub mod inclusion;
pub mod liveness;
pub mod ltl;
pub mod model;
pub mod search;
pub mod verdict;
