//! Runs a list of tasks on a state, through their trees, and reports those with something to say.

use std::borrow::Cow;

use lasso_engine::base::words::Word;

use super::account::Account;
use super::choice::Choice;
use super::task::{Task, is_loud};
use super::tree::{Link, Place, Tree};
use crate::eval::{Eval, Failure, Machine, Mode};
use crate::state::{Part, Patch, Question};

/// For all the trees of one group of one worker.
const MAX_BYTES: usize = 24 << 20;

/// How many choices may lie within each other.
const MAX_DEPTH: u32 = 3;
const BLOCK: usize = u64::BITS as usize;

/// What a task has to say: its steps, and the error that came after them.
pub struct Loud<'a> {
    pub task: usize,
    pub patches: &'a [Patch],
    /// How many words the patches may reach.
    pub width: usize,
    pub failure: Option<Box<Failure>>,
}

/// A loud task, and its error if that is why.
type Complaint = (usize, Option<Box<Failure>>);

#[derive(Default)]
struct Learner {
    tree: Tree<Patch>,
    account: Account,
    /// Looked for at the first miss that is not learnt from.
    choice: Option<Option<Box<Choice>>>,
}

/// Rules out, a word at a time, the tasks that their first question shows to be quiet.
#[derive(Default)]
struct Block {
    disabled: u64,
    candidates: u64,
    /// For each question that some task asks first: the tasks that each answer leaves.
    sieves: Vec<(Question, [u64; 16])>,
}

pub struct Group {
    tasks: Cow<'static, [Task]>,
    /// How many choices it lies within.
    depth: u32,
    /// What its evaluations have cost.
    pub(super) work: u64,
    mode: Mode,
    is_caching: bool,
    learners: Vec<Learner>,
    blocks: Vec<Block>,
    /// Holds only until the packing grows.
    is_silent: bool,
    nibbles_seen: usize,
    bytes: usize,
    choice_bytes: usize,
    patches: Vec<Patch>,
}

impl Group {
    pub fn new(tasks: impl Into<Cow<'static, [Task]>>, mode: Mode, is_caching: bool) -> Self {
        let tasks = tasks.into();
        let mut group = Self {
            depth: 0,
            work: 0,
            mode,
            is_caching,
            learners: tasks.iter().map(|_| Learner::default()).collect(),
            blocks: tasks.chunks(BLOCK).map(|_| Block::default()).collect(),
            is_silent: true,
            nibbles_seen: 0,
            bytes: 0,
            choice_bytes: 0,
            patches: Vec::new(),
            tasks,
        };
        (0..group.blocks.len()).for_each(|block| group.rebuild(block));
        group
    }

