//! The tasks that workers run: split finely for the search, or whole for a replay.

use std::ops::Range;

use indexmap::IndexMap;
use lasso_engine::model::ActionId;
use lasso_engine::model::atoms::Atom;

use super::actions::Actions;
use crate::code::{Effect, InstanceId, Op, SharedClosure};
use crate::eval::{Caching, Evaluator, Mode};
use crate::spec::{Checks, Fairness, Named, Proposition};
use crate::state::Slot;
use crate::tasks::{Piece, Splitter, Task, nest, split_predicate};
use crate::value::{Kind, Value};

/// Tasks, each with the index of what it is a part of.
#[derive(Clone, Copy, Default)]
pub struct Tests {
    pub tasks: &'static [Task],
    pub owners: &'static [usize],
}

impl FromIterator<(Task, usize)> for Tests {
    fn from_iter<I: IntoIterator<Item = (Task, usize)>>(tests: I) -> Self {
        let (tasks, owners): (Vec<_>, Vec<_>) = tests.into_iter().unzip();
        Self {
            tasks: tasks.leak(),
            owners: owners.leak(),
        }
    }
}

/// What a piece's steps are needed for. A guard serves all that its pieces do.
#[derive(Clone, Default)]
pub struct Purpose {
    pub is_next: bool,
    pub action: ActionId,
    /// Indices of [`FairAction`]s.
    pub fair: Vec<usize>,
}

impl Purpose {
    fn of_all<'a>(purposes: impl Iterator<Item = &'a Purpose>) -> Self {
        purposes.fold(Self::default(), |mut all, purpose| {
            all.is_next |= purpose.is_next;
            all.action = purpose.action;
            all.fair.extend(&purpose.fair);
            all
        })
    }
}

/// A fair action whose steps are generated, which gives both of its atoms at once.
pub struct FairAction {
    pub enabled: Atom,
    pub taken: Atom,
    /// The variables of its subscript, or `None` if that is all of them.
    pub subscript: Option<Vec<Slot>>,
}

#[derive(Clone, Copy, Default)]
pub struct Plan {
    pub steps: &'static [Task],
    pub purposes: &'static [Purpose],
    pub fair_actions: &'static [FairAction],
    /// Whether some fair action has a piece that `Next` lacks.
    pub has_steps_beside_next: bool,
    pub state_filters: Tests,
    pub step_filters: Tests,
    pub constraints: Tests,
    pub action_constraints: Tests,
    pub invariants: Tests,
    pub initial_properties: Tests,
    pub action_properties: Tests,
    /// Non-empty when true. Their owners are atoms.
    pub state_atoms: Tests,
    pub edge_atoms: Tests,
    pub possible: Tests,
}

impl Plan {
    pub fn whole(checks: &Checks) -> Self {
        Self::with_tests(checks, |test, _| vec![Task::Test { test, usual: true }])
    }

    pub fn split(checks: &Checks, evaluator: &mut Evaluator, actions: &Actions) -> Self {
        let plan = Self::with_tests(checks, |test, mode| split_predicate(evaluator, test, mode));
        let next = checks
            .next
            .map(|next| evaluator.trial(|ev| Splitter::new(ev).action(next)))
            .unwrap_or_default();
        let of_next = |name| Purpose {
            is_next: true,
            action: actions.of_piece(name),
            fair: Vec::new(),
        };
        let mut pieces: Vec<_> = next
            .into_iter()
            .map(|(piece, name)| (piece, of_next(name)))
            .collect();
        let mut positions: IndexMap<Piece, usize> = pieces
            .iter()
            .map(|(piece, _)| piece.clone())
            .zip(0..)
            .collect();
        let mut fair_actions = Vec::new();
        for fairness in &checks.atoms.fairness {
            let Some(fair_action) = generated(fairness, evaluator) else {
                continue;
            };
            let action = fairness.condition.arg(0).arg(0);
            for (piece, _) in evaluator.trial(|ev| Splitter::new(ev).action(action)) {
                let position = *positions.entry(piece.clone()).or_insert(pieces.len());
                if position == pieces.len() {
                    pieces.push((piece, Purpose::default()));
                }
                pieces[position].1.fair.push(fair_actions.len());
            }
            fair_actions.push(fair_action);
        }
        let with_purpose = |(task, served): (Task, Range<usize>)| {
            (
                task,
                Purpose::of_all(pieces[served].iter().map(|(_, purpose)| purpose)),
            )
        };
        let tasks = nest(pieces.iter().map(|(piece, _)| piece));
        let (steps, purposes): (Vec<_>, Vec<_>) = tasks.into_iter().map(with_purpose).unzip();
        Self {
            has_steps_beside_next: purposes.iter().any(|purpose| !purpose.is_next),
            steps: steps.leak(),
            purposes: purposes.leak(),
            fair_actions: fair_actions.leak(),
            ..plan
        }
    }

