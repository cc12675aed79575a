//! How a process ends.

/// TLC's exit codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    Assumption = 10,
    Deadlock = 11,
    Invariant = 12,
    Property = 13,
    Assertion = 14,
    /// Evaluating the initial states or a step failed.
    StepEvaluation = 75,
    InvariantEvaluation = 76,
    PropertyEvaluation = 77,
    BadModel = 150,
    BadConfig = 151,
    Limit = 152,
    System = 153,
    Other = 255,
}

impl Exit {
    /// The first failure decides: a later one spoils only a success.
    #[must_use]
    pub fn or(self, later: Self) -> Self {
        if self == Self::Success { later } else { self }
    }

    /// The same, for later work that has said why if it failed.
    #[must_use]
    pub fn or_failure_of(self, later: Result<(), Self>) -> Self {
        self.or(later.err().unwrap_or(Self::Success))
    }
}
