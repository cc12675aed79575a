//! The built-in modules. Each is a table of native operators, TLA+ text for the rest, or both.

mod bags;
mod catalog;
mod cbor;
mod charset;
mod collections;
mod commands;
mod commutative;
mod csv;
mod files;
mod folds;
mod graphs;
mod io_utils;
mod json;
mod library;
mod numbers;
mod order;
mod random;
mod registers;
mod sequences;
mod statistics;
mod svg;
mod template;
mod tlc;
mod tlc_ext;

pub use self::catalog::{library, library_names, module_defining, natives, op_of};
pub use self::commutative::harmless_choices;
pub use self::json::{redirect_lines, to_json};
pub use self::library::Library;
pub use self::order::{is_blind_to_order, watches_the_order};
use lasso_tla_syntax::ast::{Expr, ExprKind};

use crate::code::Op;
use crate::eval::{Native, Run, Strict};

/// An operator on `count` values.
const fn native(name: &'static str, count: usize, run: Strict) -> Native {
    const VALUES: &[usize] = &[0; 8];
    Native::new(name, VALUES.split_at(count).0, Run::Strict(run))
}

const fn higher_order(name: &'static str, arities: &'static [usize], run: Strict) -> Native {
    Native::new(name, arities, Run::Strict(run))
}

/// `TLCGet("level")` is a function of the search's position, so unlike other uses of `TLCGet` it
/// does not confine the search to one worker.
pub fn specialised(body: &Op, args: &[Expr]) -> Option<Op> {
    let is_get = matches!(body, Op::Native(native) if natives()[native.index()].name == "TLCGet");
    let is_level = matches!(args, [Expr { kind: ExprKind::String(key), .. }] if key == "level");
    (is_get && is_level).then(|| op_of(&tlc::LEVEL))
}
