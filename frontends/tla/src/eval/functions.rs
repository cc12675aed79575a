//! Functions, records and tuples.

use lasso_diagnostics::Span;
use smallvec::SmallVec;

use super::elements::stays_symbolic;
use super::heap::as_domain;
use super::memos::Dependence;
use super::{Eval, Evaluation, Failure, Heap, Mode, size_bound};
use crate::code::{Closure, Code, Env, Level, Op, Suspension};
use crate::state::Form;
use crate::value::{Kind, Value, compare, position_in};

/// A function on a larger symbolic domain is evaluated only where it is applied.
pub(super) const MAX_EAGER_DOMAIN: u64 = 4096;

/// Whether a value is a listed function with this domain, of this size.
#[inline]
pub(super) fn has_domain<'a>(value: Value<'a>, domain: Value<'a>, size: usize) -> bool {
    (value.is(Kind::Function) || value.is(Kind::Draft))
        && value.entries().len() == size
        && compare(value.item(0), domain).is_ok_and(|order| order.is_eq())
}

#[inline]
pub(super) fn position_of<'a>(domain: Value<'a>, size: usize, key: Value<'a>) -> Option<usize> {
    if domain == Value::TUPLE {
        let index = usize::try_from(key.as_small()?).ok()?.checked_sub(1)?;
        return (index < size).then_some(index);
    }
    position_in(domain.items(), key).ok()?.ok()
}

/// The listed function's value at a settled key.
#[inline]
pub fn lookup<'a>(function: Value<'a>, key: Value<'a>) -> Option<Value<'a>> {
    let entries = function.entries();
    position_of(function.item(0), entries.len(), key).map(|index| entries[index])
}

