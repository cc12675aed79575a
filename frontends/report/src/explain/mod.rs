//! Puts the engine's explanations into words.

mod advice;
mod cause;
mod review;
mod vacuity;

use lasso_engine::explain::Strength;

pub use advice::{Advice, spare_advice, suggestion_advice};
pub(crate) use cause::Cause;
pub(crate) use review::{FairnessRow, LoopReview};
pub use vacuity::{Vacuity, warn_of_untaken};

pub(crate) fn abbreviation(strength: Strength) -> &'static str {
    match strength {
        Strength::Weak => "WF",
        Strength::Strong => "SF",
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
