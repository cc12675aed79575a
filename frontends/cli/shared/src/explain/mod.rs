//! Puts the engine's explanations into words.

mod advice;
mod cause;
mod review;
mod vacuity;

use lasso_engine::explain::Strength;

pub use advice::{Advice, spare_advice, suggestion_advice};
pub use cause::Cause;
pub use review::{LoopReview, Treatment};
pub use vacuity::{Vacuity, warn_of_untaken};

pub fn abbreviation(strength: Strength) -> &'static str {
    match strength {
        Strength::Weak => "WF",
        Strength::Strong => "SF",
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
