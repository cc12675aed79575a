//! The flags that choose how a model's states are visited.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use clap::{Args, ValueEnum};
use lasso_engine::check::Order;

use crate::restart::carried;

/// The flags about the usual search of the states, which no other kind of check allows.
pub const OF_THE_USUAL_SEARCH: [&str; 9] = [
    "simulate",
    "replay",
    "processes",
    "hosts",
    "checkpoint_dir",
    "resume",
    "continues",
    "suggest_fairness",
    "dump_dot",
];

/// These need one search that ends.
const NOT_IN_A_HUNT: [&str; 3] = ["search_order", "certify", "certificate"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum SearchOrder {
    /// Breadth first, with a few deep probes once the search has grown large
    Auto,
    /// Breadth first only, so that a trace is always a shortest one
    Breadth,
    /// Depth first, on one thread
    Depth,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Strategy")]
pub struct StrategyFlags {
    /// In what order to search [default: auto]
    #[arg(long = "search", value_name = "ORDER", value_enum)]
    search_order: Option<SearchOrder>,
    /// Look for errors by many depth-first and random searches, until `--timeout`; proves nothing
    #[arg(long, conflicts_with_all = NOT_IN_A_HUNT)]
    #[arg(conflicts_with_all = OF_THE_USUAL_SEARCH)]
    pub hunt: bool,
}

impl StrategyFlags {
    pub fn order(&self) -> Order {
        match self.search_order {
            None | Some(SearchOrder::Auto) => Order::Probed,
            Some(SearchOrder::Breadth) => Order::Breadth,
            Some(SearchOrder::Depth) => Order::Depth,
        }
    }

    /// For a hunt: the seed that is given, or else a new one, which is the same at each call.
    pub fn hunt_seed(&self, given: Option<u64>) -> Option<u64> {
        static FRESH: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(()) >> 32);
        let seed = || carried().map(|it| it.seed).or(given).unwrap_or(*FRESH);
        self.hunt.then(seed)
    }
}
