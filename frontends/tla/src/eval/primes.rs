//! Variables, primes and `ENABLED`.

use itertools::Itertools;
use lasso_diagnostics::Problem;
use smallvec::SmallVec;

use super::evaluator::Dependence;
use super::{Closure, Env, Eval, Evaluator, Failure, Flow, Mode};
use crate::code::{Code, InstanceId, Op, VariableId};
use crate::value::Value;

type Assignment = SmallVec<[Value; 16]>;

/// What the variables stood for before another step took their place.
pub(super) struct OuterStep {
    id: usize,
    /// `None` if the other step starts from the same state.
    current: Option<Assignment>,
    next: Assignment,
    open: Option<InstanceId>,
}

impl Evaluator {
    #[inline]
    pub(super) fn variable(&mut self, variable: VariableId) -> Eval<Value> {
        let (values, dependence) = match self.primed {
            true => (&self.next, Dependence::Next),
            false => (&self.current, Dependence::Current),
        };
        let value = values[variable.0 as usize];
        self.depend_on(dependence);
        if value == Value::NONE {
            Err(self.no_value_yet(variable))
        } else {
            Ok(value)
        }
    }

    /// `None` where the variable stands for its mapping, as it does except under `ENABLED`.
    #[inline]
    pub(super) fn instance_variable(&mut self, variable: VariableId) -> Eval<Option<Value>> {
        let has_own_value = match self.primed {
            true => self.is_open(variable),
            false => self.current[variable.0 as usize] != Value::NONE,
        };
        // Even a constant mapping means something else under a prime.
        self.depend_on(if self.primed {
            Dependence::Next
        } else {
            Dependence::Current
        });
        has_own_value.then(|| self.variable(variable)).transpose()
    }

    pub(super) fn is_open(&self, variable: VariableId) -> bool {
        let program = self.runtime.program;
        let instance = program.variables[variable.0 as usize].instance;
        self.open
            .is_some_and(|open| program.is_within(open, instance))
    }

    #[inline]
    pub(super) fn under_prime<T>(&mut self, work: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        if self.primed {
            let help = "an operator primes its argument here: pass one without primes";
            return Err(Failure::new(
                "this is primed twice, or in `Init`",
                "primed again",
                help,
            ));
        }
        self.primed = true;
        let result = work(self);
        self.primed = false;
        result
    }

    pub(super) fn is_unchanged(&mut self, code: &'static Code, env: Env) -> Eval<bool> {
        let before = self.eval_deferred(code, env)?;
        let after = self.under_prime(|evaluator| evaluator.eval_deferred(code, env))?;
        self.equal_deferred(before, after, false)
    }

    /// The unassigned variable that an expression is, seen through definitions and arguments.
    pub(super) fn unknown(&mut self, mut at: Closure, mut primed: bool) -> Option<VariableId> {
        // Bounded, since a recursive definition may be nothing but a call of itself.
        for _ in 0..1000 {
            at = match at.code.op {
                Op::Prime if !primed => {
                    primed = true;
                    at.arg(0)
                }
                Op::Mapped(variable) if !self.is_open(variable) => at.arg(0),
                Op::Variable(variable) | Op::Mapped(variable) => {
                    return (primed && self.next[variable.0 as usize] == Value::NONE)
                        .then_some(variable);
                }
                _ if at.code.facts.may_assign_unprimed || at.code.facts.may_assign_primed => {
                    self.unfold(at.code, at.env)?
                }
                _ => break,
            };
        }
        None
    }

    /// Runs `work` with other values for the variables. Reading `next` inside it says nothing
    /// about the `next` outside.
    fn in_other_step<T>(
        &mut self,
        [current, next]: [Option<&[Value]>; 2],
        open: Option<InstanceId>,
        work: impl FnOnce(&mut Self) -> Eval<T>,
    ) -> Eval<T> {
        self.outer_steps.push(OuterStep {
            id: self.step,
            current: current.map(|_| Assignment::from_slice(&self.current)),
            next: Assignment::from_slice(&self.next),
            open: std::mem::replace(&mut self.open, open),
        });
        let saved = (self.stamps, self.primed, self.trail.take(), self.dependence);
        if let Some(current) = current {
            self.current.copy_from_slice(current);
            self.stamps.current = self.fresh_stamp();
        }
        match next {
            Some(next) => self.next.copy_from_slice(next),
            None => self.next.fill(Value::NONE),
        }
        self.stamps.next = self.fresh_stamp();
        self.step = self.stamps.next;
        self.primed = false;
        let result = work(self);
        let outer = self.outer_steps.pop().expect("it was pushed above");
        if let Some(current) = &outer.current {
            self.current.copy_from_slice(current);
        }
        self.next.copy_from_slice(&outer.next);
        (self.step, self.open) = (outer.id, outer.open);
        (self.stamps, self.primed, self.trail, self.dependence) = saved;
        self.depend_on(if current.is_some() {
            Dependence::Next
        } else {
            Dependence::Current
        });
        result
    }

