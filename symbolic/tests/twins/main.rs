//! Compares the symbolic methods with plain ones, on small random systems.
//!
//! `LASSO_CASES=10000 cargo test -p lasso-symbolic` tries more than the usual few.

mod ctl;
mod explicit;
mod hyper;
mod random;

use std::sync::Arc;

use lasso_engine::base::budget::{Allowance, Budget};
use lasso_engine::base::progress::Progress;
use lasso_symbolic::Limits;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("LASSO_CASES").map_or(250, |it| it.parse().unwrap())
}

/// With little memory, the tables are quick to set up.
fn limits() -> Limits {
    let budget = Budget::new(Allowance {
        memory: Some(16 << 20),
        ..Allowance::default()
    });
    Limits::new(Arc::new(Progress::within(Arc::new(budget))))
}
