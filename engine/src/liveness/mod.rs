//! Decides temporal properties on a state graph, under an assumption such as fairness.
//!
//! A [`Plan`] turns each negated property into checks. A check looks for a reachable cycle that
//! meets a fairness condition, in the graph itself or in its product with an automaton.

mod behaviours;
pub(crate) mod conditions;
mod decide;
mod explain;
pub(crate) mod letters;
pub(crate) mod plan;
pub(crate) mod product;
pub(crate) mod quotient;
mod route;
pub(crate) mod schedule;
pub(crate) mod steps;
mod stretch;
pub(crate) mod table;

pub(crate) use behaviours::{has_behaviour, on_fair_cycles};
pub use decide::{Decision, Sizes};
pub use plan::Plan;
pub use quotient::quotient_copies;
pub use route::Route;
