//! Counts work, so that a verdict does not depend on the machine or its load.

use std::cell::Cell;

/// One unit is about one operation on one coefficient.
pub type Work = u64;

const POLL_INTERVAL: Work = 1 << 20;

pub struct Budget<'a> {
    spent: Cell<Work>,
    limit: Cell<Work>,
    next_poll: Cell<Work>,
    is_stopped: Cell<bool>,
    must_stop: &'a dyn Fn() -> bool,
}

impl<'a> Budget<'a> {
    pub fn new(must_stop: &'a dyn Fn() -> bool) -> Self {
        Self {
            spent: Cell::new(0),
            limit: Cell::new(Work::MAX),
            next_poll: Cell::new(0),
            is_stopped: Cell::new(false),
            must_stop,
        }
    }

    #[inline]
    pub fn spend(&self, work: usize) {
        self.spent.set(self.spent.get() + work as Work);
    }

    pub fn spent(&self) -> Work {
        self.spent.get()
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.get()
    }

    pub fn is_exhausted(&self) -> bool {
        if self.spent() >= self.next_poll.get() && !self.is_stopped() {
            self.next_poll.set(self.spent() + POLL_INTERVAL);
            self.is_stopped.set((self.must_stop)());
        }
        self.is_stopped() || self.spent() >= self.limit.get()
    }

    /// For `?` in a search that may give up.
    pub fn check(&self) -> Option<()> {
        (!self.is_exhausted()).then_some(())
    }

    /// Runs a search that may spend at most `allowance` of what is left.
    pub fn within<T>(&self, allowance: Work, search: impl FnOnce() -> T) -> T {
        let outer = self.limit.get();
        self.limit.set(outer.min(self.spent() + allowance));
        let result = search();
        self.limit.set(outer);
        result
    }
}
