//! From formulas to transition-based generalised Büchi automata, whole or on demand.

mod alternating;
mod degeneralise;
mod letter_sets;
mod moves;
mod obligations;
mod on_demand;
mod prune;
mod safra;
mod satisfy;
mod simulation;
mod tgba;
mod translate;

pub use letter_sets::Cube;
pub(crate) use on_demand::OnDemand;
pub use safra::{SafraTree, StateSet};
pub use satisfy::{Word, satisfying_word};
pub use tgba::{Automaton, Transition};
pub use translate::{translate, translate_to_buchi};
