//! The operators of Bags that actions use most. The others are in `modules/Bags.tla`.

use super::native;
use crate::eval::{Eval, Evaluator, Native};
use crate::value::{Kind, Value};

pub static BAGS: &[Native] = &[
    native("(+)", 2, |m, args| sum(m, args, [1, 1])),
    native("(-)", 2, |m, args| sum(m, args, [1, -1])),
    native("BagUnion", 1, |m, args| {
        m.elements(args[0])
            .and_then(|bags| sum(m, bags, std::iter::repeat(1)))
    }),
    native("BagCardinality", 1, cardinality),
    native("IsABag", 1, is_a_bag),
];

/// The bags added up, each with its sign. An element whose count is not positive is left out.
fn sum(m: &mut Evaluator, bags: &[Value], signs: impl IntoIterator<Item = i64>) -> Eval<Value> {
    let mut copies = Vec::new();
    for (&bag, sign) in bags.iter().zip(signs) {
        let bag = m.listed_function(bag)?;
        for (index, &count) in bag.entries().iter().enumerate() {
            copies.push((
                bag.key(index),
                i128::from(m.integer_of(count)?) * i128::from(sign),
            ));
        }
    }
    let elements = m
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
        pairs.push((element, m.checked(i64::try_from(total).ok())?));
    }
    m.function_from(&pairs)
}

fn is_a_bag(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let bag = m.settle(args[0])?;
    let is_positive = |count: &Value| count.as_integer().is_some_and(|count| count > 0);
    Ok(Value::boolean(match bag.kind() {
        Kind::Function => bag.entries().iter().all(is_positive),
        Kind::LazyFunction => return Err(m.expected("a function with a finite domain", bag)),
        _ => false,
    }))
}

fn cardinality(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let mut total = Some(0_i64);
    for &count in m.listed_function(args[0])?.entries() {
        let count = m.integer_of(count)?;
        total = total.and_then(|total| total.checked_add(count));
    }
    m.checked(total)
}
