//! Shares out work that lasts only microseconds among the threads of the current pool.
//!
//! Waking a thread can take as long as a narrow level does, and rayon lets its threads sleep
//! almost at once. So here they stay awake for a while, both when they wait for each other and
//! after the work is done.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// How long a thread with nothing to do stays awake.
const SPIN_TIME: Duration = Duration::from_micros(500);

/// Calls `work` with each item and its index: on all threads if that is worthwhile.
#[inline]
pub fn for_each_if<T: Send>(
    is_worthwhile: bool,
    items: impl IntoIterator<Item = T>,
    work: impl Fn(usize, T) + Sync,
) {
    if is_worthwhile && rayon::current_num_threads() > 1 {
        return for_each(items, &work);
    }
    for (index, item) in items.into_iter().enumerate() {
        work(index, item);
    }
}

/// Each thread starts at a place of its own, so from call to call it mostly gets the same items,
/// which are still in its cache.
fn for_each<T: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(usize, T) + Sync) {
    let slots = Vec::from_iter(items.into_iter().map(|item| Mutex::new(Some(item))));
    let threads = rayon::current_num_threads();
    let helpers = threads.min(slots.len()).saturating_sub(1);
    let [untaken, unfinished] = [slots.len(); 2].map(AtomicUsize::new);
    let take_part = || {
        let first = rayon::current_thread_index().unwrap_or(0) * slots.len() / threads;
        let mut finished = 0;
        for index in (first..slots.len()).chain(0..first) {
            if untaken.load(Ordering::Relaxed) == 0 {
                break;
            }
            let slot = &slots[index];
            let item = slot.lock().unwrap_or_else(PoisonError::into_inner).take();
            if let Some(item) = item {
                untaken.fetch_sub(1, Ordering::Relaxed);
                work(index, item);
                finished += 1;
            }
        }
        unfinished.fetch_sub(finished, Ordering::Relaxed);
    };
    rayon::in_place_scope(|scope| {
        (0..helpers).for_each(|_| scope.spawn(|_| take_part()));
        take_part();
        let is_done = || unfinished.load(Ordering::Relaxed) == 0;
        spin_until(Instant::now() + SPIN_TIME, is_done);
    });
    let (caller, deadline) = (rayon::current_thread_index(), Instant::now() + SPIN_TIME);
    for _ in 0..helpers {
        rayon::spawn(move || {
            if rayon::current_thread_index() != caller {
                spin_until(deadline, || rayon::yield_now() != Some(rayon::Yield::Idle));
            }
        });
    }
}

pub fn spin_until(deadline: Instant, mut is_over: impl FnMut() -> bool) {
    while Instant::now() < deadline && !is_over() {
        std::thread::yield_now();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_item_is_worked_on_once() {
        for threads in [1, 2, 5] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            pool.unwrap().install(|| {
                for count in 0..40 {
                    let mut items = vec![0; count];
                    for_each(&mut items, |index, item| *item += index + 1);
                    assert_eq!(items, Vec::from_iter(1..=count));
                }
            });
        }
    }
}
