//! The command line, which includes HyperLasso's.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{Arg, ArgGroup, Args, CommandFactory, Parser};
use lasso_driver::{ResultFlags, SearchFlags};

/// The shared flags that concern a search state by state.
const EXPLICIT: &str = "simulate route explain_plan store scratch checkpoint_dir checkpoint_every \
                        resume processes hosts rank peer_timeout suggest_fairness dump_dot \
                        certificate certify";

/// Checks the specifications of an SMV model, or with `-F` a HyperLTL formula.
#[derive(Parser)]
#[command(name = "lasso-smv", version, mut_args = hide_if_explicit)]
#[command(group = ArgGroup::new("models").args(["model", "inputs"]).required(true))]
pub struct Flags {
    #[arg(value_name = "MODEL.smv")]
    model: Option<PathBuf>,

    /// The model of the next quantifier; a single one serves them all
    #[arg(short, long = "input", value_name = "MODEL.smv", requires = "formula")]
    inputs: Vec<PathBuf>,

    /// Check this HyperLTL formula
    #[arg(short = 'F', long, value_name = "FORMULA.hp")]
    pub formula: Option<PathBuf>,

    /// Write each trace `A` of a counterexample or a witness to `A.witness`, as NuSMV prints one
    #[arg(short, long, requires = "formula")]
    pub witness: bool,

    #[arg(long)]
    simulate: bool,

    #[command(flatten)]
    pub search: SearchFlags,

    #[command(flatten)]
    pub results: ResultFlags,

    #[command(flatten)]
    ignored: HyperLassoFlags,
}

/// The answer is complete, whatever these say.
#[derive(Args)]
#[command(next_help_heading = "Flags of HyperLasso that have no effect")]
struct HyperLassoFlags {
    /// How often to unroll a model
    #[arg(short, long, value_name = "N")]
    k: Vec<u32>,
    /// The greatest bound
    #[arg(short, long, value_name = "N")]
    bmc: Option<u32>,
    /// What checks a candidate
    #[arg(long, value_name = "TOOL")]
    complete: Option<String>,
    /// The SMT solver
    #[arg(short, long, value_name = "SOLVER")]
    smtsolver: Option<String>,
    /// Shorten names
    #[arg(short, long, value_name = "BOOL", num_args = 0..=1, require_equals = true)]
    minimize: Option<Option<String>>,
    /// Remove temporary files
    #[arg(short, long, value_name = "BOOL", num_args = 0..=1, require_equals = true)]
    removetemps: Option<Option<String>>,
    /// Say what is being done
    #[arg(short, long, value_name = "BOOL", num_args = 0..=1, require_equals = true)]
    debug: Option<Option<String>>,
}

impl Flags {
    pub fn models(&self) -> impl Iterator<Item = &PathBuf> {
        self.model.iter().chain(&self.inputs)
    }
}

fn is_explicit(flag: &Arg) -> bool {
    EXPLICIT.split(' ').any(|it| flag.get_id() == it)
}

fn hide_if_explicit(flag: Arg) -> Arg {
    let is_hidden = flag.is_hide_set() || is_explicit(&flag);
    flag.hide(is_hidden)
}

/// What else is wrong with the words is left to their parsing.
pub fn refuse_explicit_flags(words: &[OsString]) -> Result<(), String> {
    let command = Flags::command();
    let Ok(matches) = command.clone().try_get_matches_from(words) else {
        return Ok(());
    };
    let is_given = |id: &str| matches.value_source(id) == Some(ValueSource::CommandLine);
    let is_unfit = |flag: &&Arg| {
        let counts_states = flag.get_id() == "max_states" && is_given("formula");
        (is_explicit(flag) || counts_states) && is_given(flag.get_id().as_str())
    };
    command
        .get_arguments()
        .find(is_unfit)
        .map_or(Ok(()), |flag| {
            let name = flag.get_long().unwrap_or_default();
            Err(format!(
                "`--{name}` is for a search state by state, and this one is symbolic"
            ))
        })
}
