//! The command line.

use std::path::PathBuf;

use clap::Parser;
use lasso_driver::{ResultFlags, SearchFlags, StrategyFlags, TerminationFlags};
use lasso_promela::{Fairness, Goal, Input, Question, Reduction};

use crate::fairness::Fair;

/// These ask for another check.
const NOT_WITH_TERMINATES: [&str; 6] = [
    "safety",
    "ltl",
    "formula",
    "never",
    "accept",
    "non_progress",
];

/// Verifies a Promela model.
///
/// With no flag that picks a property, it checks assertions, end states, every `ltl` block and
/// never claim, and the `accept` and `progress` labels if there are any.
#[derive(Parser)]
#[command(name = "lasso-pml", version)]
#[command(group = clap::ArgGroup::new("random").args(["simulate", "hunt"]))]
#[command(mut_arg("terminates", |flag| flag.conflicts_with_all(NOT_WITH_TERMINATES)))]
pub struct Flags {
    pub model: PathBuf,

    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,

    /// Also look here for included files
    #[arg(short = 'I', value_name = "DIR")]
    include_folders: Vec<PathBuf>,

    /// Check assertions and end states
    #[arg(long, help_heading = "Properties")]
    pub safety: bool,

    /// Check this ltl block or named never claim
    #[arg(long, value_name = "NAME", help_heading = "Properties")]
    pub ltl: Vec<String>,

    /// Check this formula, written as in an ltl block
    #[arg(
        long,
        value_name = "LTL",
        allow_hyphen_values = true,
        help_heading = "Properties"
    )]
    pub formula: Option<String>,

    /// Check the never claims
    #[arg(long, help_heading = "Properties")]
    pub never: bool,

    /// Look for a run that passes an accept label for ever
    #[arg(long, help_heading = "Properties")]
    pub accept: bool,

    /// Look for an endless run that stops passing progress labels
    #[arg(long, help_heading = "Properties")]
    pub non_progress: bool,

    /// Consider only the runs that are fair to each process, or to those with these pids
    ///
    /// `weak`: a process that can always move does move. `strong`: a process that can move again
    /// and again does move. May be repeated, as in `--fair weak --fair strong:1,2`.
    #[arg(long, value_name = "weak|strong[:PIDS]", help_heading = "Properties")]
    pub fair: Vec<Fair>,

    /// Ignore the assertions of processes
    #[arg(long, help_heading = "Properties")]
    no_assert: bool,

    /// Ignore invalid end states
    #[arg(long, help_heading = "Properties")]
    no_deadlock: bool,

    /// Count the claim or formula in `_nr_pr`, as Spin does
    #[arg(long, help_heading = "Properties")]
    count_claim: bool,

    /// Leave every hidden variable out of the state, as Spin does, even if that may miss runs
    #[arg(long, help_heading = "Search")]
    trust_hidden: bool,

    /// Store every state, as Spin does with all its optimisations off
    #[arg(long, help_heading = "Search")]
    no_reduce: bool,

    #[command(flatten, next_help_heading = "Search")]
    pub search: SearchFlags,
    #[command(flatten)]
    pub strategy: StrategyFlags,

    #[command(flatten)]
    pub results: ResultFlags,

    #[command(flatten)]
    pub termination: TerminationFlags,

    /// Show one random run, and verify nothing
    #[arg(
        long,
        help_heading = "Simulation",
        conflicts_with_all = ["ltl", "formula", "never", "accept", "non_progress", "fair"],
        conflicts_with_all = ["html", "trace_out"]
    )]
    pub simulate: bool,

    /// Seed of the random run or the hunt [default: a new one, which is printed]
    #[arg(
        long,
        value_name = "N",
        requires = "random",
        help_heading = "Simulation"
    )]
    pub seed: Option<u64>,

    /// Stop the random run after this many steps
    #[arg(
        long,
        value_name = "N",
        default_value_t = 10_000,
        requires = "simulate",
        help_heading = "Simulation"
    )]
    pub depth: usize,
}

impl Flags {
    pub fn input(&self) -> Input {
        Input {
            defines: self.defines.clone(),
            include_folders: self.include_folders.clone(),
            formula: self.formula.clone(),
            counts_claim: self.count_claim,
            // `--no-reduce` promises Spin's counts. A simulation misses nothing more for it.
            trusts_hidden: (self.trust_hidden || self.no_reduce) && !self.simulate,
        }
    }

    pub fn question(&self, goal: Goal) -> Question {
        Question {
            goal,
            checks_assertions: !self.no_assert,
            checks_end_states: goal == Goal::Safety && !self.no_deadlock,
            // This only has the moves shown. The assumption is made for each process by itself.
            fairness: (!self.fair.is_empty()).then_some(Fairness::Weak),
            reduction: if self.no_reduce || self.simulate || self.results.certificates.is_wanted() {
                Reduction::None
            } else if self.strategy.hunt && matches!(goal, Goal::Never(_)) {
                // A hunt cannot search again if a reduction proves unjustified.
                Reduction::Variables
            } else if self.strategy.hunt {
                Reduction::Local
            } else {
                Reduction::Full
            },
        }
    }

    /// Whether no flag picks a property.
    pub fn checks_everything(&self) -> bool {
        let picks = [self.safety, self.never, self.accept, self.non_progress];
        !picks.contains(&true) && self.ltl.is_empty() && self.formula.is_none()
    }
}
