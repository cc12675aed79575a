//! What the errors of all passes have in common.

pub const SYNTAX: &str = "lasso::tla::syntax";
