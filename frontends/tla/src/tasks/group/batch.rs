//! Runs a group on many states, or pairs of states, at once.
//!
//! Each tree is asked about 64 items together. Only what the trees do not know is then done for one
//! item after another, so outputs come in no fixed order.

use std::ops::Range;

use lasso_engine::base::words::Word;
use lasso_engine::model::batch::States;

use super::block::{BLOCK, mask_of};
use super::{Group, TaskOutput};
use crate::cache::{Classes, Link};
use crate::eval::{Evaluator, Mode};
use crate::state::{Items, MAX_ITEMS, Patch, Planes, Reader, Topic, ones};

/// Fewer items are done faster one by one.
const MIN_ITEMS: usize = if cfg!(debug_assertions) { 2 } else { 8 };

#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub states: States<'a>,
    /// For each state, the one that a step leads to it from. Only a group of pairs needs these.
    pub sources: &'a [u32],
    /// The numbers of the states, or of the pairs' second states, to run the group on.
    pub items: &'a [u32],
}

impl<'a> Batch<'a> {
    #[inline(always)]
    fn get(&self, item: usize, mode: Mode) -> [&'a [Word]; 2] {
        let number = self.items[item] as usize;
        let state = self.states.get(number);
        match mode {
            Mode::Pair => [self.states.get(self.sources[number] as usize), state],
            _ => [state, &[]],
        }
    }
}

/// Which of an item's outputs are needed. No task after those is evaluated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    First,
    All,
}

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
    planes: Planes,
    classes: Classes,
    /// The guards around the task at hand: where each ends, and the items that it has held back.
    guards: Vec<(usize, Items)>,
    unknown: Unknown,
}

/// What is left to do for one item after another.
#[derive(Default)]
struct Unknown {
    items: Vec<usize>,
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
        self.drop_stale_trees(evaluator.reader());
        let unknown = &mut workspace.unknown;
        let size = unknown
            .masks
            .len()
            .max(batch.items.len() * self.blocks.len());
        unknown.masks.resize(size, 0);
        unknown.items.clear();
        unknown.blocks = self.blocks.len();
        for (first, items) in (0..).step_by(MAX_ITEMS).zip(batch.items.chunks(MAX_ITEMS)) {
            let mut left = mask_of(0..items.len());
            if items.len() < MIN_ITEMS {
                workspace.unknown.add(first, left, 0..self.tasks.len());
            } else {
                let part = (first, Batch { items, ..batch });
                left = self.look_up_all(evaluator.reader(), part, workspace, wanted, report);
            }
            (workspace.unknown.items).extend(ones(left).map(|item| first + item));
        }
        self.finish_in_turn(evaluator, batch, &mut workspace.unknown, wanted, report)
    }

    /// Returns the items for which something is unknown. `first` is the place of these in the batch.
    fn look_up_all(
        &mut self,
        reader: &Reader,
        (first, batch): (usize, Batch<'_>),
        workspace: &mut Workspace,
        wanted: Wanted,
        report: &mut dyn FnMut(BatchOutput<'_>),
    ) -> Items {
        let Workspace {
            planes,
            classes,
            guards,
            unknown,
        } = workspace;
        let (mode, packing) = (self.mode, &*reader.packing);
        load(planes, batch, mode, reader);
        let (mut open, mut left, mut task) = (mask_of(0..batch.items.len()), 0, 0);
        guards.clear();
        while task < self.tasks.len() {
            while let Some((_, held_back)) = guards.pop_if(|guard| guard.0 <= task) {
                open |= held_back;
            }
            let guarded_end = self.tasks[task].guarded_end();
            let end = guarded_end.unwrap_or(task + 1);
            if open == 0 || self.blocks[task / BLOCK].disabled >> (task % BLOCK) & 1 == 1 {
                task = end;
                continue;
            }
            let cache = &mut self.caches[task];
            let states = |item| batch.get(item, mode);
            let (found, at_once) = classes.of(&cache.tree, open, (planes, packing), states);
            let (mut missed, mut non_empty) = (0, 0);
            for &(leaf, items) in found {
                if leaf == Link::UNKNOWN {
                    missed |= items;
                    continue;
                }
                non_empty |= items;
                if guarded_end.is_none() {
                    report(BatchOutput {
                        task,
                        items,
                        numbers: batch.items,
                        patches: cache.tree.items(leaf),
                        width: packing.word_count(),
                    });
                }
            }
            (cache.admission).add_hits((open & !missed & !at_once).count_ones());
            if missed != 0 {
                unknown.add(first, missed, task..end);
                left |= missed;
            }
            if guarded_end.is_some() {
                guards.push((end, open & !non_empty));
                open = non_empty;
            } else if wanted == Wanted::First {
                open &= !non_empty;
            }
            task += 1;
        }
        left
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
            (unknown.items).sort_by_key(|&item| batch.sources[batch.items[item] as usize]);
        }
        let mut is_in_order = true;
        for index in 0..unknown.items.len() {
            let item = unknown.items[index];
            let (states, tasks) = (batch.get(item, self.mode), unknown.of(item));
            let take_tasks = |block: usize| tasks[block];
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
            tasks.fill(0);
            if let Err(Ending::Failure) = ending {
                unknown.masks.clear();
                return None;
            }
        }
        Some(is_in_order)
    }
}

enum Ending {
    Output,
    Failure,
}

fn load(planes: &mut Planes, batch: Batch<'_>, mode: Mode, reader: &Reader) {
    let state = |number: u32| batch.states.get(number as usize);
    let (numbers, packing) = (batch.items.iter().copied(), &*reader.packing);
    if mode != Mode::Pair {
        return planes.load(Topic::State, numbers.map(state), packing);
    }
    let sources = numbers.clone().map(|it| batch.sources[it as usize]);
    planes.load(Topic::State, sources.map(state), packing);
    planes.load(Topic::Primed, numbers.map(state), packing);
    planes.load_changes(packing, &reader.layout.shape);
}
