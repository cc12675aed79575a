//! Finds a cycle whose marks meet a condition, or shows that there is none.

mod components;
mod condition;
mod elimination;
mod fair_cycle;
mod marks;
mod ndfs;
mod peel;
mod roster;
mod spread;
mod sweep;

pub(crate) use components::Splitter;
pub(crate) use condition::{Condition, Gate};
pub(crate) use elimination::Elimination;
pub(crate) use fair_cycle::{Accepting, fair_cores, find_accepting};
pub(crate) use marks::{
    MarkedEdge, MarkedGraph, Rows, StoredGraph, add_marks, has_mark, set_mark, share_a_mark,
};
pub(crate) use ndfs::nested_search;
pub(crate) use spread::{Outbox, Spread};
