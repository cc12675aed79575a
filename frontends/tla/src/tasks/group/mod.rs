//! Runs a list of tasks on a state, through their trees, and reports those with an output.

mod batch;
mod block;
mod choice;
mod instances;
mod lookups;
mod miss;
mod race;
mod split;

use std::borrow::Cow;
use std::ops::Range;

use lasso_engine::base::words::Word;
use smallvec::SmallVec;

pub use self::batch::{BatchOutput, Workspace};
use self::block::{BLOCK, Block};
pub use self::lookups::{Batch, Wanted};
use self::split::Split;
use super::task::Task;
use super::tier::TaskCode;
use crate::cache::{AdmissionPolicy, Link, Place, Tree};
use crate::eval::{Eval, Evaluator, Failure, Mode};
use crate::state::{Asked, Part, Patch, Reader};

/// For all the trees of one group of one worker.
const MAX_BYTES: usize = 24 << 20;

/// The output of a task: its steps, and the error that came after them.
pub struct TaskOutput<'a> {
    pub task: usize,
    pub patches: &'a [Patch],
    /// How many words the patches may reach.
    pub width: usize,
    pub failure: Option<Box<Failure>>,
}

/// A non-empty task, and its error if that is why.
type FirstOutput = (usize, Option<Box<Failure>>);

#[derive(Default)]
struct TaskCache {
    tree: Tree<Patch>,
    /// Of the paths that were last inserted.
    depth: u32,
    admission: AdmissionPolicy,
    code: TaskCode,
    /// Looked for at the first miss that is not admitted.
    split: Option<Option<Box<Split>>>,
}

pub struct Group {
    tasks: Cow<'static, [Task]>,
    /// How many splits it lies within.
    depth: u32,
    mode: Mode,
    is_caching: bool,
    /// Whether its trees are asked about many states at once.
    has_batches: bool,
    caches: Vec<TaskCache>,
    blocks: Vec<Block>,
    /// Holds only until the packing grows.
    is_always_empty: bool,
    nibbles_seen: usize,
    bytes: usize,
    split_bytes: usize,
    patches: Vec<Patch>,
    /// What each task's time counts as, if there is a profile.
    pub profiled_as: Vec<usize>,
}

impl Group {
    pub fn new(tasks: impl Into<Cow<'static, [Task]>>, mode: Mode, is_caching: bool) -> Self {
        let mut group = Self {
            tasks: tasks.into(),
            depth: 0,
            mode,
            is_caching,
            has_batches: false,
            caches: Vec::new(),
            blocks: Vec::new(),
            is_always_empty: true,
            nibbles_seen: 0,
            bytes: 0,
            split_bytes: 0,
            patches: Vec::new(),
            profiled_as: Vec::new(),
        };
        group.add_caches();
        group
    }

    fn extend(&mut self, tasks: Vec<Task>) {
        self.tasks.to_mut().extend(tasks);
        self.add_caches();
    }

    fn add_caches(&mut self) {
        let first = self.caches.len() / BLOCK;
        self.caches
            .resize_with(self.tasks.len(), TaskCache::default);
        (self.blocks).resize_with(self.tasks.len().div_ceil(BLOCK), Block::default);
        (first..self.blocks.len()).for_each(|block| self.rebuild(block));
    }

