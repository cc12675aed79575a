//! Takes fairness out of a formula, so that it is decided on cycles and not by an automaton.

mod hoist;
mod normal_form;

pub(crate) use hoist::{Hoisted, as_guess, as_stretch, combinations, hoist, hoist_syntactic};
pub(crate) use normal_form::{implied_condition, normalise};
