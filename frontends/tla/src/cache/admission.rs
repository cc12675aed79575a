//! Decides whether a cache is worth consulting and filling, by timing some of its misses.
//!
//! Insertion is paid for out of part of what hits have saved, and a small share of all other work.
//! So a cache that never hits costs only that share, and one that is slow to warm up still
//! gets there. No result depends on these decisions.

use std::time::Instant;

pub type Nanoseconds = i64;

/// Small in a debug build, so that the tests' little models reach the inner caches too.
const FIRST_CREDIT: Nanoseconds = if cfg!(debug_assertions) {
    20_000
} else {
    1_000_000
};
/// Savings from long ago do not justify insertions for ever.
const MAX_CREDIT: Nanoseconds = 20 * FIRST_CREDIT;
const SPENT_SHARE: i64 = 3;
const ALLOWANCE_SHARE: i64 = 32;
/// Of this many misses the last quarter is not recorded, to see what they cost when the caches
/// inside can help. Those need a run of evaluations to be of use.
const ROUND: u32 = 1024;
const SAMPLING_PERIOD: u32 = 8;
const LOOKUP_PERIOD: u32 = 64;
/// What reading the clock adds to a measurement.
const CLOCK_TIME: Nanoseconds = 20;
const LEAST_INSERTION: Nanoseconds = 100;
/// The worth of looking up is judged after this many lookups.
const TRIAL: u32 = 1024;
const MAX_BACKOFF: u32 = 64 * TRIAL;

pub fn time_since(start: Instant) -> Nanoseconds {
    (start.elapsed().as_nanos().min(u32::MAX.into()) as Nanoseconds - CLOCK_TIME).max(0)
}

/// What to do about a miss, and when that was decided.
#[derive(Clone, Copy)]
pub enum Miss {
    Record(Option<Instant>),
    Sample(Instant),
    Skip,
}

impl Miss {
    #[inline]
    pub fn is_admitted(self) -> bool {
        matches!(self, Self::Record(_))
    }
}

pub struct AdmissionPolicy {
    hits: u32,
    misses: u32,
    /// The hits that `credit` includes.
    credited_hits: u32,
    credit: Nanoseconds,
    /// The place of the last miss in its round.
    turn: u32,
    /// Of an evaluation that records nothing, which lets the caches inside it help.
    usual_cost: Option<Nanoseconds>,
    /// What recording adds to that.
    insertion_cost: Nanoseconds,
    lookup_cost: Nanoseconds,
    backoff: u32,
    next_backoff: u32,
}

impl Default for AdmissionPolicy {
    fn default() -> Self {
        Self {
            hits: 0,
            misses: 0,
            credited_hits: 0,
            credit: FIRST_CREDIT,
            turn: 0,
            usual_cost: None,
            insertion_cost: LEAST_INSERTION,
            lookup_cost: 0,
            backoff: 0,
            next_backoff: TRIAL,
        }
    }
}

impl AdmissionPolicy {
    /// Whether to evaluate this time as if there were no cache.
    #[inline]
    pub fn is_backing_off(&mut self) -> bool {
        let is_backing_off = self.backoff > 0;
        self.backoff -= u32::from(is_backing_off);
        is_backing_off
    }

    #[inline]
    pub fn hit(&mut self) {
        self.hits = self.hits.wrapping_add(1);
    }

    #[inline]
    pub fn add_hits(&mut self, count: u32) {
        self.hits = self.hits.wrapping_add(count);
    }

    /// A lookup that could not even be tried.
    pub fn fail(&mut self) {
        self.misses = self.misses.wrapping_add(1);
    }

    /// The caller evaluates, and then calls [`AdmissionPolicy::settle`].
    #[inline]
    pub fn miss(&mut self) -> Miss {
        self.fail();
        self.credit_hits();
        self.turn = (self.turn + 1) % ROUND;
        if self.credit > 0 && self.turn < ROUND / 4 * 3 {
            let is_timed = self.turn % SAMPLING_PERIOD == 1 || self.turn < SAMPLING_PERIOD;
            self.credit -= self.insertion_cost;
            Miss::Record(is_timed.then(Instant::now))
        } else if self.turn.is_multiple_of(SAMPLING_PERIOD) {
            Miss::Sample(Instant::now())
        } else {
            self.earn(self.usual_cost.unwrap_or(0) / ALLOWANCE_SHARE + 1);
            Miss::Skip
        }
    }

    #[inline]
    pub fn settle(&mut self, miss: Miss) {
        let (Miss::Record(Some(start)) | Miss::Sample(start)) = miss else {
            return;
        };
        let time = time_since(start);
        let usual = *self.usual_cost.get_or_insert(time / 2);
        // The thread may have been interrupted, so one measurement has only so much weight.
        let at_most = |factor| time.min(factor * usual + 2_000);
        match miss.is_admitted() {
            true => {
                let cost = (at_most(16) - usual).max(LEAST_INSERTION);
                self.insertion_cost = self.insertion_cost.midpoint(cost);
            }
            false => self.usual_cost = Some((7 * usual + at_most(4)) / 8),
        }
    }

    /// Now and then, the time at which a lookup begins.
    #[inline]
    pub fn before_lookup(&self) -> Option<Instant> {
        let lookups = self.hits.wrapping_add(self.misses);
        lookups.is_multiple_of(LOOKUP_PERIOD).then(Instant::now)
    }

    #[inline]
    pub fn after_lookup(&mut self, start: Option<Instant>) {
        if let Some(time) = start.map(time_since) {
            self.lookup_cost = (7 * self.lookup_cost + time.min(2_000)) / 8;
        }
    }

    /// In place of timing the lookups.
    #[inline]
    pub fn set_lookup_cost(&mut self, cost: Nanoseconds) {
        self.lookup_cost = cost;
    }

    /// Ends a trial, if it is due. If lookups have cost more than they saved, backs off and says
    /// so.
    #[inline]
    pub fn review(&mut self) -> bool {
        self.hits.saturating_add(self.misses) >= TRIAL && self.end_trial()
    }

    fn end_trial(&mut self) -> bool {
        let (hits, usual) = (i64::from(self.hits), self.usual_cost.unwrap_or(0));
        let has_lost = hits * usual < (hits + i64::from(self.misses)) * self.lookup_cost;
        if has_lost {
            self.backoff = self.next_backoff;
            self.next_backoff = MAX_BACKOFF.min(2 * self.backoff);
            self.earn(i64::from(self.backoff) * usual / ALLOWANCE_SHARE);
        } else {
            self.next_backoff = TRIAL;
        }
        self.credit_hits();
        (self.hits, self.credited_hits, self.misses) = (0, 0, 0);
        has_lost
    }

    /// After the cache has been emptied through no fault of its own.
    pub fn start_again(&mut self) {
        self.credit = self.credit.max(FIRST_CREDIT);
    }

    #[inline]
    fn credit_hits(&mut self) {
        let new_hits = self.hits.wrapping_sub(self.credited_hits);
        let saving = (self.usual_cost.unwrap_or(0) - self.lookup_cost).max(0) / SPENT_SHARE;
        self.credited_hits = self.hits;
        self.earn(i64::from(new_hits).saturating_mul(saving));
    }

    #[inline]
    fn earn(&mut self, amount: Nanoseconds) {
        self.credit = self.credit.saturating_add(amount).min(MAX_CREDIT);
    }
}
