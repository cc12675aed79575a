//! Compares each state of a trace with the one before it.

mod changes;
mod lines;

pub use changes::{Change, changes, value_of};
pub use lines::TraceStyle;
