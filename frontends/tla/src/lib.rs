//! The TLA+ front end: turns a specification and its configuration into a model and formulas.
//!
//! Internal to `lasso-mc`: nothing here is a stable API. What a run loads is never freed.
//!
//! The modules are layers, and each uses only those before it: `value`, `code`, `state`, `cache`,
//! `eval`, `stdlib`, `resolve`, `tasks`, `symmetry`, `spec`, `export`, `model`, `load`.

mod cache;
mod code;
mod eval;
mod export;
mod load;
mod model;
mod resolve;
mod spec;
mod state;
mod stdlib;
mod symmetry;
mod tasks;
mod value;

pub use code::{Code, Definition, DefinitionId, Level, Op, Role};
/// Only for the doctests that show what the borrow checker refuses.
#[doc(hidden)]
pub use eval::Evaluator;
pub use eval::{Tier, Times};
pub use load::{Blame, Loaded, Options, Refusal, load, parse_only};
pub use model::{Action, Coverage, Explainer, Model, Pass, Reason, RunFacts, Stage, Waived};
pub use model::{Asymmetry, SymmetryMode};
pub use model::{Behaviour, Modules, Parametric, Start};
pub use model::{Extent, Sampled, Sampler};
pub use model::{Log, LogCheck, LogSettings, LogStep, LogVerdict};
pub use model::{Malformed, Obstacle, TraceSpec, Violation};
pub use model::{Profile, Subject};
pub use resolve::{Algorithms, JavaOverrides};
