//! A specification in the forms that Lean reads. What is here is trusted, and tested against the
//! evaluator.

mod data;
mod natives;
mod values;

pub use data::specification_data;
