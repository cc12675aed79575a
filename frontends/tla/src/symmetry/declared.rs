//! Reads the set that `SYMMETRY` names, without listing any `Permutations(S)` in it.

use lasso_engine::model::symmetry::{Permutation, Point};

use super::group::{MAX_COSETS, PermutationGroup, PointSet};
use crate::code::{Closure, Op, SharedClosure};
use crate::eval::{Eval, Evaluation, Failure, lookup};
use crate::value::{Kind, Permanent, Value};

#[derive(Default)]
struct Parts<'a> {
    /// Sets of which every permutation is given.
    sets: Vec<Value<'a>>,
    /// The other permutations, and the identity of each of those sets.
    functions: Vec<Value<'a>>,
}

/// The evaluation must be that of a constant.
pub fn declared_group(ev: &mut Evaluation, set: SharedClosure) -> Eval<PermutationGroup> {
    generate(ev, set.get()).map_err(|failure| failure.at(set.code.span))
}

fn generate<'a>(ev: &mut Evaluation<'a>, set: Closure<'a>) -> Eval<PermutationGroup> {
    let mut parts = Parts::default();
    parts.add(ev, set)?;
    let functions = ev.listed_set(parts.functions)?.items();
    let mut points = PointSet::default();
    for &function in functions {
        let entries = ev.listed_function(function)?.entries();
        let (domain, range) = (ev.domain(function)?, ev.listed_set(entries.to_vec())?);
        if entries.iter().any(|entry| entry.kind() != Kind::Model) || !ev.equal(domain, range)? {
            return Err(ev.expected("a permutation of model values", function));
        }
        points.extend(entries.iter().copied().filter_map(Permanent::of));
    }
    let number = |value: Value| Some(points.get_index_of(&Permanent::of(value)?)? as Point);
    let permutation = |&function: &Value<'a>| {
        let image = |point: &Permanent| lookup(function, point.get()).unwrap_or(point.get());
        points.iter().map(image).filter_map(number).collect()
    };
    let given: Vec<Permutation> = functions.iter().map(permutation).collect();
    let numbers = |set: &Value<'a>| set.items().iter().copied().filter_map(number).collect();
    let sets: Vec<Vec<Point>> = parts.sets.iter().map(numbers).collect();
    PermutationGroup::generated(&points, &sets, &given).ok_or_else(|| {
        let message = format!("this generates more than {MAX_COSETS} permutations to be listed");
        Failure::limit(message, "write it as a union of `Permutations(S)`")
    })
}

impl<'a> Parts<'a> {
    fn add(&mut self, ev: &mut Evaluation<'a>, set: Closure<'a>) -> Eval<()> {
        let Closure { code, env } = set;
        let inner = code.args.first().map(|arg| arg.unfolded_constant());
        let parts: Option<Vec<_>> = match (&code.op, inner) {
            (Op::Native(it), _) if ev.runtime.natives[it.index()].name == "Permutations" => {
                let points = ev.eval(&code.args[0], env)?;
                let points = ev.list(points)?;
                self.sets.push(points);
                self.functions
                    .push(ev.heap.function(points, points.items()));
                return Ok(());
            }
            (Op::Folded(_) | Op::Union, _) => Some(set.args().collect()),
            (Op::If | Op::Case, _) => {
                let code = ev.chosen_arm(code, env)?;
                Some(vec![Closure { code, env }])
            }
            (Op::BigUnion, Some(code)) if matches!(code.op, Op::Set) => {
                Some(Closure { code, env }.args().collect())
            }
            (Op::BigUnion, Some(code)) if matches!(code.op, Op::Map) => {
                ev.instances(Closure { code, env }, MAX_COSETS)
            }
            _ => ev.unfold(code, env).map(|body| vec![body]),
        };
        let Some(parts) = parts else {
            let listed = ev.eval(code, env)?;
            self.functions.extend(ev.elements(listed)?);
            return Ok(());
        };
        let mut parts = parts.into_iter();
        parts.try_for_each(|part| ev.nested(|ev| self.add(ev, part)))
    }
}
