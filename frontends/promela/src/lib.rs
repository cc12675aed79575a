//! The Promela front end: turns a model into a step function and formulas, with Spin's semantics.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

mod arithmetic;
mod exec;
mod lower;
mod preprocess;
mod program;
mod question;
mod reduce;
mod syntax;
mod visit;

use std::path::PathBuf;

use lasso_diagnostics::{FileId, Problem, Sources, Span};

pub use self::exec::{Event, GROUPS, Reason, Simulation, System, Waiting};
use self::preprocess::Preprocessor;
pub use self::program::Program;
pub use self::question::{Fairness, Goal, Question, Reduction};

/// The name that a formula given in [`Input::formula`] has among the `ltl` blocks.
pub const FORMULA_NAME: &str = "(formula)";

/// Enough for the deepest nesting that the parser lets through. Untouched pages cost nothing.
const STACK_BYTES: usize = 256 << 20;

/// What is given beside the model's text.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// Each is `NAME` or `NAME=value`.
    pub defines: Vec<String>,
    pub include_folders: Vec<PathBuf>,
    pub formula: Option<String>,
}

/// Reads the model in `file`, whose name is the path that `#include` starts from. Also gives the
/// model's `#warning`s.
pub fn load(
    sources: &mut Sources,
    file: FileId,
    input: &Input,
) -> Result<(Program, Vec<Problem>), Problem> {
    stacker::grow(STACK_BYTES, || {
        let mut preprocessor = Preprocessor::new(sources, &input.include_folders);
        for setting in &input.defines {
            preprocessor.define(setting)?;
        }
        preprocessor.read(file, 0)?;
        if let Some(formula) = &input.formula {
            preprocessor.formula(FORMULA_NAME, formula)?;
        }
        let start = Span::new(file, 0, 0);
        let program = lower::lower(&syntax::parse(&preprocessor.output, start)?, start)?;
        Ok((program, preprocessor.warnings))
    })
}
