//! Sets: their values, their elements, and membership in them.

use lasso_diagnostics::Span;
use lasso_its::Relation;
use lasso_tla::{Code, Op};

use super::Evaluator;
use crate::path::{Flow, only_if};
use crate::tla::scope::Env;
use crate::tla::value::Value;

impl Evaluator<'_> {
    /// `None` if the value is unknown.
    pub(super) fn set(&mut self, code: &'static Code, env: &Env) -> Flow<Option<Value>> {
        let args = &code.args[..];
        match code.op {
            Op::Set => return Ok(Some(Value::Set(self.values(args, env)?))),
            Op::Range => {
                let (low, high) = (self.integer(&args[0], env)?, self.integer(&args[1], env)?);
                return Ok(Some(Value::Range(Some(low), Some(high))));
            }
            Op::Domain => {
                return Ok(match self.value(&args[0], env)? {
                    Value::Function(pairs) => {
                        Some(Value::Set(pairs.iter().map(|it| it.0.value()).collect()))
                    }
                    _ => None,
                });
            }
            Op::Union | Op::Intersection | Op::Difference | Op::Filter | Op::Map => {}
            _ => return Ok(None),
        }
        let Some(mut elements) = self.value(&args[0], env)?.elements() else {
            return Ok(None);
        };
        if let Op::Union = code.op {
            let others = self.value(&args[1], env)?.elements();
            return Ok(others.map(|it| Value::Set([elements, it].concat())));
        }
        for element in std::mem::take(&mut elements) {
            match code.op {
                Op::Map => elements.push(self.value(&args[1], &env.with(element))?),
                _ => {
                    let is_kept = self.path.flip()?;
                    self.passes(&element, code, env, is_kept)?;
                    elements.extend(is_kept.then_some(element));
                }
            }
        }
        Ok(Some(Value::Set(elements)))
    }

    /// That an element of the first operand is in a filter, an intersection or a difference.
    fn passes(&mut self, element: &Value, set: &'static Code, env: &Env, holds: bool) -> Flow {
        match set.op {
            Op::Filter => self.assume(&set.args[1], &env.with(element.clone()), holds),
            _ => self.member(
                element,
                &set.args[1],
                env,
                matches!(set.op, Op::Intersection) == holds,
            ),
        }
    }

    pub(super) fn element_of(&mut self, set: &'static Code, env: &Env) -> Flow<Value> {
        self.path.spend(set.span)?;
        self.is_disjunct = false;
        if let Some(element) = self.unfolding(set, env, Self::element_of) {
            return element;
        }
        let args = &set.args[..];
        match set.op {
            Op::Union => {
                let side = self.path.pick(args)?;
                self.element_of(side, env)
            }
            Op::Filter | Op::Intersection | Op::Difference => {
                let element = self.element_of(&args[0], env)?;
                self.passes(&element, set, env, true).map(|()| element)
            }
            Op::Map => {
                let element = self.element_of(&args[0], env)?;
                self.value(&args[1], &env.with(element))
            }
            Op::Product(domain) => {
                let entries = args
                    .iter()
                    .map(|it| self.element_of(it, env))
                    .collect::<Flow<_>>()?;
                Ok(self.entries(self.spec.field_names(domain), entries))
            }
            Op::FunctionSet => match self.value(&args[0], env)?.keys() {
                Some(keys) => {
                    let pairs = keys
                        .into_iter()
                        .map(|key| Ok((key, self.element_of(&args[1], env)?)));
                    pairs.collect::<Flow<_>>().map(Value::Function)
                }
                None => Ok(self.unknown(set.span)),
            },
            _ => {
                let value = self.value(set, env)?;
                self.element_of_value(&value, set.span)
            }
        }
    }

    fn element_of_value(&mut self, set: &Value, span: Span) -> Flow<Value> {
        match set {
            Value::Set(elements) => self.path.pick(elements).cloned(),
            Value::Range(..) => {
                let element = Value::Integer(self.path.fresh());
                self.member_of_value(&element, set, true, span)
                    .map(|()| element)
            }
            _ => Ok(self.unknown(span)),
        }
    }

    pub(super) fn member(
        &mut self,
        element: &Value,
        set: &'static Code,
        env: &Env,
        holds: bool,
    ) -> Flow {
        self.path.spend(set.span)?;
        if let Some(done) = self.unfolding(set, env, |this, body, env| {
            this.member(element, body, env, holds)
        }) {
            return done;
        }
        if !matches!(
            set.op,
            Op::Union | Op::Filter | Op::Intersection | Op::Difference
        ) {
            let value = self.value(set, env)?;
            return self.member_of_value(element, &value, holds, set.span);
        }
        let is_in_first = self.path.flip()?;
        self.member(element, &set.args[0], env, is_in_first)?;
        match (&set.op, is_in_first) {
            (Op::Union, false) => self.member(element, &set.args[1], env, holds),
            (Op::Union, true) | (_, false) => only_if(is_in_first == holds),
            (_, true) => self.passes(element, set, env, holds),
        }
    }

    fn member_of_value(&mut self, element: &Value, set: &Value, holds: bool, span: Span) -> Flow {
        match (element, set) {
            (_, Value::Set(elements)) if holds => {
                let candidate = self.path.pick(elements)?;
                self.equate(element, candidate, true, span)
            }
            (_, Value::Set(elements)) => elements
                .iter()
                .try_for_each(|it| self.equate(element, it, false, span)),
            (Value::Integer(number), Value::Range(low, high)) => {
                let bounds = [(low, Relation::AtLeast), (high, Relation::AtMost)];
                let bounds = Vec::from_iter(
                    bounds
                        .into_iter()
                        .filter_map(|(it, how)| Some((it.as_ref()?, how))),
                );
                if holds {
                    return bounds
                        .into_iter()
                        .try_for_each(|(it, how)| self.path.require(number, how, it));
                }
                let (bound, relation) = self.path.pick(&bounds)?;
                self.path.compare(number, *relation, bound, false)
            }
            (Value::Atom(_), Value::Range(..)) => only_if(!holds),
            _ => self.ignore(span),
        }
    }
}
