//! The operators of Bags that actions use most. The others are in `modules/Bags.tla`.

use super::native;
use crate::eval::{Eval, Evaluation, Native};
use crate::value::{Kind, Value};

pub static BAGS: &[Native] = &[
    native("(+)", 2, |ev, args| sum(ev, args, [1, 1])),
    native("(-)", 2, |ev, args| sum(ev, args, [1, -1])),
    native("BagUnion", 1, |ev, args| {
        ev.elements(args[0])
            .and_then(|bags| sum(ev, bags, std::iter::repeat(1)))
    }),
    native("BagCardinality", 1, cardinality),
    native("IsABag", 1, is_a_bag),
];

/// The bags added up, each with its sign. An element whose count is not positive is left out.
fn sum<'a>(
    ev: &mut Evaluation<'a>,
    bags: &[Value<'a>],
    signs: impl IntoIterator<Item = i64>,
) -> Eval<Value<'a>> {
    let mut copies = Vec::new();
    for (&bag, sign) in bags.iter().zip(signs) {
        let bag = ev.listed_function(bag)?;
        for (index, &count) in bag.entries().iter().enumerate() {
            copies.push((
                bag.key(index),
                i128::from(ev.integer_of(count)?) * i128::from(sign),
            ));
        }
    }
    let elements = ev
        .listed_set(copies.iter().map(|&(element, _)| element))?
        .items();
    let mut totals = vec![0; elements.len()];
    for (element, count) in copies {
        if let Ok(Ok(index)) = crate::value::position_in(elements, element) {
            totals[index] += count;
        }
    }
    let mut pairs = Vec::new();
    for (&element, total) in elements.iter().zip(totals).filter(|&(_, total)| total > 0) {
        pairs.push((element, ev.checked(i64::try_from(total).ok())?));
    }
    ev.function_from(&pairs)
}

fn is_a_bag<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let bag = ev.settle(args[0])?;
    let is_positive = |count: &Value| count.as_integer().is_some_and(|count| count > 0);
    Ok(Value::boolean(match bag.kind() {
        Kind::Function => bag.entries().iter().all(is_positive),
        Kind::LazyFunction => return Err(ev.expected("a function with a finite domain", bag)),
        _ => false,
    }))
}

fn cardinality<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let mut total = Some(0_i64);
    for &count in ev.listed_function(args[0])?.entries() {
        let count = ev.integer_of(count)?;
        total = total.and_then(|total| total.checked_add(count));
    }
    ev.checked(total)
}
