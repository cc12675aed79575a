//! The command line.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Parser;
use lasso_driver::{ResultFlags, SearchFlags, StrategyFlags, TerminationFlags, parse_time};
use lasso_engine::search::simulate::Simulation;
use lasso_report::{Exit, TraceStyle};
use lasso_tla::{JavaOverrides, Modules};

use crate::observe_flags::ObserveFlags;
use crate::pluscal_flags::PlusCalFlags;
use crate::prove_flags::ProveFlags;
use crate::speed_flags::SpeedFlags;
use crate::symmetry::SymmetryFlag;
use crate::validate_flags::ValidateFlags;

/// Beside those that no language allows with it.
const NOT_IN_A_HUNT: [&str; 7] = [
    "coverage",
    "dump",
    "observe",
    "postcondition",
    "prove",
    "stop_after",
    "user_file",
];

/// These ask for another check.
const NOT_WITH_TERMINATES: [&str; 11] = [
    "validate",
    "inductive",
    "invariant",
    "property",
    "postcondition",
    "tool",
    "parse_only",
    "translate",
    "prove",
    "observe",
    "dump",
];

/// Checks a TLA+ specification or a PlusCal algorithm: deadlock, invariants, refinement, and
/// temporal properties under weak and strong fairness.
///
/// TLC's flags work too, such as `-config`, `-deadlock` and `-workers auto`.
#[derive(Parser, Debug)]
#[command(name = "lasso-tla", version, args_override_self = true)]
#[command(group = clap::ArgGroup::new("hunted").arg("hunt").conflicts_with_all(NOT_IN_A_HUNT))]
#[command(mut_arg("terminates", |flag| flag.conflicts_with_all(NOT_WITH_TERMINATES)))]
pub struct Flags {
    /// The root module
    #[arg(value_name = "SPEC.tla")]
    specification: PathBuf,
    /// The configuration [default: SPEC.cfg]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Another folder or jar to look for modules in; may be repeated
    #[arg(long, value_name = "DIR")]
    pub library: Vec<PathBuf>,
    /// Check the TLA+ definitions of operators that Java classes override in TLC
    #[arg(long)]
    ignore_java_overrides: bool,
    /// TLC's `-Dtlc2.overrides.TLCOverrides=`
    #[arg(long, value_name = "CLASSES", hide = true)]
    java_override_index: Option<String>,
    /// Do not report states that have no step
    #[arg(long)]
    pub no_deadlock: bool,
    /// Check the syntax of SPEC.tla, and nothing else
    #[arg(long)]
    pub parse_only: bool,
    /// Evaluate every action in every state; slower, for comparison
    #[arg(long)]
    pub no_cache: bool,
    #[command(flatten)]
    pub speed: SpeedFlags,
    /// Search one state of each set of symmetric ones [default: as the configuration says]
    #[arg(long, value_name = "HOW")]
    pub symmetry: Option<SymmetryFlag>,
    /// Give a constant this value, whatever the configuration says
    #[arg(long = "const", value_name = "NAME=VALUE")]
    pub constants: Vec<String>,
    /// Check this state predicate too
    #[arg(long, value_name = "EXPR")]
    pub invariant: Vec<String>,
    /// Check this temporal formula too
    #[arg(long, value_name = "EXPR")]
    pub property: Vec<String>,
    /// Check this after the search
    #[arg(long, value_name = "EXPR")]
    pub postcondition: Vec<String>,
    /// Set what `TLCGet("-DNAME")` reads
    #[arg(long = "define", value_name = "NAME=VALUE")]
    definitions: Vec<String>,
    /// End the search after this long, with nothing decided but the postconditions
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub stop_after: Option<Duration>,
    /// Write what the specification prints to a file
    #[arg(long, value_name = "FILE")]
    pub user_file: Option<PathBuf>,
    /// Try random behaviors instead of searching all of them
    #[arg(long)]
    pub simulate: bool,
    /// How many behaviors to simulate [default: until one fails]
    #[arg(long, value_name = "N", requires = "simulate")]
    behaviors: Option<u64>,
    /// Write each simulated behavior as a module, to PREFIX_0_0, PREFIX_0_1 and so on
    #[arg(long, value_name = "PREFIX", requires = "behaviors")]
    pub behavior_files: Option<PathBuf>,
    /// Only `TLCGet("config")` tells TLC's `-generate` from its `-simulate`.
    #[arg(long, hide = true, requires = "simulate")]
    pub generate: bool,
    /// The most states in a simulated behavior
    #[arg(long, value_name = "N", default_value_t = 100)]
    depth: u32,
    /// The seed of a simulation, a hunt, samples and random operators [default: 0, new for a hunt]
    #[arg(long, value_name = "N")]
    seed: Option<i128>,
    /// Count the steps of each action, and name those never taken
    #[arg(long)]
    pub coverage: bool,
    /// In a trace, show only the variables that changed
    #[arg(long)]
    diff_trace: bool,
    /// Write every state to a file
    #[arg(long, value_name = "FILE", conflicts_with = "simulate")]
    pub dump: Option<PathBuf>,
    /// Write the counterexample to a file, in TLC's JSON
    #[arg(long, value_name = "FILE")]
    pub dump_trace: Option<PathBuf>,
    /// Speak TLC's message protocol, for editors
    #[arg(long, conflicts_with_all = ["json", "suggest_fairness", "fold_trace"])]
    pub tool: bool,
    /// Put the specification in a certificate only if it has at most this many states
    #[arg(
        long,
        value_name = "N",
        default_value_t = 250_000,
        help_heading = "Certificates"
    )]
    #[arg(requires = "CertificateFlags")]
    pub evaluate_states: u32,
    #[command(flatten)]
    pub pluscal: PlusCalFlags,
    #[command(flatten)]
    pub proof: ProveFlags,
    #[command(flatten)]
    pub termination: TerminationFlags,
    #[command(flatten)]
    pub observer: ObserveFlags,
    #[command(flatten)]
    pub logs: ValidateFlags,
    #[command(flatten)]
    pub strategy: StrategyFlags,
    #[command(flatten)]
    pub search: SearchFlags,
    #[command(flatten)]
    pub results: ResultFlags,
}

