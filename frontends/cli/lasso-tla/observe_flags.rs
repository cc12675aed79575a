//! The flags that compare what an observer sees of two specifications.

use std::path::PathBuf;

use clap::Args;

/// These search otherwise than by one whole graph.
const NOT_WITH_AN_OBSERVER: [&str; 7] = [
    "simulate",
    "replay",
    "processes",
    "hosts",
    "certify",
    "certificate",
    "prove",
];

#[derive(Args, Debug)]
#[command(next_help_heading = "Observation")]
#[command(group = clap::ArgGroup::new("matching").multiple(true).requires("observe"))]
pub struct ObserveFlags {
    /// Check that some other behavior always shows the same changes of this state function
    #[arg(long, value_name = "NAME", requires = "matching")]
    #[arg(conflicts_with_all = NOT_WITH_AN_OBSERVER)]
    pub observe: Option<String>,
    /// There must be such a behavior for each first value of this state function
    #[arg(long, value_name = "NAME", group = "matching")]
    pub secret: Option<String>,
    /// The specification of that behavior [default: SPEC.tla]
    #[arg(long, value_name = "OTHER.tla", group = "matching")]
    pub matched_by: Option<PathBuf>,
    /// Its configuration [default: OTHER.cfg, or with no OTHER.tla the same]
    #[arg(long, value_name = "FILE", group = "matching")]
    pub matched_config: Option<PathBuf>,
}
