//! The interface of an operator that is written in Rust.

use super::{Env, Eval, Evaluator};
use crate::code::{Code, Effect, Level, Op};
use crate::value::Value;

#[derive(Clone, Copy, Debug)]
pub enum Run {
    /// Takes the arguments' values. An operator comes as a value for [`Evaluator::invoke`].
    Strict(fn(&mut Evaluator, &[Value]) -> Eval<Value>),
    /// Evaluates its arguments itself.
    Lazy(fn(&mut Evaluator, &'static [Code], Env) -> Eval<Value>),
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
