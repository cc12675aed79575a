//! The built-in modules. Each is a table of native operators, TLA+ text for the rest, or both.

mod bags;
mod catalog;
mod cbor;
mod charset;
mod collections;
mod commands;
mod csv;
mod files;
mod folds;
mod graphs;
mod host;
mod inputs;
mod io_utils;
mod json;
mod library;
mod memos;
mod numbers;
mod random;
mod registers;
mod sequences;
mod statistics;
mod svg;
mod template;
mod tlc;
mod tlc_ext;

pub use self::catalog::{library, library_names, module_defining};
pub use self::host::{Host, Printer, Properties, Rewind};
pub use self::inputs::Input;
pub use self::json::to_json;
pub use self::library::{Library, is_built_in};
use crate::code::{Code, Effect, Level, Op};
use crate::eval::{Env, Eval, Machine};
use crate::syntax::ast::{Expr, ExprKind};
use crate::value::Value;

#[derive(Clone, Copy, Debug)]
pub enum Run {
    /// Takes the arguments' values. An operator comes as a value for [`Machine::invoke`].
    Strict(fn(&mut Machine, &[Value]) -> Eval<Value>),
    /// Evaluates its arguments itself.
    Lazy(fn(&mut Machine, &'static [Code], Env) -> Eval<Value>),
    /// Common enough to have a node of its own.
    Core(fn() -> Op),
}

#[derive(Debug)]
pub struct Native {
    pub name: &'static str,
    /// For each parameter, how many arguments it takes itself.
    pub arities: &'static [usize],
    pub run: Run,
    pub level: Level,
    pub effect: Effect,
}

impl Native {
    const fn new(name: &'static str, arities: &'static [usize], run: Run) -> Self {
        Self {
            name,
            arities,
            run,
            level: Level::Constant,
            effect: Effect::None,
        }
    }

    const fn with_effect(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }
}

/// An operator on `count` values.
const fn native(
    name: &'static str,
    count: usize,
    run: fn(&mut Machine, &[Value]) -> Eval<Value>,
) -> Native {
    const VALUES: &[usize] = &[0; 8];
    Native::new(name, VALUES.split_at(count).0, Run::Strict(run))
}

const fn higher_order(
    name: &'static str,
    arities: &'static [usize],
    run: fn(&mut Machine, &[Value]) -> Eval<Value>,
) -> Native {
    Native::new(name, arities, Run::Strict(run))
}

/// `TLCGet("level")` is a function of the search's position, so unlike other uses of `TLCGet` it
/// does not confine the search to one worker.
pub fn specialised(body: &Op, args: &[Expr]) -> Option<&'static Native> {
    let is_get = matches!(body, Op::Native(native) if native.name == "TLCGet");
    let is_level = matches!(args, [Expr { kind: ExprKind::String(key), .. }] if key == "level");
    (is_get && is_level).then_some(&tlc::LEVEL)
}
