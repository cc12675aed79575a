//! Explanations, warnings, suggestions, saved results and large runs, through the binaries.

mod checkpoints;
mod cluster;
mod formats;
mod hyperproperties;
mod outputs;
mod page;
mod pluscal_reports;
mod pluscal_stored;
mod replay;
mod reports;
mod resources;
mod smv;
mod suggestions;
mod support;
mod vacuity;
