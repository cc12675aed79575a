//! Finds the values of the unknown variables that satisfy a formula: for `Init`, for an action,
//! and under `ENABLED`.
//!
//! As in TLC, conjuncts are taken from left to right, and `x' = e`, `x' \in S` and
//! `x' \subseteq S` assign if `x'` has no value yet. Anything that cannot assign is a guard.
//! Once every variable has a value, what is left is evaluated like any other formula.

use super::guards::Treatment;
use super::{Eval, Evaluation, Mode, Visit, check_length};
use crate::code::{Closure, Code, Env, Op, SharedClosure, VariableId};
use crate::value::{Kind, Permanent, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flow {
    Nothing,
    Found,
    Stop,
}

/// Called with each satisfying assignment.
pub(super) type Emit<'r, 'a> = dyn FnMut(&mut Evaluation<'a>) -> Eval<Flow> + 'r;

/// What must still hold once the formula at hand does.
pub(super) enum Rest<'r, 'a> {
    Done,
    Closures(&'r [Closure<'a>], &'r Self),
    Shared(&'r [SharedClosure], &'r Self),
    Conjuncts(&'static [Code], Env<'a>, &'r Self),
    /// The parts of a pattern, each with whether it stands under a prime, and their values.
    Matches(&'r [(Closure<'a>, bool, Value<'a>)], &'r Self),
    Unchanged(&'static [Code], Env<'a>, &'r Self),
    /// The subscript of `<<A>>_v`.
    Changes(Closure<'a>, &'r Self),
}

impl<'a> Evaluation<'a> {
    /// Calls `emit` with each assignment that satisfies all the conjuncts.
    pub fn enumerate(
        &mut self,
        conjuncts: &[SharedClosure],
        emit: &mut dyn FnMut(&mut Evaluation<'_>) -> Eval<Flow>,
    ) -> Eval<Flow> {
        match conjuncts {
            [only] => self.satisfy(only.get(), &Rest::Done, emit),
            _ => self.proceed(&Rest::Shared(conjuncts, &Rest::Done), emit),
        }
    }

    /// The same for one formula of this evaluation.
    pub fn enumerate_one(
        &mut self,
        formula: Closure<'a>,
        emit: &mut dyn FnMut(&mut Evaluation<'_>) -> Eval<Flow>,
    ) -> Eval<Flow> {
        self.satisfy(formula, &Rest::Done, emit)
    }

    /// The same for several.
    pub fn enumerate_all(
        &mut self,
        conjuncts: &[Closure<'a>],
        emit: &mut dyn FnMut(&mut Evaluation<'_>) -> Eval<Flow>,
    ) -> Eval<Flow> {
        self.proceed(&Rest::Closures(conjuncts, &Rest::Done), emit)
    }

    pub(super) fn proceed(&mut self, rest: &Rest<'_, 'a>, emit: &mut Emit<'_, 'a>) -> Eval<Flow> {
        match *rest {
            Rest::Done => emit(self),
            Rest::Closures([], rest)
            | Rest::Shared([], rest)
            | Rest::Matches([], rest)
            | Rest::Unchanged([], _, rest) => self.proceed(rest, emit),
            Rest::Closures([first, others @ ..], rest) => {
                self.nested(|ev| ev.satisfy(*first, &Rest::Closures(others, rest), emit))
            }
            Rest::Shared([first, others @ ..], rest) => {
                self.nested(|ev| ev.satisfy(first.get(), &Rest::Shared(others, rest), emit))
            }
            Rest::Conjuncts(mut conjuncts, env, rest) => {
                while let [code, others @ ..] = conjuncts {
                    let formula = Closure { code, env };
                    let treatment = self.treatment(formula);
                    if treatment != Treatment::Test {
                        let rest = Rest::Conjuncts(others, env, rest);
                        return self.treat(treatment, formula, &rest, emit);
                    }
                    if !self.truth(code, env)? {
                        return Ok(Flow::Nothing);
                    }
                    conjuncts = others;
                }
                self.proceed(rest, emit)
            }
            Rest::Matches([first, others @ ..], rest) => {
                self.match_part(*first, &Rest::Matches(others, rest), emit)
            }
            Rest::Unchanged([code, others @ ..], env, rest) => self.keep(
                Closure { code, env },
                &Rest::Unchanged(others, env, rest),
                emit,
            ),
            Rest::Changes(subscript, rest) => {
                let changes = self.can_change(subscript)?;
                self.proceed_if(changes, rest, emit)
            }
        }
    }

    #[inline]
    pub(super) fn proceed_if(
        &mut self,
        holds: bool,
        rest: &Rest<'_, 'a>,
        emit: &mut Emit<'_, 'a>,
    ) -> Eval<Flow> {
        if holds {
            self.proceed(rest, emit)
        } else {
            Ok(Flow::Nothing)
        }
    }

    #[inline]
    pub(super) fn satisfy(
        &mut self,
        formula: Closure<'a>,
        rest: &Rest<'_, 'a>,
        emit: &mut Emit<'_, 'a>,
    ) -> Eval<Flow> {
        self.treat(self.treatment(formula), formula, rest, emit)
    }

    #[inline]
    fn treat(
        &mut self,
        treatment: Treatment,
        formula: Closure<'a>,
        rest: &Rest<'_, 'a>,
        emit: &mut Emit<'_, 'a>,
    ) -> Eval<Flow> {
        match treatment {
            Treatment::Test => self.test(formula, rest, emit),
            Treatment::Guard => self.guard(formula, rest, emit),
            Treatment::Enumerate => self.assign_by(formula, rest, emit),
        }
    }

    /// Goes on once, however many of the guard's branches hold.
    fn guard(
        &mut self,
        formula: Closure<'a>,
        rest: &Rest<'_, 'a>,
        emit: &mut Emit<'_, 'a>,
    ) -> Eval<Flow> {
        let height = self.heap.height();
        if let Ok(holds) = self.evaluate_branches(formula.code, formula.env) {
            return self.proceed_if(holds, rest, emit);
        }
        // The steps of earlier branches come before the error, and may even rule it out.
        self.recover(height);
        self.repeats_steps = true;
        let result = self.assign_by(formula, rest, emit);
        self.repeats_steps = false;
        result
    }

    fn test(
        &mut self,
        formula: Closure<'a>,
        rest: &Rest<'_, 'a>,
        emit: &mut Emit<'_, 'a>,
    ) -> Eval<Flow> {
        let holds = self.truth(formula.code, formula.env)?;
        self.proceed_if(holds, rest, emit)
    }

    fn assign_by(
        &mut self,
        formula: Closure<'a>,
        rest: &Rest<'_, 'a>,
        emit: &mut Emit<'_, 'a>,
    ) -> Eval<Flow> {
        let Closure { code, env } = formula;
        let result = match code.op {
            Op::And => self.proceed(&Rest::Conjuncts(&code.args, env, rest), emit),
            Op::Or => self.branch(formula.args(), rest, emit),
            Op::If | Op::Case => {
                let arm = self
                    .chosen_arm(code, env)
                    .map_err(|failure| failure.at(code.span))?;
                self.branch([Closure { code: arm, env }].into_iter(), rest, emit)
            }
            Op::Implies if self.truth(&code.args[0], env)? => {
                self.satisfy(formula.arg(1), rest, emit)
            }
            Op::Implies => self.proceed(rest, emit),
            Op::Exists => self.exists(formula, rest, emit),
            Op::ForAll => self.for_all(formula, rest, emit),
            Op::Equal | Op::In | Op::Subset => self.assign_or_test(formula, rest, emit),
            Op::Unchanged => self.keep(formula.arg(0), rest, emit),
            Op::Square => match self.satisfy(formula.arg(0), rest, emit)? {
                Flow::Stop => Ok(Flow::Stop),
                flow => Ok(flow.max(self.keep(formula.arg(1), rest, emit)?)),
            },
            Op::Angle => self.satisfy(formula.arg(0), &Rest::Changes(formula.arg(1), rest), emit),
            Op::Compose => self.compose(formula, rest, emit),
            Op::Folded(_) => self.satisfy(formula.arg(0), rest, emit),
            Op::Prime | Op::Not => self.assign_boolean(formula, rest, emit),
            Op::Index => match self.applied_body(formula)? {
                Some(body) => self.nested(|ev| ev.satisfy(body, rest, emit)),
                None => self.test(formula, rest, emit),
            },
            Op::Call { .. } | Op::CallParameter(_) | Op::Let(_) => self.enter(formula, rest, emit),
            _ => match self.unfold(code, env) {
                Some(argument) => self.nested(|ev| ev.satisfy(argument, rest, emit)),
                None => self.test(formula, rest, emit),
            },
        };
        result.map_err(|failure| failure.at(code.span))
    }

    fn enter(
        &mut self,
        call: Closure<'a>,
        rest: &Rest<'_, 'a>,
        emit: &mut Emit<'_, 'a>,
    ) -> Eval<Flow> {
        let Some(outer) = self.trail else {
            return self.within(call.code, call.env, |ev, body| ev.satisfy(body, rest, emit));
        };
        let result = match rest {
            Rest::Done => self.within(call.code, call.env, |ev, body| {
                if let (Op::Call { callee, .. }, Some(trail)) = (&call.code.op, &mut ev.trail) {
                    trail.action = Some((*callee, body.env));
                    trail.branch = body.code.span;
                }
                ev.satisfy(body, rest, emit)
            }),
            // What follows the call runs inside it, but its errors are none of the call's doing.
            _ => {
                let mut later_failure = None;
                let flow = self.within(call.code, call.env, |ev, body| {
                    ev.satisfy(body, &Rest::Closures(&[], &Rest::Done), &mut |ev| {
                        Ok(ev.proceed(rest, emit).unwrap_or_else(|failure| {
                            later_failure = Some(failure);
                            Flow::Stop
                        }))
                    })
                });
                later_failure.map_or(flow, Err)
            }
        };
        self.trail = Some(outer);
        result
    }

    fn branch(
        &mut self,
        alternatives: impl Iterator<Item = Closure<'a>>,
        rest: &Rest<'_, 'a>,
        emit: &mut Emit<'_, 'a>,
    ) -> Eval<Flow> {
        let outer = self.trail;
        let mut flow = Flow::Nothing;
        for alternative in alternatives {
            if let Some(trail) = &mut self.trail {
                trail.branch = alternative.code.span;
            }
            flow = flow.max(self.satisfy(alternative, rest, emit)?);
            if flow == Flow::Stop {
                break;
            }
        }
        self.trail = outer;
        Ok(flow)
    }

    pub(super) fn for_each(
        &mut self,
        set: Value<'a>,
        mut each: impl FnMut(&mut Self, Value<'a>) -> Eval<Flow>,
    ) -> Eval<Flow> {
        let mut flow = Flow::Nothing;
        // Only `ENABLED` can be content with the first few elements.
        let may_stop = self.variables.open().is_some();
        self.visit_some(set, may_stop, |ev, element| {
            let own = each(ev, element)?;
            flow = flow.max(own);
            Ok(match own {
                Flow::Nothing => Visit::Ignore,
                Flow::Found => Visit::Used,
                Flow::Stop => Visit::Stop,
            })
        })?;
        Ok(flow)
    }

    fn exists(
        &mut self,
        formula: Closure<'a>,
        rest: &Rest<'_, 'a>,
        emit: &mut Emit<'_, 'a>,
    ) -> Eval<Flow> {
        let set = self.eval_deferred(&formula.code.args[0], formula.env)?;
        let mut is_empty = true;
        let flow = self.for_each(set, |ev, element| {
            is_empty = false;
            let env = ev.heap.bind(formula.env, element);
            ev.satisfy(
                Closure {
                    env,
                    ..formula.arg(1)
                },
                rest,
                emit,
            )
        })?;
        if is_empty {
            self.check_inner_sets(formula.code, formula.env)?;
        }
        Ok(flow)
    }

    /// TLC takes the first instance, and then the others from the last one back.
    fn for_all(
        &mut self,
        formula: Closure<'a>,
        rest: &Rest<'_, 'a>,
        emit: &mut Emit<'_, 'a>,
    ) -> Eval<Flow> {
        let mut instances = Vec::new();
        self.push_instances(formula, &mut instances)?;
        if let [_, others @ ..] = &mut instances[..] {
            others.reverse();
        }
        self.proceed(&Rest::Closures(&instances, rest), emit)
    }

    fn push_instances(
        &mut self,
        quantifier: Closure<'a>,
        instances: &mut Vec<Closure<'a>>,
    ) -> Eval<()> {
        let Closure { code, env } = quantifier;
        let set = self.eval(&code.args[0], env)?;
        let elements = self.elements(set)?;
        if elements.is_empty() {
            return self.check_inner_sets(code, env);
        }
        for &element in elements {
            let env = self.heap.bind(env, element);
            match code.inner_binder() {
                Some(code) => self.push_instances(Closure { code, env }, instances)?,
                None => instances.push(Closure {
                    code: &code.args[1],
                    env,
                }),
            }
        }
        check_length(instances.len())
    }

    fn assign_or_test(
        &mut self,
        formula: Closure<'a>,
        rest: &Rest<'_, 'a>,
        emit: &mut Emit<'_, 'a>,
    ) -> Eval<Flow> {
        let Some(variable) = self.unknown(formula.arg(0), self.variables.is_primed()) else {
            return match self.is_open_pattern(formula) {
                true => self.match_pattern(formula, rest, emit),
                false => self.test(formula, rest, emit),
            };
        };
        let mut value = self.eval_deferred(&formula.code.args[1], formula.env)?;
        match formula.code.op {
            Op::Equal => {
                value = self.settle(value)?;
                return self.assign(variable, value, rest, emit);
            }
            Op::Subset => {
                let base = self.force(value)?;
                value = self.heap.object(Kind::Powerset, &[self.check_set(base)?]);
            }
            _ => {}
        }
        // As in TLC, a large filter at the head of `Init` is applied as its elements are needed.
        let is_first = || self.variables.next().iter().all(|&it| it == Value::NONE);
        if value.is(Kind::Filter) && self.variables.mode() == Mode::Initial && is_first() {
            return self.for_each(value.item(0), |ev, element| {
                match ev.passes(element, value)? {
                    true => ev.assign(variable, element, rest, emit),
                    false => Ok(Flow::Nothing),
                }
            });
        }
        self.for_each(value, |ev, element| {
            ev.assign(variable, element, rest, emit)
        })
    }

    /// `x'` and `~x'`, each of which leaves `x'` one value.
    fn assign_boolean(
        &mut self,
        formula: Closure<'a>,
        rest: &Rest<'_, 'a>,
        emit: &mut Emit<'_, 'a>,
    ) -> Eval<Flow> {
        let is_negated = matches!(formula.code.op, Op::Not);
        let primed = if is_negated { formula.arg(0) } else { formula };
        match self.unknown(primed, false) {
            Some(variable) => self.assign(variable, Value::boolean(!is_negated), rest, emit),
            None => self.test(formula, rest, emit),
        }
    }

    #[inline]
    pub(super) fn assign(
        &mut self,
        variable: VariableId,
        value: Value<'a>,
        rest: &Rest<'_, 'a>,
        emit: &mut Emit<'_, 'a>,
    ) -> Eval<Flow> {
        let outer = self.memos.renew_next();
        self.variables.assign(variable, value);
        let result = self.proceed(rest, emit);
        self.variables.assign(variable, Value::NONE);
        self.memos.restore_next(outer);
        result
    }

    /// `UNCHANGED`, which sees through tuples and definitions to the variables.
    fn keep(
        &mut self,
        part: Closure<'a>,
        rest: &Rest<'_, 'a>,
        emit: &mut Emit<'_, 'a>,
    ) -> Eval<Flow> {
        let Closure { code, env } = part;
        if let Op::Entries(Permanent::TUPLE) = code.op {
            return self.proceed(&Rest::Unchanged(&code.args, env, rest), emit);
        }
        if let Some(inner) = self.see_through(part) {
            return self.nested(|ev| ev.keep(inner, rest, emit));
        }
        if let Some(variable) = self.unknown(part, true) {
            let value = self.eval_deferred(code, env)?;
            return self.assign(variable, value, rest, emit);
        }
        let is_unchanged = self.is_unchanged(code, env)?;
        self.proceed_if(is_unchanged, rest, emit)
    }

    pub(super) fn see_through(&mut self, part: Closure<'a>) -> Option<Closure<'a>> {
        match part.code.op {
            Op::Mapped(variable) if !self.variables.is_open(variable) => Some(part.arg(0)),
            _ => self.unfold(part.code, part.env),
        }
    }

    /// Under `ENABLED`, a variable that the action left open can take some other value.
    fn can_change(&mut self, part: Closure<'a>) -> Eval<bool> {
        if let Op::Entries(_) = part.code.op {
            for entry in part.args() {
                if self.can_change(entry)? {
                    return Ok(true);
                }
            }
            return Ok(false);
        }
        if let Some(inner) = self.see_through(part) {
            return self.nested(|ev| ev.can_change(inner));
        }
        let is_open = self.variables.open().is_some() && self.unknown(part, true).is_some();
        Ok(is_open || !self.is_unchanged(part.code, part.env)?)
    }

    fn compose(
        &mut self,
        formula: Closure<'a>,
        rest: &Rest<'_, 'a>,
        emit: &mut Emit<'_, 'a>,
    ) -> Eval<Flow> {
        let (outer, stamp) = (self.variables.next().to_vec(), self.memos.stamps().next);
        let mut flow = Flow::Nothing;
        for assignment in self.composed(formula)? {
            self.variables.set_next(&assignment, &mut self.heap);
            self.memos.renew_next();
            flow = flow.max(self.proceed(rest, emit)?);
            if flow == Flow::Stop {
                break;
            }
        }
        self.variables.restore_next(&outer);
        self.memos.restore_next(stamp);
        Ok(flow)
    }
}
