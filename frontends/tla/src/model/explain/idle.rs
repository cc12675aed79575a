//! What a finished search never used: premises of invariants, actions, and steps beyond a bound.

use indexmap::IndexMap;
use lasso_diagnostics::Span;
use lasso_engine::base::words::{Word, trimmed};
use lasso_engine::explain::{Probes, never_true};
use lasso_engine::verdict::space::Space;
use lasso_engine::verdict::{Task, Undecided};

use super::Explainer;
use crate::cache::{self, Group};
use crate::code::{Effect, Level, Op};
use crate::eval::{Closure, Machine, Mode};
use crate::model::{Action, Coverage, Model};

/// How many nodes of one invariant are looked at. If it has more, nothing is said about it.
const FUEL: usize = 20_000;
/// The action that PlusCal adds to keep a finished algorithm from being a deadlock.
const PLUSCAL_IDLING: &str = "Terminating";

impl Explainer<'_> {
    /// The left sides of implications in invariants that hold in no state, for any value of the
    /// quantifiers above them. Each comes with the name of its invariant.
    pub fn idle_premises(
        &self,
        task: &Task,
        space: &Space,
    ) -> Result<Vec<(&str, Span)>, Undecided> {
        let model = self.model;
        let mut groups = IndexMap::<(&str, Span), Vec<Closure>>::new();
        for invariant in &model.checks.invariants {
            for premise in premises(&mut self.machine(), invariant.formula).unwrap_or_default() {
                let key = (invariant.name.as_str(), premise.code.span);
                groups.entry(key).or_default().push(premise);
            }
        }
        let tests = groups.values().zip(0..).flat_map(|(instances, owner)| {
            let task = move |&test| (cache::Task::Test { test, usual: false }, owner);
            instances.iter().map(task)
        });
        let (tasks, owners): (Vec<_>, Vec<_>) = tests.unzip();
        let probes = Premises {
            model,
            count: groups.len(),
            tasks: tasks.leak(),
            owners,
        };
        let keys = Vec::from_iter(groups.into_keys());
        let idle = never_true(space, task, &probes)?;
        Ok(idle.into_iter().map(|index| keys[index]).collect())
    }

    /// The actions that made no step, except those that a constant switches off on purpose.
    pub fn untaken(&self, coverage: &[(Action, Coverage)]) -> Vec<(String, Span)> {
        let untaken = coverage.iter().filter(|(_, counts)| counts.generated == 0);
        let untaken = untaken.filter(|(action, _)| !self.is_switched_off(action));
        let untaken = untaken.filter(|(action, _)| action.name != PLUSCAL_IDLING);
        let named = untaken.map(|(action, _)| (action.name.clone(), action.name_span));
        named.collect()
    }

    fn is_switched_off(&self, action: &Action) -> bool {
        let mut definitions = self.model.runtime.program.definitions.iter();
        let Some(definition) = definitions.find(|it| it.name_span == action.name_span) else {
            return false;
        };
        let mut pending = vec![&definition.body];
        while let Some(code) = pending.pop() {
            match code.op {
                _ if code.facts.level == Level::Constant && code.facts.free.is_empty() => {
                    let test = Closure::global(code);
                    if let Ok(false) = self.machine().truth(test.code, test.env) {
                        return true;
                    }
                }
                Op::And => pending.extend(&code.args),
                Op::Exists | Op::Let(_) => pending.extend(code.args.last()),
                _ => {}
            }
        }
        false
    }

    /// All the constraints, if one of them has left something out.
    pub fn cutting_constraints(&self) -> Option<Vec<Span>> {
        let checks = self.model.checks;
        let constraints = checks.constraints.iter().chain(&checks.action_constraints);
        let spans = constraints.map(|named| named.formula.code.span);
        self.model.actions.has_cut().then(|| spans.collect())
    }
}

/// The premises that stand beneath nothing but conjunctions and quantifiers over constants.
fn premises(machine: &mut Machine, invariant: Closure) -> Option<Vec<Closure>> {
    let (mut found, mut pending) = (Vec::new(), vec![invariant]);
    for _ in 0..FUEL {
        let Some(formula) = pending.pop() else {
            return Some(found);
        };
        match formula.code.op {
            _ if formula.code.facts.effect != Effect::None => {}
            Op::And => pending.extend(formula.args().rev()),
            Op::ForAll if formula.arg(0).level() == Level::Constant => {
                pending.extend(machine.instances(formula, FUEL)?);
            }
            Op::Implies if formula.arg(0).level() == Level::State => {
                found.push(machine.share(formula.arg(0)));
            }
            _ => pending.extend(machine.unfold(formula.code, formula.env)),
        }
    }
    None
}

struct Premises<'a> {
    model: &'a Model,
    count: usize,
    tasks: &'static [cache::Task],
    /// For each task, the premise that it is an instance of.
    owners: Vec<usize>,
}

struct Prober {
    machine: Machine,
    tests: Group,
    /// The flags for which the tests have been switched off.
    settled: Vec<bool>,
}

impl Probes for Premises<'_> {
    type Worker = Prober;

    fn count(&self) -> usize {
        self.count
    }

    fn worker(&self) -> Prober {
        Prober {
            machine: self.model.muted_machine(),
            tests: Group::new(self.tasks, Mode::State, self.model.settings.is_caching),
            settled: vec![false; self.count],
        }
    }

    fn probe(&self, prober: &mut Prober, state: &[Word], flags: &mut [bool]) {
        if prober.settled != flags {
            prober.settled.copy_from_slice(flags);
            prober.tests.enable_only(|task| !flags[self.owners[task]]);
        }
        let Prober { machine, tests, .. } = prober;
        machine.state.catch_up();
        // A premise that has no value is not known to be false, so an error counts as well.
        let _ = tests.run(machine, [trimmed(state), &[]], |loud| {
            flags[self.owners[loud.task]] = true;
            Ok::<(), ()>(())
        });
    }
}
