//! What a finished search leaves behind, for questions beyond its verdict.

use std::fmt;

use super::replay::{Replay, Trace, Visited};
use crate::base::words::Word;
use crate::graph::{Graph, StateId};
use crate::model::Model;

/// Every reachable state, numbered in the order in which the search expanded them.
pub struct Space {
    pub(crate) states: Box<dyn Visited + Send + Sync>,
    pub(crate) state_count: u32,
    /// Kept only if there were temporal properties.
    pub graph: Option<Graph>,
}

impl Space {
    pub fn state_count(&self) -> u32 {
        self.state_count
    }

    pub fn state(&self, state: StateId) -> &[Word] {
        self.states.state(state)
    }

    /// A shortest way to a state, if the model can find it again.
    pub fn trace_to(&self, model: &impl Model, state: StateId) -> Option<Trace> {
        let states = Replay::new(model, &*self.states).path_to(state).ok()?;
        Some(Trace::finite(states))
    }
}

impl fmt::Debug for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Space of {} states", self.state_count)
    }
}
