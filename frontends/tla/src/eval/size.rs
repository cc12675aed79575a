//! Counts the elements of sets without listing them.

use std::ops::RangeInclusive;

use crate::value::{Kind, Value};

pub(super) fn bounds(interval: Value) -> RangeInclusive<i64> {
    let [low, high] = [0, 1].map(|index| interval.item(index).as_integer().unwrap_or_default());
    low..=high
}

/// A number of elements. One that does not fit is `Finite(u64::MAX)`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    Finite(u64),
    Infinite,
}

impl Size {
    fn times(self, other: Size) -> Size {
        match (self, other) {
            (Size::Finite(0), _) | (_, Size::Finite(0)) => Size::Finite(0),
            (Size::Finite(left), Size::Finite(right)) => Size::Finite(left.saturating_mul(right)),
            _ => Size::Infinite,
        }
    }

    fn power(self, exponent: Size) -> Size {
        match (self, exponent) {
            (_, Size::Finite(0)) | (Size::Finite(1), _) => Size::Finite(1),
            (Size::Finite(0), _) => Size::Finite(0),
            (Size::Finite(base), Size::Finite(exponent)) => {
                Size::Finite(base.saturating_pow(exponent.min(64) as u32))
            }
            _ => Size::Infinite,
        }
    }
}

fn binomial(all: usize, some: usize) -> u64 {
    // The partial results only grow, so one that does not fit decides.
    let mut steps = 0..some.min(all - some) as u128;
    let extend =
        |ways: u64, step| u64::try_from(u128::from(ways) * (all as u128 - step) / (step + 1)).ok();
    steps.try_fold(1, extend).unwrap_or(u64::MAX)
}

/// The size that follows from how a set is built: exactly, or else an upper bound if that will do.
fn measure(set: Value, is_exact: bool) -> Option<Size> {
    let item = |index| measure(set.item(index), is_exact);
    Some(match set.kind() {
        Kind::Set => Size::Finite(set.items().len() as u64),
        Kind::Interval => {
            let range = bounds(set);
            let count = range.end().abs_diff(*range.start()).saturating_add(1);
            Size::Finite(if range.is_empty() { 0 } else { count })
        }
        Kind::Naturals | Kind::Integers | Kind::Reals | Kind::Strings | Kind::Everything => {
            Size::Infinite
        }
        Kind::Sequences if item(0)? == Size::Finite(0) => Size::Finite(1),
        Kind::Sequences => Size::Infinite,
        Kind::Powerset => Size::Finite(2).power(item(0)?),
        Kind::KSubsets => Size::Finite(binomial(set.item(0).items().len(), set.item(1).as_count())),
        Kind::FunctionSet => match item(1)?.power(item(0)?) {
            // The domain may yet turn out to be empty.
            Size::Finite(0) if !is_exact => Size::Finite(1),
            size => size,
        },
        Kind::Product => {
            let mut sizes = set
                .entries()
                .iter()
                .map(|&factor| measure(factor, is_exact));
            sizes.try_fold(Size::Finite(1), |product, size| Some(product.times(size?)))?
        }
        Kind::Union => {
            let sizes: Vec<_> = set
                .items()
                .iter()
                .map(|&part| measure(part, is_exact))
                .collect();
            if sizes.contains(&Some(Size::Infinite)) {
                return Some(Size::Infinite);
            }
            let add = |sum: u64, size: &Option<Size>| match size {
                Some(Size::Finite(size)) if !is_exact => Some(sum.saturating_add(*size)),
                _ => None,
            };
            Size::Finite(sizes.iter().try_fold(0, add)?)
        }
        Kind::Difference if is_exact => {
            let is_infinite =
                item(0)? == Size::Infinite && measure(set.item(1), false)? != Size::Infinite;
            is_infinite.then_some(Size::Infinite)?
        }
        Kind::Difference | Kind::Intersection | Kind::Filter if !is_exact => item(0)?,
        _ => return None,
    })
}

/// The size of a set, if it can be told without listing it.
pub fn exact_size(set: Value) -> Option<Size> {
    measure(set, true)
}

/// At most how many elements a set has, if it is known to be finite.
pub fn size_bound(set: Value) -> Option<u64> {
    match measure(set, false)? {
        Size::Finite(bound) => Some(bound),
        Size::Infinite => None,
    }
}
