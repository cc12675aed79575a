//! Variables, primes and `ENABLED`.

use lasso_diagnostics::Problem;

use super::enumerate::Rest;
use super::memos::Dependence;
use super::unassigned::no_value_yet;
use super::variables::Assignment;
use super::{Eval, Evaluation, Failure, Flow, Mode};
use crate::code::{Closure, Code, Env, InstanceId, Op, VariableId};
use crate::value::Value;

impl<'a> Evaluation<'a> {
    #[inline]
    pub(super) fn variable(&mut self, variable: VariableId) -> Eval<Value<'a>> {
        let value = self.variables.get(variable);
        self.depend_on_variables();
        if value == Value::NONE {
            let program = self.runtime.program;
            Err(no_value_yet(program, &self.variables, variable))
        } else {
            Ok(value)
        }
    }

    /// `None` where the variable stands for its mapping, as it does except under `ENABLED`.
    #[inline]
    pub(super) fn instance_variable(&mut self, variable: VariableId) -> Eval<Option<Value<'a>>> {
        let has_own_value = match self.variables.is_primed() {
            true => self.variables.is_open(variable),
            false => self.variables.get(variable) != Value::NONE,
        };
        // Even a constant mapping means something else under a prime.
        self.depend_on_variables();
        has_own_value.then(|| self.variable(variable)).transpose()
    }

    #[inline]
    pub(super) fn under_prime<T>(&mut self, work: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        if self.variables.is_primed() {
            let help = "an operator primes its argument here: pass one without primes";
            return Err(Failure::new(
                "this is primed twice, or in `Init`",
                "primed again",
                help,
            ));
        }
        self.variables.replace_primed(true);
        let result = work(self);
        self.variables.replace_primed(false);
        result
    }

    pub(super) fn is_unchanged(&mut self, code: &'static Code, env: Env<'a>) -> Eval<bool> {
        let before = self.eval_deferred(code, env)?;
        let after = self.under_prime(|ev| ev.eval_deferred(code, env))?;
        self.equal_deferred(before, after, false)
    }

    /// The unassigned variable that an expression is, seen through definitions and arguments.
    pub(super) fn unknown(&mut self, mut at: Closure<'a>, mut primed: bool) -> Option<VariableId> {
        // Bounded, since a recursive definition may be nothing but a call of itself.
        for _ in 0..1000 {
            at = match at.code.op {
                Op::Prime if !primed => {
                    primed = true;
                    at.arg(0)
                }
                Op::Mapped(variable) if !self.variables.is_open(variable) => at.arg(0),
                Op::Variable(variable) | Op::Mapped(variable) => {
                    return (primed && self.variables.next()[variable.0 as usize] == Value::NONE)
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
        [current, next]: [Option<&[Value<'a>]>; 2],
        open: Option<InstanceId>,
        work: impl FnOnce(&mut Self) -> Eval<T>,
    ) -> Eval<T> {
        let (stamps, dependence) = (self.memos.stamps(), self.memos.dependence());
        let trail = self.trail.take();
        if current.is_some() {
            self.memos.renew_current();
        }
        self.memos.renew_next();
        let id = self.memos.stamps().next.number();
        self.variables.enter_step(id, [current, next], open);
        let result = work(self);
        self.variables.leave_step();
        self.trail = trail;
        self.memos.restore(stamps);
        self.memos.replace_dependence(dependence);
        self.memos.depend_on(Dependence::of(current.is_some()));
        result
    }

    /// Runs `work` with the variables of a step that has been set aside.
    #[cold]
    pub(super) fn in_outer_step<T>(
        &mut self,
        id: usize,
        work: impl FnOnce(&mut Self) -> Eval<T>,
    ) -> Eval<T> {
        let Some(([current, next], open)) = self.variables.outer_step(id) else {
            let message =
                "a set or a function that cannot be listed outlives the step that made it";
            let help = "give it a finite domain";
            return Err(Failure::new(message, "used here", help));
        };
        self.in_other_step([Some(&current), Some(&next)], open, |ev| {
            ev.variables.set_step(id);
            work(ev)
        })
    }

    pub(super) fn is_enabled(
        &mut self,
        instance: InstanceId,
        action: &'static Code,
        env: Env<'a>,
    ) -> Eval<bool> {
        let variables = &mut self.variables;
        let source = (variables.is_primed()).then(|| Assignment::from_slice(variables.next()));
        let outer = variables.replace_in_fairness(matches!(action.op, Op::Angle));
        let flow = self.in_other_step([source.as_deref(), None], Some(instance), |ev| {
            ev.enumerate_one(Closure { code: action, env }, &mut |_| Ok(Flow::Stop))
        });
        self.variables.replace_in_fairness(outer);
        Ok(flow? == Flow::Stop)
    }

    /// Whether some values of the variables that are still unknown satisfy the action.
    pub(super) fn holds_as_action(&mut self, code: &'static Code, env: Env<'a>) -> Eval<bool> {
        Ok(self.enumerate_one(Closure { code, env }, &mut |_| Ok(Flow::Stop))? == Flow::Stop)
    }

    /// The assignments to the primed variables that `A \cdot B` allows, given those made so far.
    pub(super) fn composed(&mut self, composition: Closure<'a>) -> Eval<Vec<Assignment<'a>>> {
        let given = Assignment::from_slice(self.variables.next());
        let mut ends = Vec::new();
        let is_test = self.variables.mode() == Mode::Pair && self.variables.open().is_none();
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
        self.memos.depend_on(Dependence::Next);
        Ok(ends)
    }

    fn assignments(
        &mut self,
        action: Closure<'a>,
        current: Option<&[Value<'a>]>,
        next: Option<&[Value<'a>]>,
    ) -> Eval<Vec<Assignment<'a>>> {
        let mut found = Vec::new();
        self.in_other_step([current, next], self.variables.open(), |ev| {
            ev.satisfy(action, &Rest::Done, &mut |ev| {
                found.push(Assignment::from_slice(ev.variables.next()));
                ev.heap.pin();
                Ok(Flow::Found)
            })
        })?;
        Ok(found)
    }
}

/// TLC takes an earlier conjunct's `x' = e` to constrain the middle state, and TLA+ does not.
fn ambiguous_composition(composition: Closure) -> Box<Failure> {
    let what = "`\\cdot` whose first action changes a variable that an earlier conjunct has primed";
    let help =
        "TLC and TLA+ give this different meanings: move that conjunct into the second action";
    Failure::of(Problem::unsupported(what, composition.code.span).help(help))
}
