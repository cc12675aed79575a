//! Checks systems that are given as Boolean circuits, with BDDs and SAT. It knows no language.
//!
//! Each module uses only those before it: `circuit`, `system`, `tableau`, `order`, `limits`,
//! `space`, `relation`, `machine`, `paths`, `ctl`, `delay`, `hyper`.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

#![forbid(unsafe_code)]

mod circuit;
mod ctl;
mod delay;
pub mod hyper;
mod limits;
mod machine;
mod order;
mod paths;
mod relation;
mod space;
mod system;
mod tableau;

pub use circuit::{Bit, Circuit, Leaf, Lit, Role};
pub use ctl::{Ctl, CtlChecker};
pub use delay::{Delay, longest_delay, shortest_delay};
pub use limits::{Halt, Limits, Work};
pub use machine::Machine;
pub use order::order_of_bits;
pub use space::{Bdd, Space};
pub use system::{Run, State, System};
pub use tableau::Tableau;
