//! Avoids evaluation. Formulas are split into small tasks, and each task's results are kept in a
//! decision tree over the parts of the state that it really read.

mod group;
mod split;
mod tree;

pub use group::{Group, Task};
pub use split::{Guard, Piece, Splitter};
