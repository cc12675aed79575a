//! Tuples and records of variables, as in `<<x', y'>> = e`, `vars' \in S` and a subscript.

use super::enumerate::{Emit, Rest};
use super::functions::has_domain;
use super::{Eval, Evaluation, Flow};
use crate::code::{Closure, Op, VariableId};
use crate::value::Value;

/// Ends the unfolding of a recursive definition.
const MAX_NODES: usize = 10_000;

impl<'a> Evaluation<'a> {
    /// The unassigned variables of a pattern. Without `primed`, only those under a prime count.
    pub fn unknowns_in(&mut self, pattern: Closure<'a>, primed: bool) -> Vec<VariableId> {
        let (mut pending, mut unknowns) = (vec![(pattern, primed)], Vec::new());
        for _ in 0..MAX_NODES {
            let Some((part, primed)) = pending.pop() else {
                break;
            };
            match self.as_entries(part, primed) {
                Some((whole, primed)) => pending.extend(whole.args().map(|entry| (entry, primed))),
                None => unknowns.extend(self.unknown(part, primed)),
            }
        }
        unknowns
    }

    /// The tuple or the record that an expression stands for, and whether that is primed.
    fn as_entries(
        &mut self,
        mut part: Closure<'a>,
        mut primed: bool,
    ) -> Option<(Closure<'a>, bool)> {
        for _ in 0..MAX_NODES {
            let facts = part.code.facts;
            part = match part.code.op {
                _ if !facts.may_assign_unprimed && !facts.may_assign_primed => break,
                Op::Entries(_) => return Some((part, primed)),
                Op::Prime if !primed => {
                    primed = true;
                    part.arg(0)
                }
                _ => self.see_through(part)?,
            };
        }
        None
    }

    /// Whether this is `pattern = e` or `pattern \in S`, and would give a variable its value.
    pub(super) fn is_open_pattern(&mut self, formula: Closure<'a>) -> bool {
        let pattern = formula.arg(0);
        !matches!(formula.code.op, Op::Subset)
            && self
                .as_entries(pattern, self.variables.is_primed())
                .is_some()
            && !self
                .unknowns_in(pattern, self.variables.is_primed())
                .is_empty()
    }

    pub(super) fn match_pattern(
        &mut self,
        formula: Closure<'a>,
        rest: &Rest<'_, 'a>,
        emit: &mut Emit<'_, 'a>,
    ) -> Eval<Flow> {
        let (pattern, primed) = (formula.arg(0), self.variables.is_primed());
        let right = self.eval(&formula.code.args[1], formula.env)?;
        if let Op::Equal = formula.code.op {
            let value = self.settle(right)?;
            return self.match_part((pattern, primed, value), rest, emit);
        }
        self.for_each(right, |ev, element| {
            ev.match_part((pattern, primed, element), rest, emit)
        })
    }

    pub(super) fn match_part(
        &mut self,
        (part, primed, value): (Closure<'a>, bool, Value<'a>),
        rest: &Rest<'_, 'a>,
        emit: &mut Emit<'_, 'a>,
    ) -> Eval<Flow> {
        if let Some(variable) = self.unknown(part, primed) {
            return self.assign(variable, value, rest, emit);
        }
        if let Some((whole, primed)) = self.as_entries(part, primed)
            && let Op::Entries(domain) = whole.code.op
        {
            if value.is_untyped_model() {
                return Ok(Flow::Nothing);
            }
            let function = self.listed_function(value)?;
            if !has_domain(function, domain.get(), whole.code.args.len()) {
                return Ok(Flow::Nothing);
            }
            let pairs = whole.args().zip(function.entries());
            let parts = Vec::from_iter(pairs.map(|(entry, &value)| (entry, primed, value)));
            return self.nested(|ev| ev.proceed(&Rest::Matches(&parts, rest), emit));
        }
        let own = match primed && !self.variables.is_primed() {
            true => self.under_prime(|ev| ev.eval(part.code, part.env))?,
            false => self.eval(part.code, part.env)?,
        };
        let is_equal = self.equal(own, value)?;
        self.proceed_if(is_equal, rest, emit)
    }
}