    /// Runs `work` with the variables of a step that has been set aside.
    #[cold]
    pub(super) fn in_outer_step<T>(
        &mut self,
        id: usize,
        work: impl FnOnce(&mut Self) -> Eval<T>,
    ) -> Eval<T> {
        let Some(position) = self.outer_steps.iter().rposition(|outer| outer.id == id) else {
            let message =
                "a set or a function that cannot be listed outlives the step that made it";
            let help = "give it a finite domain";
            return Err(Failure::new(message, "used here", help));
        };
        let since = &self.outer_steps[position..];
        let current = since.iter().find_map(|outer| outer.current.clone());
        let current = current.unwrap_or_else(|| Assignment::from_slice(&self.current));
        let (next, open) = (since[0].next.clone(), since[0].open);
        self.in_other_step([Some(&current), Some(&next)], open, |evaluator| {
            evaluator.step = id;
            work(evaluator)
        })
    }

    pub(super) fn is_enabled(
        &mut self,
        instance: InstanceId,
        action: &'static Code,
        env: Env,
    ) -> Eval<bool> {
        let source = self.primed.then(|| Assignment::from_slice(&self.next));
        let outer = std::mem::replace(&mut self.is_in_fairness, matches!(action.op, Op::Angle));
        let flow = self.in_other_step([source.as_deref(), None], Some(instance), |evaluator| {
            evaluator.enumerate(&[Closure { code: action, env }], &mut |_| Ok(Flow::Stop))
        });
        self.is_in_fairness = outer;
        Ok(flow? == Flow::Stop)
    }

    /// Whether some values of the variables that are still unknown satisfy the action.
    pub(super) fn holds_as_action(&mut self, code: &'static Code, env: Env) -> Eval<bool> {
        Ok(self.enumerate(&[Closure { code, env }], &mut |_| Ok(Flow::Stop))? == Flow::Stop)
    }

    /// The assignments to the primed variables that `A \cdot B` allows, given those made so far.
    pub(super) fn composed(&mut self, composition: Closure) -> Eval<Vec<Assignment>> {
        let given = Assignment::from_slice(&self.next);
        let mut ends = Vec::new();
        let is_test = self.mode == Mode::Pair && self.open.is_none();
        for mut middle in self.assignments(composition.arg(0), None, None)? {
            for (middle, &given) in middle
                .iter_mut()
                .zip(&given)
                .filter(|(_, given)| **given != Value::NONE)
            {
                if *middle == Value::NONE {
                    *middle = given;
                } else if !is_test && !self.equal_deferred(*middle, given, false)? {
                    return Err(ambiguous_composition(composition));
                }
            }
            ends.extend(self.assignments(composition.arg(1), Some(&middle), Some(&given))?);
        }
        self.depend_on(Dependence::Next);
        Ok(ends)
    }

    fn assignments(
        &mut self,
        action: Closure,
        current: Option<&[Value]>,
        next: Option<&[Value]>,
    ) -> Eval<Vec<Assignment>> {
        let mut found = Vec::new();
        self.in_other_step([current, next], self.open, |evaluator| {
            evaluator.enumerate(&[action], &mut |evaluator| {
                found.push(Assignment::from_slice(&evaluator.next));
                evaluator.arena.pin();
                Ok(Flow::Found)
            })
        })?;
        Ok(found)
    }

    #[cold]
    fn no_value_yet(&self, variable: VariableId) -> Box<Failure> {
        let name = &self.runtime.program.variables[variable.0 as usize].name;
        let is_initial = self.mode == Mode::Initial && self.open.is_none();
        let name = if self.primed && !is_initial {
            format!("{name}'")
        } else {
            name.clone()
        };
        let help = match self.primed || self.mode == Mode::Initial {
            true => format!(
                "conjuncts are taken in order: put `{name} = ...` or `{name} \\in ...` first"
            ),
            false => "only constants can be used here".to_owned(),
        };
        Failure::new(
            format!("`{name}` has no value at this point"),
            "read here",
            &help,
        )
    }

    #[cold]
    pub(super) fn unassigned(&self) -> Box<Failure> {
        let program = self.runtime.program;
        let variables = program.variables[..program.root_variables]
            .iter()
            .zip(&self.next);
        let missing: Vec<_> = variables
            .filter(|(_, value)| **value == Value::NONE)
            .collect();
        let (first, _) = missing[0];
        let names = missing
            .iter()
            .map(|(variable, _)| &variable.name)
            .join(", ");
        let (when, help) = match (self.mode, missing.len()) {
            (Mode::Initial, _) => (
                "in this initial state",
                format!("add `{} = ...`", first.name),
            ),
            (_, 1) => (
                "after this step",
                format!("set `{names}'` or add `UNCHANGED {names}`"),
            ),
            _ => (
                "after this step",
                format!("set them or add `UNCHANGED <<{names}>>`"),
            ),
        };
        let (verb, pronoun) = if missing.len() == 1 {
            ("has", "it")
        } else {
            ("have", "them")
        };
        let problem = Problem::new(
            "lasso::tla::unassigned",
            format!("`{names}` {verb} no value {when}"),
        );
        let branch = self.trail.map_or(first.span, |trail| trail.branch);
        Failure::of(
            problem
                .at(branch, format!("this branch never sets {pronoun}"))
                .help(help),
        )
    }
}

/// TLC takes an earlier conjunct's `x' = e` to constrain the middle state, and TLA+ does not.
fn ambiguous_composition(composition: Closure) -> Box<Failure> {
    let what = "`\\cdot` whose first action changes a variable that an earlier conjunct has primed";
    let help =
        "TLC and TLA+ give this different meanings: move that conjunct into the second action";
    Failure::of(Problem::unsupported(what, composition.code.span).help(help))
}
