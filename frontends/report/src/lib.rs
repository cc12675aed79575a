//! Puts what a run finds into words, files and an exit code. It knows no language and no flags.
//!
//! Each module uses only those before it: `exit`, `console`, `language`, `diff`, `explain`,
//! `findings`, `formats`, `replay`, `results`.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

#![forbid(unsafe_code)]

pub mod console;
mod diff;
mod exit;
pub mod explain;
mod findings;
mod formats;
mod language;
mod replay;
mod results;

pub use diff::TraceStyle;
pub use exit::Exit;
pub use findings::{Counterexample, Finding, Frame, TracePrinter};
pub use formats::{SavedTrace, state_graph};
pub use language::{EnabledActor, Event, LabelledStep, Language, Move, Transfer};
pub use replay::{Replayed, replay};
pub use results::{ReportOptions, Results, Subject};
