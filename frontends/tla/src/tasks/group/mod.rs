//! Runs a list of tasks on a state, through their trees, and reports those with an output.

mod choice;
mod race;

use std::borrow::Cow;

use lasso_engine::base::words::Word;

use self::choice::Choice;
use super::task::{Task, has_output};
use super::tier::TaskCode;
use crate::cache::{AdmissionPolicy, LOOKUP_COST, Link, Place, Tree, insertion_cost};
use crate::eval::{Caching, Eval, Evaluation, Evaluator, Failure, Mode};
use crate::state::{Part, Patch, Question, Reader};

/// For all the trees of one group of one worker.
const MAX_BYTES: usize = 24 << 20;

/// Trees up to this size stay in the processor's cache.
const NEAR_BYTES: usize = 1 << 20;

/// How many choices may lie within each other.
const MAX_DEPTH: u32 = 3;
const BLOCK: usize = u64::BITS as usize;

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
    admission: AdmissionPolicy,
    code: TaskCode,
    /// Looked for at the first miss that is not admitted.
    choice: Option<Option<Box<Choice>>>,
}

/// Rules out, a word at a time, the tasks that their first question shows to be empty.
#[derive(Default)]
struct Block {
    disabled: u64,
    candidates: u64,
    /// For each question that some task asks first: the tasks that each answer leaves.
    filters: Vec<(Question, [u64; 16])>,
}

pub struct Group {
    tasks: Cow<'static, [Task]>,
    /// How many choices it lies within.
    depth: u32,
    /// What its evaluations have cost.
    work: u64,
    mode: Mode,
    is_caching: bool,
    caches: Vec<TaskCache>,
    blocks: Vec<Block>,
    /// Holds only until the packing grows.
    is_always_empty: bool,
    nibbles_seen: usize,
    bytes: usize,
    choice_bytes: usize,
    patches: Vec<Patch>,
    /// What each task's time counts as, if there is a profile.
    pub profiled_as: Vec<usize>,
}

impl Group {
    pub fn new(tasks: impl Into<Cow<'static, [Task]>>, mode: Mode, is_caching: bool) -> Self {
        let tasks = tasks.into();
        let mut group = Self {
            depth: 0,
            work: 0,
            mode,
            is_caching,
            caches: tasks.iter().map(|_| TaskCache::default()).collect(),
            blocks: tasks.chunks(BLOCK).map(|_| Block::default()).collect(),
            is_always_empty: true,
            nibbles_seen: 0,
            bytes: 0,
            choice_bytes: 0,
            patches: Vec::new(),
            profiled_as: Vec::new(),
            tasks,
        };
        (0..group.blocks.len()).for_each(|block| group.rebuild(block));
        group
    }

    fn at_depth(self, depth: u32) -> Self {
        Self { depth, ..self }
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.caches[..]) + self.bytes + self.choice_bytes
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

