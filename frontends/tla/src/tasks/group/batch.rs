//! Runs a group on many states, or pairs of states, at once.
//!
//! Each tree is asked about 64 items together. Only what the trees do not know is then done for one
//! item after another, so outputs come in no fixed order.

use std::ops::Range;

use super::block::{BLOCK, mask_of};
use super::lookups::{Batch, Finding, Lookups, Wanted};
use super::{Group, TaskCache, TaskOutput};
use crate::cache::Link;
use crate::eval::{Evaluator, Mode};
use crate::state::{Items, MAX_ITEMS, Patch, ones};

/// Fewer items are done faster one by one.
const MIN_ITEMS: usize = if cfg!(debug_assertions) { 2 } else { 8 };

/// What a task gives for some of a batch's items.
pub struct BatchOutput<'a> {
    pub task: usize,
    /// A bit for each of the `numbers`.
    pub items: Items,
    pub numbers: &'a [u32],
    pub patches: &'a [Patch],
    /// How many words the patches may reach.
    pub width: usize,
}

impl BatchOutput<'_> {
    #[inline(always)]
    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        ones(self.items).map(|item| self.numbers[item] as usize)
    }
}

/// Scratch space that groups can share.
#[derive(Default)]
pub struct Workspace {
    lookups: Lookups,
    unknown: Unknown,
}

/// What is left to do for one item after another.
#[derive(Default)]
struct Unknown {
    /// The upper half of each is room for a key to sort it by.
    items: Vec<u64>,
    /// For each item of the batch and each block, the tasks. All zero between batches.
    masks: Vec<u64>,
    blocks: usize,
}

impl Unknown {
    fn add(&mut self, first: usize, items: Items, tasks: Range<usize>) {
        for block in tasks.start / BLOCK..tasks.end.div_ceil(BLOCK) {
            let start = block * BLOCK;
            let mask = mask_of(tasks.start.saturating_sub(start)..tasks.end - start);
            ones(items).for_each(|item| self.masks[(first + item) * self.blocks + block] |= mask);
        }
    }

    fn of(&mut self, item: usize) -> &mut [u64] {
        &mut self.masks[item * self.blocks..][..self.blocks]
    }
}

impl Group {
    /// Returns whether each item's outputs came in the order of the tasks. `None` if one failed.
    pub fn run_batch(
        &mut self,
        (evaluator, workspace): (&mut Evaluator, &mut Workspace),
        batch: Batch<'_>,
        wanted: Wanted,
        report: &mut dyn FnMut(BatchOutput<'_>),
    ) -> Option<bool> {
        if self.is_idle(evaluator.reader()) {
            return Some(true);
        }
        let Workspace { lookups, unknown } = workspace;
        let size = unknown
            .masks
            .len()
            .max(batch.items.len() * self.blocks.len());
        unknown.masks.resize(size, 0);
        unknown.items.clear();
        unknown.blocks = self.blocks.len();
        let is_blank =
            |it: &TaskCache| it.tree.root == Link::UNKNOWN && !matches!(it.split, Some(Some(_)));
        let knows_nothing = self.caches.iter().all(is_blank);
        for (first, items) in (0..).step_by(MAX_ITEMS).zip(batch.items.chunks(MAX_ITEMS)) {
            let (all, mut left, reader) = (mask_of(0..items.len()), 0, evaluator.reader());
            let mut note = |finding: Finding| match finding {
                Finding::Output(task, found, patches) => report(BatchOutput {
                    task,
                    items: found,
                    numbers: items,
                    patches,
                    width: reader.packing.word_count(),
                }),
                Finding::Unknown(tasks, missed) => {
                    unknown.add(first, missed, tasks);
                    left |= missed;
                }
            };
            if items.len() < MIN_ITEMS || knows_nothing {
                note(Finding::Unknown(0..self.tasks.len(), all));
            } else {
                let part = Batch { items, ..batch };
                lookups.load(part, self.mode, reader);
                self.look_up_all((reader, part, lookups), all, wanted, &mut note);
            }
            unknown
                .items
                .extend(ones(left).map(|item| (first + item) as u64));
        }
        self.finish_in_turn(evaluator, batch, unknown, wanted, report)
    }

    fn finish_in_turn(
        &mut self,
        evaluator: &mut Evaluator,
        batch: Batch<'_>,
        unknown: &mut Unknown,
        wanted: Wanted,
        report: &mut dyn FnMut(BatchOutput<'_>),
    ) -> Option<bool> {
        if self.mode == Mode::Pair {
            // The steps out of one state share what they find of it.
            let source = |item: u64| u64::from(batch.sources[batch.items[item as usize] as usize]);
            (unknown.items.iter_mut()).for_each(|item| *item |= source(*item) << 32);
            unknown.items.sort_unstable();
        }
        let mut is_in_order = true;
        for index in 0..unknown.items.len() {
            let item = unknown.items[index] as u32 as usize;
            let (states, tasks) = (batch.get(item, self.mode), unknown.of(item));
            let take_tasks = |block: usize| std::mem::take(&mut tasks[block]);
            let ending = self.run_among(take_tasks, evaluator, states, |output| {
                let TaskOutput {
                    task,
                    patches,
                    width,
                    failure,
                } = output;
                if failure.is_some() {
                    return Err(Ending::Failure);
                }
                is_in_order = false;
                report(BatchOutput {
                    task,
                    items: 1,
                    numbers: &batch.items[item..],
                    patches,
                    width,
                });
                (wanted == Wanted::All).then_some(()).ok_or(Ending::Output)
            });
            match ending {
                Ok(()) => {}
                Err(Ending::Output) => tasks.fill(0),
                Err(Ending::Failure) => {
                    unknown.masks.clear();
                    return None;
                }
            }
        }
        Some(is_in_order)
    }
}

enum Ending {
    Output,
    Failure,
}
