//! Splits actions at their disjunctions and predicates at their conjunctions, so that each part
//! reads few slots. The parts keep the order in which the whole would be evaluated.

use super::task::{Guard, Piece, Task};
use crate::code::{DefinitionId, Effect, Op, VariableId};
use crate::eval::{Closure, Evaluator, Mode};
use crate::state::{Form, Slot};
use crate::value::{Kind, Value};

/// For one formula. What is left beyond it stays whole.
const MAX_PARTS: usize = 2048;
/// How many nodes are looked at for one formula, which ends the unfolding of a recursion.
const FUEL: usize = 100_000;
/// How many definitions are unfolded on the way to one part.
const MAX_UNFOLDINGS: usize = 200;

pub type NamedPiece = (Piece, Option<DefinitionId>);

/// A piece in the making.
#[derive(Clone, Default)]
struct Branch {
    piece: Piece,
    /// False while all its conjuncts are guards.
    has_assigned: bool,
    assigned: Assigned,
    /// The conjuncts to come, last first.
    pending: Vec<Closure>,
    unfoldings: usize,
    name: Option<DefinitionId>,
    is_in_conjunction: bool,
}

impl Branch {
    /// The alternative of a disjunction that goes on with `next`.
    fn alternative(&self, guard: Option<Guard>, next: Closure) -> Branch {
        let mut branch = self.clone();
        if !branch.has_assigned {
            let tests = branch.piece.conjuncts.drain(..).map(Guard::Conjunct);
            branch.piece.guards.extend(tests.chain(guard));
        }
        branch.pending.push(next);
        branch
    }
}

/// Whether a conjunct allows at most one way to go on.
pub fn is_single(evaluator: &Evaluator, conjunct: Closure) -> bool {
    evaluator.is_guard(conjunct) || matches!(conjunct.code.op, Op::Equal | Op::Unchanged)
}

/// The variables that a run of single conjuncts gives values to.
#[derive(Clone, Default)]
pub struct Assigned(Vec<VariableId>);

impl Assigned {
    pub fn add(&mut self, evaluator: &mut Evaluator, conjunct: Closure) {
        let is_unchanged = matches!(conjunct.code.op, Op::Unchanged);
        if is_unchanged || matches!(conjunct.code.op, Op::Equal) {
            self.0
                .extend(evaluator.unknowns_in(conjunct.arg(0), is_unchanged));
        }
    }

    /// From then on an action no longer branches.
    pub fn is_complete(&self, evaluator: &Evaluator) -> bool {
        let mut roots = 0..evaluator.runtime.program.root_variables as u32;
        roots.all(|variable| self.0.contains(&VariableId(variable)))
    }
}

pub struct Splitter<'a> {
    evaluator: &'a mut Evaluator,
    fuel: usize,
}

impl<'a> Splitter<'a> {
    pub fn new(evaluator: &'a mut Evaluator) -> Self {
        evaluator.begin(Mode::Trial, [&[], &[]], false);
        Self {
            evaluator,
            fuel: FUEL,
        }
    }

    /// Each piece comes with the last operator entered by way of nothing but disjunctions.
    pub fn action(self, action: Closure) -> Vec<NamedPiece> {
        // Each piece would draw its own random values, or repeat a write to a register.
        if action.code.facts.effect >= Effect::Random {
            return vec![(
                Piece {
                    guards: Vec::new(),
                    conjuncts: vec![action],
                },
                None,
            )];
        }
        self.conjunction(vec![action])
    }

    pub(super) fn conjunction(mut self, mut conjuncts: Vec<Closure>) -> Vec<NamedPiece> {
        conjuncts.reverse();
        let mut pieces = Vec::new();
        self.branch(
            Branch {
                pending: conjuncts,
                ..Branch::default()
            },
            &mut pieces,
        );
        for (piece, _) in &mut pieces {
            let guards = piece.guards.iter_mut().map(Guard::test);
            guards
                .chain(&mut piece.conjuncts)
                .for_each(|part| *part = self.evaluator.share(*part));
        }
        pieces
    }

