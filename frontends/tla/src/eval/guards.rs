//! Guards: the conjuncts of an action that assign nothing.
//!
//! While a variable has no value, TLC makes a branch of each disjunct and each witness of a guard,
//! and so meets the errors and assertions behind the first true one. Invariant: we evaluate at
//! least what it does, but go on from the guard only once.

use super::site_cache::Usage;
use super::{Eval, Evaluation, Visit};
use crate::code::{Closure, Code, Effect, Env, Level, Op};
use crate::value::Value;

/// What the enumeration of an action does with a conjunct.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Treatment {
    /// Its truth is all that matters.
    Test,
    /// Each of its branches is evaluated.
    Guard,
    /// Each of its branches is followed to the end of the action.
    Enumerate,
}

impl<'a> Evaluation<'a> {
    /// Whether a conjunct assigns nothing, and lets the enumeration go on at most once.
    #[inline]
    pub fn is_guard(&self, formula: Closure<'a>) -> bool {
        let facts = &formula.code.facts;
        if facts.branches && (self.repeats_steps || facts.effect != Effect::None) {
            return false;
        }
        if self.variables.is_primed() {
            return !facts.may_assign_unprimed;
        }
        !facts.may_assign_primed || facts.level < Level::Action && formula.level() < Level::Action
    }

    #[inline]
    pub(super) fn treatment(&self, formula: Closure<'a>) -> Treatment {
        let branches = formula.code.facts.branches;
        match self.is_guard(formula) {
            _ if branches && self.variables.has_stopped_branching() => Treatment::Test,
            true if branches => Treatment::Guard,
            true => Treatment::Test,
            false => Treatment::Enumerate,
        }
    }

    /// The truth of a guard. An error may be one that TLC's order would not have met.
    #[inline]
    pub(super) fn evaluate_branches(&mut self, code: &'static Code, env: Env<'a>) -> Eval<bool> {
        if !code.facts.branches {
            return self.truth(code, env);
        }
        let Some(site) = self.site_cache.site_to_consult(code) else {
            return self.branches_afresh(code, env);
        };
        let evaluate = |ev: &mut Self, code, env| ev.branches_afresh(code, env).map(Value::boolean);
        Ok(self.cached(site, Closure { code, env }, Usage::Guard, evaluate)? == Value::TRUE)
    }

    fn branches_afresh(&mut self, code: &'static Code, env: Env<'a>) -> Eval<bool> {
        let args = &*code.args;
        let inner = match code.op {
            Op::And => {
                for arg in args {
                    if !self.evaluate_branches(arg, env)? {
                        return Ok(false);
                    }
                }
                return Ok(true);
            }
            Op::Or => {
                let mut holds = false;
                for arg in args {
                    holds |= self.evaluate_branches(arg, env)?;
                }
                return Ok(holds);
            }
            Op::Exists => return self.has_witnesses(code, env),
            Op::ForAll => return self.holds_from_both_ends(code, env),
            Op::If | Op::Case => {
                let arm = self.chosen_arm(code, env)?;
                return self.evaluate_branches(arm, env);
            }
            Op::Implies => {
                return Ok(!self.truth(&args[0], env)? || self.evaluate_branches(&args[1], env)?);
            }
            Op::Folded(_) => return self.evaluate_branches(&args[0], env),
            Op::Index => self.applied_body(Closure { code, env })?,
            _ => self.unfold(code, env),
        };
        match inner {
            Some(body) => self.nested(|ev| ev.evaluate_branches(body.code, body.env)),
            None => self.decide_afresh(code, env),
        }
    }

    fn has_witnesses(&mut self, code: &'static Code, env: Env<'a>) -> Eval<bool> {
        let set = self.eval_deferred(&code.args[0], env)?;
        let (mut is_empty, mut holds) = (true, false);
        self.visit_all(set, |ev, element| {
            let inner = ev.heap.bind(env, element);
            let is_witness = ev.evaluate_branches(&code.args[1], inner)?;
            is_empty = false;
            holds |= is_witness;
            Ok(if is_witness {
                Visit::Used
            } else {
                Visit::Ignore
            })
        })?;
        if is_empty {
            self.check_inner_sets(code, env)?;
        }
        Ok(holds)
    }

    /// TLC takes the first instance of a `\A`, and then the others from the last one back.
    fn holds_from_both_ends(&mut self, code: &'static Code, env: Env<'a>) -> Eval<bool> {
        let set = self.eval_deferred(&code.args[0], env)?;
        let mut is_empty = true;
        let mut until_false = |ev: &mut Self, element| {
            let inner = ev.heap.bind(env, element);
            is_empty = false;
            Ok(match ev.evaluate_branches(&code.args[1], inner)? {
                true => Visit::Ignore,
                false => Visit::Stop,
            })
        };
        if let Some(first_false) = self.visit_all(set, &mut until_false)? {
            self.visit_backwards(set, |ev, element| match ev.equal(element, first_false)? {
                true => Ok(Visit::Stop),
                false => until_false(ev, element),
            })?;
            self.check_later_elements(Closure { code, env }, set, first_false)?;
            return Ok(false);
        }
        if is_empty {
            self.check_inner_sets(code, env)?;
        }
        Ok(true)
    }

    /// For a quantifier whose set is empty. As in TLC, its other sets must still have values.
    pub(super) fn check_inner_sets(&mut self, quantifier: &'static Code, env: Env<'a>) -> Eval<()> {
        let Some(inner) = quantifier.inner_binder() else {
            return Ok(());
        };
        // The sets cannot mention the quantifier's own variables.
        let env = self.heap.bind(env, Value::FALSE);
        let set = self.eval_deferred(&inner.args[0], env)?;
        if !self.is_editable(set) {
            let set = self.force(set)?;
            self.check_set(set)
                .map_err(|failure| failure.at(inner.args[0].span))?;
        }
        self.check_inner_sets(inner, env)
    }
}
