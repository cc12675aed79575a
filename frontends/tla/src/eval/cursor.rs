//! Generates a set's elements one by one, in sorted order.

use std::ops::RangeInclusive;

use super::Heap;
use crate::value::{Kind, Value};

pub enum Cursor<'a> {
    Listed(std::slice::Iter<'a, Value<'a>>),
    Range(RangeInclusive<i64>),
    /// Functions, with the last entry varying fastest. No digits are left when it is done.
    Odometer {
        domain: Value<'a>,
        factors: Vec<&'a [Value<'a>]>,
        digits: Option<Vec<usize>>,
    },
    /// Subsets, by size and then by their elements.
    Subsets {
        base: &'a [Value<'a>],
        chosen: Option<Vec<usize>>,
        largest: usize,
    },
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn next(&mut self, heap: &mut Heap<'a>) -> Option<Value<'a>> {
        let start = heap.height();
        let kind = match self {
            Cursor::Listed(elements) => return elements.next().copied(),
            Cursor::Range(range) => return range.next().map(|number| heap.integer(number)),
            Cursor::Odometer {
                domain,
                factors,
                digits,
            } => {
                let mut current = digits.take()?;
                heap.push(*domain);
                heap.extend(
                    factors
                        .iter()
                        .zip(&current)
                        .map(|(factor, &digit)| factor[digit]),
                );
                if let Some(index) =
                    (0..current.len()).rfind(|&i| current[i] + 1 < factors[i].len())
                {
                    current[index] += 1;
                    current[index + 1..].fill(0);
                    *digits = Some(current);
                }
                Kind::Function
            }
            Cursor::Subsets {
                base,
                chosen,
                largest,
            } => {
                let current = chosen.take()?;
                heap.extend(current.iter().map(|&index| base[index]));
                *chosen = next_subset(current, base.len()).filter(|next| next.len() <= *largest);
                Kind::Set
            }
        };
        Some(heap.pop_object(kind, start))
    }
}

fn next_subset(mut chosen: Vec<usize>, size: usize) -> Option<Vec<usize>> {
    let count = chosen.len();
    let Some(index) = (0..count).rfind(|&index| chosen[index] + count - index < size) else {
        return (count < size).then(|| (0..=count).collect());
    };
    let first = chosen[index] + 1;
    chosen.truncate(index);
    chosen.extend(first..first + count - index);
    Some(chosen)
}
