//! `lasso-tla`, as a user runs it.

mod budget;
mod cases;
mod collections;
mod flags;
mod limits;
mod random_specs;
mod saved_forms;
mod specs;
mod support;
mod tool;
