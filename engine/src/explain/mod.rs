//! What a verdict means: why a lasso is one, whether a pass is vacuous, and what fairness it takes.
//!
//! Nothing here changes a verdict. Each answer is about formulas, atoms and positions, which a
//! front end puts into the user's words.

mod blame;
mod conditions;
mod dead_ends;
mod needs;
mod premises;
mod samples;

pub use blame::{Blame, When, blame};
pub use conditions::{Actor, Condition, Standing, Strength, conditions_in};
pub use dead_ends::{DeadEnds, Unfair, unfair_part};
pub use needs::{Family, Spare, Suggestion, spare_fairness, suggest_fairness, weakest_fairness};
pub use premises::{has_only_initial_premises, idle_premises};
pub use samples::{Probes, never_true};
