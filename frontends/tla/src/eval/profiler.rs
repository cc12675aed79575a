//! Times evaluations, for `--profile`. A definition goes by its number, and whatever else is timed
//! has a number after those.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::Evaluation;
use crate::code::DefinitionId;

#[derive(Clone, Copy, Debug, Default)]
pub struct Times {
    /// A recursion counts once.
    pub total: Duration,
    /// Without what is timed within it.
    pub own: Duration,
    pub evaluations: u64,
}

/// Those of all the workers that have ended.
pub type SharedTimes = Arc<Mutex<Vec<Times>>>;

pub struct Profiler {
    shared: SharedTimes,
    /// Each with how many of its evaluations are under way.
    times: Vec<(Times, u32)>,
    /// When each of those began, and how much time has been counted within it.
    open: Vec<(Instant, Duration)>,
}

impl Profiler {
    pub fn new(shared: SharedTimes) -> Self {
        let (times, open) = Default::default();
        Self {
            shared,
            times,
            open,
        }
    }

    pub fn enter(&mut self, number: usize) {
        self.times
            .resize(self.times.len().max(number + 1), Default::default());
        self.times[number].1 += 1;
        self.open.push((Instant::now(), Duration::ZERO));
    }

    pub fn leave(&mut self, number: usize) {
        let (start, within) = self.open.pop().expect("it has been entered");
        let (elapsed, (times, under_way)) = (start.elapsed(), &mut self.times[number]);
        *under_way -= 1;
        times.evaluations += 1;
        times.own += elapsed.saturating_sub(within);
        if *under_way == 0 {
            times.total += elapsed;
        }
        if let Some((_, within)) = self.open.last_mut() {
            *within += elapsed;
        }
    }
}

impl Drop for Profiler {
    fn drop(&mut self) {
        let mut shared = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        let length = shared.len().max(self.times.len());
        shared.resize(length, Times::default());
        for (sum, (times, _)) in shared.iter_mut().zip(&self.times) {
            sum.total += times.total;
            sum.own += times.own;
            sum.evaluations += times.evaluations;
        }
    }
}

impl Evaluation<'_> {
    /// Counts the time of `work` as that of a definition, if there is a profile.
    #[inline(always)]
    pub(super) fn timed<T>(
        &mut self,
        definition: Option<DefinitionId>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if let (Some(profiler), Some(id)) = (&mut self.profiler, definition) {
            profiler.enter(id.0 as usize);
        }
        let result = work(self);
        if let (Some(profiler), Some(id)) = (&mut self.profiler, definition) {
            profiler.leave(id.0 as usize);
        }
        result
    }
}
