//! The command line.

use std::path::PathBuf;

use clap::Parser;
use lasso_cli::SearchFlags;

/// Checks a TLA+ specification: deadlock, invariants, refinement, and temporal properties under
/// weak and strong fairness.
#[derive(Parser, Debug)]
#[command(name = "lasso-tla", version, args_override_self = true)]
pub struct Flags {
    /// The root module
    #[arg(value_name = "SPEC.tla")]
    specification: PathBuf,
    /// The configuration [default: SPEC.cfg]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Another folder to look for modules in; may be repeated
    #[arg(long, value_name = "DIR")]
    pub library: Vec<PathBuf>,
    /// Do not report states that have no step
    #[arg(long)]
    pub no_deadlock: bool,
    /// Check the syntax of SPEC.tla, and nothing else
    #[arg(long)]
    pub parse_only: bool,
    /// Evaluate every action in every state; slower, for comparison
    #[arg(long)]
    pub no_cache: bool,
    /// The seed of random operators
    #[arg(
        long,
        value_name = "N",
        default_value_t = 0,
        allow_negative_numbers = true
    )]
    pub seed: i64,
    #[command(flatten)]
    pub search: SearchFlags,
}

impl Flags {
    pub fn specification(&self) -> PathBuf {
        with_default_extension(self.specification.clone(), "tla")
    }

    /// As with TLC, a configuration that is not in the working folder may lie beside the module.
    pub fn config(&self) -> PathBuf {
        let specification = self.specification();
        let Some(config) = self.config.clone() else {
            return specification.with_extension("cfg");
        };
        let config = with_default_extension(config, "cfg");
        let beside = specification.with_file_name(&config);
        if !config.exists() && beside.exists() {
            beside
        } else {
            config
        }
    }
}

fn with_default_extension(path: PathBuf, extension: &str) -> PathBuf {
    if path.extension().is_some() {
        path
    } else {
        path.with_extension(extension)
    }
}
