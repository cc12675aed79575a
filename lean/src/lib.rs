//! Finds Lean, builds the package in this folder, and runs both.
//!
//! The package's sources are part of the binaries, so that an installed Lasso needs only Lean.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

#![forbid(unsafe_code)]

mod checker;
mod child;
mod package;
mod toolchain;

pub use checker::{Checker, Judgement};
pub use child::{Ended, Failure, Output, run};
pub use package::{PRELUDE, TOOLCHAIN};
pub use toolchain::Lean;
