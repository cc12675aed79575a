//! What is known of the steps of a batch, in lists that are kept from one batch to the next.

use std::ops::Range;

use lasso_engine::base::words::Word;
use lasso_engine::model::ActionId;

use super::successors::Successors;
use crate::tasks::Workspace;

/// The lists hold numbers of the states in a [`Successors`].
#[derive(Default)]
pub struct BatchLists {
    pub workspace: Workspace,
    pub sources: Vec<u32>,
    /// For each source, how many steps `Next` has, and in the end how many of those are withheld.
    pub counts: Vec<u32>,
    /// Some steps of one action: how many.
    pub taken: Vec<(ActionId, u32)>,
    /// Whether each source's steps are numbered in the order of their tasks.
    pub is_in_order: bool,
    /// The steps of `Next` that change something, and then those of them that are sent.
    pub moves: Vec<u32>,
    /// The sources with a step that changes nothing, which stand for that step.
    pub loops: Vec<u32>,
    /// The moves that leave the constraints, as a list and as a flag for each state.
    pub cut: Vec<u32>,
    pub is_cut: Vec<bool>,
    /// The moves by their sources, and where those of each source end.
    pub sorted: Vec<u32>,
    pub ends: Vec<u32>,
    pub keys: Vec<Word>,
    pub key_ranges: Vec<Range<usize>>,
    pub pause: u32,
    pub last_pause: u32,
}

impl BatchLists {
    /// Puts the moves into the order in which one state after another would have them.
    pub fn sort_moves(&mut self, successors: &Successors) {
        let sources = &successors.sources[..];
        self.ends.clear();
        self.ends.resize(self.sources.len(), 0);
        for &step in &self.moves {
            self.ends[sources[step as usize] as usize] += 1;
        }
        let mut total = 0;
        for end in &mut self.ends {
            total += std::mem::replace(end, total);
        }
        self.sorted.resize(self.moves.len(), 0);
        for &step in &self.moves {
            let end = &mut self.ends[sources[step as usize] as usize];
            self.sorted[*end as usize] = step;
            *end += 1;
        }
        if !self.is_in_order {
            let mut start = 0;
            for end in self.ends.iter().map(|&end| end as usize) {
                let steps = &mut self.sorted[std::mem::replace(&mut start, end)..end];
                steps.sort_by_key(|&step| successors.tasks[step as usize]);
            }
        }
    }
}
