//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, value_parser};
use lasso_driver::{CertificateFlags, parse_time};

/// Proves that an integer transition system terminates, or that it does not.
///
/// It prints TERMINATES (exit code 0), UNKNOWN (1) or NONTERMINATES (3), and then the argument.
/// Bad input exits 2.
#[derive(Parser)]
#[command(name = "lasso-its", version)]
#[command(mut_arg("certificate", |flag| flag.help("Write the evidence for the answer")))]
pub struct Flags {
    /// The system, in the format of KoAT or in ARI
    pub file: PathBuf,
    /// Start at this location, whatever the file says
    #[arg(long, value_name = "LOCATION")]
    pub entry: Option<String>,
    /// Print only the answer
    #[arg(short, long)]
    pub quiet: bool,
    /// Answer YES, NO or MAYBE, as the Termination Competition asks
    #[arg(long)]
    pub competition: bool,
    /// Print the results as JSON, and the usual text on standard error
    #[arg(long)]
    pub json: bool,
    /// Give up after this long, in seconds or as in `2m`
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub timeout: Option<Duration>,
    /// Let each method do this many times its usual work
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = value_parser!(u32).range(1..=100_000))]
    pub effort: u32,
    #[command(flatten)]
    pub certificates: CertificateFlags,
    /// Write a proof of termination for CeTA, if CPF can express one
    #[arg(long, value_name = "FILE", help_heading = "Certificates")]
    pub cpf: Option<PathBuf>,
}
