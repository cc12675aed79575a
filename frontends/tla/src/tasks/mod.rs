//! Avoids evaluation. Formulas are split into small tasks, and each task's results are cached.
//! Where a task reads too much for that, the expressions inside it are cached instead.

mod group;
mod predicate;
mod split;
mod task;
mod tier;

pub use group::{Batch, BatchOutput, Group, TaskOutput, Wanted, Workspace};
pub use predicate::split_predicate;
pub use split::Splitter;
pub use task::{Piece, Task, nest};
