//! Exact integers. Nearly all fit a machine word, and only the others reach the big-number crate.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

use dashu_int::IBig;
use dashu_int::ops::{BitTest, DivEuclid, Gcd};

/// `Big` holds only what `Small` cannot, and `Small` never holds `i64::MIN`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Int {
    Small(i64),
    Big(Box<IBig>),
}

use Int::{Big, Small};

impl Int {
    pub const ZERO: Self = Small(0);
    pub const ONE: Self = Small(1);

    #[inline]
    pub fn is_zero(&self) -> bool {
        matches!(self, Small(0))
    }

    #[inline]
    pub fn is_one(&self) -> bool {
        matches!(self, Small(1))
    }

    #[inline]
    pub fn is_unit(&self) -> bool {
        matches!(self, Small(1 | -1))
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        match self {
            Small(value) => *value < 0,
            Big(value) => **value < IBig::ZERO,
        }
    }

    #[inline]
    pub fn is_positive(&self) -> bool {
        !self.is_zero() && !self.is_negative()
    }

    pub fn abs(&self) -> Self {
        if self.is_negative() {
            -self
        } else {
            self.clone()
        }
    }

    /// How much dearer than a small number it is to compute with.
    #[inline]
    pub fn cost(&self) -> usize {
        match self {
            Small(_) => 1,
            Big(value) => 16 * (1 + value.bit_len() / 64),
        }
    }

    pub fn to_big(&self) -> IBig {
        match self {
            Small(value) => IBig::from(*value),
            Big(value) => (**value).clone(),
        }
    }

    /// The divisor must be positive.
    #[inline]
    pub fn div_floor(&self, divisor: &Self) -> Self {
        match (self, divisor) {
            (Small(a), Small(b)) => Small(a.div_euclid(*b)),
            _ => self.slowly(divisor, |a, b| a.div_euclid(b)),
        }
    }

    pub fn div_ceil(&self, divisor: &Self) -> Self {
        -&(-self).div_floor(divisor)
    }

    pub fn is_multiple_of(&self, divisor: &Self) -> bool {
        divisor.is_one() || &self.div_floor(divisor) * divisor == *self
    }

    #[inline]
    pub fn gcd(&self, other: &Self) -> Self {
        let (Small(a), Small(b)) = (self, other) else {
            return self.slowly(other, |a, b| a.gcd(b).into());
        };
        let (mut a, mut b) = (a.abs(), b.abs());
        while b != 0 {
            (a, b) = (b, a % b);
        }
        Small(a)
    }

    #[cold]
    fn slowly(&self, other: &Self, operation: fn(IBig, IBig) -> IBig) -> Self {
        Self::from(operation(self.to_big(), other.to_big()))
    }
}

impl From<IBig> for Int {
    fn from(value: IBig) -> Self {
        match i64::try_from(&value) {
            Ok(small) if small != i64::MIN => Small(small),
            _ => Big(Box::new(value)),
        }
    }
}

impl From<i32> for Int {
    fn from(value: i32) -> Self {
        Small(value.into())
    }
}

impl Default for Int {
    fn default() -> Self {
        Self::ZERO
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $checked:ident) => {
        impl $name for &Int {
            type Output = Int;

            #[inline]
            fn $method(self, other: Self) -> Int {
                if let (Small(a), Small(b)) = (self, other)
                    && let Some(result) = a.$checked(*b)
                    && result != i64::MIN
                {
                    return Small(result);
                }
                self.slowly(other, |a, b| a.$method(b))
            }
        }
    };
}

operator!(Add, add, checked_add);
operator!(Sub, sub, checked_sub);
operator!(Mul, mul, checked_mul);

impl Neg for &Int {
    type Output = Int;

    #[inline]
    fn neg(self) -> Int {
        &Int::ZERO - self
    }
}

impl Ord for Int {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Small(a), Small(b)) => a.cmp(b),
            _ => self.to_big().cmp(&other.to_big()),
        }
    }
}

impl PartialOrd for Int {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// `a·left + b·right`, for sparse vectors that are sorted by key. Neither factor may be zero.
pub fn combine<K: Ord + Clone>(
    (a, left): (&Int, &[(K, Int)]),
    (b, right): (&Int, &[(K, Int)]),
) -> Vec<(K, Int)> {
    let mut sum = Vec::with_capacity(left.len() + right.len());
    let (mut i, mut j) = (0, 0);
    while let (Some((first, x)), Some((second, y))) = (left.get(i), right.get(j)) {
        let order = first.cmp(second);
        let (key, value) = match order {
            Ordering::Less => (first, a * x),
            Ordering::Greater => (second, b * y),
            Ordering::Equal => (first, &(a * x) + &(b * y)),
        };
        if !value.is_zero() {
            sum.push((key.clone(), value));
        }
        i += usize::from(order.is_le());
        j += usize::from(order.is_ge());
    }
    sum.extend(left[i..].iter().map(|(key, x)| (key.clone(), a * x)));
    sum.extend(right[j..].iter().map(|(key, y)| (key.clone(), b * y)));
    sum
}
