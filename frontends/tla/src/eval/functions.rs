//! Functions, records and tuples.

use lasso_diagnostics::Span;

use super::evaluator::Dependence;
use super::views::is_deferred;
use super::{Closure, Env, Eval, Evaluator, Failure, Mode};
use crate::code::{Code, Level, Op};
use crate::state::Form;
use crate::value::{Kind, Value, compare, position_in};

/// A function on a larger symbolic domain is evaluated only where it is applied.
const MAX_EAGER_DOMAIN: u64 = 4096;
/// After these, a lazy function's items are the keys and values that `EXCEPT` gave it, in turn.
const SUSPENSION_ITEMS: usize = 4;

/// Whether a value is a listed function with this domain, of this size.
#[inline]
pub(super) fn has_domain(value: Value, domain: Value, size: usize) -> bool {
    (value.is(Kind::Function) || value.is(Kind::Draft))
        && value.entries().len() == size
        && compare(value.item(0), domain).is_ok_and(|order| order.is_eq())
}

#[inline]
fn position_of(domain: Value, size: usize, key: Value) -> Option<usize> {
    if domain == Value::TUPLE {
        let index = usize::try_from(key.as_small()?).ok()?.checked_sub(1)?;
        return (index < size).then_some(index);
    }
    position_in(domain.items(), key).ok()?.ok()
}

/// What a function with these keys has as its first item.
pub(super) fn as_domain(set: Value) -> Value {
    let counts_up = set
        .items()
        .iter()
        .enumerate()
        .all(|(index, &key)| key == Value::count(index + 1));
    if counts_up { Value::TUPLE } else { set }
}

impl Evaluator {
    /// The listed function's value at a settled key.
    #[inline]
    pub fn lookup(function: Value, key: Value) -> Option<Value> {
        let entries = function.entries();
        position_of(function.item(0), entries.len(), key).map(|index| entries[index])
    }

    /// A function from a listed set and its settled values.
    pub fn function(&mut self, domain: Value, values: &[Value]) -> Value {
        self.arena
            .joined(Kind::Function, [as_domain(domain)], values)
    }

    /// A function from settled pairs. Of several with one key, the first counts.
    pub fn function_from(&mut self, pairs: &[(Value, Value)]) -> Eval<Value> {
        let keys: Vec<Value> = pairs.iter().map(|&(key, _)| key).collect();
        let domain = self.listed_set(keys)?;
        let mut values = vec![Value::NONE; domain.items().len()];
        for &(key, value) in pairs.iter().rev() {
            if let Some(index) = position_of(domain, values.len(), key) {
                values[index] = value;
            }
        }
        Ok(self.function(domain, &values))
    }

    pub fn record(&mut self, fields: &[(&str, Value)]) -> Eval<Value> {
        let pairs: Vec<_> = fields
            .iter()
            .map(|&(name, value)| (self.string(name), value))
            .collect();
        self.function_from(&pairs)
    }

    /// The function with all its values computed.
    pub fn listed_function(&mut self, value: Value) -> Eval<Value> {
        let settled = self.settle(value)?;
        if settled.is(Kind::Function) {
            Ok(settled)
        } else {
            Err(self.expected("a function", value))
        }
    }

