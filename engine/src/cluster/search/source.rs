//! A state of this process whose steps a round generates.

use std::ops::Range;

use crate::graph::LabelId;

/// One state of this process, or a batch of initial states.
#[derive(Clone, Default)]
pub struct Source {
    /// Its place among the round's states: those of all processes, and those of this one.
    pub offset: u32,
    pub own_offset: u32,
    pub steps: Range<u32>,
    pub label: LabelId,
    pub stutters: bool,
    pub withheld: u64,
    /// Its steps are an ample subset, which may close a cycle.
    pub is_tentative: bool,
}

impl Source {
    pub fn at(offset: u32, own_offset: u32, first_step: u32) -> Self {
        Self {
            offset,
            own_offset,
            steps: first_step..first_step,
            ..Self::default()
        }
    }
}
