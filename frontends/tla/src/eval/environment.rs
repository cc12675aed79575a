//! Locals and calls.
//!
//! An argument is passed by name, as a thunk, because the callee may prime it, treat it as an
//! action, or never look at it. A memo keeps that from costing more than passing by value.

use lasso_engine::verdict::STACK_BYTES;

use super::memo::Memo;
use super::{Eval, Failure, Machine, Size};
use crate::code::{Code, DefinitionId, Effect, Level, Op};
use crate::value::{Kind, Value};

/// Nested calls and pending arguments. A recursion 100,000 deep takes up to three for each level.
const MAX_NESTING: usize = 500_000;
/// The stack that one definition's deepest expression may need.
const STACK_RESERVE: usize = 8 << 20;
const STACK_SEGMENT: usize = 64 << 20;
/// This many fit on the stack that a thread starts with.
const UNCHECKED_NESTING: usize = STACK_BYTES / STACK_RESERVE / 2;

/// The items of a thunk after its code and environment. A shared thunk has none of them.
const VALUE: usize = 2;
const STAMP: usize = 3;
const DEPTH: usize = 4;
const POSITION: usize = 5;
const LEVEL: usize = 6;

/// A chain of cells, ending in [`Value::NONE`].
pub type Env = Value;

/// Code, with the locals that it sees.
#[derive(Clone, Copy, Debug)]
pub struct Closure {
    pub code: &'static Code,
    pub env: Env,
}

impl PartialEq for Closure {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.code, other.code) && self.env == other.env
    }
}

impl Eq for Closure {}

impl std::hash::Hash for Closure {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        (std::ptr::from_ref(self.code), self.env).hash(hasher);
    }
}

impl Closure {
    pub fn global(code: &'static Code) -> Self {
        Self {
            code,
            env: Value::NONE,
        }
    }

    /// Of a thunk, or of an operator that is an argument.
    #[inline]
    pub(super) fn of(object: Value) -> Self {
        Self {
            code: object.item(0).as_code(),
            env: object.item(1),
        }
    }

    /// Of an operator that is an argument: the `LAMBDA` itself, whose facts fit the environment.
    pub(super) fn of_lambda(operator: Value) -> Self {
        Self {
            code: operator.item(2).as_code(),
            ..Self::of(operator)
        }
    }

    /// An operand that sees no more locals than this does.
    pub fn arg(self, index: usize) -> Self {
        Self {
            code: &self.code.args[index],
            ..self
        }
    }

    pub fn args(self) -> impl DoubleEndedIterator<Item = Closure> {
        self.code.args.iter().map(move |code| Self { code, ..self })
    }

    /// The level, with the parameters' arguments taken into account.
    pub fn level(self) -> Level {
        let (mut level, mut weighted, mut env) =
            (self.code.facts.level, self.code.facts.weighted, self.env);
        while !weighted.is_empty() && env != Value::NONE {
            if weighted.contains(0) {
                level = level.max(level_of_argument(env.item(0)));
            }
            (weighted, env) = (weighted.outside(1), env.item(1));
        }
        level
    }
}

fn level_of_argument(argument: Value) -> Level {
    match argument.kind() {
        Kind::Thunk if !argument.is_permanent() => {
            if argument.item(LEVEL) == Value::NONE {
                argument.set_item(LEVEL, Value::count(Closure::of(argument).level() as usize));
            }
            Level::ALL[argument.item(LEVEL).as_count()]
        }
        Kind::Thunk => Closure::of(argument).level(),
        Kind::Closure => Closure::of_lambda(argument).level(),
        _ => Level::Constant,
    }
}

#[inline]
pub(super) fn local(env: Env, index: u32) -> Value {
    outer(env, index).item(0)
}

#[inline]
fn outer(mut env: Env, cells: u32) -> Env {
    for _ in 0..cells {
        env = env.item(1);
    }
    env
}

impl Machine {
    #[inline]
    pub fn bind(&mut self, env: Env, value: Value) -> Env {
        self.arena.joined(Kind::Cell, [value, env], &[])
    }

    #[inline]
    pub(super) fn thunk(&mut self, code: &'static Code, env: Env) -> Value {
        // If the thunk opens a new block, this understates its position, which is the safe side.
        let position = Value::count(self.arena.position() + 1);
        let zero = Value::count(0);
        let items = [
            Value::code(code),
            env,
            Value::NONE,
            zero,
            zero,
            position,
            Value::NONE,
        ];
        self.arena.joined(Kind::Thunk, items, &[])
    }

    #[inline]
    fn argument(&mut self, code: &'static Code, env: Env) -> Value {
        match &code.op {
            Op::Literal(value) => *value,
            Op::Local(index) | Op::Parameter(index) | Op::Named(index, _) => local(env, *index),
            Op::Lambda(_) => self.operator(code, env),
            Op::Folded(cell)
                if !code.facts.branches
                    && let Some(&value) = cell.get() =>
            {
                value
            }
            _ => self.thunk(code, env),
        }
    }

    pub(super) fn operator(&mut self, lambda: &'static Code, env: Env) -> Value {
        let items = [Value::code(&lambda.args[0]), env, Value::code(lambda)];
        self.arena.joined(Kind::Closure, items, &[])
    }

