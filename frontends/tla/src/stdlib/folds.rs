//! Folds, and the operators of Functions that are worth having natively.

use super::{higher_order, native};
use crate::eval::{Eval, Evaluator, Native};
use crate::value::{Kind, Value};

pub static FOLDS: &[Native] = &[higher_order(
    "MapThenFoldSet",
    &[2, 0, 1, 1, 0],
    map_then_fold,
)];

pub static FUNCTIONS: &[Native] = &[
    native("Range", 1, range),
    native("IsInjective", 1, is_injective),
    higher_order("FoldFunction", &[2, 0, 0], |m, args| {
        let entries = m.listed_function(args[2])?.entries();
        fold(m, args[0], args[1], entries.iter().copied())
    }),
    higher_order("FoldFunctionOnSet", &[2, 0, 0, 0], fold_on_set),
];

/// Computes `operator(item, so far)` for each item in turn.
pub fn fold(
    m: &mut Evaluator,
    operator: Value,
    base: Value,
    items: impl IntoIterator<Item = Value>,
) -> Eval<Value> {
    items
        .into_iter()
        .try_fold(base, |so_far, item| m.invoke(operator, &[item, so_far]))
}

fn map_then_fold(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let &[operator, base, map, choose, set] = args else {
        unreachable!("the arity was checked")
    };
    let mut left = m.list(set)?;
    let mut images = Vec::new();
    while !left.items().is_empty() {
        let chosen = m.invoke(choose, &[left])?;
        let chosen = m.settle(chosen)?;
        if !m.is_member(chosen, left)? {
            return Err(m.expected("the choice of an element of the set", chosen));
        }
        images.push(m.invoke(map, &[chosen])?);
        let taken = m.arena.object(Kind::Set, &[chosen]);
        left = m.difference(left, taken)?;
    }
    fold(m, operator, base, images.into_iter().rev())
}

pub fn range(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let entries = m.listed_function(args[0])?.entries();
    m.listed_set(entries.iter().copied())
}

/// As in TLC, a set of records counts as the record of its fields' sets.
fn is_injective(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let entries = match args[0].kind() {
        Kind::Product => args[0].entries(),
        _ => m.listed_function(args[0])?.entries(),
    };
    let images: Vec<_> = entries
        .iter()
        .map(|&entry| m.settle(entry))
        .collect::<Eval<_>>()?;
    Ok(Value::boolean(
        m.listed_set(images)?.items().len() == entries.len(),
    ))
}

fn fold_on_set(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let mut so_far = args[1];
    for &key in m.elements(args[3])? {
        let entry = m.apply(args[2], key)?;
        so_far = m.invoke(args[0], &[entry, so_far])?;
    }
    Ok(so_far)
}
