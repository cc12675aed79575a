//! The flags that every model checker has.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use lasso_engine::liveness::Route;
use lasso_report::{ReportOptions, TraceStyle};

use crate::certifier::CertificateFlags;
use crate::checkpoints::CheckpointFlags;
use crate::hosts::HostFlags;
use crate::limits::LimitFlags;

const MAX_WORKERS: usize = 1024;

/// A certificate needs the whole graph, from one search in one process.
const WITHOUT_A_GRAPH: [&str; 6] = [
    "simulate",
    "replay",
    "processes",
    "hosts",
    "checkpoint_dir",
    "resume",
];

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
    /// How many threads to search with, at most one for each core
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
        let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        // Workers wait for each other at every batch, so one without a core holds all others up.
        if let Workers::Exactly(count) = self.workers {
            return count.min(cores);
        }
        NonZeroUsize::new(cores.get() / self.hosts.local_processes()).unwrap_or(NonZeroUsize::MIN)
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Results")]
#[command(mut_group("CertificateFlags", |flags| flags.conflicts_with_all(WITHOUT_A_GRAPH)))]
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
    #[command(flatten)]
    pub certificates: CertificateFlags,
}

impl ResultFlags {
    pub fn trace_style(&self) -> TraceStyle {
        if self.fold_trace || (!self.full_trace && io::stdout().is_terminal()) {
            TraceStyle::Folded
        } else {
            TraceStyle::Full
        }
    }

    pub(crate) fn report_options(&self) -> ReportOptions {
        ReportOptions {
            deny_warnings: self.deny_warnings,
            full_trace: self.full_trace,
            json: self.json,
            html: self.html.clone(),
            trace_out: self.trace_out.clone(),
            dump_dot: self.dump_dot.clone(),
            certificate: self.certificates.certificate.clone(),
        }
    }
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
