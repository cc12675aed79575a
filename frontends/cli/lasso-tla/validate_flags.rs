//! The flags that check logs.

use std::path::PathBuf;

use clap::Args;
use lasso_driver::OF_THE_USUAL_SEARCH;

/// These are about a search of all behaviours.
const NOT_WITH_A_LOG: [&str; 16] = [
    "user_file",
    "search_order",
    "hunt",
    "certify",
    "certificate",
    "prove",
    "inductive",
    "observe",
    "postcondition",
    "tool",
    "parse_only",
    "translate",
    "coverage",
    "dump",
    "dump_trace",
    "stop_after",
];

#[derive(Args, Debug)]
#[command(next_help_heading = "Logs")]
pub struct ValidateFlags {
    /// Check that this log, in NDJSON or ITF, or each log in this folder, is a behavior
    #[arg(long, value_name = "LOG", conflicts_with_all = NOT_WITH_A_LOG)]
    #[arg(conflicts_with_all = OF_THE_USUAL_SEARCH)]
    pub validate: Option<PathBuf>,
    /// The most steps that a log may leave out before each line [default: 0]
    #[arg(long, value_name = "N", requires = "validate")]
    pub unlogged: Option<u32>,
    /// The only actions that it may leave out [default: any]
    #[arg(
        long,
        value_name = "NAMES",
        value_delimiter = ',',
        requires = "unlogged"
    )]
    pub unlogged_actions: Vec<String>,
}