    fn has_fuel(&mut self) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        self.fuel > 0
    }

    fn branch(&mut self, mut branch: Branch, pieces: &mut Vec<NamedPiece>) {
        while let Some(conjunct) = branch.pending.pop() {
            let is_guard = self.evaluator.is_guard(conjunct);
            let mut is_single = is_single(self.evaluator, conjunct);
            if !is_single && branch.unfoldings < MAX_UNFOLDINGS && self.has_fuel() {
                if let Op::And = conjunct.code.op {
                    branch.pending.extend(conjunct.args().rev());
                    branch.is_in_conjunction = true;
                    continue;
                }
                if let Some(body) = self.evaluator.unfold(conjunct.code, conjunct.env) {
                    branch.unfoldings += 1;
                    if let (Op::Call { callee, .. }, false) =
                        (&conjunct.code.op, branch.is_in_conjunction)
                    {
                        branch.name = Some(*callee);
                    }
                    branch.pending.push(body);
                    continue;
                }
                if self.fork(&branch, conjunct, pieces) {
                    return;
                }
            }
            branch.has_assigned |= !is_guard;
            branch.assigned.add(self.evaluator, conjunct);
            branch.piece.conjuncts.push(conjunct);
            // A later split would repeat an effect, or reorder this conjunct's steps.
            is_single &= conjunct.code.facts.effect == Effect::None;
            if !is_single || branch.assigned.is_complete(self.evaluator) {
                branch
                    .piece
                    .conjuncts
                    .extend(branch.pending.drain(..).rev());
            }
        }
        pieces.push((branch.piece, branch.name));
    }

    /// Adds the pieces of each alternative, if the conjunct offers any that are worth having.
    fn fork(&mut self, branch: &Branch, conjunct: Closure, pieces: &mut Vec<NamedPiece>) -> bool {
        let before = pieces.len();
        let room = MAX_PARTS.saturating_sub(before);
        let alternatives: Vec<(Option<Guard>, Closure)> = match conjunct.code.op {
            Op::Or if conjunct.code.args.len() <= room => {
                conjunct.args().map(|arg| (None, arg)).collect()
            }
            Op::Exists => match self.evaluator.instances(conjunct, room) {
                // With no piece left, the conjuncts before an empty `\E` would go unevaluated.
                Some(instances) if !instances.is_empty() => {
                    instances.into_iter().map(|body| (None, body)).collect()
                }
                _ => return false,
            },
            Op::If
                if !branch.has_assigned && room > 1 && self.evaluator.is_guard(conjunct.arg(0)) =>
            {
                let test = conjunct.arg(0);
                if test.code.facts.effect != Effect::None {
                    return false;
                }
                vec![
                    (Some(Guard::Condition(test, true)), conjunct.arg(1)),
                    (Some(Guard::Condition(test, false)), conjunct.arg(2)),
                ]
            }
            _ => return false,
        };
        for (guard, next) in alternatives {
            self.branch(branch.alternative(guard, next), pieces);
        }
        // An `IF` with nothing to split inside is one walk of a tree as it is, and three if split.
        let is_worthwhile = !matches!(conjunct.code.op, Op::If) || pieces.len() > before + 2;
        if !is_worthwhile {
            pieces.truncate(before);
        }
        is_worthwhile
    }

    /// Tasks that are all empty exactly if the predicate holds.
    pub fn predicate(mut self, predicate: Closure, mode: Mode) -> Vec<Task> {
        let mut conjuncts = Vec::new();
        self.conjuncts(predicate, 0, &mut conjuncts);
        let shared: Vec<_> = conjuncts
            .into_iter()
            .map(|test| self.evaluator.share(test))
            .collect();
        let mut tasks = Vec::new();
        for test in shared {
            let entries = if mode == Mode::State {
                self.entry_tests(test)
            } else {
                None
            };
            tasks.extend(entries.unwrap_or_else(|| vec![Task::Test { test, usual: true }]));
        }
        tasks
    }

    fn conjuncts(&mut self, formula: Closure, unfoldings: usize, found: &mut Vec<Closure>) {
        let room = MAX_PARTS.saturating_sub(found.len());
        let may_split = formula.code.facts.effect == Effect::None && unfoldings < MAX_UNFOLDINGS;
        let parts = match formula.code.op {
            _ if !may_split || room == 0 || !self.has_fuel() => None,
            Op::And => Some(formula.args().collect()),
            Op::ForAll => (self.evaluator.instances(formula, room)).filter(|all| !all.is_empty()),
            _ => self
                .evaluator
                .unfold(formula.code, formula.env)
                .map(|body| vec![body]),
        };
        match parts {
            Some(parts) => parts
                .into_iter()
                .for_each(|part| self.conjuncts(part, unfoldings + 1, found)),
            None => found.push(formula),
        }
    }

    /// For `f \in [S -> T]` or `r \in [a : T]` with a constant set: a test for each slot.
    fn entry_tests(&mut self, test: Closure) -> Option<Vec<Task>> {
        if !matches!(test.code.op, Op::In) || test.code.facts.effect != Effect::None {
            return None;
        }
        let evaluator = &mut *self.evaluator;
        evaluator.begin(Mode::State, [&[], &[]], false);
        let (top, _) = evaluator
            .eval_deferred(&test.code.args[0], test.env)
            .ok()?
            .as_view()?;
        evaluator.begin(Mode::Trial, [&[], &[]], false);
        let set = evaluator.eval(&test.code.args[1], test.env).ok()?;
        let mut entries = Vec::new();
        self.entry_sets(top, set, &mut entries);
        let task = |&(slot, set): &(Slot, Value)| Task::Entry {
            test,
            slots: [top, slot],
            set: self.evaluator.runtime.pool.intern(set),
        };
        (entries.len() > 1).then(|| entries.iter().map(task).collect())
    }

    fn entry_sets(&mut self, slot: Slot, set: Value, found: &mut Vec<(Slot, Value)>) {
        let Form::Entries { domain, slots } = self.evaluator.state.form(slot) else {
            return found.push((slot, set));
        };
        let is_its_domain = |evaluator: &mut Evaluator, other: Value| {
            let keys = evaluator.keys(*domain, slots.len());
            evaluator
                .attempt(|evaluator| evaluator.equal(keys, other))
                .unwrap_or(false)
        };
        let sets = match set.kind() {
            Kind::FunctionSet if is_its_domain(self.evaluator, set.item(0)) => {
                vec![set.item(1); slots.len()]
            }
            Kind::Product if set.item(0) == *domain && set.entries().len() == slots.len() => {
                set.entries().to_vec()
            }
            _ => return found.push((slot, set)),
        };
        slots
            .clone()
            .zip(sets)
            .for_each(|(slot, set)| self.entry_sets(slot, set, found));
    }
}
