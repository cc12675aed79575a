//! How a fault in the source is reported.

use lasso_diagnostics::{Problem, Span};

pub type Lowered<T> = Result<T, Box<Problem>>;

pub fn problem(
    code: &'static str,
    message: impl Into<String>,
    span: Span,
    label: &str,
) -> Box<Problem> {
    Box::new(Problem::new(code, message).at(span, label))
}
