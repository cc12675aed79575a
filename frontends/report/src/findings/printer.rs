//! How a language prints a counterexample, in the manner of the tool that its users know.

use lasso_engine::verdict::replay::Trace;

use super::counterexample::Counterexample;
use crate::language::Language;

/// The headline comes before these, and the explanation after.
pub trait TracePrinter: Language {
    /// A finite trace, which ends where the fault is.
    fn print_error_trace(&self, trace: &Trace, counterexample: &Counterexample);

    /// An infinite behaviour that violates a temporal property.
    fn print_lasso(&self, trace: &Trace, counterexample: &Counterexample);

    /// What stands in place of a trace when a search has no verdict.
    fn print_unfinished(&self) {}
}
