//! The ways to decide a property. All but the default exist to check it and to measure it.

use crate::base::limits::TooLarge;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Route {
    /// Hoists all fairness, and decides a kept `ψ ∨ γ` side by side.
    #[default]
    Fair,
    /// Like `Fair`, but the automaton expands a `γ` that could not be hoisted.
    Prune,
    /// One check for each combination of disjuncts, with its region latched into the product.
    Cross,
    /// No rewriting: hoists only Boolean combinations of `□◇p` and `◇□p` as they are written.
    Direct,
    /// No hoisting: Dijkstra's components of the product with the whole formula's automaton.
    Dijkstra,
    /// No hoisting: a nested depth-first search of the degeneralised product.
    Ndfs,
}

impl Route {
    pub const ALL: [Route; 6] = [
        Self::Fair,
        Self::Prune,
        Self::Cross,
        Self::Direct,
        Self::Dijkstra,
        Self::Ndfs,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Fair => "fair",
            Self::Prune => "prune",
            Self::Cross => "cross",
            Self::Direct => "direct",
            Self::Dijkstra => "dijkstra",
            Self::Ndfs => "ndfs",
        }
    }

    pub(super) fn advise(self, error: TooLarge) -> TooLarge {
        let (own, default) = (self.name(), Self::default().name());
        let advice = format!(" on route `{own}`; try the default route, `{default}`");
        TooLarge {
            advice: (self != Self::default()).then(|| advice.into()),
            ..error
        }
    }

    /// Whether cycles are sought only where a cheaper look has left them possible.
    pub(super) fn narrows(self) -> bool {
        matches!(self, Self::Fair | Self::Prune)
    }

    pub(super) fn hoists(self) -> bool {
        !matches!(self, Self::Dijkstra | Self::Ndfs)
    }
}