    pub fn sequence(&mut self, value: Value) -> Eval<&'static [Value]> {
        self.settle(value)?
            .as_tuple()
            .ok_or_else(|| self.expected("a sequence", value))
    }

    pub fn apply(&mut self, function: Value, key: Value) -> Eval<Value> {
        let value = self.apply_deferred(function, key)?;
        self.force(value)
    }

    #[inline]
    pub(super) fn apply_deferred(&mut self, mut function: Value, key: Value) -> Eval<Value> {
        if let Some((slot, primed)) = function.as_view() {
            match (self.state.whole(slot, primed), self.state.form(slot)) {
                (Some(whole), _) | (None, &Form::Plain(whole)) => function = whole,
                (None, Form::Entries { domain, slots }) => {
                    let index = position_of(*domain, slots.len(), key);
                    let entry = index.map(|index| Value::view(slots.start + index as u32, primed));
                    return entry.ok_or_else(|| self.outside_domain(function, key));
                }
                (None, Form::Set) => {}
            }
        }
        if function.is(Kind::Function) || function.is(Kind::Draft) {
            return Self::lookup(function, key).ok_or_else(|| self.outside_domain(function, key));
        }
        if function.is(Kind::LazyFunction) && self.is_member(key, function.item(0))? {
            return self.apply_lazy(function, key);
        }
        Err(self.outside_domain(function, key))
    }

    #[cold]
    fn outside_domain(&mut self, function: Value, key: Value) -> Box<Failure> {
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
        set: Value,
        code: &'static Code,
        env: Env,
    ) -> Value {
        self.depend_on(Dependence::Next);
        // The numbers of steps are even.
        let origin = Value::count(self.step + usize::from(self.primed));
        self.arena
            .joined(kind, [set, Value::code(code), env, origin], &[])
    }

    fn body_at(&mut self, suspended: Value, argument: Value) -> Closure {
        let (code, mut env) = (suspended.item(1).as_code(), suspended.item(2));
        if let Op::DefinedFunction = code.op {
            // The body's own name means the function as it was defined, before any `EXCEPT`.
            let defined = match suspended.items().split_at(SUSPENSION_ITEMS) {
                (_, []) => suspended,
                (original, _) => self.arena.object(Kind::LazyFunction, original),
            };
            env = self.bind(env, defined);
        }
        Closure {
            code: &code.args[1],
            env: self.bind(env, argument),
        }
    }

    /// What `f[x]` stands for, if `f` is a defined function and `x` is in its domain.
    pub(super) fn applied_body(&mut self, index: Closure) -> Eval<Option<Closure>> {
        let function = self.eval_deferred(&index.code.args[0], index.env)?;
        let key = self.eval_settled(&index.code.args[1], index.env)?;
        let is_as_defined =
            function.is(Kind::LazyFunction) && function.items()[3..] == [Value::count(self.step)];
        Ok((is_as_defined && self.is_member(key, function.item(0))?)
            .then(|| self.body_at(function, key)))
    }

    pub(super) fn resume(&mut self, suspended: Value, argument: Value) -> Eval<Value> {
        let origin = suspended.item(3).as_count();
        let (step, primed) = (origin & !1, origin & 1 == 1);
        let whole = Closure {
            code: suspended.item(1).as_code(),
            env: suspended.item(2),
        };
        if step != self.step && whole.level() > Level::Constant {
            return self.in_outer_step(step, |evaluator| evaluator.resume(suspended, argument));
        }
        let Closure { code, env } = self.body_at(suspended, argument);
        let outer = std::mem::replace(&mut self.primed, primed);
        let result = self.nested(|evaluator| evaluator.eval(code, env));
        if std::mem::replace(&mut self.primed, outer) != outer {
            self.depend_on(Dependence::Next);
        }
        result
    }

    fn apply_lazy(&mut self, function: Value, key: Value) -> Eval<Value> {
        for update in function.items()[SUSPENSION_ITEMS..].rchunks(2) {
            if self.equal(update[0], key)? {
                return Ok(update[1]);
            }
        }
        let compute = |evaluator: &mut Self| evaluator.resume(function, key);
        if is_recursive(function) && !key.is_object() {
            self.memoise_for((function, key), compute)
        } else {
            compute(self)
        }
    }

    pub(super) fn tabulate(&mut self, function: Value) -> Eval<Value> {
        let domain = self.list(function.item(0))?;
        let start = self.stack.len();
        self.stack.push(as_domain(domain));
        for &key in domain.items() {
            let value = self.apply_lazy(function, key)?;
            let value = self.settle(value)?;
            self.stack.push(value);
        }
        Ok(self.pop_object(Kind::Function, start))
    }

    /// For constants. A function that is undefined somewhere stays as it is.
    pub(super) fn tabulate_if_small(&mut self, value: Value) -> Value {
        let is_small = value.is(Kind::LazyFunction)
            && !is_recursive(value)
            && self
                .bound(value.item(0))
                .is_some_and(|size| size <= MAX_EAGER_DOMAIN);
        // Functions that are recursive through each other would wait for each other's tables.
        if !is_small || self.is_tabulating {
            return value;
        }
        self.is_tabulating = true;
        let table = self.attempt(|evaluator| evaluator.tabulate(value));
        self.is_tabulating = false;
        table.unwrap_or(value)
    }

    /// Pushes an entry, and says whether it is deferred.
    #[inline]
    fn push_entry<const DEFER: bool>(&mut self, code: &'static Code, env: Env) -> Eval<bool> {
        let entry = self.value::<DEFER>(code, env)?;
        let entry = self
            .settle(entry)
            .map_err(|failure| failure.at(code.span))?;
        self.stack.push(entry);
        Ok(DEFER && is_deferred(entry))
    }

    #[inline]
    fn pop_function(&mut self, start: usize, is_draft: bool) -> Value {
        self.pop_object(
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
        domain: Value,
        args: &'static [Code],
        env: Env,
    ) -> Eval<Value> {
        let start = self.stack.len();
        self.stack.push(domain);
        let mut is_draft = false;
        for arg in args {
            is_draft |= self.push_entry::<DEFER>(arg, env)?;
        }
        Ok(self.pop_function(start, is_draft))
    }

    pub(super) fn function_literal<const DEFER: bool>(
        &mut self,
        code: &'static Code,
        env: Env,
    ) -> Eval<Value> {
        let domain = self.eval_set(&code.args[0], env)?;
        if matches!(code.op, Op::OpenFunction) || self.stays_symbolic(domain, MAX_EAGER_DOMAIN) {
            return Ok(self.suspended(Kind::LazyFunction, domain, code, env));
        }
        let domain = self.list(domain)?;
        let start = self.stack.len();
        self.stack.push(as_domain(domain));
        let mut is_draft = false;
        for &key in domain.items() {
            let inner = self.bind(env, key);
            is_draft |= self.push_entry::<DEFER>(&code.args[1], inner)?;
        }
        Ok(self.pop_function(start, is_draft))
    }

    /// The domain of a function with this first item and this many entries, as a set.
    pub fn keys(&mut self, domain: Value, size: usize) -> Value {
        match domain {
            Value::TUPLE => self
                .arena
                .object(Kind::Interval, &[1, size].map(Value::count)),
            _ => domain,
        }
    }

    pub fn domain(&mut self, function: Value) -> Eval<Value> {
        let function = self.open_view(function);
        match function.kind() {
            Kind::Function | Kind::Draft => {
                Ok(self.keys(function.item(0), function.entries().len()))
            }
            Kind::LazyFunction => Ok(function.item(0)),
            _ => {
                let found = self.force(function)?;
                Err(self.expected("a function", found))
            }
        }
    }

    pub(super) fn except(&mut self, args: &'static [Code], env: Env) -> Eval<Value> {
        let function = self.eval_deferred(&args[0], env)?;
        self.update(function, &args[1..], env)
    }

    /// `rest` is what is left of the path, and then the new value.
    fn update(&mut self, old: Value, rest: &'static [Code], env: Env) -> Eval<Value> {
        if let [value] = rest {
            let inner = self.bind(env, old);
            let value = self.eval_deferred(value, inner)?;
            return self.settle(value);
        }
        let function = self.open_view(old);
        let function = self.settle(function)?;
        let key = self.eval_settled(&rest[0], env)?;
        if function.is(Kind::LazyFunction) {
            if !self.is_member(key, function.item(0))? {
                self.note_idle_update(rest[0].span);
                return Ok(function);
            }
            return self.update_lazy(function, key, &rest[1..], env);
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
        let start = self.stack.len();
        self.stack.extend_from_slice(function.items());
        self.stack[start + 1 + index] = entry;
        Ok(self.pop_function(start, function.is_lazy() || is_deferred(entry)))
    }

    /// An `EXCEPT` whose key is outside the domain does nothing, which is seldom meant.
    #[cold]
    fn note_idle_update(&mut self, key: Span) {
        if self.mode != Mode::Trial && !self.is_muted && self.idle_updates.insert(key) {
            self.runtime.host.mutable().idle_updates.insert(key);
        }
    }

    fn update_lazy(
        &mut self,
        function: Value,
        key: Value,
        rest: &'static [Code],
        env: Env,
    ) -> Eval<Value> {
        let old = self.apply_lazy(function, key)?;
        let entry = self.update(old, rest, env)?;
        let items = [function.items(), &[key, self.force(entry)?]].concat();
        Ok(self.arena.object(Kind::LazyFunction, &items))
    }
}

fn is_recursive(function: Value) -> bool {
    let code = function.item(1).as_code();
    matches!(code.op, Op::DefinedFunction) && code.args[1].facts.free.contains(1)
}
