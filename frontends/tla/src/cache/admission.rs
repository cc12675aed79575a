//! Decides whether a cache is worth consulting and filling. Costs are in evaluated nodes.
//!
//! Insertion is paid for out of what hits have saved, plus a small share of all other work. So a
//! cache that never hits costs only that share, and one that is slow to warm up still gets there.

/// Small in a debug build, so that the tests' little models reach the inner caches too.
const FIRST_CREDIT: i64 = if cfg!(debug_assertions) { 500 } else { 100_000 };
/// Savings from long ago do not justify insertions for ever.
const MAX_CREDIT: i64 = 20 * FIRST_CREDIT;
const ALLOWANCE_SHARE: i64 = 16;
/// Every so often a miss is evaluated without recording, to see what that costs.
const SAMPLING_PERIOD: u32 = 16;
pub const LOOKUP_COST: i64 = 12;
const INSERTION_COST: u64 = 24;
/// Of recording one question, and of its node in the tree.
const QUESTION_COST: u64 = 6;
/// The worth of looking up is judged after this many lookups.
const TRIAL: u32 = 1024;
const MAX_BACKOFF: u32 = 32 * TRIAL;

pub fn insertion_cost(questions: usize) -> u64 {
    INSERTION_COST + QUESTION_COST * questions as u64
}

pub struct AdmissionPolicy {
    hits: u32,
    misses: u32,
    /// The hits that `credit` includes.
    credited_hits: u32,
    credit: i64,
    /// Of an evaluation that records nothing, which lets the caches inside it help.
    usual_cost: Option<i64>,
    /// Grows as the cache outgrows the processor's.
    pub lookup_cost: i64,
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
            usual_cost: None,
            lookup_cost: LOOKUP_COST,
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

    /// Returns whether to record the evaluation, and insert its result.
    pub fn miss(&mut self) -> bool {
        self.misses = self.misses.wrapping_add(1);
        self.credit_hits();
        self.credit > 0 && !self.misses.is_multiple_of(SAMPLING_PERIOD)
    }

    fn credit_hits(&mut self) {
        let new_hits = self.hits.wrapping_sub(self.credited_hits);
        let saving = (self.usual_cost.unwrap_or(0) - self.lookup_cost).max(0);
        self.credited_hits = self.hits;
        self.earn(i64::from(new_hits).saturating_mul(saving));
    }

    /// Notes what the evaluation after a miss has cost and, if it was admitted, how many
    /// `questions` it has asked of the state.
    pub fn record_cost(&mut self, questions: Option<usize>, work: u64) {
        let work = work.min(u32::MAX.into()) as i64;
        let usual = *self.usual_cost.get_or_insert(work);
        if let Some(questions) = questions {
            self.credit -= (work * 3 / 2 - usual).max(0) + insertion_cost(questions) as i64;
        } else {
            self.usual_cost = Some((3 * usual + work + 2) / 4);
            self.earn(work / ALLOWANCE_SHARE + 1);
        }
    }

    /// Ends a trial, if it is due. If lookups have cost more than they saved, backs off and says so.
    #[inline]
    pub fn review(&mut self) -> bool {
        let lookups = self.hits.saturating_add(self.misses);
        if lookups < TRIAL {
            return false;
        }
        let usual = self.usual_cost.unwrap_or(0);
        let has_lost = i64::from(self.hits) * usual < i64::from(lookups) * self.lookup_cost;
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

    fn earn(&mut self, amount: i64) {
        self.credit = self.credit.saturating_add(amount).min(MAX_CREDIT);
    }
}
