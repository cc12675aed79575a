//! Weak and strong fairness conditions, and how a loop treats what they are about.

use crate::ltl::{Formula, Operator};
use crate::model::atoms::{Atom, AtomSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Strength {
    Weak,
    Strong,
}

/// What one can be fair to, such as an action or a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Actor {
    /// A state atom.
    pub enabled: Atom,
    /// An edge atom.
    pub taken: Atom,
}

impl Actor {
    pub fn fairness(self, strength: Strength) -> Formula {
        let [enabled, taken] = [self.enabled, self.taken].map(Formula::atom);
        match strength {
            Strength::Weak => Formula::weak_fairness(enabled, taken),
            Strength::Strong => Formula::strong_fairness(enabled, taken),
        }
    }

    pub fn standing(self, letters: &[AtomSet], loop_start: usize) -> Standing {
        Standing::of(
            loop_start..letters.len(),
            |at| letters[at].contains(self.enabled),
            |at| letters[at].contains(self.taken),
        )
    }
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub actor: Actor,
    pub strength: Strength,
    /// The subformula that states it.
    pub formula: Formula,
}

impl Condition {
    pub fn of(formula: &Formula) -> Option<Self> {
        let strength = match formula.operator() {
            Operator::WeakFairness => Strength::Weak,
            Operator::StrongFairness => Strength::Strong,
            _ => return None,
        };
        let atom = |index: usize| match formula.operands()[index].operator() {
            Operator::Atom(atom) => Some(atom),
            _ => None,
        };
        let (enabled, taken) = (atom(0)?, atom(1)?);
        Some(Self {
            actor: Actor { enabled, taken },
            strength,
            formula: formula.clone(),
        })
    }
}

/// Every condition that a formula mentions, at whatever depth.
pub fn conditions_in(formula: &Formula) -> Vec<Condition> {
    let subformulas = formula.subformulas().into_iter();
    subformulas.filter_map(Condition::of).collect()
}

/// The conjuncts that are conditions, and the others that are not simply true.
pub(super) fn split(assumption: &Formula) -> (Vec<Condition>, Vec<Formula>) {
    let (mut conditions, mut others) = (Vec::new(), Vec::new());
    let mut pending = vec![assumption];
    while let Some(formula) = pending.pop() {
        match (formula.operator(), Condition::of(formula)) {
            (Operator::And, _) => pending.extend(formula.operands().iter().rev()),
            (Operator::Constant(true), _) => {}
            (_, Some(condition)) => conditions.push(condition),
            (_, None) => others.push(formula.clone()),
        }
    }
    (conditions, others)
}

/// How an actor fares in a loop. Positions count the trace's states from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// By the step that leaves this state.
    Taken(usize),
    NeverEnabled,
    /// Never taken, and enabled only now and then.
    Intermittent {
        enabled: usize,
        disabled: usize,
    },
    /// Never taken, though enabled throughout.
    Ignored,
}

impl Standing {
    pub fn of(
        positions: std::ops::Range<usize>,
        is_enabled: impl Fn(usize) -> bool,
        is_taken: impl Fn(usize) -> bool,
    ) -> Self {
        if let Some(step) = positions.clone().find(|&at| is_taken(at)) {
            return Self::Taken(step);
        }
        let first = |wanted| positions.clone().find(|&at| is_enabled(at) == wanted);
        match (first(true), first(false)) {
            (None, _) => Self::NeverEnabled,
            (Some(_), None) => Self::Ignored,
            (Some(enabled), Some(disabled)) => Self::Intermittent { enabled, disabled },
        }
    }

    /// The weakest fairness to the actor that the loop does not meet.
    pub fn excluded_by(self) -> Option<Strength> {
        match self {
            Self::Taken(_) | Self::NeverEnabled => None,
            Self::Intermittent { .. } => Some(Strength::Strong),
            Self::Ignored => Some(Strength::Weak),
        }
    }

    pub fn meets(self, strength: Strength) -> bool {
        self.excluded_by().is_none_or(|least| strength < least)
    }
}
