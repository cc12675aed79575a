//! An infinite run, as a person would describe it.

use dashu_int::IBig;
use lasso_its_checker::{Location, Polynomial};

/// Variables that do not matter have no value.
#[derive(Clone, Debug)]
pub struct Witness {
    pub start: Vec<Option<IBig>>,
    pub stem: Vec<Stretch>,
    /// Where the stem ends, and the state there.
    pub location: Location,
    pub state: Vec<Option<IBig>>,
    pub cycle: Vec<Stretch>,
    pub recurrence: Recurrence,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stretch {
    Rule(usize),
    /// With their number, unless that varies.
    Laps(Vec<Stretch>, Option<IBig>),
}

/// Why the cycle can always be taken again.
#[derive(Clone, Debug)]
pub enum Recurrence {
    /// Each lap adds this to each variable that matters. With zeros, the state repeats.
    Drift(Vec<IBig>),
    /// None of these is negative before a lap, or after it.
    Set(Vec<Polynomial>),
}

impl Witness {
    /// All that it takes, in no order.
    pub fn rules(&self) -> Vec<usize> {
        let (mut rules, mut pending) = (
            Vec::new(),
            Vec::from_iter(self.stem.iter().chain(&self.cycle)),
        );
        while let Some(stretch) = pending.pop() {
            match stretch {
                Stretch::Rule(rule) => rules.push(*rule),
                Stretch::Laps(body, _) => pending.extend(body),
            }
        }
        rules
    }
}
