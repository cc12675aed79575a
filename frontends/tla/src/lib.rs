//! The TLA+ front end: turns a specification and its configuration into a model and formulas.
//!
//! Internal to `lasso-mc`: nothing here is a stable API. What a run loads is never freed.

mod cache;
mod checks;
mod code;
pub mod config;
mod eval;
mod introspection;
mod load;
mod model;
mod resolve;
mod state;
mod stdlib;
mod symmetry;
pub mod syntax;
mod temporal;
mod value;

pub use load::{Blame, Loaded, Options, Refusal, RunFacts, load, parse_only};
pub use model::{Action, Coverage, Explainer, Model, Pass, Reason, Stage, Waived};
pub use resolve::JavaOverrides;
