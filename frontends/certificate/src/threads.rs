//! Shares out work among threads that have deep stacks.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::thread::{Builder, scope};

use lasso_engine::verdict::STACK_BYTES;

use crate::limits::Unwritten;

type Share<T> = Result<Vec<T>, Unwritten>;

/// Gives each worker a range of `0..count`, and joins what they return in that order.
pub fn in_shares<T: Send>(
    count: usize,
    workers: NonZeroUsize,
    work: &(dyn Fn(Range<usize>) -> Share<T> + Sync),
) -> Share<T> {
    let size = count.div_ceil(workers.get()).max(1);
    if size >= count {
        return work(0..count);
    }
    scope(|scope| {
        let start = |first: usize| {
            let share = move || work(first..count.min(first + size));
            let thread = Builder::new().stack_size(STACK_BYTES);
            thread.spawn_scoped(scope, share).map_err(|_| share)
        };
        let mut all = Vec::with_capacity(count);
        for started in Vec::from_iter((0..count).step_by(size).map(start)) {
            all.extend(match started {
                Ok(thread) => thread.join().expect("a panic ends the process")?,
                Err(share) => share()?,
            });
        }
        Ok(all)
    })
}
