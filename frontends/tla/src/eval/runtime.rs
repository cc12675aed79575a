//! What all workers share.

use lasso_diagnostics::{Problem, Sources};

use super::{Failure, Host, Native};
use crate::code::Program;
use crate::value::{Pool, Shown, Symbols, Value};

/// Nothing here changes but through a lock.
pub struct Runtime {
    pub program: &'static Program,
    pub pool: &'static Pool,
    pub symbols: Symbols,
    pub sources: Sources,
    pub natives: &'static [&'static Native],
    pub host: Host,
}

impl Runtime {
    pub fn show<'a>(&self, value: Value<'a>) -> Shown<'_, 'a> {
        Shown {
            value,
            symbols: &self.symbols,
        }
    }

    pub fn explain(&self, failure: Failure) -> Problem {
        failure.into_problem(self.program, &self.sources)
    }
}
