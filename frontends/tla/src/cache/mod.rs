//! Avoids evaluation. Formulas are split into small tasks, and each task's results are kept in a
//! decision tree over the parts of the state that it really read. Where a task reads too much
//! for that, the expressions inside it are cached in the same way.

mod account;
mod choice;
mod group;
mod keyed;
mod sites;
mod split;
mod task;
mod tree;

pub use account::LOOKUP_COST;
pub use group::Group;
pub use sites::Sites;
use split::{Assigned, Guard, is_single};
pub use split::{Piece, Splitter};
pub use task::{Task, nest};
