//! Rules out, a word at a time, the tasks that their first question shows to have no output.

use std::ops::Range;

use crate::cache::{Link, Tree};
use crate::state::{Answers, Patch, Question};
use crate::tasks::task::Task;

pub const BLOCK: usize = u64::BITS as usize;

/// Each mask has a bit for each of [`BLOCK`] consecutive tasks.
#[derive(Default)]
pub struct Block {
    pub disabled: u64,
    pub candidates: u64,
    /// For each question that some task asks first: the tasks that each answer leaves.
    filters: Vec<(Question, [u64; 16])>,
}

/// The bits of the places in the range, which may go past the block.
#[inline]
pub fn mask_of(places: Range<usize>) -> u64 {
    let from = |place: usize| u64::MAX.unbounded_shl(place as u32);
    from(places.start) & !from(places.end)
}

impl Block {
    #[inline(always)]
    pub fn remaining(&self, answers: &Answers) -> u64 {
        let narrow =
            |left, (question, leaves): &(Question, [u64; 16])| left & leaves[answers.to(*question)];
        self.filters.iter().fold(self.candidates, narrow)
    }

    /// Whether the tree of a task, or of a guard, can rule anything out.
    pub fn has_use_for(tree: &Tree<Patch>) -> bool {
        let links = tree.first_question().map_or([tree.root; _], |it| it.1);
        links.contains(&Link::EMPTY) || links.contains(&Link::NON_EMPTY)
    }

    /// `first` is the number of the block's first task.
    pub fn rebuild<'a>(
        &mut self,
        first: usize,
        tasks: impl ExactSizeIterator<Item = (&'a Task, &'a Tree<Patch>)>,
    ) {
        self.candidates = mask_of(0..tasks.len()) & !self.disabled;
        self.filters.clear();
        for (place, (task, tree)) in tasks.enumerate() {
            let own = 1 << place;
            let (if_empty, otherwise) = match *task {
                // Such a guard has to run, to have the next block's tasks skipped.
                Task::Guard { end, .. } if end > first + BLOCK => (0, own),
                Task::Guard { end, .. } => (mask_of(place..end - first), own),
                _ => (own, 0),
            };
            let skipped = |link| match link {
                _ if self.disabled & own != 0 => 0,
                Link::EMPTY => if_empty,
                Link::NON_EMPTY => otherwise,
                _ => 0,
            };
            self.candidates &= !skipped(tree.root);
            if let Some((question, links)) = tree.first_question() {
                self.add_filter(question, links.map(skipped));
            }
        }
    }

    fn add_filter(&mut self, question: Question, skipped: [u64; 16]) {
        match self.filters.iter_mut().find(|filter| filter.0 == question) {
            Some((_, left)) => *left = std::array::from_fn(|it| left[it] & !skipped[it]),
            None if skipped == [0; _] => {}
            None => self.filters.push((question, skipped.map(|tasks| !tasks))),
        }
    }
}
