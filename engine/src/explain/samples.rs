//! Finds the predicates that hold in no reachable state, looking at few states if there are none.

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use crate::base::words::Word;
use crate::graph::StateId;
use crate::verdict::space::Space;
use crate::verdict::{Task, Undecided};

/// Each round looks at this many times as many states as the one before, spread over all levels.
const ROUND_GROWTH: u32 = 16;
const FIRST_ROUND: u32 = 64;
/// A share of a round that is worth a worker of its own.
const SHARE: usize = 1 << 14;

/// Numbered predicates on states.
pub trait Probes: Sync {
    type Worker;

    fn count(&self) -> usize;

    fn worker(&self) -> Self::Worker;

    /// Sets the flag of each predicate that holds. Those that are set need not be evaluated.
    fn probe(&self, worker: &mut Self::Worker, state: &[Word], flags: &mut [bool]);
}

pub fn never_true(
    space: &Space,
    task: &Task,
    probes: &impl Probes,
) -> Result<Vec<usize>, Undecided> {
    let found: Vec<_> = (0..probes.count()).map(|_| AtomicBool::default()).collect();
    let flags = || Vec::from_iter(found.iter().map(|flag| flag.load(Ordering::Relaxed)));
    let look_at = |worker: &mut _, states: &mut dyn Iterator<Item = usize>| {
        let mut own = flags();
        for state in states {
            if own.iter().all(|&flag| flag) {
                break;
            }
            probes.probe(worker, space.state(StateId(state as u32)), &mut own);
        }
        for (shared, own) in found.iter().zip(own) {
            shared.fetch_or(own, Ordering::Relaxed);
        }
    };
    let count = space.state_count() as usize;
    let is_open = || flags().contains(&false);
    let mut stride = space.state_count() / FIRST_ROUND;
    let mut worker = None;
    while is_open() && stride >= ROUND_GROWTH {
        let worker = worker.get_or_insert_with(|| probes.worker());
        look_at(worker, &mut (0..count).step_by(stride as usize));
        stride /= ROUND_GROWTH;
    }
    if is_open() {
        task.in_pool(|| {
            let starts = (0..count).into_par_iter().step_by(SHARE);
            starts.for_each_init(
                || probes.worker(),
                |worker, start| look_at(worker, &mut (start..count.min(start + SHARE))),
            );
            Ok(())
        })?;
    }
    let flags = flags();
    Ok((0..flags.len()).filter(|&probe| !flags[probe]).collect())
}
