//! The SMV language, and HyperLTL formulas over it: from text to circuits, with NuSMV's meaning.
//!
//! Each module uses only those before it: `error`, `syntax`, `word`, `value`, `model`, `lower`.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

#![forbid(unsafe_code)]

mod error;
mod lower;
mod model;
mod syntax;
mod value;
mod word;

pub use self::lower::{load_hyper, load_model};
pub use self::model::{
    Constraint, Fault, Hyper, Model, Moment, Plain, Property, Quantified, Quotes, Specification,
    Variable,
};
