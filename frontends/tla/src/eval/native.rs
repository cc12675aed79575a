//! The interface of an operator that is written in Rust.

use super::{Eval, Evaluation};
use crate::code::{Code, Effect, Env, Level, Op};
use crate::value::Value;

pub type Strict = for<'a> fn(&mut Evaluation<'a>, &[Value<'a>]) -> Eval<Value<'a>>;
type Lazy = for<'a> fn(&mut Evaluation<'a>, &'static [Code], Env<'a>) -> Eval<Value<'a>>;

#[derive(Clone, Copy, Debug)]
pub enum Run {
    /// Takes the arguments' values. An operator comes as a value for [`Evaluation::invoke`].
    Strict(Strict),
    /// Evaluates its arguments itself.
    Lazy(Lazy),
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
    pub const fn new(name: &'static str, arities: &'static [usize], run: Run) -> Self {
        Self {
            name,
            arities,
            run,
            level: Level::Constant,
            effect: Effect::None,
        }
    }

    pub const fn with_effect(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }
}
