//! Splits a task at `\E x \in S`, where `S` depends on the state, as the elements turn up.
//!
//! Each element's steps read far less than all of them together do.

use lasso_engine::base::words::Word;
use rustc_hash::FxHashMap;

use super::Group;
use crate::code::{Closure, Effect, Level, Op, SharedClosure};
use crate::eval::{Caching, Eval, Evaluation, Evaluator, Mode, Visit};
use crate::state::Patch;
use crate::tasks::split::{Assigned, Splitter, is_single};
use crate::tasks::task::{Task, nest};
use crate::value::Permanent;

const MAX_ELEMENTS: usize = 1024;
/// A set with more in one state is gone through faster in one evaluation.
const MAX_AT_ONCE: usize = 128;

pub struct Choice {
    conjuncts: Vec<SharedClosure>,
    /// Of the `\E`. The conjuncts before it each allow one step at most, so the order is kept.
    position: usize,
    group_of_element: FxHashMap<Permanent, usize>,
    groups: Vec<Group>,
    /// The groups of the elements in the state at hand.
    chosen: Vec<usize>,
    /// Those of its elements that have no group yet.
    unseen: Vec<Permanent>,
    pub bytes: usize,
    /// Of the groups.
    depth: u32,
}

impl Choice {
    pub fn within(task: &Task, depth: u32, ev: &mut Evaluation) -> Option<Self> {
        let Task::Steps(conjuncts) = task else {
            return None;
        };
        let position = conjuncts
            .iter()
            .position(|&conjunct| !is_single(ev, conjunct.get()))?;
        let is_pure = conjuncts
            .iter()
            .all(|conjunct| conjunct.code.facts.effect == Effect::None);
        let exists = conjuncts[position];
        let is_choice =
            matches!(exists.code.op, Op::Exists) && exists.arg(0).level() == Level::State;
        let mut assigned = Assigned::default();
        for &conjunct in &conjuncts[..position] {
            assigned.add(ev, conjunct.get());
        }
        (is_pure && is_choice && !assigned.is_complete(ev)).then(|| Self {
            conjuncts: conjuncts.clone(),
            position,
            group_of_element: FxHashMap::default(),
            groups: Vec::new(),
            chosen: Vec::new(),
            unseen: Vec::new(),
            bytes: 0,
            depth,
        })
    }

    /// In an evaluation that has just begun, numbers the groups for the state's elements. False if
    /// the task must be evaluated whole, as it must to meet the errors before an empty `\E`.
    fn choose(&mut self, ev: &mut Evaluation) -> bool {
        for &conjunct in &self.conjuncts[..self.position] {
            // The set may be costly, or have no value, where a guard is false.
            let is_test = conjunct.level() <= Level::State;
            if is_test && !ev.truth(conjunct.code, conjunct.env()).unwrap_or(false) {
                return false;
            }
        }
        let set = self.conjuncts[self.position].arg(0);
        self.chosen.clear();
        let stopped = ev.eval_deferred(set.code, set.env()).and_then(|set| {
            ev.visit(set, |ev, element| {
                if self.group_of_element.len() == MAX_ELEMENTS || self.chosen.len() == MAX_AT_ONCE {
                    return Ok(Visit::Stop);
                }
                let element = ev.storable(element)?;
                let next = self.group_of_element.len();
                self.chosen
                    .push(*self.group_of_element.entry(element).or_insert_with(|| {
                        self.unseen.push(element);
                        next
                    }));
                Ok(Visit::Used)
            })
        });
        matches!(stopped, Ok(None)) && !self.chosen.is_empty()
    }

    /// Appends the task's steps, and says whether there are any. `None` if it has to be evaluated
    /// whole.
    pub fn steps(
        &mut self,
        evaluator: &mut Evaluator,
        state: &[Word],
        patches: &mut Vec<Patch>,
    ) -> Option<Eval<bool>> {
        let choose = |ev: &mut Evaluation| self.choose(ev);
        let is_chosen =
            evaluator.run_with(Mode::State, [state, &[]], Caching::ConsultSites, choose);
        for element in std::mem::take(&mut self.unseen) {
            let group = evaluator.trial(|ev| self.group_for(element, ev));
            self.bytes += group.bytes();
            self.groups.push(group.at_depth(self.depth));
        }
        is_chosen.then(|| self.steps_of_chosen(evaluator, state, patches))
    }

    fn group_for(&self, element: Permanent, ev: &mut Evaluation) -> Group {
        let mut conjuncts = self.conjuncts.clone();
        let exists = conjuncts[self.position];
        let body = Closure {
            code: &exists.code.args[1],
            env: ev.heap.bind(exists.env(), element.get()),
        };
        conjuncts[self.position] = ev.share(body);
        let pieces = Splitter::new(ev).conjunction(&conjuncts);
        let tasks = nest(pieces.iter().map(|(piece, _)| piece));
        let tasks: Vec<Task> = tasks.into_iter().map(|(task, _)| task).collect();
        Group::new(tasks, Mode::State, true)
    }

    fn steps_of_chosen(
        &mut self,
        evaluator: &mut Evaluator,
        state: &[Word],
        patches: &mut Vec<Patch>,
    ) -> Eval<bool> {
        for &index in &self.chosen {
            let group = &mut self.groups[index];
            if group.is_idle(evaluator.reader()) {
                continue;
            }
            self.bytes -= group.bytes();
            let result = group.run(evaluator, [state, &[]], |output| {
                patches.extend_from_slice(output.patches);
                output.failure.map_or(Ok(()), Err)
            });
            self.bytes += group.bytes();
            result?;
        }
        Ok(!patches.is_empty())
    }
}
