//! The flags of a search.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args, Command, Parser, value_parser};
use clap_complete::Shell;
use lasso_engine::base::progress::Progress;
use lasso_engine::liveness::Route;

use crate::checkpoints::CheckpointFlags;
use crate::hosts::HostFlags;
use crate::limits::LimitFlags;
use crate::output::note_written;
use crate::{Exit, print_line};

const MAX_WORKERS: usize = 1024;

#[derive(Args, Clone, Debug)]
pub struct PlanFlags {
    /// How to decide temporal properties; all but the default exist to check it
    #[arg(long, default_value = Route::default().name(), value_parser = route_parser())]
    pub route: Route,
    /// Show on standard error what was hoisted, what went to the automaton, and the sizes
    #[arg(long)]
    pub explain_plan: bool,
}

#[derive(Args, Clone, Debug)]
pub struct SearchFlags {
    /// How many threads to search with; `auto` is one for each core
    #[arg(long, value_name = "N", default_value = "auto", value_parser = parse_workers)]
    workers: Workers,
    #[command(flatten)]
    pub plan: PlanFlags,
    #[command(flatten)]
    pub(crate) limits: LimitFlags,
    #[command(flatten)]
    pub checkpoints: CheckpointFlags,
    #[command(flatten)]
    pub(crate) hosts: HostFlags,
}

#[derive(Clone, Copy, Debug)]
enum Workers {
    Auto,
    Exactly(NonZeroUsize),
}

impl SearchFlags {
    pub fn workers(&self) -> NonZeroUsize {
        if let Workers::Exactly(count) = self.workers {
            return count;
        }
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        NonZeroUsize::new(cores / self.hosts.local_processes()).unwrap_or(NonZeroUsize::MIN)
    }

    /// Finds an unfit scratch folder before any work is done.
    pub fn check_scratch(&self) -> Result<(), Exit> {
        self.limits.check_scratch()
    }

    /// For one search. The first call starts the clock.
    pub fn progress(&self) -> Progress {
        self.limits.progress(self.hosts.local_processes())
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Results")]
pub struct ResultFlags {
    /// After a violation, go on to check everything else
    #[arg(long = "continue")]
    pub continues: bool,
    /// Say what fairness a violated property needs, and what one that holds can do without
    #[arg(long, conflicts_with = "simulate")]
    pub suggest_fairness: bool,
    /// Fail if there is a warning, such as that a property holds vacuously
    #[arg(long)]
    pub deny_warnings: bool,
    /// Do not look for vacuous passes
    #[arg(long, conflicts_with = "deny_warnings")]
    pub no_warnings: bool,
    /// Show every variable in every state of a trace, even on a terminal
    #[arg(long)]
    pub full_trace: bool,
    /// Show only what each step changes, as on a terminal
    #[arg(long, conflicts_with = "full_trace")]
    pub fold_trace: bool,
    /// Print the results as JSON, and the usual text on standard error
    #[arg(long)]
    pub json: bool,
    /// Write a page that steps through the counterexamples
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write the first counterexample, in ITF
    #[arg(long, value_name = "FILE")]
    pub trace_out: Option<PathBuf>,
    /// Check this saved trace against the model, and nothing else
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["simulate", "suggest_fairness", "continues", "dump_dot"])]
    pub replay: Option<PathBuf>,
    /// Write the state graph, for Graphviz
    #[arg(long, value_name = "FILE", conflicts_with = "simulate")]
    pub dump_dot: Option<PathBuf>,
}

fn route_parser() -> impl TypedValueParser<Value = Route> {
    let by_name = |name: String| Route::ALL.into_iter().find(|route| route.name() == name);
    PossibleValuesParser::new(Route::ALL.map(Route::name))
        .map(move |name| by_name(name).unwrap_or_default())
}

fn parse_workers(text: &str) -> Result<Workers, String> {
    if text.eq_ignore_ascii_case("auto") {
        return Ok(Workers::Auto);
    }
    let count = text
        .parse::<NonZeroUsize>()
        .ok()
        .filter(|count| count.get() <= MAX_WORKERS);
    count
        .map(Workers::Exactly)
        .ok_or_else(|| format!("expected `auto` or a number from 1 to {MAX_WORKERS}"))
}

/// The flags, or the exit after help, the version, completions or a usage error has been printed.
pub fn parse_flags<T: Parser>(words: impl IntoIterator<Item = OsString>) -> Result<T, Exit> {
    let words = Vec::from_iter(words);
    let completions = Arg::new("completions")
        .long("completions")
        .value_name("SHELL")
        .value_parser(value_parser!(Shell))
        .help_heading(None)
        .help("Print a script that completes this command's flags");
    let mut command = T::command().arg(&completions);
    let name = command.get_name().to_owned();
    let is_that_flag = |word: &OsString| word.to_string_lossy().starts_with("--completions");
    if !words.iter().any(is_that_flag) {
        let matches = command.try_get_matches_from_mut(words).map_err(refuse)?;
        return T::from_arg_matches(&matches).map_err(refuse);
    }
    // It stands alone, without the model or the subcommand that is otherwise required.
    let alone = Command::new("lasso").arg(completions);
    let matches = alone.try_get_matches_from(words).map_err(refuse)?;
    if let Some(&shell) = matches.get_one::<Shell>("completions") {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut command, name, &mut script);
        print_line(String::from_utf8_lossy(&script).trim_end());
    }
    Err(Exit::Success)
}

fn refuse(error: clap::Error) -> Exit {
    note_written(error.print());
    if error.use_stderr() {
        Exit::Other
    } else {
        Exit::Success
    }
}
