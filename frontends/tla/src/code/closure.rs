//! Code, with the locals that it sees.

use std::hash::{Hash, Hasher};

use super::handles::{Env, Lambda, SharedEnv, Thunk};
use super::{Code, Level};
use crate::value::{Pool, Value};

#[derive(Clone, Copy, Debug)]
pub struct Closure<'a> {
    pub code: &'static Code,
    pub env: Env<'a>,
}

impl<'a> Closure<'a> {
    #[inline]
    pub fn of_thunk(thunk: Thunk<'a>) -> Self {
        Self {
            code: thunk.code(),
            env: thunk.env(),
        }
    }

    /// The `LAMBDA` itself, and not its body.
    #[inline]
    pub fn of_lambda(lambda: Lambda<'a>) -> Self {
        Self {
            code: lambda.code(),
            env: lambda.env(),
        }
    }

    /// The body of what was passed for an operator.
    #[inline]
    pub fn of_operator(operator: Value<'a>) -> Self {
        let Some(lambda) = Lambda::of(operator) else {
            return Self::of_thunk(Thunk::of(operator).expect("the arities were checked"));
        };
        Self {
            code: lambda.body(),
            env: lambda.env(),
        }
    }

    /// An operand that sees no more locals than this does.
    pub fn arg(self, index: usize) -> Self {
        Self {
            code: &self.code.args[index],
            ..self
        }
    }

    pub fn args(self) -> impl DoubleEndedIterator<Item = Self> {
        self.code.args.iter().map(move |code| Self { code, ..self })
    }

    /// The level, with the parameters' arguments taken into account.
    pub fn level(self) -> Level {
        let facts = &self.code.facts;
        let (mut level, mut weighted, mut env) = (facts.level, facts.weighted, self.env);
        while !weighted.is_empty()
            && let Some((argument, outer)) = env.split()
        {
            if weighted.contains(0) {
                level = level.max(level_of_argument(argument));
            }
            (weighted, env) = (weighted.outside(1), outer);
        }
        level
    }

    pub fn share(self, pool: &Pool) -> SharedClosure {
        SharedClosure {
            code: self.code,
            env: self.env.share(pool),
        }
    }
}

fn level_of_argument(argument: Value) -> Level {
    if let Some(thunk) = Thunk::of(argument) {
        let find = || Closure::of_thunk(thunk).level();
        return thunk.local().map_or_else(find, |local| local.level(find));
    }
    Lambda::of(argument).map_or(Level::Constant, |it| Closure::of_lambda(it).level())
}

/// A closure whose environment lasts, and that any worker may use.
#[derive(Clone, Copy, Debug)]
pub struct SharedClosure {
    pub code: &'static Code,
    env: SharedEnv,
}

impl PartialEq for SharedClosure {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.code, other.code) && self.env == other.env
    }
}

impl Eq for SharedClosure {}

impl Hash for SharedClosure {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (std::ptr::from_ref(self.code), self.env).hash(hasher);
    }
}

impl SharedClosure {
    pub fn global(code: &'static Code) -> Self {
        Self {
            code,
            env: SharedEnv::EMPTY,
        }
    }

    #[inline]
    pub fn env<'a>(self) -> Env<'a> {
        self.env.get()
    }

    /// The same closure, for use in any evaluation.
    #[inline]
    pub fn get<'a>(self) -> Closure<'a> {
        Closure {
            code: self.code,
            env: self.env(),
        }
    }

    /// An operand that sees no more locals than this does.
    pub fn arg(self, index: usize) -> Self {
        Self {
            code: &self.code.args[index],
            ..self
        }
    }

    pub fn level(self) -> Level {
        self.get().level()
    }
}
