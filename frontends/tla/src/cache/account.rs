//! Decides whether a cache is worth consulting and teaching. Costs are in evaluated nodes.
//!
//! Learning is paid for out of what hits have saved, plus a small share of all other work. So a
//! cache that never hits costs only that share, and one that is slow to warm up still gets there.

/// Small in a debug build, so that the tests' little models reach the inner caches too.
const FIRST_CREDIT: i64 = if cfg!(debug_assertions) { 500 } else { 100_000 };
/// Savings from long ago do not justify learning for ever.
const MAX_CREDIT: i64 = 20 * FIRST_CREDIT;
const ALLOWANCE_SHARE: i64 = 16;
/// Every so often a miss is evaluated without learning, to see what that costs.
const SAMPLING_PERIOD: u32 = 16;
pub const LOOKUP_COST: i64 = 12;
const INSERTION_COST: i64 = 24;
/// The worth of looking up is judged after this many lookups.
const TRIAL: u32 = 1024;
const LONGEST_NAP: u32 = 32 * TRIAL;

pub struct Account {
    hits: u32,
    misses: u32,
    /// The hits that `credit` includes.
    credited_hits: u32,
    credit: i64,
    /// Of an evaluation that learns nothing, which lets the caches inside it help.
    usual_cost: Option<i64>,
    nap: u32,
    next_nap: u32,
}

impl Default for Account {
    fn default() -> Self {
        Self {
            hits: 0,
            misses: 0,
            credited_hits: 0,
            credit: FIRST_CREDIT,
            usual_cost: None,
            nap: 0,
            next_nap: TRIAL,
        }
    }
}

impl Account {
    /// Whether to evaluate this time as if there were no cache.
    #[inline]
    pub fn naps(&mut self) -> bool {
        let naps = self.nap > 0;
        self.nap -= u32::from(naps);
        naps
    }

    #[inline]
    pub fn hit(&mut self) {
        self.hits = self.hits.wrapping_add(1);
    }

    /// Returns whether to learn from it.
    pub fn miss(&mut self) -> bool {
        self.misses = self.misses.wrapping_add(1);
        let new_hits = self.hits.wrapping_sub(self.credited_hits);
        self.credited_hits = self.hits;
        self.earn(i64::from(new_hits).saturating_mul(self.usual_cost.unwrap_or(0)));
        self.credit > 0 && !self.misses.is_multiple_of(SAMPLING_PERIOD)
    }

    /// Enters what the evaluation after a miss has cost.
    pub fn book(&mut self, has_learnt: bool, work: u64) {
        let work = work.min(u32::MAX.into()) as i64;
        let usual = *self.usual_cost.get_or_insert(work);
        if has_learnt {
            self.credit -= (work * 3 / 2 - usual).max(0) + INSERTION_COST;
        } else {
            self.usual_cost = Some((3 * usual + work + 2) / 4);
            self.earn(work / ALLOWANCE_SHARE + 1);
        }
    }

    /// Ends a trial, if it is due, with a nap if lookups have cost more than they saved.
    #[inline]
    pub fn review(&mut self) {
        let lookups = self.hits.saturating_add(self.misses);
        if lookups < TRIAL {
            return;
        }
        let usual = self.usual_cost.unwrap_or(0);
        if i64::from(self.hits) * usual < i64::from(lookups) * LOOKUP_COST {
            self.nap = self.next_nap;
            self.next_nap = LONGEST_NAP.min(2 * self.nap);
            self.earn(i64::from(self.nap) * usual / ALLOWANCE_SHARE);
        } else {
            self.next_nap = TRIAL;
        }
        self.earn(i64::from(self.hits.wrapping_sub(self.credited_hits)) * usual);
        (self.hits, self.credited_hits, self.misses) = (0, 0, 0);
    }

    /// After the cache has been emptied through no fault of its own.
    pub fn start_again(&mut self) {
        self.credit = self.credit.max(FIRST_CREDIT);
    }

    fn earn(&mut self, amount: i64) {
        self.credit = self.credit.saturating_add(amount).min(MAX_CREDIT);
    }
}
