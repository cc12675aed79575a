//! Locals and calls.
//!
//! An argument is passed by name, as a thunk, because the callee may prime it, treat it as an
//! action, or never look at it. A memo keeps that from costing more than passing by value.

use lasso_engine::verdict::STACK_BYTES;

use super::memos::Subject;
use super::{Eval, Evaluation, Failure, Heap, Size, exact_size, size_bound};
use crate::code::{Closure, Code, DefinitionId, Effect, Env, Op, SharedClosure, Thunk};
use crate::value::Value;

/// Nested calls and pending arguments. A recursion 100,000 deep takes up to three for each level.
const MAX_NESTING: usize = 500_000;
/// The stack that one definition's deepest expression may need.
const STACK_RESERVE: usize = 8 << 20;
const STACK_SEGMENT: usize = 64 << 20;
/// This many fit on the stack that a thread starts with.
const UNCHECKED_NESTING: usize = STACK_BYTES / STACK_RESERVE / 2;

#[inline]
fn argument<'a>(heap: &mut Heap<'a>, code: &'static Code, env: Env<'a>) -> Value<'a> {
    match &code.op {
        Op::Literal(value) => value.get(),
        Op::Local(index) | Op::Parameter(index) | Op::Named(index, _) => env.local(*index),
        Op::Lambda(_) => heap.operator(code, env),
        Op::Folded(cell)
            if !code.facts.branches
                && let Some(&value) = cell.get() =>
        {
            value.get()
        }
        _ => heap.thunk(code, env),
    }
}