    fn at_depth(self, depth: u32) -> Self {
        Self { depth, ..self }
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.caches[..]) + self.bytes + self.split_bytes
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.tasks.is_empty()
    }

    /// Whether every task is disabled, or known to be empty in any state.
    #[inline]
    pub fn is_idle(&self, reader: &Reader) -> bool {
        self.is_empty() || self.is_always_empty && self.nibbles_seen == reader.packing.owners.len()
    }

    pub fn enable_only(&mut self, is_enabled: impl Fn(usize) -> bool) {
        for block in 0..self.blocks.len() {
            let tasks = block * BLOCK..self.tasks.len().min((block + 1) * BLOCK);
            let disabled = tasks.filter(|&task| !is_enabled(task));
            self.blocks[block].disabled = disabled.map(|task| 1 << (task % BLOCK)).sum();
            self.rebuild(block);
        }
    }

    #[inline(always)]
    fn prepare(&mut self, evaluator: &mut Evaluator, states: [&[Word]; 2]) {
        self.drop_stale_trees(evaluator.reader());
        if self.is_caching {
            let is_pair = self.mode == Mode::Pair;
            evaluator.reader_mut().load_answers(states, is_pair);
        }
    }

    /// Reports the non-empty tasks in order, until `report` fails.
    #[inline(always)]
    pub fn run<E>(
        &mut self,
        evaluator: &mut Evaluator,
        states: [&[Word]; 2],
        report: impl FnMut(TaskOutput<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.run_among(|_| u64::MAX, evaluator, states, report)
    }

    /// The same for only some `tasks` of each block.
    #[inline(always)]
    fn run_among<E>(
        &mut self,
        mut tasks: impl FnMut(usize) -> u64,
        evaluator: &mut Evaluator,
        states: [&[Word]; 2],
        mut report: impl FnMut(TaskOutput<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.prepare(evaluator, states);
        let mut resume_at = 0;
        for block in 0..self.blocks.len() {
            let mut left = tasks(block);
            if left != 0 {
                left &= self.blocks[block].remaining(&evaluator.reader().answers);
            }
            while left != 0 {
                let task = block * BLOCK + left.trailing_zeros() as usize;
                left &= left - 1;
                if task >= resume_at {
                    resume_at = self.run_task(task, evaluator, states, &mut report)?;
                }
            }
        }
        Ok(())
    }

    /// The tasks that no guard is in front of, each with those that it guards.
    pub fn units(&self) -> Vec<Range<usize>> {
        let unit_from = |start: usize| {
            let end = self.tasks.get(start)?.guarded_end();
            Some(start..end.unwrap_or(start + 1))
        };
        std::iter::successors(unit_from(0), |unit| unit_from(unit.end)).collect()
    }

    /// Like [`Group::run`] for the `units` in turn, until one has had an output.
    #[inline]
    pub fn run_some<E>(
        &mut self,
        evaluator: &mut Evaluator,
        states: [&[Word]; 2],
        units: impl Iterator<Item = Range<usize>>,
        mut report: impl FnMut(TaskOutput<'_>) -> Result<(), E>,
    ) -> Result<bool, E> {
        self.prepare(evaluator, states);
        let answers = &evaluator.reader().answers;
        let left = self.blocks.iter().map(|block| block.remaining(answers));
        let left = SmallVec::<[u64; 4]>::from_iter(left);
        for Range {
            start: mut task,
            end,
        } in units
        {
            let mut has_output = false;
            while task < end {
                let mut report = |output: TaskOutput| {
                    has_output = true;
                    report(output)
                };
                task = match (left[task / BLOCK] >> (task % BLOCK)).trailing_zeros() as usize {
                    0 => self.run_task(task, evaluator, states, &mut report)?,
                    gap => task + gap.min(BLOCK - task % BLOCK),
                };
            }
            if has_output {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns the next task to run, which is not one that a false guard is in front of.
    #[inline(always)]
    fn run_task<E>(
        &mut self,
        task: usize,
        evaluator: &mut Evaluator,
        states: [&[Word]; 2],
        report: &mut impl FnMut(TaskOutput<'_>) -> Result<(), E>,
    ) -> Result<usize, E> {
        let cache = &mut self.caches[task];
        let mut leaf = cache
            .tree
            .look_up(cache.tree.root, evaluator.reader(), states);
        let (mut failure, mut next) = (None, task + 1);
        let is_hit = leaf != Link::UNKNOWN;
        if is_hit {
            cache.admission.hit();
        } else {
            (leaf, failure) = self.evaluate(task, evaluator, states);
        }
        if let Some(end) = self.tasks[task].guarded_end() {
            if leaf == Link::EMPTY || failure.is_some() {
                next = end;
            }
            if failure.is_none() {
                return Ok(next);
            }
        }
        if leaf != Link::EMPTY {
            let patches = match is_hit {
                true => self.caches[task].tree.items(leaf),
                false => &self.patches,
            };
            report(TaskOutput {
                task,
                patches,
                width: evaluator.reader().packing.word_count(),
                failure,
            })?;
        }
        Ok(next)
    }

    #[inline(always)]
    pub fn first_output(
        &mut self,
        evaluator: &mut Evaluator,
        states: [&[Word]; 2],
    ) -> Option<FirstOutput> {
        if self.is_idle(evaluator.reader()) {
            None
        } else {
            self.find_output(evaluator, states[0], states[1])
        }
    }

    #[inline(never)]
    fn find_output(
        &mut self,
        evaluator: &mut Evaluator,
        from: &[Word],
        to: &[Word],
    ) -> Option<FirstOutput> {
        self.run(evaluator, [from, to], |output| {
            Err((output.task, output.failure))
        })
        .err()
    }

    #[inline(always)]
    pub fn all_empty(&mut self, evaluator: &mut Evaluator, states: [&[Word]; 2]) -> Eval<bool> {
        match self.first_output(evaluator, states) {
            None => Ok(true),
            Some((_, failure)) => failure.map_or(Ok(false), Err),
        }
    }

    fn insert(&mut self, task: usize, leaf: Link, reader: &Reader) {
        let path = &reader.path;
        let TaskCache { tree, depth, .. } = &mut self.caches[task];
        *depth = (*depth + path.len() as u32) / 2;
        if !tree.has_room_for(path) {
            return self.evict(task);
        }
        let before = tree.bytes();
        tree.insert(Place::Root, reader, leaf, &self.patches);
        self.bytes += tree.bytes() - before;
        if self.patches.is_empty() && matches!(path[..], [] | [Asked::Bits { .. }]) {
            self.rebuild(task / BLOCK);
        }
        if self.bytes > MAX_BYTES {
            let largest = (0..self.tasks.len()).max_by_key(|&task| self.caches[task].tree.bytes());
            largest.into_iter().for_each(|task| self.evict(task));
        }
    }

    fn evict(&mut self, task: usize) {
        let cache = &mut self.caches[task];
        let old = std::mem::take(&mut cache.tree);
        self.bytes -= old.bytes() - cache.tree.bytes();
        if Block::has_use_for(&old) {
            self.rebuild(task / BLOCK);
        }
    }

    /// Returns whether the packing has grown.
    #[inline]
    fn drop_stale_trees(&mut self, reader: &Reader) -> bool {
        let owners = &reader.packing.owners;
        let has_grown = self.nibbles_seen != owners.len();
        if has_grown {
            self.drop_trees_for(owners);
        }
        has_grown
    }

    #[cold]
    fn drop_trees_for(&mut self, owners: &[Part]) {
        let grown = &owners[std::mem::replace(&mut self.nibbles_seen, owners.len())..];
        for task in 0..self.tasks.len() {
            if self.caches[task].tree.relies_on_any(grown) {
                self.evict(task);
                self.caches[task].admission.start_again();
            }
        }
    }

    fn rebuild(&mut self, index: usize) {
        let first = index * BLOCK;
        let trees = self.caches[first..].iter().map(|cache| &cache.tree);
        let tasks = self.tasks[first..].iter().zip(trees);
        self.blocks[index].rebuild(first, tasks.take(BLOCK));
        self.is_always_empty = self.blocks.iter().all(|block| block.candidates == 0);
    }
}
