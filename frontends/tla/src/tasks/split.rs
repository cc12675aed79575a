//! Splits actions at their disjunctions and predicates at their conjunctions, so that each part
//! reads few slots. The parts keep the order in which the whole would be evaluated.

use super::task::{Guard, Piece};
use crate::code::{Closure, DefinitionId, Effect, Op, SharedClosure, VariableId};
use crate::eval::Evaluation;
use crate::value::Pool;

/// For one formula. What is left beyond it stays whole.
const MAX_PARTS: usize = 2048;
/// How many nodes are looked at for one formula, which ends the unfolding of a recursion.
const FUEL: usize = 100_000;
/// How many definitions are unfolded on the way to one part.
const MAX_UNFOLDINGS: usize = 200;

pub type NamedPiece = (Piece, Option<DefinitionId>);

/// A piece in the making.
#[derive(Clone, Default)]
struct Branch<'a> {
    guards: Vec<Guard<Closure<'a>>>,
    conjuncts: Vec<Closure<'a>>,
    /// False while all its conjuncts are guards.
    has_assigned: bool,
    assigned: Assigned,
    /// The conjuncts to come, last first.
    pending: Vec<Closure<'a>>,
    unfoldings: usize,
    name: Option<DefinitionId>,
    is_in_conjunction: bool,
}

impl<'a> Branch<'a> {
    /// The alternative of a disjunction that goes on with `next`.
    fn alternative(&self, guard: Option<Guard<Closure<'a>>>, next: Closure<'a>) -> Self {
        let mut branch = self.clone();
        if !branch.has_assigned {
            let tests = branch.conjuncts.drain(..).map(Guard::Conjunct);
            branch.guards.extend(tests.chain(guard));
        }
        branch.pending.push(next);
        branch
    }

    fn share(&self, pool: &Pool) -> NamedPiece {
        let piece = Piece {
            guards: self.guards.iter().map(|it| it.share(pool)).collect(),
            conjuncts: self.conjuncts.iter().map(|it| it.share(pool)).collect(),
        };
        (piece, self.name)
    }
}

/// Whether a conjunct allows at most one way to go on.
pub fn is_single<'a>(ev: &Evaluation<'a>, conjunct: Closure<'a>) -> bool {
    ev.is_guard(conjunct) || matches!(conjunct.code.op, Op::Equal | Op::Unchanged)
}

/// The variables that a run of single conjuncts gives values to.
#[derive(Clone, Default)]
pub struct Assigned(Vec<VariableId>);

impl Assigned {
    pub fn add<'a>(&mut self, ev: &mut Evaluation<'a>, conjunct: Closure<'a>) {
        let is_unchanged = matches!(conjunct.code.op, Op::Unchanged);
        if is_unchanged || matches!(conjunct.code.op, Op::Equal) {
            self.0.extend(ev.unknowns_in(conjunct.arg(0), is_unchanged));
        }
    }

    /// From then on an action no longer branches.
    pub fn is_complete(&self, ev: &Evaluation) -> bool {
        let mut roots = 0..ev.runtime.program.root_variables as u32;
        roots.all(|variable| self.0.contains(&VariableId(variable)))
    }
}

/// Its evaluation must be a trial.
pub struct Splitter<'e, 'a> {
    ev: &'e mut Evaluation<'a>,
    fuel: usize,
}

impl<'e, 'a> Splitter<'e, 'a> {
    pub fn new(ev: &'e mut Evaluation<'a>) -> Self {
        Self { ev, fuel: FUEL }
    }

    /// Each piece comes with the last operator entered by way of nothing but disjunctions.
    pub fn action(self, action: SharedClosure) -> Vec<NamedPiece> {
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
        self.conjunction(&[action])
    }

    pub(super) fn conjunction(mut self, conjuncts: &[SharedClosure]) -> Vec<NamedPiece> {
        let whole = Branch {
            pending: conjuncts.iter().rev().map(|it| it.get()).collect(),
            ..Branch::default()
        };
        let mut pieces = Vec::new();
        self.branch(whole, &mut pieces);
        let pool = self.ev.runtime.pool;
        pieces.iter().map(|branch| branch.share(pool)).collect()
    }

    fn has_fuel(&mut self) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        self.fuel > 0
    }

    fn branch(&mut self, mut branch: Branch<'a>, pieces: &mut Vec<Branch<'a>>) {
        while let Some(conjunct) = branch.pending.pop() {
            let is_guard = self.ev.is_guard(conjunct);
            let mut is_single = is_single(self.ev, conjunct);
            if !is_single && branch.unfoldings < MAX_UNFOLDINGS && self.has_fuel() {
                if let Op::And = conjunct.code.op {
                    branch.pending.extend(conjunct.args().rev());
                    branch.is_in_conjunction = true;
                    continue;
                }
                if let Some(body) = self.ev.unfold(conjunct.code, conjunct.env) {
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
            branch.assigned.add(self.ev, conjunct);
            branch.conjuncts.push(conjunct);
            // A later split would repeat an effect, or reorder this conjunct's steps.
            is_single &= conjunct.code.facts.effect == Effect::None;
            if !is_single || branch.assigned.is_complete(self.ev) {
                branch.conjuncts.extend(branch.pending.drain(..).rev());
            }
        }
        pieces.push(branch);
    }

    /// Adds the pieces of each alternative, if the conjunct offers any that are worth having.
    fn fork(
        &mut self,
        branch: &Branch<'a>,
        conjunct: Closure<'a>,
        pieces: &mut Vec<Branch<'a>>,
    ) -> bool {
        let before = pieces.len();
        let room = MAX_PARTS.saturating_sub(before);
        let alternatives: Vec<(Option<Guard<_>>, Closure)> = match conjunct.code.op {
            Op::Or if conjunct.code.args.len() <= room => {
                conjunct.args().map(|arg| (None, arg)).collect()
            }
            Op::Exists => match self.ev.instances(conjunct, room) {
                // With no piece left, the conjuncts before an empty `\E` would go unevaluated.
                Some(instances) if !instances.is_empty() => {
                    instances.into_iter().map(|body| (None, body)).collect()
                }
                _ => return false,
            },
            Op::If if !branch.has_assigned && room > 1 && self.ev.is_guard(conjunct.arg(0)) => {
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

    /// Formulas that all hold exactly if the predicate does.
    pub(super) fn predicate(mut self, predicate: SharedClosure) -> Vec<SharedClosure> {
        let mut found = Vec::new();
        self.conjuncts(predicate.get(), 0, &mut found);
        found.into_iter().map(|test| self.ev.share(test)).collect()
    }

    fn conjuncts(&mut self, formula: Closure<'a>, unfoldings: usize, found: &mut Vec<Closure<'a>>) {
        let room = MAX_PARTS.saturating_sub(found.len());
        let may_split = formula.code.facts.effect == Effect::None && unfoldings < MAX_UNFOLDINGS;
        let parts = match formula.code.op {
            _ if !may_split || room == 0 || !self.has_fuel() => None,
            Op::And => Some(formula.args().collect()),
            Op::ForAll => (self.ev.instances(formula, room)).filter(|all| !all.is_empty()),
            _ => self
                .ev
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
}
