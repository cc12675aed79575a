//! Integer transition systems.

use serde::{Deserialize, Serialize};

use crate::polynomial::Polynomial;

pub type Location = u32;

/// A state gives an integer to every variable. A rule applies where no polynomial of its guard is
/// negative, and gives variable `i` the value of `update[i]`. Every variable that it does not set
/// gets an arbitrary value, so one that no rule sets is chosen afresh at each step.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rule<P = Polynomial> {
    pub from: Location,
    pub to: Location,
    pub guard: Vec<P>,
    pub update: Vec<Option<P>>,
}

/// It terminates if no infinite run begins at one of `starts`, whatever the first state.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct System<P = Polynomial> {
    pub starts: Vec<Location>,
    pub rules: Vec<Rule<P>>,
}

impl System {
    /// The system whose runs may begin anywhere, as the tail of a run does.
    pub(crate) fn from_anywhere(rules: Vec<Rule>) -> Self {
        let starts = rules.iter().map(|rule| rule.from).collect();
        Self { starts, rules }
    }
}