    /// Reports the non-empty tasks in order, until `report` fails.
    #[inline(always)]
    pub fn run<E>(
        &mut self,
        evaluator: &mut Evaluator,
        states: [&[Word]; 2],
        mut report: impl FnMut(TaskOutput<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.drop_stale_trees(evaluator.reader());
        if self.is_caching {
            let is_pair = self.mode == Mode::Pair;
            evaluator.reader_mut().load_answers(states, is_pair);
        }
        let mut resume_at = 0;
        for block in 0..self.blocks.len() {
            let Block {
                candidates,
                filters,
                ..
            } = &self.blocks[block];
            let answers = &evaluator.reader().answers;
            let narrow = |left, (question, leaves): &(Question, [u64; 16])| {
                left & leaves[answers.to(*question)]
            };
            let mut left = filters.iter().fold(*candidates, narrow);
            while left != 0 {
                let task = block * BLOCK + left.trailing_zeros() as usize;
                left &= left - 1;
                if task < resume_at {
                    continue;
                }
                let cache = &mut self.caches[task];
                let mut leaf = cache
                    .tree
                    .look_up(cache.tree.root, evaluator.reader(), states);
                let mut failure = None;
                let is_hit = leaf != Link::UNKNOWN;
                if is_hit {
                    cache.admission.hit();
                } else {
                    (leaf, failure) = self.evaluate(task, evaluator, states);
                }
                if let Task::Guard { end, .. } = self.tasks[task] {
                    if leaf == Link::EMPTY || failure.is_some() {
                        resume_at = end;
                    }
                    if failure.is_none() {
                        continue;
                    }
                }
                if leaf != Link::EMPTY {
                    let patches = if is_hit {
                        self.caches[task].tree.items(leaf)
                    } else {
                        &self.patches
                    };
                    report(TaskOutput {
                        task,
                        patches,
                        width: evaluator.reader().packing.word_count(),
                        failure,
                    })?;
                }
            }
        }
        Ok(())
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

    #[inline(never)]
    fn evaluate(
        &mut self,
        task: usize,
        evaluator: &mut Evaluator,
        states: [&[Word]; 2],
    ) -> (Link, Option<Box<Failure>>) {
        let number = self.profiled_as.get(task).copied();
        if let (Some(profiler), Some(number)) = (evaluator.profiler(), number) {
            profiler.enter(number);
        }
        let output = self.evaluate_and_insert(task, evaluator, states);
        if let (Some(profiler), Some(number)) = (evaluator.profiler(), number) {
            profiler.leave(number);
        }
        output
    }

    #[inline(always)]
    fn evaluate_and_insert(
        &mut self,
        task: usize,
        evaluator: &mut Evaluator,
        states: [&[Word]; 2],
    ) -> (Link, Option<Box<Failure>>) {
        if self.caches[task].code.is_due(evaluator.tier()) {
            self.change_tier(task, evaluator, states);
        }
        let mut is_admitted = self.is_caching && self.admits(task);
        self.patches.clear();
        let by_elements = (self.is_caching && !is_admitted)
            .then(|| self.steps_by_elements(task, evaluator, states[0]));
        let result = by_elements
            .flatten()
            .unwrap_or_else(|| self.evaluate_whole(task, evaluator, states, &mut is_admitted));
        let leaf = if let Ok(false) = result {
            Link::EMPTY
        } else {
            Link::NON_EMPTY
        };
        let questions = is_admitted.then_some(evaluator.reader().path.len());
        self.caches[task]
            .admission
            .record_cost(questions, evaluator.work());
        self.work += evaluator.work() + questions.map_or(0, insertion_cost);
        // What was recorded before the packing grew leaves out the new nibbles.
        let has_grown = self.drop_stale_trees(evaluator.reader());
        if is_admitted && result.is_ok() && !evaluator.effects().had_effect() && !has_grown {
            self.insert(task, leaf, evaluator.reader());
        }
        (leaf, result.err())
    }

    /// The tiers read the state in different orders, so no tree may hold the results of both.
    #[cold]
    fn change_tier(&mut self, task: usize, evaluator: &mut Evaluator, states: [&[Word]; 2]) {
        let code = &mut self.caches[task].code;
        if evaluator.run(self.mode, states, |ev| code.change(&self.tasks[task], ev)) {
            self.evict(task);
            self.caches[task].admission = AdmissionPolicy::default();
        }
    }

    /// After a miss: whether to record the evaluation, and insert its result.
    #[inline]
    fn admits(&mut self, task: usize) -> bool {
        let admission = &mut self.caches[task].admission;
        if admission.is_backing_off() {
            return false;
        }
        admission.lookup_cost = if self.bytes < NEAR_BYTES {
            1
        } else {
            LOOKUP_COST
        };
        if admission.review() {
            self.evict(task);
            return false;
        }
        admission.miss()
    }

    fn evaluate_whole(
        &mut self,
        task: usize,
        evaluator: &mut Evaluator,
        states: [&[Word]; 2],
        is_admitted: &mut bool,
    ) -> Eval<bool> {
        let caching = |is_admitted| match (self.is_caching, is_admitted) {
            (false, _) => Caching::Off,
            (true, true) => Caching::Record,
            (true, false) => Caching::ConsultSites,
        };
        let (TaskCache { code, choice, .. }, patches) = (&mut self.caches[task], &mut self.patches);
        let mut result = None;
        if code.is_compiled() {
            let run = |ev: &mut Evaluation| code.has_output(ev, patches);
            result = evaluator
                .run_with(self.mode, states, caching(*is_admitted), run)
                .map(Ok);
            *is_admitted &= result.is_some();
        }
        let result = result.unwrap_or_else(|| {
            let run = |ev: &mut Evaluation| has_output(&self.tasks[task], ev, patches);
            evaluator.run_with(self.mode, states, caching(*is_admitted), run)
        });
        code.add_work(evaluator.work());
        if let (Some(Some(choice)), false) = (choice, *is_admitted) {
            choice.race.add_whole(evaluator.work());
        }
        result
    }

    /// `None` if the task has to be evaluated whole.
    fn steps_by_elements(
        &mut self,
        task: usize,
        evaluator: &mut Evaluator,
        state: &[Word],
    ) -> Option<Eval<bool>> {
        let is_slower = |choice: &mut Option<Box<Choice>>| {
            choice
                .as_mut()
                .is_none_or(|choice| !choice.race.is_split_next())
        };
        if self.depth == MAX_DEPTH || self.caches[task].choice.as_mut().is_some_and(is_slower) {
            return None;
        }
        if self.choice_bytes > MAX_BYTES {
            self.caches.iter_mut().for_each(|cache| cache.choice = None);
            self.choice_bytes = 0;
        }
        let choice = &mut self.caches[task].choice;
        let is_chosen =
            evaluator.run_with(Mode::State, [state, &[]], Caching::ConsultSites, |ev| {
                let find = || Choice::within(&self.tasks[task], ev).map(Box::new);
                Some(choice.get_or_insert_with(find).as_mut()?.choose(ev))
            })?;
        let choice = choice.as_mut()?.as_mut()?;
        self.choice_bytes -= choice.bytes;
        choice.add_groups(evaluator, self.depth + 1);
        let result = is_chosen.then(|| choice.steps(evaluator, state, &mut self.patches));
        self.choice_bytes += choice.bytes;
        choice.race.add_split(evaluator.work(), is_chosen);
        result
    }

    fn insert(&mut self, task: usize, leaf: Link, reader: &Reader) {
        let path = &reader.path;
        let tree = &mut self.caches[task].tree;
        if !tree.has_room_for(path) {
            return self.evict(task);
        }
        let before = tree.bytes();
        tree.insert(Place::Root, reader, leaf, &self.patches);
        self.bytes += tree.bytes() - before;
        if leaf == Link::EMPTY && path.len() <= 1 {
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
        self.rebuild(task / BLOCK);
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
        let count = BLOCK.min(self.tasks.len() - first);
        let below = |end: usize| u64::MAX.checked_shr((BLOCK - end) as u32).unwrap_or(0);
        let block = &mut self.blocks[index];
        block.candidates = below(count) & !block.disabled;
        block.filters.clear();
        for task in (0..count).filter(|task| block.disabled >> task & 1 == 0) {
            let skipped = match self.tasks[first + task] {
                // Such a guard has to run, to have the next block's tasks skipped.
                Task::Guard { end, .. } if end > first + count => continue,
                Task::Guard { end, .. } => below(end - first) & !below(task),
                _ => 1 << task,
            };
            let tree = &self.caches[first + task].tree;
            if tree.root == Link::EMPTY {
                block.candidates &= !skipped;
            }
            let Some((question, empty)) = tree
                .first_question()
                .filter(|(_, empty)| empty.contains(&true))
            else {
                continue;
            };
            let filter = block
                .filters
                .iter()
                .position(|filter| filter.0 == question)
                .unwrap_or_else(|| {
                    block.filters.push((question, [u64::MAX; 16]));
                    block.filters.len() - 1
                });
            for answer in (0..16).filter(|&answer| empty[answer]) {
                block.filters[filter].1[answer] &= !skipped;
            }
        }
        self.is_always_empty = self.blocks.iter().all(|block| block.candidates == 0);
    }
}
