//! Evaluates formulas to TRUE or FALSE.

use std::ops::Range;

use super::environment::memoised_callee;
use super::site_cache::Usage;
use super::{Eval, Evaluation, Mode, Visit, exact_size};
use crate::code::{Closure, Code, Env, Op};
use crate::state::{Form, Slot};
use crate::value::{Kind, Value, compare};

/// How deep a set's expression is looked into, to tell how TLC would hold it.
const MAX_LOOK: usize = 8;

impl<'a> Evaluation<'a> {
    #[inline]
    pub fn truth(&mut self, code: &'static Code, env: Env<'a>) -> Eval<bool> {
        let Some(site) = self.site_cache.site_to_consult(code) else {
            return self.decide_afresh(code, env);
        };
        let decide = |ev: &mut Self, code, env| ev.decide_afresh(code, env).map(Value::boolean);
        Ok(self.cached(site, Closure { code, env }, Usage::Truth, decide)? == Value::TRUE)
    }

    pub(super) fn decide_afresh(&mut self, code: &'static Code, env: Env<'a>) -> Eval<bool> {
        self.decide(code, env)
            .map_err(|failure| failure.at(code.span))
    }

    #[inline(always)]
    fn decide(&mut self, code: &'static Code, env: Env<'a>) -> Eval<bool> {
        let args = &*code.args;
        Ok(match code.op {
            Op::And | Op::Or => {
                let decisive = matches!(code.op, Op::Or);
                for arg in args {
                    if self.truth(arg, env)? == decisive {
                        return Ok(decisive);
                    }
                }
                !decisive
            }
            Op::Not => !self.truth(&args[0], env)?,
            Op::Implies => !self.truth(&args[0], env)? || self.truth(&args[1], env)?,
            Op::Equivalent => self.truth(&args[0], env)? == self.truth(&args[1], env)?,
            Op::Equal => self.equation(code, env)?,
            Op::NotEqual => !self.equation(code, env)?,
            Op::In | Op::NotIn if matches!(args[1].unfolded_constant().op, Op::Filter) => {
                self.is_in_filter(code, env)? == matches!(code.op, Op::In)
            }
            Op::In | Op::NotIn => {
                let element = self.eval_deferred(&args[0], env)?;
                let set = self.eval_deferred(&args[1], env)?;
                self.is_member_deferred(element, set)? == matches!(code.op, Op::In)
            }
            Op::Subset => {
                let subset = self.eval_deferred(&args[0], env)?;
                let set = self.eval_deferred(&args[1], env)?;
                self.is_subset(subset, set)?
            }
            Op::Less => self.eval_integer(&args[0], env)? < self.eval_integer(&args[1], env)?,
            Op::Greater => self.eval_integer(&args[0], env)? > self.eval_integer(&args[1], env)?,
            Op::LessOrEqual => {
                self.eval_integer(&args[0], env)? <= self.eval_integer(&args[1], env)?
            }
            Op::GreaterOrEqual => {
                self.eval_integer(&args[0], env)? >= self.eval_integer(&args[1], env)?
            }
            Op::Exists => self.find(code, true, env)?.is_some(),
            Op::ForAll => self.find(code, false, env)?.is_none(),
            Op::If | Op::Case => {
                let arm = self.chosen_arm(code, env)?;
                self.truth(arm, env)?
            }
            Op::Call { .. } | Op::CallParameter(_) | Op::Let(_)
                if memoised_callee(code).is_none() =>
            {
                let height = self.heap.height();
                match self.within(code, env, |ev, body| ev.truth(body.code, body.env)) {
                    Ok(truth) => truth,
                    Err(failure) => {
                        let value = self.retry_call(Closure { code, env }, height, failure)?;
                        self.boolean_of(value)?
                    }
                }
            }
            Op::Unchanged => self.is_unchanged(&args[0], env)?,
            // In TLC's order, so that an assertion in the action is met on any step.
            Op::Square => self.truth(&args[0], env)? || self.is_unchanged(&args[1], env)?,
            Op::Angle => self.truth(&args[0], env)? && !self.is_unchanged(&args[1], env)?,
            Op::Enabled(instance) => self.is_enabled(instance, &args[0], env)?,
            Op::Compose => self.holds_as_action(code, env)?,
            _ => {
                let value = self.compute_afresh::<false>(code, env)?;
                self.boolean_of(value)?
            }
        })
    }

    /// As in TLC, a filter of a plain set is evaluated whole, and any other only on the element.
    fn is_in_filter(&mut self, code: &'static Code, env: Env<'a>) -> Eval<bool> {
        let filter = code.args[1].unfolded_constant();
        let element = self.eval_settled(&code.args[0], env)?;
        if self.is_plain_set(Closure { code: filter, env }, MAX_LOOK) {
            let set = self.eval(&code.args[1], env)?;
            return self.is_member(element, set);
        }
        let base = self.eval_deferred(&filter.args[0], env)?;
        let inner = self.heap.bind(env, element);
        Ok(self.is_member_deferred(element, base)? && self.truth(&filter.args[1], inner)?)
    }

    /// Whether TLC is sure to hold this set as a list of elements, or as an interval.
    fn is_plain_set(&mut self, set: Closure<'a>, depth: usize) -> bool {
        let mut is_plain = |part| depth > 0 && self.is_plain_set(part, depth - 1);
        match set.code.op {
            Op::Literal(value) => value.get().is(Kind::Set),
            Op::Set | Op::Map | Op::Range | Op::Domain | Op::Variable(_) => true,
            Op::Union => set.args().all(is_plain),
            Op::Filter | Op::Difference | Op::Intersection | Op::Index => is_plain(set.arg(0)),
            Op::Folded(_) | Op::Prime | Op::Mapped(_) => is_plain(set.arg(0)),
            _ => (self.unfold(set.code, set.env))
                .is_some_and(|body| depth > 0 && self.is_plain_set(body, depth - 1)),
        }
    }