impl<'a> Evaluation<'a> {
    /// What a call, a `LET` or a name stands for. `None` for any other node, and for a local that
    /// holds a plain value.
    #[inline]
    pub fn unfold(&mut self, code: &'static Code, env: Env<'a>) -> Option<Closure<'a>> {
        let program = self.runtime.program;
        let callee = match code.op {
            Op::Call {
                callee,
                outer: cells,
            } => Closure {
                code: &program.definition(callee).body,
                env: cells.map_or(Env::EMPTY, |cells| env.outer(cells)),
            },
            Op::CallParameter(index) => Closure::of_operator(env.local(index)),
            Op::Parameter(index) | Op::Named(index, _) => {
                return Thunk::of(env.local(index)).map(Closure::of_thunk);
            }
            Op::Let(id) => {
                let thunk = self.heap.thunk(&program.definition(id).body, env);
                return Some(Closure {
                    code: &code.args[0],
                    env: self.heap.bind(env, thunk),
                });
            }
            _ => return None,
        };
        let mut inner = callee.env;
        for arg in &code.args {
            let argument = argument(&mut self.heap, arg, env);
            inner = self.heap.bind(inner, argument);
        }
        Some(Closure {
            env: inner,
            ..callee
        })
    }

    /// The body of an operator that sees nothing but these arguments.
    pub fn applied(&mut self, code: &'static Code, arguments: &[Closure<'a>]) -> Closure<'a> {
        let env = arguments.iter().fold(Env::EMPTY, |env, argument| {
            let thunk = self.heap.thunk(argument.code, argument.env);
            self.heap.bind(env, thunk)
        });
        Closure { code, env }
    }

    /// The same closure with an environment that lasts, and that any worker may use.
    pub fn share(&self, closure: Closure<'a>) -> SharedClosure {
        closure.share(self.runtime.pool)
    }

    /// A quantifier's body for each element, if its set can be listed now and has at most `most`.
    pub fn instances(&mut self, quantifier: Closure<'a>, most: usize) -> Option<Vec<Closure<'a>>> {
        self.attempt(|ev| ev.instantiate(quantifier, most)).ok()
    }

    pub fn instantiate(&mut self, quantifier: Closure<'a>, most: usize) -> Eval<Vec<Closure<'a>>> {
        let Closure { code, env } = quantifier;
        let set = self.eval_set(&code.args[0], env)?;
        let is_small = matches!(exact_size(set), None | Some(Size::Infinite))
            || size_bound(set).is_some_and(|bound| bound <= most as u64);
        if !is_small || self.elements(set)?.len() > most {
            let message = format!("this quantifier has more than {most} instances");
            return Err(Failure::limit(message, "use smaller constants"));
        }
        let elements = self.elements(set)?;
        if elements.is_empty() {
            self.check_inner_sets(code, env)?;
        }
        let instance = |&element| Closure {
            code: &code.args[1],
            env: self.heap.bind(env, element),
        };
        Ok(elements.iter().map(instance).collect())
    }

    /// Runs `work` on what a call or a `LET` stands for.
    #[inline]
    pub(super) fn within<T>(
        &mut self,
        code: &'static Code,
        env: Env<'a>,
        work: impl FnOnce(&mut Self, Closure<'a>) -> Eval<T>,
    ) -> Eval<T> {
        let body = self
            .unfold(code, env)
            .expect("only calls and LETs come here");
        let callee = match code.op {
            Op::Call { callee, .. } => Some(callee),
            _ => None,
        };
        let result = self.timed(callee, |ev| ev.nested(|ev| work(ev, body)));
        result.map_err(|failure| match callee {
            Some(callee) => failure.at(code.span).in_call(callee, code.span),
            None => failure,
        })
    }

    /// Guards every recursion that the depth of the text does not bound.
    #[inline]
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        if self.nesting == MAX_NESTING {
            let message = format!("calls are nested more than {MAX_NESTING} deep");
            return Err(Failure::limit(
                message,
                "check that the recursion reaches a base case",
            ));
        }
        self.nesting += 1;
        let result = match self.nesting {
            ..UNCHECKED_NESTING => work(self),
            _ => stacker::maybe_grow(STACK_RESERVE, STACK_SEGMENT, || work(self)),
        };
        self.nesting -= 1;
        result
    }

    /// The value of the local at `index`.
    pub fn local_value(&mut self, env: Env<'a>, index: usize) -> Eval<Value<'a>> {
        let value = self.cell_value::<false>(env.local(index as u32))?;
        self.settle(value)
    }

    /// Applies an operator that was passed to a native one.
    pub fn invoke(&mut self, operator: Value<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
        let Closure { code, env } = Closure::of_operator(operator);
        let env = args.iter().fold(env, |env, &arg| self.heap.bind(env, arg));
        self.eval(code, env)
    }

    pub fn satisfies(&mut self, operator: Value<'a>, args: &[Value<'a>]) -> Eval<bool> {
        let result = self.invoke(operator, args)?;
        self.boolean_of(result)
    }

    /// The value of a cell, which may be deferred if `DEFER`.
    #[inline]
    pub(super) fn cell_value<const DEFER: bool>(&mut self, cell: Value<'a>) -> Eval<Value<'a>> {
        if !cell.is_lazy() {
            return Ok(cell);
        }
        let value = match Thunk::of(cell) {
            Some(thunk) => self.thunk_value::<DEFER>(thunk)?,
            None => cell,
        };
        if DEFER { Ok(value) } else { self.force(value) }
    }

    fn thunk_value<const DEFER: bool>(&mut self, thunk: Thunk<'a>) -> Eval<Value<'a>> {
        let compute = |ev: &mut Self| ev.nested(|ev| ev.value::<DEFER>(thunk.code(), thunk.env()));
        let Some(local) = thunk.local() else {
            return self.memoise_for((thunk.value(), Value::NONE), compute);
        };
        let primed = self.variables.is_primed();
        if let Some(value) = self.memos.reuse(local.memo(), primed, &mut self.reader) {
            return Ok(value);
        }
        let memo = self.memoise(compute)?;
        local.set_memo(memo, self.heap.arena());
        Ok(memo.value)
    }

    /// The value of a call. That of a definition without parameters or locals is remembered.
    pub(super) fn call<const DEFER: bool>(
        &mut self,
        code: &'static Code,
        env: Env<'a>,
    ) -> Eval<Value<'a>> {
        let compute = |ev: &mut Self| {
            let height = ev.heap.height();
            ev.within(code, env, |ev, body| ev.value::<DEFER>(body.code, body.env))
                .or_else(|failure| ev.retry_call(Closure { code, env }, height, failure))
        };
        let Some(id) = memoised_callee(code) else {
            return compute(self);
        };
        if let Some(value) = self.recall(Subject::Definition(id)) {
            return if DEFER { Ok(value) } else { self.force(value) };
        }
        self.memoise_as(Subject::Definition(id), compute)
    }
}

#[inline]
pub(super) fn memoised_callee(code: &Code) -> Option<DefinitionId> {
    match code.op {
        Op::Call {
            callee,
            outer: None,
        } if code.args.is_empty() => (code.facts.effect == Effect::None).then_some(callee),
        _ => None,
    }
}
