//! Finds the values of the unknown variables that satisfy a formula: for `Init`, for an action,
//! and under `ENABLED`.
//!
//! As in TLC, conjuncts are taken from left to right, and `x' = e`, `x' \in S` and
//! `x' \subseteq S` assign if `x'` has no value yet. Anything that cannot assign is a guard.

use super::{Closure, Env, Eval, Machine, Visit};
use crate::code::{Code, Level, Op, VariableId};
use crate::value::{Kind, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flow {
    Nothing,
    Found,
    Stop,
}

/// Called with each satisfying assignment.
type Emit<'a> = dyn FnMut(&mut Machine) -> Eval<Flow> + 'a;

/// What must still hold once the formula at hand does.
enum Rest<'a> {
    Done,
    Closures(&'a [Closure]),
    Conjuncts(&'static [Code], Env, &'a Rest<'a>),
    /// A `\A`'s body, for each of these elements.
    Instances(Closure, &'static [Value], &'a Rest<'a>),
    Unchanged(&'static [Code], Env, &'a Rest<'a>),
    /// The subscript of `<<A>>_v`.
    Changes(Closure, &'a Rest<'a>),
}

impl Machine {
    pub fn enumerate(&mut self, conjuncts: &[Closure], emit: &mut Emit<'_>) -> Eval<Flow> {
        match conjuncts {
            [only] => self.satisfy(*only, &Rest::Done, emit),
            _ => self.proceed(&Rest::Closures(conjuncts), emit),
        }
    }

    #[inline]
    pub fn is_guard(&self, formula: Closure) -> bool {
        let facts = &formula.code.facts;
        if self.primed {
            return !facts.may_assign_unprimed;
        }
        !facts.may_assign_primed || facts.level < Level::Action && formula.level() < Level::Action
    }

    fn proceed(&mut self, rest: &Rest<'_>, emit: &mut Emit<'_>) -> Eval<Flow> {
        match *rest {
            Rest::Done | Rest::Closures([]) => emit(self),
            Rest::Closures([first, others @ ..]) => {
                self.satisfy(*first, &Rest::Closures(others), emit)
            }
            Rest::Conjuncts(mut conjuncts, env, rest) => {
                while let [code, others @ ..] = conjuncts {
                    let formula = Closure { code, env };
                    if !self.is_guard(formula) {
                        return self.assign_by(formula, &Rest::Conjuncts(others, env, rest), emit);
                    }
                    if !self.truth(code, env)? {
                        return Ok(Flow::Nothing);
                    }
                    conjuncts = others;
                }
                self.proceed(rest, emit)
            }
            Rest::Instances(_, [], rest) | Rest::Unchanged([], _, rest) => self.proceed(rest, emit),
            Rest::Instances(body, [element, others @ ..], rest) => {
                let instance = Closure {
                    env: self.bind(body.env, *element),
                    ..body
                };
                self.nested(|machine| {
                    machine.satisfy(instance, &Rest::Instances(body, others, rest), emit)
                })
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
    fn proceed_if(&mut self, holds: bool, rest: &Rest<'_>, emit: &mut Emit<'_>) -> Eval<Flow> {
        if holds {
            self.proceed(rest, emit)
        } else {
            Ok(Flow::Nothing)
        }
    }

    #[inline]
    fn satisfy(&mut self, formula: Closure, rest: &Rest<'_>, emit: &mut Emit<'_>) -> Eval<Flow> {
        if self.is_guard(formula) {
            self.test(formula, rest, emit)
        } else {
            self.assign_by(formula, rest, emit)
        }
    }

    fn test(&mut self, formula: Closure, rest: &Rest<'_>, emit: &mut Emit<'_>) -> Eval<Flow> {
        let holds = self.truth(formula.code, formula.env)?;
        self.proceed_if(holds, rest, emit)
    }

    fn assign_by(&mut self, formula: Closure, rest: &Rest<'_>, emit: &mut Emit<'_>) -> Eval<Flow> {
        self.work += 2;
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
            Op::Index => match self.applied_body(formula)? {
                Some(body) => self.nested(|machine| machine.satisfy(body, rest, emit)),
                None => self.test(formula, rest, emit),
            },
            Op::Call { .. } | Op::CallParameter(_) | Op::Let(_) => self.enter(formula, rest, emit),
            _ => match self.unfold(code, env) {
                Some(argument) => self.nested(|machine| machine.satisfy(argument, rest, emit)),
                None => self.test(formula, rest, emit),
            },
        };
        result.map_err(|failure| failure.at(code.span))
    }

    fn enter(&mut self, call: Closure, rest: &Rest<'_>, emit: &mut Emit<'_>) -> Eval<Flow> {
        let Some(outer) = self.trail else {
            return self.within(call.code, call.env, |machine, body| {
                machine.satisfy(body, rest, emit)
            });
        };
        let result = match rest {
            Rest::Done => self.within(call.code, call.env, |machine, body| {
                if let (Op::Call { callee, .. }, Some(trail)) = (&call.code.op, &mut machine.trail)
                {
                    trail.action = Some((*callee, body.env));
                    trail.branch = body.code.span;
                }
                machine.satisfy(body, rest, emit)
            }),
            // What follows the call runs inside it, but its errors are none of the call's doing.
            _ => {
                let mut later_failure = None;
                let flow = self.within(call.code, call.env, |machine, body| {
                    machine.satisfy(body, &Rest::Closures(&[]), &mut |machine| {
                        Ok(machine.proceed(rest, emit).unwrap_or_else(|failure| {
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
        alternatives: impl Iterator<Item = Closure>,
        rest: &Rest<'_>,
        emit: &mut Emit<'_>,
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

    fn for_each(
        &mut self,
        set: Value,
        mut each: impl FnMut(&mut Self, Value) -> Eval<Flow>,
    ) -> Eval<Flow> {
        let mut flow = Flow::Nothing;
        self.visit(set, |machine, element| {
            let own = each(machine, element)?;
            flow = flow.max(own);
            Ok(match own {
                Flow::Nothing => Visit::Ignore,
                Flow::Found => Visit::Used,
                Flow::Stop => Visit::Stop,
            })
        })?;
        Ok(flow)
    }

    fn exists(&mut self, formula: Closure, rest: &Rest<'_>, emit: &mut Emit<'_>) -> Eval<Flow> {
        let set = self.eval_deferred(&formula.code.args[0], formula.env)?;
        self.for_each(set, |machine, element| {
            let env = machine.bind(formula.env, element);
            machine.satisfy(
                Closure {
                    env,
                    ..formula.arg(1)
                },
                rest,
                emit,
            )
        })
    }

    fn for_all(&mut self, formula: Closure, rest: &Rest<'_>, emit: &mut Emit<'_>) -> Eval<Flow> {
        let set = self.eval(&formula.code.args[0], formula.env)?;
        let elements = self.elements(set)?;
        self.proceed(&Rest::Instances(formula.arg(1), elements, rest), emit)
    }

    fn assign_or_test(
        &mut self,
        formula: Closure,
        rest: &Rest<'_>,
        emit: &mut Emit<'_>,
    ) -> Eval<Flow> {
        let Some(variable) = self.unknown(formula.arg(0), self.primed) else {
            return self.test(formula, rest, emit);
        };
        let mut value = self.eval_deferred(&formula.code.args[1], formula.env)?;
        match formula.code.op {
            Op::Equal => {
                value = self.settle(value)?;
                return self.assign(variable, value, rest, emit);
            }
            Op::Subset => {
                let base = self.force(value)?;
                value = self.arena.object(Kind::Powerset, &[self.check_set(base)?]);
            }
            _ => {}
        }
        self.for_each(value, |machine, element| {
            machine.assign(variable, element, rest, emit)
        })
    }

    #[inline]
    fn assign(
        &mut self,
        variable: VariableId,
        value: Value,
        rest: &Rest<'_>,
        emit: &mut Emit<'_>,
    ) -> Eval<Flow> {
        let outer = self.stamps.next;
        self.stamps.next = self.fresh_stamp();
        self.next[variable.0 as usize] = value;
        let result = self.proceed(rest, emit);
        self.next[variable.0 as usize] = Value::NONE;
        self.stamps.next = outer;
        result
    }

    /// `UNCHANGED`, which sees through tuples and definitions to the variables.
    fn keep(&mut self, part: Closure, rest: &Rest<'_>, emit: &mut Emit<'_>) -> Eval<Flow> {
        let Closure { code, env } = part;
        if let Op::Entries(Value::TUPLE) = code.op {
            return self.proceed(&Rest::Unchanged(&code.args, env, rest), emit);
        }
        if let Some(inner) = self.see_through(part) {
            return self.nested(|machine| machine.keep(inner, rest, emit));
        }
        if let Some(variable) = self.unknown(part, true) {
            let value = self.eval_deferred(code, env)?;
            return self.assign(variable, value, rest, emit);
        }
        let is_unchanged = self.is_unchanged(code, env)?;
        self.proceed_if(is_unchanged, rest, emit)
    }

    fn see_through(&mut self, part: Closure) -> Option<Closure> {
        match part.code.op {
            Op::Mapped(variable) if !self.is_open(variable) => Some(part.arg(0)),
            _ => self.unfold(part.code, part.env),
        }
    }

    /// Under `ENABLED`, a variable that the action left open can take some other value.
    fn can_change(&mut self, part: Closure) -> Eval<bool> {
        if let Op::Entries(_) = part.code.op {
            for entry in part.args() {
                if self.can_change(entry)? {
                    return Ok(true);
                }
            }
            return Ok(false);
        }
        if let Some(inner) = self.see_through(part) {
            return self.nested(|machine| machine.can_change(inner));
        }
        let is_open = self.open.is_some() && self.unknown(part, true).is_some();
        Ok(is_open || !self.is_unchanged(part.code, part.env)?)
    }

    fn compose(&mut self, formula: Closure, rest: &Rest<'_>, emit: &mut Emit<'_>) -> Eval<Flow> {
        let outer = (self.next.clone(), self.stamps.next);
        let mut flow = Flow::Nothing;
        for assignment in self.composed(formula)? {
            self.next.copy_from_slice(&assignment);
            self.stamps.next = self.fresh_stamp();
            flow = flow.max(self.proceed(rest, emit)?);
            if flow == Flow::Stop {
                break;
            }
        }
        (self.next, self.stamps.next) = outer;
        Ok(flow)
    }
}
