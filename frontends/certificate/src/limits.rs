//! Why no certificate is written.

use lasso_engine::base::budget::{Budget, Stop};

#[derive(Debug, thiserror::Error)]
pub enum Unwritten {
    #[error("a certificate would need more than {0} {1}")]
    TooLarge(usize, &'static str),
    #[error("{0}")]
    Stopped(Stop),
}

pub fn heed(budget: &Budget) -> Result<(), Unwritten> {
    (budget.cause_to_stop()).map_or(Ok(()), |cause| Err(Unwritten::Stopped(cause)))
}

/// A size, and what it counts.
#[derive(Clone, Copy)]
pub struct Limit(usize, &'static str);

// The checker has these three too.
pub const DEPTH: Limit = Limit(2_000, "levels of nesting");
pub const TREE_SIZE: Limit = Limit(4_000_000, "nodes in one formula or value");
pub const BRANCHES: Limit = Limit(100_000, "branches out of one automaton state");

pub const CASES: Limit = Limit(4_096, "cases");
pub const MOVES: Limit = Limit(20_000_000, "branches in one automaton");
pub const PRODUCT_NODES: Limit = Limit(1 << 30, "product states");

impl Limit {
    pub fn admit(self, size: usize) -> Result<(), Unwritten> {
        match size <= self.0 {
            true => Ok(()),
            false => Err(Unwritten::TooLarge(self.0, self.1)),
        }
    }
}
