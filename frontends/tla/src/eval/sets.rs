//! Builds sets. One that is large or infinite stays symbolic until something needs its elements.

use std::cmp::Ordering;

use super::{Env, Eval, Evaluator, Failure, Visit};
use crate::code::{Code, Op};
use crate::value::{Kind, Mismatch, Value, compare, position_in, sort_set};

/// Operations on a symbolic set with more elements than this give symbolic sets.
const MAX_EAGER_OPERAND: u64 = 256;

impl Evaluator {
    #[inline]
    pub(super) fn eval_set(&mut self, code: &'static Code, env: Env) -> Eval<Value> {
        let value = self.eval(code, env)?;
        self.check_set(value)
            .map_err(|failure| failure.at(code.span))
    }

    #[inline]
    pub fn check_set(&self, value: Value) -> Eval<Value> {
        if value.kind().is_set() {
            Ok(value)
        } else {
            Err(self.expected("a set", value))
        }
    }

    pub(super) fn set(&mut self, code: &'static Code, env: Env) -> Eval<Value> {
        let args = &*code.args;
        let start = self.stack.len();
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
                let bounds = [low, high].map(|bound| self.arena.integer(bound));
                return Ok(self.arena.joined(Kind::Interval, bounds, &[]));
            }
            Op::Powerset => Kind::Powerset,
            Op::FunctionSet => Kind::FunctionSet,
            Op::Product(domain) => {
                self.stack.push(domain);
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
            self.stack.push(operand);
        }
        Ok(self.pop_object(kind, start))
    }

    /// Pushes the elements of `{a, b}` or `{e : x \in S}`, in no order and perhaps repeated.
    fn push_elements(
        &mut self,
        code: &'static Code,
        env: Env,
        eval: fn(&mut Self, &'static Code, Env) -> Eval<Value>,
    ) -> Eval<()> {
        let start = self.stack.len();
        if let Op::Set = code.op {
            for arg in &code.args {
                let element = eval(self, arg, env)?;
                self.stack.push(element);
            }
            return Ok(());
        }
        let set = self.eval(&code.args[0], env)?;
        self.visit(set, |evaluator, element| {
            let inner = evaluator.bind(env, element);
            let image = eval(evaluator, &code.args[1], inner)?;
            evaluator.stack.push(image);
            evaluator.check_listing(start)?;
            Ok(if image.is_object() {
                Visit::Keep
            } else {
                Visit::Used
            })
        })?;
        Ok(())
    }

    /// The set of the settled values on the stack from `start` on.
    pub fn pop_listed_set(&mut self, start: usize) -> Eval<Value> {
        let len = sort_set(&mut self.stack[start..]).map_err(|pair| self.incomparable(pair))?;
        self.stack.truncate(start + len);
        Ok(self.pop_object(Kind::Set, start))
    }

    pub fn listed_set(&mut self, elements: impl IntoIterator<Item = Value>) -> Eval<Value> {
        let start = self.stack.len();
        self.stack.extend(elements);
        self.pop_listed_set(start)
    }

    /// As in TLC, elements that cannot be ordered are an error only once the set is listed.
    fn pop_set(&mut self, start: usize) -> Value {
        let end = self.stack.len();
        if end - start < 2 {
            return self.pop_object(Kind::Set, start);
        }
        self.stack.extend_from_within(start..);
        if let Ok(len) = sort_set(&mut self.stack[end..]) {
            let set = self.arena.object(Kind::Set, &self.stack[end..end + len]);
            self.stack.truncate(start);
            return set;
        }
        self.stack.truncate(end);
        for element in &mut self.stack[start..] {
            *element = self.arena.object(Kind::Set, &[*element]);
        }
        self.pop_object(Kind::Union, start)
    }

    fn is_symbolic(&self, set: Value) -> bool {
        set.is(Kind::Union) || self.stays_symbolic(set, MAX_EAGER_OPERAND)
    }

    fn big_union(&mut self, sets: &'static Code, env: Env) -> Eval<Value> {
        let start = self.stack.len();
        match sets.op {
            // These sets need not be listed to be united.
            Op::Set | Op::Map => self.push_elements(sets, env, Self::eval_set)?,
            _ => {
                let sets = self.eval(sets, env)?;
                for &set in self.elements(sets)? {
                    self.check_set(set)?;
                    self.stack.push(set);
                }
            }
        }
        let is_symbolic = self.stack[start..].iter().any(|&set| self.is_symbolic(set));
        let union = self.pop_object(Kind::Union, start);
        if is_symbolic {
            return Ok(union);
        }
        for &part in union.items() {
            let elements = self.elements(part)?;
            self.stack.extend_from_slice(elements);
            self.check_listing(start)?;
        }
        Ok(self.pop_set(start))
    }

    pub fn union(&mut self, left: Value, right: Value) -> Eval<Value> {
        let operands = [self.check_set(left)?, self.check_set(right)?];
        if !self.is_symbolic(left) && !self.is_symbolic(right) {
            let (left, right) = (self.list(left)?, self.list(right)?);
            let start = self.stack.len();
            if merge(left.items(), right.items(), &mut self.stack).is_ok() {
                self.check_listing(start)?;
                return Ok(self.pop_object(Kind::Set, start));
            }
            self.stack.truncate(start);
        }
        Ok(self.arena.object(Kind::Union, &operands))
    }

    pub fn difference(&mut self, left: Value, right: Value) -> Eval<Value> {
        self.restrict(Kind::Difference, left, right)
    }

    pub fn intersection(&mut self, left: Value, right: Value) -> Eval<Value> {
        let size = |set| self.bound(set).unwrap_or(u64::MAX);
        let is_right_smaller = left.is_lazy() && size(right) < size(left);
        let (left, right) = if is_right_smaller {
            (right, left)
        } else {
            (left, right)
        };
        self.restrict(Kind::Intersection, left, right)
    }

    fn restrict(&mut self, kind: Kind, left: Value, right: Value) -> Eval<Value> {
        let operands = [self.check_set(left)?, self.check_set(right)?];
        if self.is_symbolic(left) {
            return Ok(self.arena.object(kind, &operands));
        }
        let start = self.stack.len();
        for &element in self.elements(left)? {
            if self.is_member(element, right)? == (kind == Kind::Intersection) {
                self.stack.push(element);
            }
        }
        Ok(self.pop_object(Kind::Set, start))
    }

    pub(super) fn filter(&mut self, code: &'static Code, env: Env) -> Eval<Value> {
        let mut set = self.eval_deferred(&code.args[0], env)?;
        if self.as_bit_set(set).is_none() {
            set = self.force(set)?;
            if set.kind().is_set() && self.stays_symbolic(set, MAX_EAGER_OPERAND) {
                return Ok(self.suspended(Kind::Filter, set, code, env));
            }
        }
        let start = self.stack.len();
        self.visit(set, |evaluator, element| {
            let inner = evaluator.bind(env, element);
            if !evaluator.truth(&code.args[1], inner)? {
                return Ok(Visit::Ignore);
            }
            evaluator.stack.push(element);
            Ok(if element.is_permanent() {
                Visit::Used
            } else {
                Visit::Keep
            })
        })?;
        Ok(self.pop_object(Kind::Set, start))
    }

    pub(super) fn choose(&mut self, code: &'static Code, env: Env) -> Eval<Value> {
        if let Some(element) = self.find(code, true, env)? {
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

fn merge(left: &[Value], right: &[Value], merged: &mut Vec<Value>) -> Result<(), Mismatch> {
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
