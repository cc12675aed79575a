//! Results as files: for programs, for Graphviz and for a browser.

mod delta;
mod dot;
pub mod itf;
pub mod json;
mod location;
pub mod page;
mod saved;
mod streamed;

pub use dot::state_graph;
pub use saved::SavedTrace;
