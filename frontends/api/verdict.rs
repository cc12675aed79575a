//! The result of a check.

use std::fmt;
use std::sync::Arc;

/// What a check found.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub enum Verdict<S> {
    /// Every behaviour that satisfies the assumptions satisfies the property. That is also so if
    /// there is no such behaviour; to rule this out, see that the property `false` is violated.
    Holds,
    /// This behaviour satisfies the assumptions, and not the property.
    Violated(Lasso<S>),
}

impl<S> Verdict<S> {
    /// Whether this is [`Verdict::Holds`].
    pub fn holds(&self) -> bool {
        matches!(self, Self::Holds)
    }
}

/// A behaviour: the steps of the stem, then those of the cycle for ever.
#[derive(Clone, Debug)]
pub struct Lasso<S> {
    pub(crate) steps: Vec<Step<S>>,
    pub(crate) loop_start: usize,
}

impl<S> Lasso<S> {
    /// The steps from an initial state to the first state of the cycle. There may be none.
    pub fn stem(&self) -> &[Step<S>] {
        &self.steps[..self.loop_start]
    }

    /// The steps that repeat. There is at least one, and the last leads back to the first.
    pub fn cycle(&self) -> &[Step<S>] {
        &self.steps[self.loop_start..]
    }
}

/// A state of a behaviour, and how the behaviour leaves it.
#[derive(Clone, Debug)]
pub struct Step<S> {
    /// Shared, since a behaviour may revisit a state and `S` need not be `Clone`.
    pub(crate) state: Arc<S>,
    pub(crate) actions: Vec<String>,
}

impl<S> Step<S> {
    /// The state before the step.
    pub fn state(&self) -> &S {
        &self.state
    }

    /// The actions that the step takes, in the order in which they were declared.
    pub fn actions(&self) -> &[String] {
        &self.actions
    }
}

/// One line for each step, with a heading where the cycle starts.
impl<S: fmt::Debug> fmt::Display for Lasso<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Step { state, actions }) in self.steps.iter().enumerate() {
            if index == self.loop_start {
                writeln!(f, "for ever:")?;
            }
            let indent = if index < self.loop_start { "" } else { "  " };
            match actions[..] {
                [] => writeln!(f, "{indent}{state:?}")?,
                _ => writeln!(f, "{indent}{state:?}, then {}", actions.join(" and "))?,
            }
        }
        Ok(())
    }
}
