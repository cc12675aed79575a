//! Splits a test `\A x \in S : P`, where `S` is stored as bits, into tests of each possible element.
//!
//! Each reads little, so its tree serves many states where one for the whole would not. They can
//! only show that the test passes: after any output, the whole decides.

use lasso_engine::base::words::Word;

use super::Group;
use crate::code::{Closure, Effect, Op, SharedClosure};
use crate::eval::{Evaluation, Evaluator, Mode};
use crate::state::{Reader, Slot};
use crate::tasks::predicate::split_predicate;
use crate::tasks::task::{Guard, Task};
use crate::value::Permanent;

pub struct Instances {
    quantifier: SharedClosure,
    slot: Slot,
    /// A set of elements that are taken out of the slot's.
    removed: Permanent,
    /// How many of the slot's possible elements have their tasks.
    known: usize,
    pub group: Group,
}

impl Instances {
    /// `depth` is that of its group.
    pub fn within(task: &Task, depth: u32, ev: &mut Evaluation) -> Option<Self> {
        let &Task::Test { test, usual: true } = task else {
            return None;
        };
        if !matches!(test.code.op, Op::ForAll) || test.code.facts.effect != Effect::None {
            return None;
        }
        let (slot, removed) = ev.range_in_slot(test.get())?;
        let first = Task::Range {
            quantifier: test,
            slot,
            removed,
        };
        Some(Self {
            quantifier: test,
            slot,
            removed,
            known: 0,
            group: Group::new(vec![first], Mode::State, true).at_depth(depth),
        })
    }

    #[inline]
    pub fn has_every_element(&self, reader: &Reader) -> bool {
        self.known == reader.packing.slot(self.slot).universe.sorted.len()
    }

    pub fn all_pass(&mut self, evaluator: &mut Evaluator, state: &[Word]) -> bool {
        if !self.has_every_element(evaluator.reader()) {
            self.add_elements(evaluator);
        }
        self.group.first_output(evaluator, [state, &[]]).is_none()
    }

    #[cold]
    fn add_elements(&mut self, evaluator: &mut Evaluator) {
        let universe = evaluator.reader().packing.slot(self.slot).universe.clone();
        let mut tasks = Vec::new();
        for &rank in &universe.rank_of_index[self.known..] {
            let element = universe.sorted[rank as usize];
            if self.removed.items().contains(&element) {
                continue;
            }
            let instance = evaluator.trial(|ev| {
                let code = &self.quantifier.code.args[1];
                let env = ev.heap.bind(self.quantifier.env(), element.get());
                ev.share(Closure { code, env })
            });
            let tests = split_predicate(evaluator, instance, Mode::State);
            tasks.push(Task::Guard {
                guard: Guard::Member(self.slot, element, instance),
                end: self.group.tasks.len() + tasks.len() + 1 + tests.len(),
            });
            tasks.extend(tests);
        }
        self.group.extend(tasks);
        self.known = universe.sorted.len();
    }
}
