//! Explanations, warnings, suggestions, saved results and large runs, through the binaries.

mod checkpoints;
mod cluster;
mod formats;
mod hyperproperties;
mod induction;
mod logs;
mod observation;
mod outputs;
mod page;
mod pluscal_reports;
mod pluscal_stored;
mod random_logs;
mod replay;
mod reports;
mod resources;
mod smv;
mod strategies;
mod suggestions;
mod support;
mod vacuity;
