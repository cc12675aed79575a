//! Explanations, warnings, suggestions, saved results and large runs, through the binaries.

mod checkpoints;
mod cluster;
mod formats;
mod replay;
mod reports;
mod suggestions;
mod support;
mod vacuity;
