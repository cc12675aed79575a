//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use lasso_driver::{CertificateFlags, PlanFlags};

/// Decides, translates and model-checks LTL formulas.
///
/// Formulas may be spelt as in Spot, in Spin or in textbooks: `G(a -> F b)`, `[](a -> <>b)` or
/// `□(a → ◇b)`. The exit code is 0 whenever there is an answer, whether yes or no.
#[derive(Parser)]
#[command(name = "lasso-ltl", version)]
pub struct Flags {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Say whether some word satisfies a formula, and show one
    Sat { formula: String },
    /// Say whether every word satisfies a formula, or show one that does not
    Valid { formula: String },
    /// Say whether two formulas are equivalent, or show a word on which they differ
    Equiv { first: String, second: String },
    /// Print an automaton that accepts the words of a formula
    Translate {
        formula: String,
        #[arg(long, value_enum, default_value_t = Format::Hoa)]
        format: Format,
    },
    /// Print 1 for each formula that holds of a transition system, and 0 for each that does not
    Check(Check),
    /// Have Lean check a certificate that one of Lasso's programs has written
    Certify { certificate: PathBuf },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// A generalised Büchi automaton in the Hanoi Omega-Automata format
    Hoa,
    /// The same automaton for Graphviz
    Dot,
    /// A Promela never claim
    Never,
}

#[derive(Args)]
pub struct Check {
    /// The transition system
    pub system: PathBuf,
    /// The formulas to check
    pub formulas: PathBuf,
    /// Before each answer, show the parsed formula, automata, product and counterexample
    #[arg(short, long)]
    pub details: bool,
    /// Write to this file instead of standard output
    #[arg(short, long)]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub plan: PlanFlags,
    #[command(flatten)]
    pub certificates: CertificateFlags,
}
