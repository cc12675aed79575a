//! Narrows a formula that is false of a lasso down to the part and the position at fault.

use crate::ltl::{Formula, Operator, truth_values};
use crate::model::atoms::AtomSet;

#[derive(Clone, Debug)]
pub struct Blame {
    /// The first of the top-level conjuncts that is false.
    pub conjunct: Formula,
    /// The left side of the last implication on the way, and where it holds.
    pub trigger: Option<(Formula, usize)>,
    pub culprit: Formula,
    /// What the culprit is, though it should not be.
    pub truth: bool,
    pub when: When,
}

/// Positions count the trace's states from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    At(usize),
    /// Here and ever after.
    From(usize),
    /// Here, which is in the loop.
    Recurring(usize),
}

/// `property` must be false of `letters` followed by `letters[loop_start..]` for ever.
pub fn blame(property: &Formula, letters: &[AtomSet], loop_start: usize) -> Blame {
    let values = |formula: &Formula| truth_values(formula, letters, loop_start);
    let first_from = |start: usize, formula: &Formula, truth: bool| {
        let values = values(formula);
        let mut positions = (start..letters.len()).chain(loop_start..start);
        positions.find(|&at| values[at] == truth).unwrap_or(start)
    };
    let (mut conjunct, mut culprit, mut trigger) = (property, property, None);
    let (mut truth, mut at) = (false, 0);
    let when = loop {
        let operands = culprit.operands();
        match (culprit.operator(), truth) {
            (Operator::Not, _) => (culprit, truth) = (&operands[0], !truth),
            (Operator::And, false) | (Operator::Or, true) => {
                let Some(part) = operands.iter().find(|part| values(part)[at] == truth) else {
                    break When::At(at);
                };
                if conjunct.identity() == culprit.identity() {
                    conjunct = part;
                }
                culprit = part;
            }
            (Operator::Implies, false) => {
                trigger = Some((operands[0].clone(), at));
                culprit = &operands[1];
            }
            (Operator::Always, false) | (Operator::Eventually, true) => {
                culprit = &operands[0];
                at = first_from(at, culprit, truth);
            }
            (Operator::Eventually, false) | (Operator::Always, true) => {
                culprit = &operands[0];
                let ((Operator::Always, false) | (Operator::Eventually, true)) =
                    (culprit.operator(), truth)
                else {
                    break When::From(at);
                };
                culprit = &culprit.operands()[0];
                break When::Recurring(first_from(loop_start, culprit, truth));
            }
            _ => break When::At(at),
        }
    };
    Blame {
        conjunct: conjunct.clone(),
        trigger,
        culprit: culprit.clone(),
        truth,
        when,
    }
}
