//! The flags of a proof.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use lasso_driver::{OF_THE_USUAL_SEARCH, parse_time};

/// These are about a search, or about expressions that the modules lack.
const NOT_IN_A_PROOF: [&str; 11] = [
    "certify",
    "certificate",
    "invariant",
    "property",
    "postcondition",
    "tool",
    "parse_only",
    "translate",
    "coverage",
    "dump",
    "dump_trace",
];

#[derive(Args, Debug)]
#[command(next_help_heading = "Proofs")]
pub struct ProveFlags {
    /// Have Lean prove, for all constants, that this is inductive and implies the invariants
    #[arg(long, value_name = "INVARIANT", requires = "out", conflicts_with_all = NOT_IN_A_PROOF)]
    #[arg(conflicts_with_all = OF_THE_USUAL_SEARCH)]
    pub prove: Option<String>,
    /// The folder for the proof
    #[arg(long, value_name = "DIR", requires = "prove")]
    pub out: Option<PathBuf>,
    /// How long one tactic may take on one goal
    #[arg(long, value_name = "TIME", default_value = "20s", value_parser = parse_time)]
    #[arg(requires = "prove")]
    pub tactic_timeout: Duration,
    /// Do not look for a counterexample first
    #[arg(long, requires = "prove")]
    pub no_search: bool,
    /// Check that this holds initially and is kept by every step, for the configuration's constants
    #[arg(long, value_name = "INVARIANT", conflicts_with_all = NOT_IN_A_PROOF)]
    #[arg(conflicts_with_all = OF_THE_USUAL_SEARCH)]
    #[arg(conflicts_with_all = ["prove", "observe", "hunt", "search_order"])]
    pub inductive: Option<String>,
    /// Check only this many of its states; 0 lists them all [default: 20000, if they are too many]
    #[arg(long, value_name = "N", requires = "inductive")]
    pub samples: Option<u64>,
}