impl Flags {
    pub fn java_overrides(&self) -> JavaOverrides {
        JavaOverrides {
            are_ignored: self.ignore_java_overrides,
            index_classes: self.java_override_index.clone(),
        }
    }

    /// A certificate and a proof are about every state, and a hunt visits too few for it to pay.
    pub fn symmetry(&self) -> Option<SymmetryFlag> {
        let is_induction = self.proof.prove.is_some() || self.proof.inductive.is_some();
        let needs_all = self.results.certificates.is_wanted() || is_induction;
        (needs_all || self.strategy.hunt)
            .then_some(SymmetryFlag::Off)
            .or(self.symmetry)
    }

    /// For reading the specification again, with its constants left open.
    pub fn modules(&self) -> Result<Modules, Exit> {
        Ok(Modules {
            root: self.specification(),
            libraries: self.library.clone(),
            java_overrides: self.java_overrides(),
            pluscal: self.pluscal.settings()?,
        })
    }

    pub fn seed(&self) -> u64 {
        let given = self.seed.map(|seed| seed as u64);
        self.strategy.hunt_seed(given).or(given).unwrap_or(0)
    }

    pub fn system_properties(&self) -> BTreeMap<String, String> {
        let entry = |definition: &String| {
            let (name, value) = definition.split_once('=').unwrap_or((definition, ""));
            (name.to_owned(), value.to_owned())
        };
        self.definitions.iter().map(entry).collect()
    }

    /// The files to be written, apart from those that both checkers have flags for.
    pub fn outputs(&self) -> Vec<&Path> {
        let outputs = [&self.dump, &self.dump_trace, &self.user_file].into_iter();
        outputs.filter_map(|path| path.as_deref()).collect()
    }

    pub fn trace_style(&self) -> TraceStyle {
        match (self.diff_trace, self.tool) {
            (true, _) => TraceStyle::Variables,
            (false, true) => TraceStyle::Full,
            (false, false) => self.results.trace_style(),
        }
    }

    pub fn simulation(&self) -> Option<Simulation> {
        let walks = self.behaviors.unwrap_or(u64::MAX);
        self.simulate.then_some(Simulation {
            walks,
            depth: self.depth,
            seed: self.seed(),
        })
    }

    pub fn specification(&self) -> PathBuf {
        with_default_extension(self.specification.clone(), "tla")
    }

    /// As with TLC, a configuration that is not in the working folder may lie beside the module.
    pub fn config(&self) -> Option<PathBuf> {
        let config = with_default_extension(self.config.clone()?, "cfg");
        let beside = self.specification().with_file_name(&config);
        Some(if !config.exists() && beside.exists() {
            beside
        } else {
            config
        })
    }
}

fn with_default_extension(path: PathBuf, extension: &str) -> PathBuf {
    if path.extension().is_some() {
        path
    } else {
        path.with_extension(extension)
    }
}
