//! The Promela front end: turns a model into a step function and formulas, with Spin's semantics.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

#![forbid(unsafe_code)]

mod arithmetic;
mod hidden;
mod lower;
mod machine;
mod model;
pub mod program;
mod question;
mod reduce;
mod syntax;
mod visit;

use std::path::PathBuf;

use lasso_diagnostics::{FileId, Problem, Sources, Span};

pub use self::arithmetic::{Binary, Unary};
pub use self::machine::Reason;
pub use self::model::{Event, GROUPS, Simulation, System, Visit, Waiting, position_field};
pub use self::program::Program;
pub use self::question::{Fairness, Goal, Question, Reduction};
pub use self::syntax::ast::Role;
use self::syntax::preprocess::Preprocessor;

/// The name that a formula given in [`Input::formula`] has among the `ltl` blocks.
pub const FORMULA_NAME: &str = "(formula)";

/// What is given beside the model's text.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// Each is `NAME` or `NAME=value`.
    pub defines: Vec<String>,
    pub include_folders: Vec<PathBuf>,
    pub formula: Option<String>,
    /// `_nr_pr` is one higher while a claim or a formula is checked, as in Spin.
    pub counts_claim: bool,
    /// A `hidden` variable never tells states apart, even if its value matters later.
    pub trusts_hidden: bool,
}

/// Reads the model in `file`, whose name is the path that `#include` starts from. Also gives the
/// warnings about it.
pub fn load(
    sources: &mut Sources,
    file: FileId,
    input: &Input,
) -> Result<(Program, Vec<Problem>), Problem> {
    stacker::grow(syntax::STACK_BYTES, || {
        let mut preprocessor = Preprocessor::new(sources, &input.include_folders);
        for setting in &input.defines {
            preprocessor.define(setting)?;
        }
        preprocessor.read(file, 0)?;
        if let Some(formula) = &input.formula {
            preprocessor.formula(FORMULA_NAME, formula)?;
        }
        let start = Span::new(file, 0, 0);
        let units = syntax::parse(&preprocessor.output, start)?;
        let mut warnings = preprocessor.warnings;
        let mut program = lower::lower(&units, start, &mut warnings)?;
        program.counts_claim = input.counts_claim;
        if input.trusts_hidden {
            warnings.extend(hidden::warnings(&program));
        } else {
            hidden::store_live(&mut program);
        }
        Ok((program, warnings))
    })
}