    /// The first element of a binder's set for which its body is `wanted`.
    pub(super) fn find(
        &mut self,
        binder: &'static Code,
        wanted: bool,
        env: Env<'a>,
    ) -> Eval<Option<Value<'a>>> {
        let set = self.eval_deferred(&binder.args[0], env)?;
        let mut is_empty = true;
        let found = self.visit_some(set, true, |ev, element| {
            let inner = ev.heap.bind(env, element);
            is_empty = false;
            Ok(if ev.truth(&binder.args[1], inner)? == wanted {
                Visit::Stop
            } else {
                Visit::Ignore
            })
        })?;
        if is_empty {
            self.check_inner_sets(binder, env)?;
        }
        if let Some(last) = found {
            self.check_later_elements(Closure { code: binder, env }, set, last)?;
        }
        Ok(found)
    }

    #[inline]
    fn equation(&mut self, code: &'static Code, env: Env<'a>) -> Eval<bool> {
        let [left, right] = &*code.args else {
            unreachable!("equality is binary")
        };
        if self.variables.mode() != Mode::Pair {
            let (left, right) = (self.eval(left, env)?, self.eval(right, env)?);
            return self.equal(left, right);
        }
        let (left, right) = (
            self.eval_deferred(left, env)?,
            self.eval_deferred(right, env)?,
        );
        // Where this would be an assignment, a value of another kind just means another step.
        let would_assign = matches!(code.args[0].op, Op::Prime) && code.facts.may_assign_primed;
        self.equal_deferred(left, right, !(would_assign && self.is_lenient))
    }

    #[inline]
    pub fn equal(&mut self, left: Value<'a>, right: Value<'a>) -> Eval<bool> {
        if left.is_lazy() || right.is_lazy() {
            return self.equal_lazy(left, right);
        }
        compare(left, right)
            .map(|order| order.is_eq())
            .map_err(|pair| self.incomparable(pair))
    }

    fn equal_lazy(&mut self, left: Value<'a>, right: Value<'a>) -> Eval<bool> {
        if left.is_untyped_model() || right.is_untyped_model() {
            return Ok(false);
        }
        if left.kind().is_set() && right.kind().is_set() {
            if let (Some(left), Some(right)) = (exact_size(left), exact_size(right))
                && left != right
            {
                return Ok(false);
            }
            if left.is(Kind::Interval) && right.is(Kind::Interval) {
                return self.is_subset(left, right);
            }
        }
        let (left, right) = (self.settle(left)?, self.settle(right)?);
        compare(left, right)
            .map(|order| order.is_eq())
            .map_err(|pair| self.incomparable(pair))
    }

    /// Reads as little as it can. Unless `is_strict`, values of different kinds are unequal.
    pub(super) fn equal_deferred(
        &mut self,
        left: Value<'a>,
        right: Value<'a>,
        is_strict: bool,
    ) -> Eval<bool> {
        if left == right {
            return Ok(true);
        }
        if let (Some((slot, _)), Some((other, _))) = (left.as_view(), right.as_view())
            && slot == other
        {
            let is_changed = self.reader.is_changed(slot);
            if !is_changed || !is_strict {
                return Ok(!is_changed);
            }
        }
        if let Some((slot, primed)) = left.as_view()
            && let Form::Entries { domain, slots } = self.reader.form(slot)
            && right.is(Kind::Draft)
            && (right.item(0), right.entries().len()) == (domain.get(), slots.len())
            && self.reader.whole(slot, primed).is_none()
        {
            return self.equal_by_slots((slots.clone(), primed), right.entries(), is_strict);
        }
        let (left, right) = (self.open_view(left), self.open_view(right));
        if (left.is(Kind::Draft) || right.is(Kind::Draft)) && have_one_domain(left, right) {
            for (&left, &right) in left.entries().iter().zip(right.entries()) {
                if !self.equal_deferred(left, right, is_strict)? {
                    return Ok(false);
                }
            }
            return Ok(true);
        }
        let (left, right) = (self.force(left)?, self.force(right)?);
        if is_strict {
            return self.equal(left, right);
        }
        let (left, right) = (self.settle(left)?, self.settle(right)?);
        match compare(left, right) {
            Err(pair) if pair.0.is_lazy() || pair.1.is_lazy() => Err(self.incomparable(pair)),
            order => Ok(order.is_ok_and(|order| order.is_eq())),
        }
    }

    /// As in `f' = [f EXCEPT ...]`, where most entries only have to be unchanged.
    #[inline]
    fn equal_by_slots(
        &mut self,
        (slots, primed): (Range<Slot>, bool),
        entries: &[Value<'a>],
        is_strict: bool,
    ) -> Eval<bool> {
        for (slot, &entry) in slots.zip(entries) {
            if entry == Value::view(slot, !primed) && !self.reader.is_changed(slot) {
                continue;
            }
            let is_equal = match self.reader.form(slot) {
                Form::Plain(_) if is_strict || !entry.is_deferred() => {
                    let (own, entry) = (self.read(slot, primed)?, self.force(entry)?);
                    match own.is_scalar_like(entry) {
                        true => own == entry,
                        false => self.equal_deferred(own, entry, is_strict)?,
                    }
                }
                _ => self.equal_deferred(Value::view(slot, primed), entry, is_strict)?,
            };
            if !is_equal {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn have_one_domain<'a>(left: Value<'a>, right: Value<'a>) -> bool {
    let is_listed = |value: Value| value.is(Kind::Function) || value.is(Kind::Draft);
    is_listed(left) && super::functions::has_domain(right, left.item(0), left.entries().len())
}
