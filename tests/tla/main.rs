//! `lasso-tla`, as a user runs it.

mod budget;
mod cases;
mod collections;
mod data_files;
mod flags;
mod java;
mod library;
mod limits;
mod modules;
mod random_specs;
mod saved_forms;
mod specs;
mod support;
mod tool;
