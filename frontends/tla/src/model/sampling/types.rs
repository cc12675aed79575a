//! The conjuncts of an invariant that say which values each variable may have.

use crate::code::{Closure, Level, Op, SharedClosure};
use crate::eval::{Eval, Evaluation, Size, exact_size, size_bound};
use crate::value::{Kind, Value};

const MAX_CONJUNCTS: usize = 10_000;

/// For each variable, the first conjunct `x \in S`, `x \subseteq S` or `x = e`.
pub struct Types(pub Vec<Option<SharedClosure>>);

/// About how many assignments a listing of the invariant's states would go through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// At least this many, if some variable has no type.
    Finite(u64),
    Infinite,
}

impl Types {
    pub fn of<'a>(ev: &mut Evaluation<'a>, invariant: Closure<'a>) -> Self {
        let mut types = vec![None; ev.runtime.program.root_variables];
        let mut pending = vec![invariant];
        for _ in 0..MAX_CONJUNCTS {
            let Some(formula) = pending.pop() else { break };
            match formula.code.op {
                Op::And => pending.extend(formula.args().rev()),
                Op::In | Op::Subset | Op::Equal => {
                    if let Some(known) =
                        variable(ev, formula.arg(0)).and_then(|it| types.get_mut(it))
                    {
                        known.get_or_insert_with(|| ev.share(formula));
                    }
                }
                _ => pending.extend(ev.unfold(formula.code, formula.env)),
            }
        }
        Self(types)
    }

    /// A set that depends on other variables is measured in the state at hand, if there is one.
    pub fn extent(&self, ev: &mut Evaluation<'_>) -> Extent {
        let mut product = 1_u64;
        for &conjunct in self.0.iter().flatten() {
            let Ok(set) = ev.attempt(|ev| values_allowed_by(ev, conjunct)) else {
                continue;
            };
            let is_constant = conjunct.arg(1).level() == Level::Constant;
            match size_bound(set) {
                Some(size) => product = product.saturating_mul(size.max(u64::from(!is_constant))),
                None if exact_size(set).is_none_or(|size| size == Size::Infinite) => {
                    return Extent::Infinite;
                }
                None => product = u64::MAX,
            }
        }
        Extent::Finite(product)
    }
}

/// The root module's variable that an expression stands for.
fn variable<'a>(ev: &mut Evaluation<'a>, mut expression: Closure<'a>) -> Option<usize> {
    for _ in 0..MAX_CONJUNCTS {
        expression = match expression.code.op {
            Op::Variable(id) => return Some(id.0 as usize),
            Op::Mapped(_) => expression.arg(0),
            _ => ev.unfold(expression.code, expression.env)?,
        };
    }
    None
}

pub fn values_allowed_by<'a>(ev: &mut Evaluation<'a>, conjunct: SharedClosure) -> Eval<Value<'a>> {
    let value = ev.eval(&conjunct.code.args[1], conjunct.env())?;
    match conjunct.code.op {
        Op::In => ev.check_set(value),
        Op::Subset => Ok(ev.heap.object(Kind::Powerset, &[ev.check_set(value)?])),
        _ => {
            let value = ev.settle(value)?;
            ev.listed_set([value])
        }
    }
}
