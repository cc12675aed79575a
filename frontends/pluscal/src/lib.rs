//! PlusCal: translates an algorithm to TLA+, and compares the result with a stored translation.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.
//!
//! The variables, labels and operators are those of the standard translator, version 1.12 (Lamport,
//! "A PlusCal User's Manual").

#![forbid(unsafe_code)]

mod error;
mod options;
mod outline;
mod read;
mod reader;
mod rewrite;
mod sections;
mod stored;
mod syntax;
mod translate;

pub use self::options::Options;
pub use self::outline::{Outline, Routine, RoutineKind, Step};
pub use self::read::{Choice, Module, Settings, default_config, read};
pub use self::rewrite::{Rewrite, check_stored, rewrite};
pub use self::syntax::ast::{Modifier, Strength};
pub use self::translate::{DEFAULT_VALUE, DONE, PC};
