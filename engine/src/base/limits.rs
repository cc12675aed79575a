//! The sizes at which a temporal check gives up.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Nesting,
    Combinations,
    Choices,
    Effort,
    AutomatonStates,
    ProductEdges,
    Branches,
    Atoms,
    Label,
    Transitions,
    Placements,
}

impl Limit {
    const fn size_and_unit(self) -> (usize, &'static str) {
        match self {
            Self::Nesting => (2_000, "levels of nesting in a formula"),
            Self::Combinations => (4_096, "combinations of fairness disjuncts"),
            Self::Choices => (4_096, "transitions out of one automaton state"),
            Self::Effort => (200_000_000, "steps to build an automaton"),
            Self::AutomatonStates => (1_000_000, "automaton states"),
            Self::ProductEdges => (
                50_000_000,
                "product edges, beyond 64 for each of the model's",
            ),
            Self::Atoms => (1_024, "atoms in a formula to translate"),
            Self::Label => (20_000, "cubes or decision nodes in one label"),
            Self::Transitions => (200_000, "transitions in a whole automaton"),
            Self::Placements => (16_384, "placements of the values that a formula names"),
            Self::Branches => (
                100_000,
                "choices between fairness disjuncts in one component",
            ),
        }
    }

    pub const fn size(self) -> usize {
        self.size_and_unit().0
    }

    #[inline]
    pub(crate) fn admit(self, size: usize) -> Result<(), TooLarge> {
        if size <= self.size() {
            Ok(())
        } else {
            Err(self.exceeded())
        }
    }

    pub(crate) fn exceeded(self) -> TooLarge {
        TooLarge {
            limit: self,
            advice: None,
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (size, unit) = self.size_and_unit();
        write!(f, "{size} {unit}")
    }
}

/// No verdict: the check would have exceeded a limit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the temporal check is over the limit of {limit}{}", advice.as_deref().unwrap_or(""))]
pub struct TooLarge {
    pub limit: Limit,
    /// Continues the message.
    pub advice: Option<Box<str>>,
}
