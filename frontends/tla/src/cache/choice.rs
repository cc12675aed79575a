//! Splits a task at `\E x \in S`, where `S` depends on the state, as the elements turn up.
//!
//! Each element's steps read far less than all of them together do.

use lasso_engine::base::words::Word;
use rustc_hash::FxHashMap;

use super::{Assigned, Group, LOOKUP_COST, Splitter, Task, nest};
use crate::code::{Effect, Level, Op};
use crate::eval::{Closure, Eval, Machine, Mode, Visit};
use crate::state::Patch;
use crate::value::Value;

const MAX_ELEMENTS: usize = 1024;
/// A set with more in one state is gone through faster in one evaluation.
const MAX_AT_ONCE: usize = 128;

pub struct Choice {
    conjuncts: Vec<Closure>,
    /// Of the `\E`. The conjuncts before it each allow one step at most, so the order is kept.
    position: usize,
    group_of_element: FxHashMap<Value, usize>,
    groups: Vec<Group>,
    /// The groups of the elements in the state at hand.
    chosen: Vec<usize>,
    pub bytes: usize,
}

impl Choice {
    pub fn within(task: &Task, machine: &mut Machine) -> Option<Self> {
        let Task::Steps(conjuncts) = task else {
            return None;
        };
        let position = conjuncts
            .iter()
            .position(|&conjunct| !super::is_single(machine, conjunct))?;
        let is_pure = conjuncts
            .iter()
            .all(|conjunct| conjunct.code.facts.effect == Effect::None);
        let exists = conjuncts[position];
        let is_choice =
            matches!(exists.code.op, Op::Exists) && exists.arg(0).level() == Level::State;
        let mut assigned = Assigned::default();
        for &conjunct in &conjuncts[..position] {
            assigned.add(machine, conjunct);
        }
        (is_pure && is_choice && !assigned.is_complete(machine)).then(|| Self {
            conjuncts: conjuncts.clone(),
            position,
            group_of_element: FxHashMap::default(),
            groups: Vec::new(),
            chosen: Vec::new(),
            bytes: 0,
        })
    }

    /// In an evaluation that has just begun, finds the groups for the state's elements. False if
    /// the task must be evaluated whole, as it must to meet the errors before an empty `\E`.
    pub fn choose(&mut self, machine: &mut Machine, depth: u32) -> bool {
        for &conjunct in &self.conjuncts[..self.position] {
            // The set may be costly, or have no value, where a guard is false.
            let is_test = conjunct.level() <= Level::State;
            if is_test && !machine.truth(conjunct.code, conjunct.env).unwrap_or(false) {
                return false;
            }
        }
        let set = self.conjuncts[self.position].arg(0);
        self.chosen.clear();
        let mut strangers = Vec::new();
        let stopped = machine.eval_deferred(set.code, set.env).and_then(|set| {
            machine.visit(set, |machine, element| {
                if self.group_of_element.len() == MAX_ELEMENTS || self.chosen.len() == MAX_AT_ONCE {
                    return Ok(Visit::Stop);
                }
                let element = machine.storable(element)?;
                let next = self.group_of_element.len();
                self.chosen
                    .push(*self.group_of_element.entry(element).or_insert_with(|| {
                        strangers.push(element);
                        next
                    }));
                Ok(Visit::Used)
            })
        });
        let work = machine.work;
        for element in strangers {
            let group = self.group_for(element, machine, depth);
            self.bytes += group.bytes();
            self.groups.push(group);
        }
        machine.work = work;
        matches!(stopped, Ok(None)) && !self.chosen.is_empty()
    }

    fn group_for(&self, element: Value, machine: &mut Machine, depth: u32) -> Group {
        let mut conjuncts = self.conjuncts.clone();
        let exists = conjuncts[self.position];
        let env = machine.bind(exists.env, element);
        conjuncts[self.position] = machine.share(Closure {
            env,
            ..exists.arg(1)
        });
        let pieces = Splitter::new(machine).conjunction(conjuncts);
        let tasks = nest(pieces.iter().map(|(piece, _)| piece));
        let tasks: Vec<Task> = tasks.into_iter().map(|(task, _)| task).collect();
        Group::new(tasks, Mode::State, true).at_depth(depth)
    }

    /// Appends the steps of the chosen groups, and says whether there are any.
    pub fn steps(
        &mut self,
        machine: &mut Machine,
        state: &[Word],
        patches: &mut Vec<Patch>,
    ) -> Eval<bool> {
        let mut work = machine.work;
        for &index in &self.chosen {
            let group = &mut self.groups[index];
            if group.is_idle(machine) {
                continue;
            }
            self.bytes -= group.bytes();
            let result = group.run(machine, [state, &[]], |loud| {
                patches.extend_from_slice(loud.patches);
                loud.failure.map_or(Ok(()), Err)
            });
            self.bytes += group.bytes();
            work += std::mem::take(&mut group.work) + LOOKUP_COST as u64 / 2;
            result?;
        }
        machine.work = work;
        Ok(!patches.is_empty())
    }
}
