//! Explanations, warnings, suggestions, saved results and large runs, through the binaries.

mod checkpoints;
mod cluster;
mod formats;
mod outputs;
mod page;
mod replay;
mod reports;
mod resources;
mod suggestions;
mod support;
mod vacuity;
