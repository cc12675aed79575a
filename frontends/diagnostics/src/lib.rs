//! Source files, spans into them, and errors that point at the user's text.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

#![forbid(unsafe_code)]

mod datum;
mod inputs;
mod problem;
mod source_map;
mod sources;
mod span;

pub use datum::{Datum, Fields, Quote, write_string};
pub use inputs::{inputs, note_input};
pub use problem::{Place, Problem, Report, closest};
pub use source_map::SourceMap;
pub use sources::{Sources, decode_text, read_bytes, read_text};
pub use span::{FileId, Location, Span};
