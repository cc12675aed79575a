//! Evaluates expressions to values.

use std::sync::OnceLock;

use lasso_diagnostics::Problem;
use smallvec::SmallVec;

use super::site_cache::Usage;
use super::{Eval, Evaluation, Failure, Mode, Native, Run};
use crate::code::{Closure, Code, Env, Op};
use crate::value::{Kind, Permanent, Value};

impl<'a> Evaluation<'a> {
    /// The value may be a set or a function that is not listed.
    #[inline]
    pub fn eval(&mut self, code: &'static Code, env: Env<'a>) -> Eval<Value<'a>> {
        self.value::<false>(code, env)
    }

    #[inline]
    pub fn eval_deferred(&mut self, code: &'static Code, env: Env<'a>) -> Eval<Value<'a>> {
        self.value::<true>(code, env)
    }

    /// The value is fit to be compared, or to be put inside another.
    #[inline]
    pub fn eval_settled(&mut self, code: &'static Code, env: Env<'a>) -> Eval<Value<'a>> {
        let value = self.eval(code, env)?;
        self.settle(value).map_err(|failure| failure.at(code.span))
    }

    #[inline]
    pub(super) fn eval_integer(&mut self, code: &'static Code, env: Env<'a>) -> Eval<i64> {
        let value = self.eval(code, env)?;
        self.integer_of(value)
            .map_err(|failure| failure.at(code.span))
    }

    #[inline]
    pub(super) fn value<const DEFER: bool>(
        &mut self,
        code: &'static Code,
        env: Env<'a>,
    ) -> Eval<Value<'a>> {
        match code.op {
            Op::Literal(value) => Ok(value.get()),
            Op::Local(index) => Ok(env.local(index)),
            _ => self.compute::<DEFER>(code, env),
        }
    }

    #[inline]
    fn compute<const DEFER: bool>(&mut self, code: &'static Code, env: Env<'a>) -> Eval<Value<'a>> {
        let Some(site) = self.site_cache.site_to_consult(code) else {
            return self.compute_afresh::<DEFER>(code, env);
        };
        let usage = if DEFER { Usage::Deferred } else { Usage::Value };
        self.cached(
            site,
            Closure { code, env },
            usage,
            Self::compute_afresh::<DEFER>,
        )
    }

    pub(super) fn compute_afresh<const DEFER: bool>(
        &mut self,
        code: &'static Code,
        env: Env<'a>,
    ) -> Eval<Value<'a>> {
        self.dispatch::<DEFER>(code, env)
            .map_err(|failure| failure.at(code.span))
    }

    #[inline(always)]
    fn dispatch<const DEFER: bool>(
        &mut self,
        code: &'static Code,
        env: Env<'a>,
    ) -> Eval<Value<'a>> {
        let args = &*code.args;
        let deferred = match &code.op {
            Op::Literal(value) => return Ok(value.get()),
            Op::Folded(cell) => {
                return match cell.get() {
                    Some(value) => Ok(value.get()),
                    None => self.fold(cell, code, env),
                };
            }
            Op::Local(index) => return Ok(env.local(*index)),
            Op::Parameter(index) | Op::Named(index, _) => {
                return self.cell_value::<DEFER>(env.local(*index));
            }
            Op::Call { .. } | Op::CallParameter(_) | Op::Let(_) => {
                return self.call::<DEFER>(code, env);
            }
            Op::Variable(variable) => self.variable(*variable)?,
            Op::Mapped(variable) => match self.instance_variable(*variable)? {
                Some(value) => value,
                None => return self.value::<DEFER>(&args[0], env),
            },
            Op::Index => {
                let function = self.eval_deferred(&args[0], env)?;
                let key = self.eval_settled(&args[1], env)?;
                self.apply_deferred(function, key)?
            }
            Op::Prime => {
                return self.under_prime(|ev| ev.value::<DEFER>(&args[0], env));
            }
            Op::If | Op::Case => {
                let arm = self.chosen_arm(code, env)?;
                return self.value::<DEFER>(arm, env);
            }
            Op::Entries(domain) => return self.entries::<DEFER>(domain.get(), args, env),
            Op::Function | Op::OpenFunction => return self.function_literal::<DEFER>(code, env),
            Op::Except => self.except(args, env)?,
            Op::Union | Op::Difference => self.edit(code, env)?,
            _ => return self.compute_plain(code, env),
        };
        if DEFER {
            Ok(deferred)
        } else {
            self.force(deferred)
        }
    }

    /// The nodes whose values are never deferred.
    fn compute_plain(&mut self, code: &'static Code, env: Env<'a>) -> Eval<Value<'a>> {
        let args = &*code.args;
        match &code.op {
            Op::Add | Op::Subtract => {
                let (left, right) = (
                    self.eval_integer(&args[0], env)?,
                    self.eval_integer(&args[1], env)?,
                );
                let result = match code.op {
                    Op::Add => left.checked_add(right),
                    _ => left.checked_sub(right),
                };
                self.checked(result)
            }
            Op::Native(call) => {
                let native = self.runtime.natives[call.index()];
                match self.watch_distrusting(call.index()) {
                    None => self.native(native, args, env),
                    Some(watch) => self.untrusted_native(watch, native, args, env),
                }
            }
            Op::Lambda(_) => Ok(self.heap.operator(code, env)),
            Op::Component { index, of } => {
                let whole = self.eval(&args[0], env)?;
                match whole.as_tuple() {
                    Some(parts) if parts.len() == *of as usize => Ok(parts[*index as usize]),
                    _ => Err(self.expected(&format!("a tuple of length {of}"), whole)),
                }
            }
            Op::Domain => {
                let function = self.eval_deferred(&args[0], env)?;
                self.domain(function)
            }
            Op::DefinedFunction => {
                let domain = self.eval_set(&args[0], env)?;
                Ok(self.suspended(Kind::LazyFunction, domain, code, env))
            }
            Op::Choose => self.choose(code, env),
            Op::Filter => self.filter(code, env),
            Op::Set | Op::Map | Op::Range | Op::Intersection | Op::Powerset => self.set(code, env),
            Op::BigUnion | Op::FunctionSet | Op::Product(_) => self.set(code, env),
            Op::Fail(problem) => Err(Failure::of(Problem::clone(problem))),
            Op::Always
            | Op::Eventually
            | Op::LeadsTo
            | Op::WhilePlus
            | Op::Fair { .. }
            | Op::Hiding => {
                let help = "use it under `PROPERTY` or in the specification, outside any action";
                Err(Failure::new(
                    "a temporal formula has no value in a state",
                    "this one",
                    help,
                ))
            }
            _ => self.decide_afresh(code, env).map(Value::boolean),
        }
    }

    #[inline]
    pub fn checked(&mut self, number: Option<i64>) -> Eval<Value<'a>> {
        number
            .map(|number| self.heap.integer(number))
            .ok_or_else(|| self.overflow())
    }

    fn native(
        &mut self,
        native: &'static Native,
        args: &'static [Code],
        env: Env<'a>,
    ) -> Eval<Value<'a>> {
        match native.run {
            Run::Strict(run) => {
                let mut values = SmallVec::<[Value; 5]>::new();
                for arg in args {
                    values.push(self.eval(arg, env)?);
                }
                run(self, &values)
            }
            Run::Lazy(run) => run(self, args, env),
            Run::Core(_) => unreachable!("`{}` has a node of its own", native.name),
        }
    }

    /// A constant does not belong to the evaluation that happens to need it first.
    #[cold]
    fn fold(
        &mut self,
        cell: &OnceLock<Permanent>,
        code: &'static Code,
        env: Env<'a>,
    ) -> Eval<Value<'a>> {
        let (effects, dependence) = (self.effects.save(), self.memos.dependence());
        let mode = self.variables.replace_mode(Mode::State);
        self.effects.replace_muted(false);
        // Before the search, each constant has been shown to be symmetric as a whole.
        let result = self.unwatched(|ev| {
            let value = ev.eval(&code.args[0], env)?;
            Eval::Ok(ev.tabulate_if_small(value))
        });
        self.variables.replace_mode(mode);
        self.effects.restore(effects);
        self.memos.replace_dependence(dependence);
        let value = self.runtime.pool.intern(result?);
        Ok(cell.get_or_init(|| value).get())
    }

    /// The arm of an `IF` or a `CASE` that its guards select.
    #[inline]
    pub fn chosen_arm(&mut self, code: &'static Code, env: Env<'a>) -> Eval<&'static Code> {
        for arm in code.args.chunks(2) {
            match arm {
                [guard, arm] if self.truth(guard, env)? => return Ok(arm),
                [otherwise] => return Ok(otherwise),
                _ => {}
            }
        }
        let help = "add an arm for this case, or `[] OTHER -> ...`";
        Err(Failure::new(
            "no arm of this `CASE` applies",
            "every guard is false",
            help,
        ))
    }
}
