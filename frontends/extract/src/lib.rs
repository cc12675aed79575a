//! Turns a TLA+ specification or a Promela model into an integer transition system that can follow
//! all its behaviours, with its integer constants left open. This is trusted.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

#![forbid(unsafe_code)]

mod assembly;
mod path;
mod promela;
mod tla;

pub use promela::{extract as from_promela, fix_constants};
pub use tla::extract as from_tla;
