//! What a run has found, as the data that every format shows.

mod counterexample;
mod printer;

use indexmap::IndexMap;
use lasso_diagnostics::Sources;
use lasso_engine::base::progress::Counts;

pub use self::counterexample::{Counterexample, Frame};
pub use self::printer::TracePrinter;
use crate::explain::Advice;

#[derive(Default)]
pub struct Findings {
    pub tool: String,
    pub model: String,
    /// What the spans of the counterexamples point into.
    pub sources: Sources,
    pub verdicts: IndexMap<String, Finding>,
    pub searches: Vec<(String, Counts)>,
    /// How far the work went that was no exhaustive search, such as a hunt.
    pub notes: Vec<String>,
    /// The name and the text of each configuration.
    pub settings: Vec<(String, String)>,
    pub counterexamples: Vec<Counterexample>,
    pub advice: Vec<Advice>,
    pub certified: Vec<String>,
}

/// A row of the table of verdicts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    Holds,
    /// A warning says why that means little.
    HoldsVacuously,
    Violated,
    /// With the reason, once that is known.
    Undecided(Option<String>),
}

impl Finding {
    pub(crate) fn text(&self) -> String {
        match self {
            Self::Holds => "holds".to_owned(),
            Self::HoldsVacuously => "holds, but see the warning".to_owned(),
            Self::Violated => "violated".to_owned(),
            Self::Undecided(None) => "not decided".to_owned(),
            Self::Undecided(Some(reason)) => format!("not decided: {reason}"),
        }
    }
}
