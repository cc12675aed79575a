//! Folds, and the operators of Functions that are worth having natively.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::commutative::adds_a_term;
use super::{higher_order, native};
use crate::code::Closure;
use crate::eval::{Eval, Evaluation, Native};
use crate::value::{Kind, Value, is_identical};

/// A fold with more results than this for some of its items is unlikely to have one for all.
const MAX_PARTIAL_RESULTS: usize = 4;

pub static FOLDS: &[Native] = &[higher_order(
    "MapThenFoldSet",
    &[2, 0, 1, 1, 0],
    map_then_fold,
)];

pub static FUNCTIONS: &[Native] = &[
    native("Range", 1, range),
    native("IsInjective", 1, is_injective),
    higher_order("FoldFunction", &[2, 0, 0], |ev, args| {
        let function = ev.listed_function(args[2])?;
        Fold::new(args[0], args[1]).over(ev, keys_of(function), function.entries())
    }),
    higher_order("FoldFunctionOnSet", &[2, 0, 0, 0], fold_on_set),
];

/// None for a sequence, whose order is its own.
pub fn keys_of<'a>(function: Value<'a>) -> &'a [Value<'a>] {
    function.item(0).as_set().unwrap_or_default()
}

#[derive(Clone, Copy)]
pub struct Fold<'a> {
    operator: Value<'a>,
    base: Value<'a>,
    /// Whether the operator takes the result so far and then the item, or the other way round.
    takes_item_last: bool,
    is_backwards: bool,
}

impl<'a> Fold<'a> {
    /// Computes `operator(item, so far)` for each item in turn.
    pub fn new(operator: Value<'a>, base: Value<'a>) -> Self {
        Self {
            operator,
            base,
            takes_item_last: false,
            is_backwards: false,
        }
    }

    pub fn with_item_last(self) -> Self {
        Self {
            takes_item_last: true,
            ..self
        }
    }

    pub fn backwards(self) -> Self {
        Self {
            is_backwards: true,
            ..self
        }
    }

    /// The items are in the order of their keys, which are the elements of a set.
    pub fn over(
        self,
        ev: &mut Evaluation<'a>,
        keys: &[Value<'a>],
        items: &[Value<'a>],
    ) -> Eval<Value<'a>> {
        if !ev.is_order_in_doubt(keys) || !ev.is_order_on_trial(keys) && self.commutes(ev, items) {
            return self.in_order(ev, items);
        }
        let order = ev.order_of(keys)?.into_iter();
        self.in_order(ev, &Vec::from_iter(order.map(|index| items[index])))
    }

    fn in_order(self, ev: &mut Evaluation<'a>, items: &[Value<'a>]) -> Eval<Value<'a>> {
        let add = |so_far, &item: &Value<'a>| self.add(ev, item, so_far);
        match self.is_backwards {
            true => items.iter().rev().try_fold(self.base, add),
            false => items.iter().try_fold(self.base, add),
        }
    }

    fn add(self, ev: &mut Evaluation<'a>, item: Value<'a>, so_far: Value<'a>) -> Eval<Value<'a>> {
        match self.takes_item_last {
            true => ev.invoke(self.operator, &[so_far, item]),
            false => ev.invoke(self.operator, &[item, so_far]),
        }
    }

    /// Whether every order of the items is known to give the same result.
    fn commutes(self, ev: &mut Evaluation<'a>, items: &[Value<'a>]) -> bool {
        let body = Closure::of_operator(self.operator).code;
        adds_a_term(ev.runtime, body, self.takes_item_last.into())
            || (ev.tentatively(|ev| self.has_one_result(ev, items))).unwrap_or(false)
    }

    /// Finds all results for each part of the bag of items, from the smallest parts up.
    fn has_one_result(self, ev: &mut Evaluation<'a>, items: &[Value<'a>]) -> Eval<bool> {
        let (mut kinds, mut counts) = (Vec::new(), Vec::<u32>::new());
        for &item in items {
            let kind = add_if_new(&mut kinds, item);
            counts.resize(kinds.len(), 0);
            counts[kind] += 1;
        }
        // By how many items of each kind are left.
        let mut results = IndexMap::<_, _, FxBuildHasher>::from_iter([(counts, vec![self.base])]);
        let mut budget = 0..ev.trial_budget();
        for _ in items {
            for (left, partial) in std::mem::take(&mut results) {
                for kind in (0..kinds.len()).filter(|&kind| left[kind] > 0) {
                    let mut fewer = left.clone();
                    fewer[kind] -= 1;
                    let further = results.entry(fewer).or_default();
                    for &so_far in &partial {
                        let result = self.add(ev, kinds[kind], so_far)?;
                        let result = ev.settle(result)?;
                        let has_diverged = add_if_new(further, result) == MAX_PARTIAL_RESULTS;
                        if has_diverged || budget.next().is_none() || !result.is_listed() {
                            return Ok(false);
                        }
                    }
                }
            }
        }
        Ok(results[0].len() == 1)
    }
}

/// Returns its index.
fn add_if_new<'a>(values: &mut Vec<Value<'a>>, value: Value<'a>) -> usize {
    let known = values.iter().position(|&it| is_identical(it, value));
    values.extend(known.is_none().then_some(value));
    known.unwrap_or(values.len() - 1)
}

fn map_then_fold<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let &[operator, base, map, choose, set] = args else {
        unreachable!("the arity was checked")
    };
    let (fold, mut left) = (Fold::new(operator, base).backwards(), ev.list(set)?);
    let all_images = |ev: &mut Evaluation<'a>| -> Eval<Vec<_>> {
        let elements = left.items().iter();
        elements.map(|&it| ev.invoke(map, &[it])).collect()
    };
    // If any order will do, it does not matter that `choose` tells symmetric values apart.
    if ev.is_order_in_doubt(left.items())
        && (ev.tentatively(|ev| ev.invoke(choose, &[left])))
            .is_err_and(|failure| failure.ordered_points.is_some())
        && let Ok(images) = ev.tentatively(all_images)
        && fold.commutes(ev, &images)
    {
        return fold.in_order(ev, &images);
    }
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
    fold.in_order(ev, &images)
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
    let keys = ev.elements(args[3])?;
    let entries = keys.iter().map(|&key| ev.apply(args[2], key));
    let entries: Vec<_> = entries.collect::<Eval<_>>()?;
    Fold::new(args[0], args[1]).over(ev, keys, &entries)
}