    pub(super) fn at_depth(self, depth: u32) -> Self {
        Self { depth, ..self }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.learners[..]) + self.bytes + self.choice_bytes
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.tasks.is_empty()
    }

    /// Whether every task is disabled, or known to be quiet in any state.
    #[inline]
    pub fn is_idle(&self, machine: &Machine) -> bool {
        self.is_empty() || self.is_silent && self.nibbles_seen == machine.state.packing.owners.len()
    }

    pub fn enable_only(&mut self, is_enabled: impl Fn(usize) -> bool) {
        for block in 0..self.blocks.len() {
            let tasks = block * BLOCK..self.tasks.len().min((block + 1) * BLOCK);
            let disabled = tasks.filter(|&task| !is_enabled(task));
            self.blocks[block].disabled = disabled.map(|task| 1 << (task % BLOCK)).sum();
            self.rebuild(block);
        }
    }

    /// Reports the loud tasks in order, until `report` fails.
    #[inline(always)]
    pub fn run<E>(
        &mut self,
        machine: &mut Machine,
        states: [&[Word]; 2],
        mut report: impl FnMut(Loud<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.drop_stale_trees(machine);
        if self.is_caching {
            machine.state.load_answers(states, self.mode == Mode::Pair);
        }
        let mut resume_at = 0;
        for block in 0..self.blocks.len() {
            let Block {
                candidates, sieves, ..
            } = &self.blocks[block];
            let answers = &machine.state.answers;
            let sift = |left, (question, leaves): &(Question, [u64; 16])| {
                left & leaves[answers.to(*question)]
            };
            let mut left = sieves.iter().fold(*candidates, sift);
            while left != 0 {
                let task = block * BLOCK + left.trailing_zeros() as usize;
                left &= left - 1;
                if task < resume_at {
                    continue;
                }
                let learner = &mut self.learners[task];
                let mut leaf = learner
                    .tree
                    .look_up(learner.tree.root, &machine.state, states);
                let mut failure = None;
                let is_hit = leaf != Link::UNKNOWN;
                if is_hit {
                    learner.account.hit();
                } else {
                    (leaf, failure) = self.evaluate(task, machine, states);
                }
                if let Task::Guard { end, .. } = self.tasks[task] {
                    if leaf == Link::QUIET || failure.is_some() {
                        resume_at = end;
                    }
                    if failure.is_none() {
                        continue;
                    }
                }
                if leaf != Link::QUIET {
                    let patches = if is_hit {
                        self.learners[task].tree.items(leaf)
                    } else {
                        &self.patches
                    };
                    report(Loud {
                        task,
                        patches,
                        width: machine.state.packing.word_count(),
                        failure,
                    })?;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn first_loud(&mut self, machine: &mut Machine, states: [&[Word]; 2]) -> Option<Complaint> {
        if self.is_idle(machine) {
            None
        } else {
            self.find_loud(machine, states[0], states[1])
        }
    }

    #[inline(never)]
    fn find_loud(
        &mut self,
        machine: &mut Machine,
        from: &[Word],
        to: &[Word],
    ) -> Option<Complaint> {
        self.run(machine, [from, to], |loud| Err((loud.task, loud.failure)))
            .err()
    }

    #[inline(always)]
    pub fn all_quiet(&mut self, machine: &mut Machine, states: [&[Word]; 2]) -> Eval<bool> {
        match self.first_loud(machine, states) {
            None => Ok(true),
            Some((_, failure)) => failure.map_or(Ok(false), Err),
        }
    }

    #[inline(never)]
    fn evaluate(
        &mut self,
        task: usize,
        machine: &mut Machine,
        states: [&[Word]; 2],
    ) -> (Link, Option<Box<Failure>>) {
        let is_learning = self.is_caching && self.learners[task].account.miss();
        self.patches.clear();
        let by_elements = (self.is_caching && !is_learning)
            .then(|| self.steps_by_elements(task, machine, states[0]));
        let result = by_elements.flatten().unwrap_or_else(|| {
            machine.begin(self.mode, states, is_learning);
            if self.is_caching && !is_learning {
                machine.consult_sites();
            }
            is_loud(&self.tasks[task], machine, &mut self.patches)
        });
        self.work += machine.work;
        let leaf = if let Ok(false) = result {
            Link::QUIET
        } else {
            Link::LOUD
        };
        self.learners[task].account.book(is_learning, machine.work);
        // What was recorded before the packing grew leaves out the new nibbles.
        let has_grown = self.drop_stale_trees(machine);
        if is_learning && result.is_ok() && !machine.had_effect && !has_grown {
            self.learn(task, leaf, machine);
        }
        (leaf, result.err())
    }

    /// `None` if the task has to be evaluated whole.
    fn steps_by_elements(
        &mut self,
        task: usize,
        machine: &mut Machine,
        state: &[Word],
    ) -> Option<Eval<bool>> {
        if self.depth == MAX_DEPTH || matches!(self.learners[task].choice, Some(None)) {
            return None;
        }
        if self.choice_bytes > MAX_BYTES {
            self.learners
                .iter_mut()
                .for_each(|learner| learner.choice = None);
            self.choice_bytes = 0;
        }
        machine.begin(Mode::State, [state, &[]], false);
        machine.consult_sites();
        let find = || Choice::within(&self.tasks[task], machine).map(Box::new);
        let choice = self.learners[task]
            .choice
            .get_or_insert_with(find)
            .as_mut()?;
        self.choice_bytes -= choice.bytes;
        let is_chosen = choice.choose(machine, self.depth + 1);
        let result = is_chosen.then(|| choice.steps(machine, state, &mut self.patches));
        self.choice_bytes += choice.bytes;
        result
    }

    fn learn(&mut self, task: usize, leaf: Link, machine: &Machine) {
        let path = &machine.state.path;
        let tree = &mut self.learners[task].tree;
        if !tree.has_room_for(path) {
            return self.forget(task);
        }
        let before = tree.bytes();
        tree.insert(Place::Root, &machine.state, leaf, &self.patches);
        self.bytes += tree.bytes() - before;
        if leaf == Link::QUIET && path.len() <= 1 {
            self.rebuild(task / BLOCK);
        }
        if self.bytes > MAX_BYTES {
            let largest =
                (0..self.tasks.len()).max_by_key(|&task| self.learners[task].tree.bytes());
            largest.into_iter().for_each(|task| self.forget(task));
        }
    }

    fn forget(&mut self, task: usize) {
        let learner = &mut self.learners[task];
        let old = std::mem::take(&mut learner.tree);
        self.bytes -= old.bytes() - learner.tree.bytes();
        self.rebuild(task / BLOCK);
    }

    /// Returns whether the packing has grown.
    #[inline]
    fn drop_stale_trees(&mut self, machine: &Machine) -> bool {
        let owners = &machine.state.packing.owners;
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
            if self.learners[task].tree.relies_on_any(grown) {
                self.forget(task);
                self.learners[task].account.start_again();
            }
        }
    }

    fn rebuild(&mut self, index: usize) {
        let first = index * BLOCK;
        let count = BLOCK.min(self.tasks.len() - first);
        let below = |end: usize| u64::MAX.checked_shr((BLOCK - end) as u32).unwrap_or(0);
        let block = &mut self.blocks[index];
        block.candidates = below(count) & !block.disabled;
        block.sieves.clear();
        for task in (0..count).filter(|task| block.disabled >> task & 1 == 0) {
            let silenced = match self.tasks[first + task] {
                // Such a guard has to run, to have the next block's tasks skipped.
                Task::Guard { end, .. } if end > first + count => continue,
                Task::Guard { end, .. } => below(end - first) & !below(task),
                _ => 1 << task,
            };
            let tree = &self.learners[first + task].tree;
            if tree.root == Link::QUIET {
                block.candidates &= !silenced;
            }
            let Some((question, quiet)) = tree
                .first_question()
                .filter(|(_, quiet)| quiet.contains(&true))
            else {
                continue;
            };
            let sieve = block
                .sieves
                .iter()
                .position(|sieve| sieve.0 == question)
                .unwrap_or_else(|| {
                    block.sieves.push((question, [u64::MAX; 16]));
                    block.sieves.len() - 1
                });
            for answer in (0..16).filter(|&answer| quiet[answer]) {
                block.sieves[sieve].1[answer] &= !silenced;
            }
        }
        self.is_silent = self.blocks.iter().all(|block| block.candidates == 0);
    }
}
