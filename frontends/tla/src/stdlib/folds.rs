//! Folds, and the operators of Functions that are worth having natively.

use super::{higher_order, native};
use crate::eval::{Eval, Evaluation, Native};
use crate::value::{Kind, Value};

pub static FOLDS: &[Native] = &[higher_order(
    "MapThenFoldSet",
    &[2, 0, 1, 1, 0],
    map_then_fold,
)];

pub static FUNCTIONS: &[Native] = &[
    native("Range", 1, range),
    native("IsInjective", 1, is_injective),
    higher_order("FoldFunction", &[2, 0, 0], |ev, args| {
        let entries = ev.listed_function(args[2])?.entries();
        fold(ev, args[0], args[1], entries.iter().copied())
    }),
    higher_order("FoldFunctionOnSet", &[2, 0, 0, 0], fold_on_set),
];

/// Computes `operator(item, so far)` for each item in turn.
pub fn fold<'a>(
    ev: &mut Evaluation<'a>,
    operator: Value<'a>,
    base: Value<'a>,
    items: impl IntoIterator<Item = Value<'a>>,
) -> Eval<Value<'a>> {
    items
        .into_iter()
        .try_fold(base, |so_far, item| ev.invoke(operator, &[item, so_far]))
}

fn map_then_fold<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let &[operator, base, map, choose, set] = args else {
        unreachable!("the arity was checked")
    };
    let mut left = ev.list(set)?;
    let mut images = Vec::new();
    while !left.items().is_empty() {
        let chosen = ev.invoke(choose, &[left])?;
        let chosen = ev.settle(chosen)?;
        if !ev.is_member(chosen, left)? {
            return Err(ev.expected("the choice of an element of the set", chosen));
        }
        images.push(ev.invoke(map, &[chosen])?);
        let taken = ev.heap.object(Kind::Set, &[chosen]);
        left = ev.difference(left, taken)?;
    }
    fold(ev, operator, base, images.into_iter().rev())
}

pub fn range<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let entries = ev.listed_function(args[0])?.entries();
    ev.listed_set(entries.iter().copied())
}

/// As in TLC, a set of records counts as the record of its fields' sets.
fn is_injective<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let entries = match args[0].kind() {
        Kind::Product => args[0].entries(),
        _ => ev.listed_function(args[0])?.entries(),
    };
    let images: Vec<_> = entries
        .iter()
        .map(|&entry| ev.settle(entry))
        .collect::<Eval<_>>()?;
    Ok(Value::boolean(
        ev.listed_set(images)?.items().len() == entries.len(),
    ))
}

fn fold_on_set<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let mut so_far = args[1];
    for &key in ev.elements(args[3])? {
        let entry = ev.apply(args[2], key)?;
        so_far = ev.invoke(args[0], &[entry, so_far])?;
    }
    Ok(so_far)
}