    /// What a call, a `LET` or a name stands for. `None` for any other node, and for a local that
    /// holds a plain value.
    #[inline]
    pub fn unfold(&mut self, code: &'static Code, env: Env) -> Option<Closure> {
        let program = self.runtime.program;
        let callee = match code.op {
            Op::Call {
                callee,
                outer: cells,
            } => Closure {
                code: &program.definition(callee).body,
                env: cells.map_or(Value::NONE, |cells| outer(env, cells)),
            },
            Op::CallParameter(index) => Closure::of(local(env, index)),
            Op::Parameter(index) | Op::Named(index, _) => {
                return Some(local(env, index))
                    .filter(|cell| cell.is(Kind::Thunk))
                    .map(Closure::of);
            }
            Op::Let(id) => {
                let thunk = self.thunk(&program.definition(id).body, env);
                return Some(Closure {
                    code: &code.args[0],
                    env: self.bind(env, thunk),
                });
            }
            _ => return None,
        };
        let mut inner = callee.env;
        for arg in &code.args {
            let argument = self.argument(arg, env);
            inner = self.bind(inner, argument);
        }
        Some(Closure {
            env: inner,
            ..callee
        })
    }

    /// The same closure with an environment that lasts, and that any worker may use.
    pub fn share(&self, closure: Closure) -> Closure {
        Closure {
            env: self.runtime.pool.intern(closure.env),
            ..closure
        }
    }

    /// A quantifier's body for each element, if its set can be listed now and has at most `most`.
    pub fn instances(&mut self, quantifier: Closure, most: usize) -> Option<Vec<Closure>> {
        self.attempt(|machine| machine.instantiate(quantifier, most))
            .ok()
    }

    pub fn instantiate(&mut self, quantifier: Closure, most: usize) -> Eval<Vec<Closure>> {
        let Closure { code, env } = quantifier;
        let set = self.eval_set(&code.args[0], env)?;
        let is_small = matches!(self.size(set), None | Some(Size::Infinite))
            || self.bound(set).is_some_and(|bound| bound <= most as u64);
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
            env: self.bind(env, element),
        };
        Ok(elements.iter().map(instance).collect())
    }

    /// Runs `work` on what a call or a `LET` stands for.
    #[inline]
    pub(super) fn within<T>(
        &mut self,
        code: &'static Code,
        env: Env,
        work: impl FnOnce(&mut Self, Closure) -> Eval<T>,
    ) -> Eval<T> {
        let body = self
            .unfold(code, env)
            .expect("only calls and LETs come here");
        let result = self.nested(|machine| work(machine, body));
        result.map_err(|failure| match code.op {
            Op::Call { callee, .. } => failure.at(code.span).in_call(callee, code.span),
            _ => failure,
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
    pub fn local_value(&mut self, env: Env, index: usize) -> Eval<Value> {
        let value = self.cell_value::<false>(local(env, index as u32))?;
        self.settle(value)
    }

    /// Applies an operator that was passed to a native one.
    pub fn invoke(&mut self, operator: Value, args: &[Value]) -> Eval<Value> {
        let Closure { code, env } = Closure::of(operator);
        let env = args.iter().fold(env, |env, &arg| self.bind(env, arg));
        self.eval(code, env)
    }

    pub fn satisfies(&mut self, operator: Value, args: &[Value]) -> Eval<bool> {
        let result = self.invoke(operator, args)?;
        self.boolean_of(result)
    }

    /// The value of a cell, which may be deferred if `DEFER`.
    #[inline]
    pub(super) fn cell_value<const DEFER: bool>(&mut self, cell: Value) -> Eval<Value> {
        if !cell.is_lazy() {
            return Ok(cell);
        }
        let value = if cell.is(Kind::Thunk) {
            self.thunk_value::<DEFER>(cell)?
        } else {
            cell
        };
        if DEFER { Ok(value) } else { self.force(value) }
    }

    /// What an unshared thunk has been found to be, if that was without reading a variable.
    pub(super) fn constant_value_of(&self, thunk: Value) -> Option<Value> {
        (thunk.item(STAMP).as_count() == self.stamps.evaluation).then(|| thunk.item(VALUE))
    }

    fn thunk_value<const DEFER: bool>(&mut self, thunk: Value) -> Eval<Value> {
        let Closure { code, env } = Closure::of(thunk);
        let compute =
            |machine: &mut Self| machine.nested(|machine| machine.value::<DEFER>(code, env));
        if thunk.is_permanent() {
            return self.memoise_for((thunk, Value::NONE), compute);
        }
        let [stamp, depth] = [STAMP, DEPTH].map(|index| thunk.item(index).as_count());
        let known = Memo {
            value: thunk.item(VALUE),
            stamp,
            depth: depth as u32,
        };
        if let Some(value) = self.recall(known) {
            return Ok(value);
        }
        let memo = self.memoise(compute)?;
        thunk.set_item(VALUE, memo.value);
        thunk.set_item(STAMP, Value::count(memo.stamp));
        thunk.set_item(DEPTH, Value::count(memo.depth as usize));
        self.arena.note_write(thunk.item(POSITION).as_count());
        Ok(memo.value)
    }

    /// The value of a call. That of a definition without parameters or locals is remembered.
    pub(super) fn call<const DEFER: bool>(&mut self, code: &'static Code, env: Env) -> Eval<Value> {
        let compute = |machine: &mut Self| {
            machine.within(code, env, |machine, body| {
                machine.value::<DEFER>(body.code, body.env)
            })
        };
        let Some(DefinitionId(id)) = memoised_callee(code) else {
            return compute(self);
        };
        if let Some(value) = self.recall(self.definition_memos[id as usize]) {
            return if DEFER { Ok(value) } else { self.force(value) };
        }
        let memo = self.memoise(compute)?;
        self.definition_memos[id as usize] = memo;
        if memo.value.is_object() {
            self.arena.pin();
        }
        Ok(memo.value)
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
