//! Finds out which is faster: evaluating a task element by element, or whole.

/// The two are compared after this many splits, in which time the caches of the elements fill.
const TRIAL: u64 = 1 << 11;
/// One evaluation in this many is whole during a trial.
const SAMPLING_PERIOD: u64 = 16;
const MAX_PAUSE: u64 = TRIAL << 6;

#[derive(Default)]
pub struct Race {
    turns: u64,
    split: Total,
    whole: Total,
    /// How many evaluations are to be whole before the next trial, and how many were last time.
    pause: u64,
    last_pause: u64,
}

#[derive(Default)]
struct Total {
    count: u64,
    work: u64,
}

impl Race {
    #[inline]
    pub fn is_split_next(&mut self) -> bool {
        if self.pause > 0 {
            self.pause -= 1;
            return false;
        }
        self.turns += 1;
        if self.turns.is_multiple_of(TRIAL) {
            let [split, whole] = [&mut self.split, &mut self.whole].map(std::mem::take);
            let has_lost = split.work * whole.count >= whole.work * split.count;
            self.last_pause = if has_lost {
                (2 * self.last_pause).clamp(TRIAL, MAX_PAUSE)
            } else {
                0
            };
            self.pause = self.last_pause;
        }
        !self.turns.is_multiple_of(SAMPLING_PERIOD)
    }

    /// An attempt that is not `done` has to be followed by a whole evaluation.
    pub fn add_split(&mut self, work: u64, is_done: bool) {
        self.split.count += u64::from(is_done);
        self.split.work += work;
    }

    pub fn add_whole(&mut self, work: u64) {
        if self.pause == 0 && self.turns.is_multiple_of(SAMPLING_PERIOD) {
            self.whole.count += 1;
            self.whole.work += work;
        }
    }
}
