//! The small jobs that formulas are split into. A task's output is empty in the usual case: an
//! action that is disabled, or a test that passes.

use std::ops::Range;

use itertools::Itertools;
use lasso_diagnostics::Span;

use crate::code::{Closure, SharedClosure};
use crate::eval::{Eval, Evaluation, Failure, Flow};
use crate::state::{Patch, Slot};
use crate::value::{Permanent, Pool};

/// What must hold for a piece to have steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Guard<C = SharedClosure> {
    Conjunct(C),
    /// The condition of an `IF`, and how it must come out.
    Condition(C, bool),
    /// A set in its usual form has the element, which this instance of a formula is about.
    Member(Slot, Permanent, C),
}

impl Guard<Closure<'_>> {
    pub(super) fn share(self, pool: &Pool) -> Guard {
        match self {
            Self::Conjunct(test) => Guard::Conjunct(test.share(pool)),
            Self::Condition(test, wanted) => Guard::Condition(test.share(pool), wanted),
            Self::Member(slot, element, about) => Guard::Member(slot, element, about.share(pool)),
        }
    }
}

/// Some of an action's steps. The guards come first, and are shared with neighbouring pieces.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Piece {
    pub guards: Vec<Guard>,
    pub conjuncts: Vec<SharedClosure>,
}

#[derive(Clone, Debug)]
pub enum Task {
    /// Non-empty if these conjuncts allow a step.
    Steps(Vec<SharedClosure>),
    /// Unless it holds, the tasks up to `end` are skipped. Never reported, except for an error.
    Guard { guard: Guard, end: usize },
    /// Non-empty unless the test comes out as `usual`.
    Test { test: SharedClosure, usual: bool },
    /// An error if no guard of this `CASE` holds, and otherwise empty.
    Covered(SharedClosure),
    /// One slot's share of `f \in [S -> T]`, where `f` is at the first slot. Non-empty if it fails.
    Entry {
        test: SharedClosure,
        slots: [Slot; 2],
        set: Permanent,
    },
    /// Non-empty unless a quantifier ranges over the bits of a slot, without a set of elements.
    Range {
        quantifier: SharedClosure,
        slot: Slot,
        removed: Permanent,
    },
}

impl Task {
    /// Of a guard, the task after the last that it is in front of.
    #[inline]
    pub fn guarded_end(&self) -> Option<usize> {
        match *self {
            Self::Guard { end, .. } => Some(end),
            _ => None,
        }
    }

    /// Of its last conjunct, if it has several.
    pub fn span(&self) -> Span {
        let closure = match self {
            Self::Steps(conjuncts) => conjuncts.last().expect("a piece has a conjunct"),
            Self::Guard { guard, .. } => match guard {
                Guard::Conjunct(test) | Guard::Condition(test, _) => test,
                Guard::Member(.., instance) => instance,
            },
            Self::Test { test, .. } | Self::Covered(test) | Self::Entry { test, .. } => test,
            Self::Range { quantifier, .. } => quantifier,
        };
        closure.code.span
    }
}

/// `patches` must be empty.
pub fn has_output(task: &Task, ev: &mut Evaluation, patches: &mut Vec<Patch>) -> Eval<bool> {
    match evaluate(task, ev, patches) {
        Err(failure) if failure.ordered_points.is_some() => {
            despite_order(task, ev, patches, failure)
        }
        result => result,
    }
}

/// For a task that chooses among symmetric values. Unless its output is the same for every choice,
/// it gets the output that it has without symmetry, and the evaluator is left with a suspicion.
#[cold]
fn despite_order(
    task: &Task,
    ev: &mut Evaluation,
    patches: &mut Vec<Patch>,
    failure: Box<Failure>,
) -> Eval<bool> {
    type Output = (bool, Vec<Patch>);
    let mut output = |ev: &mut Evaluation| {
        let mut own = Vec::new();
        ev.reader.abandon_step();
        evaluate(task, ev, &mut own).map(|has_output| (has_output, own))
    };
    let are_alike = |one: &Output, other: &Output| {
        let [steps, others] = [one, other].map(|it| it.1.split_inclusive(|patch| patch.ends_step));
        one.0 == other.0 && steps.sorted().eq(others.sorted())
    };
    // What the failed evaluation has printed must not be taken for all that the task prints.
    while !ev.effects.had_effect() {
        let version = ev.reader.packing.version;
        if let Some((has_output, own)) = ev.under_every_choice(&mut output, are_alike) {
            *patches = own;
            return Ok(has_output);
        }
        // Equal steps may have other patches once the packing has grown.
        if version == ev.reader.packing.version {
            break;
        }
    }
    ev.suspect(failure);
    patches.clear();
    ev.reader.abandon_step();
    ev.unwatched(|ev| evaluate(task, ev, patches))
}

fn evaluate(task: &Task, ev: &mut Evaluation, patches: &mut Vec<Patch>) -> Eval<bool> {
    match *task {
        Task::Steps(ref conjuncts) => {
            let mut write =
                |ev: &mut Evaluation| ev.write_assignment(patches).map(|()| Flow::Found);
            Ok(ev.enumerate(conjuncts, &mut write)? != Flow::Nothing)
        }
        Task::Guard { guard, .. } => match guard {
            Guard::Conjunct(test) => {
                Ok(ev.enumerate(&[test], &mut |_| Ok(Flow::Found))? != Flow::Nothing)
            }
            Guard::Condition(test, wanted) => Ok(ev.truth(test.code, test.env())? == wanted),
            Guard::Member(slot, element, _) => {
                let has = ev.reader.has(slot, false, element.get(), ev.runtime.pool);
                Ok(has.expect("the element has a bit"))
            }
        },
        Task::Test { test, usual } => Ok(ev.truth(test.code, test.env())? != usual),
        Task::Covered(case) => {
            let arm = ev.chosen_arm(case.code, case.env());
            arm.map(|_| false)
                .map_err(|failure| failure.at(case.code.span))
        }
        Task::Range {
            quantifier,
            slot,
            removed,
        } => Ok(ev.range_in_slot(quantifier.get()) != Some((slot, removed))),
        Task::Entry { test, slots, set } => {
            match ev.entry_is_member(test.arg(0).get(), slots, set.get())? {
                Some(is_member) => Ok(!is_member),
                None => Ok(!ev.truth(test.code, test.env())?),
            }
        }
    }
}

/// Lists the pieces, each run of them that shares a guard behind one task for it. Each task comes
/// with the pieces that it serves.
pub fn nest<'a>(pieces: impl Iterator<Item = &'a Piece>) -> Vec<(Task, Range<usize>)> {
    let mut tasks: Vec<(Task, Range<usize>)> = Vec::new();
    let mut open: Vec<(Guard, usize)> = Vec::new();
    for (index, piece) in pieces.enumerate() {
        let pairs = open.iter().zip(&piece.guards);
        open.truncate(
            pairs
                .take_while(|((open, _), guard)| open == *guard)
                .count(),
        );
        for &guard in &piece.guards[open.len()..] {
            open.push((guard, tasks.len()));
            tasks.push((Task::Guard { guard, end: 0 }, index..index));
        }
        tasks.push((Task::Steps(piece.conjuncts.clone()), index..index + 1));
        let count = tasks.len();
        for &(_, guard) in &open {
            if let (Task::Guard { end, .. }, served) = &mut tasks[guard] {
                (*end, served.end) = (count, index + 1);
            }
        }
    }
    tasks
}