impl<'a> Evaluation<'a> {
    /// A function from settled pairs. Of several with one key, the first counts.
    pub fn function_from(&mut self, pairs: &[(Value<'a>, Value<'a>)]) -> Eval<Value<'a>> {
        let domain = self.listed_set(pairs.iter().map(|&(key, _)| key))?;
        let mut values = SmallVec::<[_; 16]>::from_elem(Value::NONE, domain.items().len());
        for &(key, value) in pairs.iter().rev() {
            if let Some(index) = position_of(domain, values.len(), key) {
                values[index] = value;
            }
        }
        Ok(self.heap.function(domain, &values))
    }

    pub fn record(&mut self, fields: &[(&str, Value<'a>)]) -> Eval<Value<'a>> {
        let pairs: Vec<_> = fields
            .iter()
            .map(|&(name, value)| (self.string(name), value))
            .collect();
        self.function_from(&pairs)
    }

    /// The function with all its values computed.
    pub fn listed_function(&mut self, value: Value<'a>) -> Eval<Value<'a>> {
        let settled = self.settle(value)?;
        if settled.is(Kind::Function) {
            Ok(settled)
        } else {
            Err(self.expected("a function", value))
        }
    }

    /// The sequence of the settled entries of both.
    pub fn joined_sequence(
        &mut self,
        first: &[Value<'a>],
        second: &[Value<'a>],
    ) -> Eval<Value<'a>> {
        let start = self.heap.height();
        self.heap.push(Value::TUPLE);
        self.heap.extend_from_slice(first);
        self.heap.extend_from_slice(second);
        self.heap.check_listing(start)?;
        Ok(self.heap.pop_object(Kind::Function, start))
    }

    pub fn sequence(&mut self, value: Value<'a>) -> Eval<&'a [Value<'a>]> {
        self.settle(value)?
            .as_tuple()
            .ok_or_else(|| self.expected("a sequence", value))
    }

    pub fn apply(&mut self, function: Value<'a>, key: Value<'a>) -> Eval<Value<'a>> {
        let value = self.apply_deferred(function, key)?;
        self.force(value)
    }

    #[inline]
    pub(super) fn apply_deferred(
        &mut self,
        mut function: Value<'a>,
        key: Value<'a>,
    ) -> Eval<Value<'a>> {
        if let Some((slot, primed)) = function.as_view() {
            match (self.reader.whole(slot, primed), self.reader.form(slot)) {
                (Some(whole), _) | (None, &Form::Plain(whole)) => function = whole.get(),
                (None, Form::Entries { domain, slots }) => {
                    let index = position_of(domain.get(), slots.len(), key);
                    let entry = index.map(|index| Value::view(slots.start + index as u32, primed));
                    return entry.ok_or_else(|| self.outside_domain(function, key));
                }
                (None, Form::Set) => {}
            }
        }
        if function.is(Kind::Function) || function.is(Kind::Draft) {
            return lookup(function, key).ok_or_else(|| self.outside_domain(function, key));
        }
        if let Some(lazy) = Suspension::function(function)
            && self.is_member(key, lazy.set())?
        {
            return self.apply_lazy(lazy, key);
        }
        Err(self.outside_domain(function, key))
    }

    #[cold]
    fn outside_domain(&mut self, function: Value<'a>, key: Value<'a>) -> Box<Failure> {
        let function = self.force(function).unwrap_or(function);
        if !function.is(Kind::Function) && !function.is(Kind::LazyFunction) {
            return self.expected("a function or a record", function);
        }
        let (shown, key) = (self.show(function).briefly(), self.show(key).briefly());
        let help = "guard this with a test such as `x \\in DOMAIN f`, or extend the domain";
        Failure::new(
            format!("{key} is not in the domain of {shown}"),
            format!("applied to {key}"),
            help,
        )
    }

    /// A filter or a function whose body is evaluated later, as if here and now.
    pub(super) fn suspended(
        &mut self,
        kind: Kind,
        set: Value<'a>,
        code: &'static Code,
        env: Env<'a>,
    ) -> Value<'a> {
        self.memos.depend_on(Dependence::Next);
        // The numbers of steps are even.
        let origin = self.variables.step() + usize::from(self.variables.is_primed());
        Suspension::new(kind, set, (code, env), origin, self.heap.arena()).value()
    }

    /// What `f[x]` stands for, if `f` is a defined function and `x` is in its domain.
    pub(super) fn applied_body(&mut self, index: Closure<'a>) -> Eval<Option<Closure<'a>>> {
        let function = self.eval_deferred(&index.code.args[0], index.env)?;
        let key = self.eval_settled(&index.code.args[1], index.env)?;
        let step = self.variables.step();
        let is_as_defined = |it: &Suspension<'a>| it.origin() == step && it.updates().is_empty();
        let Some(function) = Suspension::function(function).filter(is_as_defined) else {
            return Ok(None);
        };
        let is_in_domain = self.is_member(key, function.set())?;
        Ok(is_in_domain.then(|| body_at(&mut self.heap, function, key)))
    }

    pub(super) fn resume(
        &mut self,
        suspended: Suspension<'a>,
        argument: Value<'a>,
    ) -> Eval<Value<'a>> {
        let origin = suspended.origin();
        let (step, primed) = (origin & !1, origin & 1 == 1);
        let whole = Closure {
            code: suspended.code(),
            env: suspended.env(),
        };
        if step != self.variables.step() && whole.level() > Level::Constant {
            return self.in_outer_step(step, |ev| ev.resume(suspended, argument));
        }
        let Closure { code, env } = body_at(&mut self.heap, suspended, argument);
        let outer = self.variables.replace_primed(primed);
        let result = self.nested(|ev| ev.eval(code, env));
        if self.variables.replace_primed(outer) != outer {
            self.memos.depend_on(Dependence::Next);
        }
        result
    }

    fn apply_lazy(&mut self, function: Suspension<'a>, key: Value<'a>) -> Eval<Value<'a>> {
        for update in function.updates().rchunks(2) {
            if self.equal(update[0], key)? {
                return Ok(update[1]);
            }
        }
        let compute = |ev: &mut Self| ev.resume(function, key);
        if is_recursive(function) && !key.is_object() {
            self.memoise_for((function.value(), key), compute)
        } else {
            compute(self)
        }
    }

    pub(super) fn tabulate(&mut self, function: Suspension<'a>) -> Eval<Value<'a>> {
        let domain = self.list(function.set())?;
        let start = self.heap.height();
        self.heap.push(as_domain(domain));
        for &key in domain.items() {
            let value = self.apply_lazy(function, key)?;
            let value = self.settle(value)?;
            self.heap.push(value);
        }
        Ok(self.heap.pop_object(Kind::Function, start))
    }

    /// For constants. A function that is undefined somewhere stays as it is.
    pub(super) fn tabulate_if_small(&mut self, value: Value<'a>) -> Value<'a> {
        let Some(function) = Suspension::function(value) else {
            return value;
        };
        let is_small = !is_recursive(function)
            && size_bound(function.set()).is_some_and(|size| size <= MAX_EAGER_DOMAIN);
        // Functions that are recursive through each other would wait for each other's tables.
        if !is_small || self.is_tabulating {
            return value;
        }
        self.is_tabulating = true;
        let table = self.attempt(|ev| ev.tabulate(function));
        self.is_tabulating = false;
        table.unwrap_or(value)
    }

    /// Pushes an entry, and says whether it is deferred.
    #[inline]
    fn push_entry<const DEFER: bool>(&mut self, code: &'static Code, env: Env<'a>) -> Eval<bool> {
        let entry = self.value::<DEFER>(code, env)?;
        let entry = self
            .settle(entry)
            .map_err(|failure| failure.at(code.span))?;
        self.heap.push(entry);
        Ok(DEFER && entry.is_deferred())
    }

    #[inline]
    pub(super) fn pop_function(&mut self, start: usize, is_draft: bool) -> Value<'a> {
        self.heap.pop_object(
            if is_draft {
                Kind::Draft
            } else {
                Kind::Function
            },
            start,
        )
    }

    pub(super) fn entries<const DEFER: bool>(
        &mut self,
        domain: Value<'a>,
        args: &'static [Code],
        env: Env<'a>,
    ) -> Eval<Value<'a>> {
        let start = self.heap.height();
        self.heap.push(domain);
        let mut is_draft = false;
        for arg in args {
            is_draft |= self.push_entry::<DEFER>(arg, env)?;
        }
        Ok(self.pop_function(start, is_draft))
    }

    pub(super) fn function_literal<const DEFER: bool>(
        &mut self,
        code: &'static Code,
        env: Env<'a>,
    ) -> Eval<Value<'a>> {
        let domain = self.eval_set(&code.args[0], env)?;
        if matches!(code.op, Op::OpenFunction) || stays_symbolic(domain, MAX_EAGER_DOMAIN) {
            return Ok(self.suspended(Kind::LazyFunction, domain, code, env));
        }
        let domain = self.list(domain)?;
        let start = self.heap.height();
        self.heap.push(as_domain(domain));
        let mut is_draft = false;
        for &key in domain.items() {
            let inner = self.heap.bind(env, key);
            is_draft |= self.push_entry::<DEFER>(&code.args[1], inner)?;
        }
        Ok(self.pop_function(start, is_draft))
    }

    pub fn domain(&mut self, function: Value<'a>) -> Eval<Value<'a>> {
        let function = self.open_view(function);
        match function.kind() {
            Kind::Function | Kind::Draft => {
                Ok(self.heap.keys(function.item(0), function.entries().len()))
            }
            Kind::LazyFunction => Ok(function.item(0)),
            _ => {
                let found = self.force(function)?;
                Err(self.expected("a function", found))
            }
        }
    }

    pub(super) fn except(&mut self, args: &'static [Code], env: Env<'a>) -> Eval<Value<'a>> {
        let function = self.eval_deferred(&args[0], env)?;
        self.update(function, &args[1..], env)
    }

    /// `rest` is what is left of the path, and then the new value.
    fn update(&mut self, old: Value<'a>, rest: &'static [Code], env: Env<'a>) -> Eval<Value<'a>> {
        if let [value] = rest {
            let inner = self.heap.bind(env, old);
            let value = self.eval_deferred(value, inner)?;
            return self.settle(value);
        }
        let function = self.open_view(old);
        let function = self.settle(function)?;
        let key = self.eval_settled(&rest[0], env)?;
        if let Some(lazy) = Suspension::function(function) {
            if !self.is_member(key, lazy.set())? {
                self.note_idle_update(rest[0].span);
                return Ok(function);
            }
            return self.update_lazy(lazy, key, &rest[1..], env);
        }
        if !function.is(Kind::Function) && !function.is(Kind::Draft) {
            let found = self.force(function)?;
            return Err(self.expected("a function or a record", found));
        }
        let entries = function.entries();
        let Some(index) = position_of(function.item(0), entries.len(), key) else {
            self.note_idle_update(rest[0].span);
            return Ok(function);
        };
        let entry = self.update(entries[index], &rest[1..], env)?;
        Ok(self.with_entry(function, index, entry))
    }

    /// A copy of a listed function or a draft, with one entry replaced.
    pub(super) fn with_entry(
        &mut self,
        function: Value<'a>,
        index: usize,
        entry: Value<'a>,
    ) -> Value<'a> {
        let start = self.heap.height();
        self.heap.extend_from_slice(function.items());
        self.heap.pushed(start)[1 + index] = entry;
        self.pop_function(start, function.is_lazy() || entry.is_deferred())
    }

    /// An `EXCEPT` whose key is outside the domain does nothing, which is seldom meant.
    #[cold]
    pub(super) fn note_idle_update(&mut self, key: Span) {
        if self.variables.mode() != Mode::Trial && self.effects.reports_idle_update(key) {
            self.runtime.host.mutable().idle_updates.insert(key);
        }
    }

    fn update_lazy(
        &mut self,
        function: Suspension<'a>,
        key: Value<'a>,
        rest: &'static [Code],
        env: Env<'a>,
    ) -> Eval<Value<'a>> {
        let old = self.apply_lazy(function, key)?;
        let entry = self.update(old, rest, env)?;
        let updates = [function.updates(), &[key, self.force(entry)?]].concat();
        Ok(function.with_updates(&updates, self.heap.arena()).value())
    }
}

fn is_recursive(function: Suspension) -> bool {
    let code = function.code();
    matches!(code.op, Op::DefinedFunction) && code.args[1].facts.free.contains(1)
}

fn body_at<'a>(heap: &mut Heap<'a>, suspended: Suspension<'a>, argument: Value<'a>) -> Closure<'a> {
    let (code, mut env) = (suspended.code(), suspended.env());
    if let Op::DefinedFunction = code.op {
        // The body's own name means the function as it was defined, before any `EXCEPT`.
        let defined = match suspended.updates() {
            [] => suspended,
            _ => suspended.with_updates(&[], heap.arena()),
        };
        env = heap.bind(env, defined.value());
    }
    Closure {
        code: &code.args[1],
        env: heap.bind(env, argument),
    }
}
