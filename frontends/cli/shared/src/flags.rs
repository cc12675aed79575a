//! The flags of a search.

use std::ffi::OsString;
use std::num::NonZeroUsize;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser};
use lasso_engine::liveness::Route;

use crate::Exit;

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
    pub workers: NonZeroUsize,
    #[command(flatten)]
    pub plan: PlanFlags,
}

fn route_parser() -> impl TypedValueParser<Value = Route> {
    let by_name = |name: String| Route::ALL.into_iter().find(|route| route.name() == name);
    PossibleValuesParser::new(Route::ALL.map(Route::name))
        .map(move |name| by_name(name).unwrap_or_default())
}

fn parse_workers(text: &str) -> Result<NonZeroUsize, String> {
    if text.eq_ignore_ascii_case("auto") {
        return Ok(std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN));
    }
    let count = text
        .parse::<NonZeroUsize>()
        .ok()
        .filter(|count| count.get() <= MAX_WORKERS);
    count.ok_or_else(|| format!("expected `auto` or a number from 1 to {MAX_WORKERS}"))
}

/// The flags, or the exit after help, the version or a usage error has been printed.
pub fn parse_flags<T: Parser>(words: impl IntoIterator<Item = OsString>) -> Result<T, Exit> {
    T::try_parse_from(words).map_err(|error| {
        let _ = error.print();
        if error.use_stderr() {
            Exit::Other
        } else {
            Exit::Success
        }
    })
}
