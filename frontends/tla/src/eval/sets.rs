//! Builds sets. One that is large or infinite stays symbolic until something needs its elements.

use std::cmp::Ordering;

use super::elements::stays_symbolic;
use super::{Eval, Evaluation, Failure, Heap, Visit, size_bound};
use crate::code::{Code, Env, Op};
use crate::value::{Kind, Mismatch, Value, compare, position_in, sort_set};

/// Operations on a symbolic set with more elements than this give symbolic sets.
pub(super) const MAX_EAGER_OPERAND: u64 = 256;

impl<'a> Evaluation<'a> {
    #[inline]
    pub(super) fn eval_set(&mut self, code: &'static Code, env: Env<'a>) -> Eval<Value<'a>> {
        let value = self.eval(code, env)?;
        self.check_set(value)
            .map_err(|failure| failure.at(code.span))
    }

    #[inline]
    pub fn check_set(&self, value: Value<'a>) -> Eval<Value<'a>> {
        if value.kind().is_set() {
            Ok(value)
        } else {
            Err(self.expected("a set", value))
        }
    }

    pub(super) fn set(&mut self, code: &'static Code, env: Env<'a>) -> Eval<Value<'a>> {
        let args = &*code.args;
        let start = self.heap.height();
        let kind = match code.op {
            Op::Set | Op::Map => {
                self.push_elements(code, env, Self::eval_settled)?;
                return Ok(self.pop_set(start));
            }
            Op::BigUnion => return self.big_union(&args[0], env),
            Op::Intersection => {
                let (left, right) = (self.eval_set(&args[0], env)?, self.eval_set(&args[1], env)?);
                return self.intersection(left, right);
            }
            Op::Range => {
                let (low, high) = (
                    self.eval_integer(&args[0], env)?,
                    self.eval_integer(&args[1], env)?,
                );
                let bounds = [low, high].map(|bound| self.heap.integer(bound));
                return Ok(self.heap.joined(Kind::Interval, bounds, &[]));
            }
            Op::Powerset => Kind::Powerset,
            Op::FunctionSet => Kind::FunctionSet,
            Op::Product(domain) => {
                self.heap.push(domain.get());
                Kind::Product
            }
            _ => unreachable!("only nodes that build sets come here"),
        };
        for arg in args {
            // As in TLC, a field that is given no set is an error only once it is looked at.
            let operand = match kind {
                Kind::Product => self.eval(arg, env)?,
                _ => self.eval_set(arg, env)?,
            };
            self.heap.push(operand);
        }
        Ok(self.heap.pop_object(kind, start))
    }

    /// Pushes the elements of `{a, b}` or `{e : x \in S}`, in no order and perhaps repeated.
    fn push_elements(
        &mut self,
        code: &'static Code,
        env: Env<'a>,
        eval: fn(&mut Self, &'static Code, Env<'a>) -> Eval<Value<'a>>,
    ) -> Eval<()> {
        let start = self.heap.height();
        if let Op::Set = code.op {
            for arg in &code.args {
                let element = eval(self, arg, env)?;
                self.heap.push(element);
            }
            return Ok(());
        }
        let set = self.eval(&code.args[0], env)?;
        self.visit_all(set, |ev, element| {
            let inner = ev.heap.bind(env, element);
            let image = eval(ev, &code.args[1], inner)?;
            ev.heap.push(image);
            ev.heap.check_listing(start)?;
            Ok(Visit::Used)
        })?;
        Ok(())
    }

    /// The set of the settled values on the stack from `start` on.
    pub(super) fn pop_listed_set(&mut self, start: usize) -> Eval<Value<'a>> {
        let len = sort_set(self.heap.pushed(start)).map_err(|pair| self.incomparable(pair))?;
        self.heap.truncate(start + len);
        Ok(self.heap.pop_object(Kind::Set, start))
    }

    pub fn listed_set(&mut self, elements: impl IntoIterator<Item = Value<'a>>) -> Eval<Value<'a>> {
        let start = self.heap.height();
        self.heap.extend(elements);
        self.pop_listed_set(start)
    }

    /// As in TLC, elements that cannot be ordered are an error only once the set is listed.
    pub(super) fn pop_set(&mut self, start: usize) -> Value<'a> {
        let end = self.heap.height();
        if end - start < 2 {
            return self.heap.pop_object(Kind::Set, start);
        }
        self.heap.duplicate(start);
        if let Ok(len) = sort_set(self.heap.pushed(end)) {
            self.heap.truncate(end + len);
            let set = self.heap.pop_object(Kind::Set, end);
            self.heap.truncate(start);
            return set;
        }
        self.heap.truncate(end);
        for place in start..end {
            let element = self.heap.pushed(place)[0];
            self.heap.pushed(place)[0] = self.heap.object(Kind::Set, &[element]);
        }
        self.heap.pop_object(Kind::Union, start)
    }

    fn big_union(&mut self, sets: &'static Code, env: Env<'a>) -> Eval<Value<'a>> {
        // These sets need not be listed to be united.
        if let Op::Set | Op::Map = sets.op {
            let start = self.heap.height();
            self.push_elements(sets, env, Self::eval_set)?;
            return self.pop_union(start);
        }
        let sets = self.eval(sets, env)?;
        self.union_of_all(sets)
    }

    pub(super) fn union_of_all(&mut self, sets: Value<'a>) -> Eval<Value<'a>> {
        let start = self.heap.height();
        for &set in self.elements(sets)? {
            self.check_set(set)?;
            self.heap.push(set);
        }
        self.pop_union(start)
    }

    /// The union of the sets on the stack from `start` on.
    pub(super) fn pop_union(&mut self, start: usize) -> Eval<Value<'a>> {
        let stays_lazy = self.heap.pushed(start).iter().any(|&set| is_symbolic(set));
        let union = self.heap.pop_object(Kind::Union, start);
        if stays_lazy {
            return Ok(union);
        }
        for &part in union.items() {
            let elements = self.elements(part)?;
            self.heap.extend_from_slice(elements);
            self.heap.check_listing(start)?;
        }
        Ok(self.pop_set(start))
    }

    pub fn union(&mut self, left: Value<'a>, right: Value<'a>) -> Eval<Value<'a>> {
        let operands = [self.check_set(left)?, self.check_set(right)?];
        if !is_symbolic(left) && !is_symbolic(right) {
            let (left, right) = (self.list(left)?, self.list(right)?);
            let start = self.heap.height();
            if merge(left.items(), right.items(), &mut self.heap).is_ok() {
                self.heap.check_listing(start)?;
                return Ok(self.heap.pop_object(Kind::Set, start));
            }
            self.heap.truncate(start);
        }
        Ok(self.heap.object(Kind::Union, &operands))
    }

    pub fn difference(&mut self, left: Value<'a>, right: Value<'a>) -> Eval<Value<'a>> {
        self.restrict(Kind::Difference, left, right)
    }

    pub fn intersection(&mut self, left: Value<'a>, right: Value<'a>) -> Eval<Value<'a>> {
        let size = |set| size_bound(set).unwrap_or(u64::MAX);
        let is_right_smaller = left.is_lazy() && size(right) < size(left);
        let (left, right) = if is_right_smaller {
            (right, left)
        } else {
            (left, right)
        };
        self.restrict(Kind::Intersection, left, right)
    }

    fn restrict(&mut self, kind: Kind, left: Value<'a>, right: Value<'a>) -> Eval<Value<'a>> {
        let operands = [self.check_set(left)?, self.check_set(right)?];
        if is_symbolic(left) {
            return Ok(self.heap.object(kind, &operands));
        }
        let start = self.heap.height();
        for &element in self.elements(left)? {
            if self.is_member(element, right)? == (kind == Kind::Intersection) {
                self.heap.push(element);
            }
        }
        Ok(self.heap.pop_object(Kind::Set, start))
    }

    pub(super) fn filter(&mut self, code: &'static Code, env: Env<'a>) -> Eval<Value<'a>> {
        let mut set = self.eval_deferred(&code.args[0], env)?;
        if self.as_bit_set(set).is_none() {
            set = self.force(set)?;
            if set.kind().is_set() && stays_symbolic(set, MAX_EAGER_OPERAND) {
                return Ok(self.suspended(Kind::Filter, set, code, env));
            }
        }
        let start = self.heap.height();
        self.visit_all(set, |ev, element| {
            let inner = ev.heap.bind(env, element);
            if !ev.truth(&code.args[1], inner)? {
                return Ok(Visit::Ignore);
            }
            ev.heap.push(element);
            Ok(Visit::Used)
        })?;
        Ok(self.heap.pop_object(Kind::Set, start))
    }

    pub(super) fn choose(&mut self, code: &'static Code, env: Env<'a>) -> Eval<Value<'a>> {
        let found = match self.active_watch() {
            None => self.find(code, true, env)?,
            Some(watch) => self.find_under_watch(watch, code, env)?,
        };
        if let Some(element) = found {
            return Ok(element);
        }
        let set = self.eval(&code.args[0], env)?;
        let message = format!(
            "no element of {} satisfies this `CHOOSE`",
            self.show(set).briefly()
        );
        let help = "guard it with `\\E`, so that it is evaluated only when there is one";
        Err(Failure::new(message, "nothing to choose", help))
    }
}

fn merge<'a>(
    left: &[Value<'a>],
    right: &[Value<'a>],
    merged: &mut Heap<'a>,
) -> Result<(), Mismatch<'a>> {
    if let [only] = *right {
        let position = position_in(left, only)?;
        let (before, after) = left.split_at(position.unwrap_or_else(|position| position));
        merged.extend_from_slice(before);
        merged.extend(position.is_err().then_some(only));
        merged.extend_from_slice(after);
        return Ok(());
    }
    let (mut next_left, mut next_right) = (0, 0);
    while next_left < left.len() && next_right < right.len() {
        let order = compare(left[next_left], right[next_right])?;
        merged.push(if order == Ordering::Greater {
            right[next_right]
        } else {
            left[next_left]
        });
        next_left += usize::from(order.is_le());
        next_right += usize::from(order.is_ge());
    }
    merged.extend_from_slice(&left[next_left..]);
    merged.extend_from_slice(&right[next_right..]);
    Ok(())
}

fn is_symbolic(set: Value) -> bool {
    set.is(Kind::Union) || stays_symbolic(set, MAX_EAGER_OPERAND)
}
