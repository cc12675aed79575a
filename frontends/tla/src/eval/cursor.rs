//! Generates a set's elements one by one, in sorted order.

use std::ops::RangeInclusive;

use crate::value::{Arena, Kind, Value};

pub enum Cursor {
    Listed(std::slice::Iter<'static, Value>),
    Range(RangeInclusive<i64>),
    /// Functions, with the last entry varying fastest. No digits are left when it is done.
    Odometer {
        domain: Value,
        factors: Vec<&'static [Value]>,
        digits: Option<Vec<usize>>,
    },
    /// Subsets, by size and then by their elements.
    Subsets {
        base: &'static [Value],
        chosen: Option<Vec<usize>>,
        largest: usize,
    },
}

impl Cursor {
    #[inline]
    pub fn next(&mut self, arena: &mut Arena, scratch: &mut Vec<Value>) -> Option<Value> {
        let start = scratch.len();
        let kind = match self {
            Cursor::Listed(elements) => return elements.next().copied(),
            Cursor::Range(range) => return range.next().map(|number| arena.integer(number)),
            Cursor::Odometer {
                domain,
                factors,
                digits,
            } => {
                let mut current = digits.take()?;
                scratch.push(*domain);
                scratch.extend(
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
                scratch.extend(current.iter().map(|&index| base[index]));
                *chosen = next_subset(current, base.len()).filter(|next| next.len() <= *largest);
                Kind::Set
            }
        };
        let element = arena.object(kind, &scratch[start..]);
        scratch.truncate(start);
        Some(element)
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
