//! `lasso-its`, and `--terminates` of `lasso-tla` and `lasso-pml`.
//!
//! `LASSO_ROUNDS` multiplies the number of generated models.

mod generated;
mod its;
mod models;
mod support;
