//! What the errors of all passes have in common.

use lasso_diagnostics::{Problem, Span};

pub const CODE: &str = "lasso::pluscal";

pub fn problem(message: impl Into<String>, span: Span, label: &str) -> Problem {
    Problem::new(CODE, message).at(span, label)
}
