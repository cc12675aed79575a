//! What an evaluation has done, and may do, besides giving a value.

use lasso_diagnostics::Span;
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Effects {
    had_effect: bool,
    is_muted: bool,
    /// The keys of `EXCEPT` that this worker has already reported.
    idle_updates: FxHashSet<Span>,
}

#[derive(Clone, Copy)]
pub(super) struct SavedEffects {
    had_effect: bool,
    is_muted: bool,
}

impl Effects {
    #[inline]
    pub(super) fn reset(&mut self) {
        self.had_effect = false;
    }

    pub(super) fn save(&self) -> SavedEffects {
        SavedEffects {
            had_effect: self.had_effect,
            is_muted: self.is_muted,
        }
    }

    pub(super) fn restore(&mut self, saved: SavedEffects) {
        (self.had_effect, self.is_muted) = (saved.had_effect, saved.is_muted);
    }

    /// Something has happened that must not be skipped or repeated.
    #[inline]
    pub(super) fn note(&mut self) {
        self.had_effect = true;
    }

    /// Such an evaluation is never cached.
    #[inline]
    pub fn had_effect(&self) -> bool {
        self.had_effect
    }

    /// Whether printing and writing are suppressed, as in a replay.
    #[inline]
    pub fn is_muted(&self) -> bool {
        self.is_muted
    }

    pub fn replace_muted(&mut self, is_muted: bool) -> bool {
        std::mem::replace(&mut self.is_muted, is_muted)
    }

    /// Whether to report that this key of an `EXCEPT` was outside the domain. True at most once.
    pub(super) fn reports_idle_update(&mut self, key: Span) -> bool {
        !self.is_muted && self.idle_updates.insert(key)
    }
}
