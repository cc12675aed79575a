//! Decides temporal properties on a state graph, under an assumption such as fairness.
//!
//! A [`Plan`] turns each negated property into checks. A check looks for a reachable cycle that
//! meets a fairness condition, in the graph itself or in its product with an automaton.

mod behaviours;
mod conditions;
mod decide;
mod explain;
mod letters;
mod limits;
mod plan;
mod product;
mod route;
mod spread;
mod steps;
mod table;

pub(crate) use behaviours::{has_behaviour, on_fair_cycles};
pub use decide::{Decision, Sizes};
pub use limits::{Limit, TooLarge};
pub use plan::Plan;
pub use route::Route;
pub(crate) use spread::{Link, Share, SharedLasso};
