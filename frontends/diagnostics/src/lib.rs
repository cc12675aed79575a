//! Source files, spans into them, and errors that point at the user's text.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

#![forbid(unsafe_code)]

mod datum;
mod inputs;
mod problem;
mod sources;

pub use datum::{Datum, Fields, Quote, write_string};
pub use inputs::{inputs, note_input};
pub use problem::{Place, Problem, Report, closest};
pub use sources::{FileId, Location, Sources, Span, read_text};
