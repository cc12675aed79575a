//! Turns a predicate into tests: one for each conjunct, or for each slot of a type condition.

use super::split::Splitter;
use super::task::Task;
use crate::code::{Effect, Op, SharedClosure};
use crate::eval::{Evaluation, Evaluator, Mode};
use crate::state::{Form, Slot};
use crate::value::{Kind, Value};

/// Tasks that are all empty exactly if the predicate holds.
pub fn split_predicate(
    evaluator: &mut Evaluator,
    predicate: SharedClosure,
    mode: Mode,
) -> Vec<Task> {
    let mut tasks = Vec::new();
    for test in evaluator.trial(|ev| Splitter::new(ev).predicate(predicate)) {
        let entries = match mode {
            Mode::State => entry_tests(evaluator, test),
            _ => None,
        };
        tasks.extend(entries.unwrap_or_else(|| vec![Task::Test { test, usual: true }]));
    }
    tasks
}

/// For `f \in [S -> T]` or `r \in [a : T]` with a constant set: a test for each slot.
fn entry_tests(evaluator: &mut Evaluator, test: SharedClosure) -> Option<Vec<Task>> {
    if !matches!(test.code.op, Op::In) || test.code.facts.effect != Effect::None {
        return None;
    }
    let (top, _) = evaluator.run(Mode::State, [&[], &[]], |ev| {
        let element = ev.eval_deferred(&test.code.args[0], test.env());
        element.ok()?.as_view()
    })?;
    evaluator.trial(|ev| {
        let set = ev.eval(&test.code.args[1], test.env()).ok()?;
        let mut entries = Vec::new();
        entry_sets(ev, top, set, &mut entries);
        let task = |&(slot, set): &(Slot, Value)| Task::Entry {
            test,
            slots: [top, slot],
            set: ev.runtime.pool.intern(set),
        };
        (entries.len() > 1).then(|| entries.iter().map(task).collect())
    })
}

fn entry_sets<'a>(
    ev: &mut Evaluation<'a>,
    slot: Slot,
    set: Value<'a>,
    found: &mut Vec<(Slot, Value<'a>)>,
) {
    let Form::Entries { domain, slots } = ev.reader.form(slot) else {
        return found.push((slot, set));
    };
    let mut is_its_domain = |other| {
        let keys = ev.heap.keys(domain.get(), slots.len());
        ev.attempt(|ev| ev.equal(keys, other)).unwrap_or(false)
    };
    let sets = match set.kind() {
        Kind::FunctionSet if is_its_domain(set.item(0)) => vec![set.item(1); slots.len()],
        Kind::Product if set.item(0) == domain.get() && set.entries().len() == slots.len() => {
            set.entries().to_vec()
        }
        _ => return found.push((slot, set)),
    };
    for (slot, set) in slots.clone().zip(sets) {
        entry_sets(ev, slot, set, found);
    }
}
