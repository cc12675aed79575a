//! The liveness check against a naive one, and on families of formulas that tend to explode.

mod automata;
#[cfg(feature = "cluster")]
mod cluster;
mod depth_first;
mod explanations;
mod hoisting;
mod naive;
mod random;
mod routes;
mod scaling;
mod systems;
