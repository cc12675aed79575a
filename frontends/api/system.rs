//! A system given by closures.

use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

use lasso_engine::model::atoms::AtomSet;
use lasso_ltl::Names;

use crate::Formula;

const MAX_STATES: usize = u32::MAX as usize - 1;

type StepFn<'a, S> = Box<dyn Fn(&S, &mut Steps<'_, S>) + 'a>;
type Proposition<'a, S> = Box<dyn Fn(&S) -> bool + 'a>;

/// A transition system with named propositions about its states and named actions on its steps.
///
/// A behaviour is an infinite path from an initial state. A state with no step repeats for ever,
/// taking no action; no other state does, unless the closure gives it a step to itself.
///
/// ```
/// use lasso_mc::System;
///
/// let counter = System::new([0], |&n: &u8, steps| steps.push((n + 1) % 4))
///     .proposition("zero", |&n| n == 0);
/// assert!(counter.check(&"G F zero".parse()?)?.holds());
/// assert!(!counter.check(&"G(zero -> X X zero)".parse()?)?.holds());
/// # Ok::<(), lasso_mc::Error>(())
/// ```
#[must_use]
pub struct System<'a, S> {
    pub(crate) initial: Vec<Arc<S>>,
    pub(crate) step: StepFn<'a, S>,
    pub(crate) propositions: Vec<(String, Proposition<'a, S>)>,
    pub(crate) actions: Vec<String>,
    pub(crate) assumptions: Vec<Formula>,
    pub(crate) max_states: usize,
}

/// Receives the steps out of one state.
#[derive(Debug)]
pub struct Steps<'a, S> {
    pub(crate) actions: &'a Names,
    pub(crate) found: Vec<(AtomSet, S)>,
    pub(crate) undeclared: Option<String>,
}

impl<S> Steps<'_, S> {
    /// Adds a step that takes no action.
    pub fn push(&mut self, target: S) {
        self.found.push((AtomSet::new(), target));
    }

    /// Adds a step that takes a declared action.
    pub fn push_action(&mut self, action: impl AsRef<str>, target: S) {
        self.push_actions([action], target);
    }

    /// Adds one step that takes several declared actions at once.
    pub fn push_actions(&mut self, actions: impl IntoIterator<Item: AsRef<str>>, target: S) {
        let mut taken = AtomSet::new();
        for action in actions {
            match self.actions.find(action.as_ref()) {
                Some(atom) => taken.insert(atom),
                None => self.undeclared = Some(action.as_ref().to_owned()),
            }
        }
        self.found.push((taken, target));
    }
}

impl<'a, S: Hash + Eq> System<'a, S> {
    /// A system from its initial states, and a closure that pushes all steps out of a state.
    pub fn new(
        initial: impl IntoIterator<Item = S>,
        step: impl Fn(&S, &mut Steps<'_, S>) + 'a,
    ) -> Self {
        Self {
            initial: initial.into_iter().map(Arc::new).collect(),
            step: Box::new(step),
            propositions: Vec::new(),
            actions: Vec::new(),
            assumptions: Vec::new(),
            max_states: MAX_STATES,
        }
    }

    /// Declares an atom that is true in the states which pass the test.
    pub fn proposition(mut self, name: impl Into<String>, test: impl Fn(&S) -> bool + 'a) -> Self {
        self.propositions.push((name.into(), Box::new(test)));
        self
    }

    /// Declares atoms that are true on the steps pushed with their names. Each also gets a
    /// [`Formula::enabled`].
    pub fn actions(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.actions.extend(names.into_iter().map(Into::into));
        self
    }

    /// Leaves out the behaviours that do not satisfy the formula, which is usually a fairness.
    pub fn assume(mut self, assumption: Formula) -> Self {
        self.assumptions.push(assumption);
        self
    }

    /// Gives up with [`Error::TooLarge`] if no violation lies within this many states.
    ///
    /// [`Error::TooLarge`]: crate::Error::TooLarge
    pub fn max_states(mut self, count: usize) -> Self {
        self.max_states = count.min(MAX_STATES);
        self
    }
}

impl<S> fmt::Debug for System<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let propositions = Vec::from_iter(self.propositions.iter().map(|(name, _)| name));
        f.debug_struct("System")
            .field("propositions", &propositions)
            .field("actions", &self.actions)
            .field("assumptions", &self.assumptions)
            .finish_non_exhaustive()
    }
}
