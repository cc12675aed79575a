//! Asks a group's trees about up to 64 states, or pairs of states, together. Nothing is evaluated.

use std::ops::Range;

use lasso_engine::base::words::Word;
use lasso_engine::model::batch::States;

use super::Group;
use super::block::BLOCK;
use crate::cache::{Classes, Link};
use crate::eval::Mode;
use crate::state::{Items, Patch, Planes, Reader, Topic};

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
    pub(super) fn get(&self, item: usize, mode: Mode) -> [&'a [Word]; 2] {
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

pub enum Finding<'a> {
    /// Of a task.
    Output(usize, Items, &'a [Patch]),
    /// A task, with those that it guards.
    Unknown(Range<usize>, Items),
}

#[derive(Default)]
pub struct Lookups {
    planes: Planes,
    classes: Classes,
    /// The guards around the task at hand: where each ends, and the items that it has held back.
    guards: Vec<(usize, Items)>,
}

impl Lookups {
    pub fn load(&mut self, batch: Batch<'_>, mode: Mode, reader: &Reader) {
        let state = |number: u32| batch.states.get(number as usize);
        let (numbers, packing) = (batch.items.iter().copied(), &*reader.packing);
        if mode != Mode::Pair {
            return self.planes.load(Topic::State, numbers.map(state), packing);
        }
        let sources = numbers.clone().map(|it| batch.sources[it as usize]);
        self.planes.load(Topic::State, sources.map(state), packing);
        self.planes.load(Topic::Primed, numbers.map(state), packing);
        self.planes.load_changes(packing, &reader.layout.shape);
    }
}

impl Group {
    /// For the `open` items of the batch, which must have been loaded.
    pub(super) fn look_up_all(
        &mut self,
        (reader, batch, lookups): (&Reader, Batch<'_>, &mut Lookups),
        mut open: Items,
        wanted: Wanted,
        note: &mut dyn FnMut(Finding<'_>),
    ) {
        self.drop_stale_trees(reader);
        self.has_batches = true;
        let (outer_guards, mode, mut task) = (lookups.guards.len(), self.mode, 0);
        while task < self.tasks.len() {
            while lookups.guards.len() > outer_guards
                && let Some((_, held_back)) = lookups.guards.pop_if(|guard| guard.0 <= task)
            {
                open |= held_back;
            }
            let guarded_end = self.tasks[task].guarded_end();
            let end = guarded_end.unwrap_or(task + 1);
            if open == 0 || self.blocks[task / BLOCK].disabled >> (task % BLOCK) & 1 == 1 {
                task = end;
                continue;
            }
            let (cache, state) = (&mut self.caches[task], (&lookups.planes, &*reader.packing));
            let states = |item| batch.get(item, mode);
            let asked = open & !cache.tree.empty_at_once(&lookups.planes);
            let found = match asked {
                0 => &[],
                _ => lookups.classes.of(&cache.tree, asked, state, states),
            };
            let (mut missed, mut non_empty) = (0, 0);
            for &(leaf, items) in found {
                if leaf == Link::UNKNOWN {
                    missed |= items;
                    continue;
                }
                non_empty |= items;
                if guarded_end.is_none() {
                    note(Finding::Output(task, items, cache.tree.items(leaf)));
                }
            }
            (cache.admission).add_hits((asked & !missed).count_ones());
            if missed != 0
                && let Some(Some(split)) = &mut cache.split
                && let Some(tests) = split.tests(reader)
            {
                missed = tests.not_surely_empty((reader, batch, lookups), missed);
            }
            if missed != 0 {
                note(Finding::Unknown(task..end, missed));
            }
            if guarded_end.is_some() {
                lookups.guards.push((end, open & !non_empty));
                open = non_empty;
            } else if wanted == Wanted::First {
                open &= !non_empty;
            }
            task += 1;
        }
        lookups.guards.truncate(outer_guards);
    }

    fn not_surely_empty(
        &mut self,
        tools: (&Reader, Batch<'_>, &mut Lookups),
        open: Items,
    ) -> Items {
        let mut left = 0;
        self.look_up_all(tools, open, Wanted::First, &mut |finding| {
            let (Finding::Output(_, items, _) | Finding::Unknown(_, items)) = finding;
            left |= items;
        });
        left
    }
}