    fn with_tests(
        checks: &Checks,
        mut tasks_of: impl FnMut(SharedClosure, Mode) -> Vec<Task>,
    ) -> Self {
        let mut tests = |formulas: &[Named], mode| {
            let parts = formulas
                .iter()
                .map(|named| tasks_of(named.formula, mode))
                .zip(0..);
            parts
                .flat_map(|(tasks, owner)| tasks.into_iter().map(move |task| (task, owner)))
                .collect()
        };
        let atoms = || checks.atoms.propositions.iter().zip(0..);
        let state_atoms = atoms().filter_map(|(proposition, atom)| match *proposition {
            Proposition::State(test) => Some((Task::Test { test, usual: false }, atom)),
            _ => None,
        });
        let edge_atoms = atoms().filter_map(|(proposition, atom)| match *proposition {
            Proposition::State(_) => None,
            Proposition::Taken(test) => Some((Task::Test { test, usual: false }, atom)),
            Proposition::Breached(test) => Some((Task::Test { test, usual: true }, atom)),
        });
        let cases = checks
            .atoms
            .cases
            .iter()
            .map(|&case| (Task::Covered(case), usize::MAX));
        let possible = checks.possible.iter().map(|named| Task::Test {
            test: named.formula,
            usual: false,
        });
        Self {
            state_filters: tests(&checks.state_filters, Mode::State),
            step_filters: tests(&checks.step_filters, Mode::Pair),
            constraints: tests(&checks.constraints, Mode::State),
            action_constraints: tests(&checks.action_constraints, Mode::Pair),
            invariants: tests(&checks.invariants, Mode::State),
            initial_properties: tests(&checks.initial_properties, Mode::State),
            action_properties: tests(&checks.action_properties, Mode::Pair),
            state_atoms: state_atoms.chain(cases).collect(),
            edge_atoms: edge_atoms.collect(),
            possible: possible.zip(0..).collect(),
            ..Self::default()
        }
    }
}

/// `None` where the action's own steps cannot stand in for `ENABLED`: through a mapping, or with
/// a subscript that is more than a tuple of variables.
fn generated(fairness: &Fairness, evaluator: &mut Evaluator) -> Option<FairAction> {
    let Fairness {
        condition,
        enabled,
        taken,
    } = *fairness;
    if !matches!(condition.code.op, Op::Enabled(InstanceId::ROOT))
        || condition.code.facts.effect != Effect::None
    {
        return None;
    }
    let slots = variables_in(condition.arg(0).arg(1), evaluator)?;
    let is_everything =
        (0..evaluator.runtime().program.root_variables as Slot).all(|slot| slots.contains(&slot));
    Some(FairAction {
        enabled,
        taken,
        subscript: (!is_everything).then_some(slots),
    })
}

/// `None` unless the expression is nothing but variables, perhaps in tuples and records.
pub fn variables_in(expression: SharedClosure, evaluator: &mut Evaluator) -> Option<Vec<Slot>> {
    if expression.code.facts.effect != Effect::None {
        return None;
    }
    evaluator.run_with(Mode::State, [&[], &[]], Caching::Record, |ev| {
        let value = ev.eval_deferred(expression.code, expression.env()).ok()?;
        let mut slots = Vec::new();
        let has_read = !ev.reader.relied_on.is_empty();
        (!has_read && collect_slots(value, &mut slots)).then_some(slots)
    })
}

fn collect_slots(value: Value, slots: &mut Vec<Slot>) -> bool {
    if value.is(Kind::Draft) {
        return value
            .entries()
            .iter()
            .all(|&entry| collect_slots(entry, slots));
    }
    value.as_view().map(|(slot, _)| slots.push(slot)).is_some()
}
