//! The SMV language, and HyperLTL formulas over it: from text to circuits, with NuSMV's meaning.
//!
//! Each module uses only those before it: `syntax`, `word`, `value`, `model`, `lower`.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

#![forbid(unsafe_code)]

mod lower;
mod model;
mod syntax;
mod value;
mod word;

use lasso_diagnostics::{Problem, Span};

pub use self::lower::{load_hyper, load_model};
pub use self::model::{
    Constraint, Fault, Hyper, Model, Moment, Plain, Property, Quantified, Quotes, Specification,
    Variable,
};

type Lowered<T> = Result<T, Box<Problem>>;

fn problem(
    code: &'static str,
    message: impl Into<String>,
    span: Span,
    label: &str,
) -> Box<Problem> {
    Box::new(Problem::new(code, message).at(span, label))
}
