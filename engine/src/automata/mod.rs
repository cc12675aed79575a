//! From formulas to transition-based generalised Büchi automata, whole or on demand.

mod alternating;
mod moves;
mod obligations;
mod on_demand;

pub(crate) use on_demand::OnDemand;
