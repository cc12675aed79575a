//! `lasso-tla`, as a user runs it.

mod batches;
mod branches;
mod budget;
mod cases;
mod collections;
mod configuration;
mod data_files;
mod effects;
mod flags;
mod java;
mod lazy_values;
mod library;
mod limits;
mod modules;
mod pluscal;
mod random_specs;
mod saved_forms;
mod specs;
mod support;
mod symmetry;
mod tiers;
mod tool;
mod warnings;
