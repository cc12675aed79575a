//! Promela's arithmetic, which wraps around, in terms of integers that do not.

use lasso_diagnostics::Span;
use lasso_its::{Relation, multiply};
use lasso_its_checker::Polynomial;
use lasso_promela::program::{Meaning, Scalar};

use crate::path::{Flow, Path, as_number};

pub const INT: Scalar = Scalar {
    bits: 32,
    meaning: Meaning::Signed,
};

/// The true result of some arithmetic, which has not been wrapped around yet, and its bounds.
#[derive(Clone)]
pub struct Number {
    pub value: Polynomial,
    low: i128,
    high: i128,
}

pub fn range(scalar: Scalar) -> (i128, i128) {
    let low = if scalar.meaning == Meaning::Signed {
        -1 << (scalar.bits - 1)
    } else {
        0
    };
    (low, low + (1 << scalar.bits) - 1)
}

impl Number {
    pub fn constant(value: impl Into<i128>) -> Self {
        let value = value.into();
        Self {
            value: Polynomial::constant(value),
            low: value,
            high: value,
        }
    }

    /// Goes on only where the value is within the bounds.
    pub fn within(value: Polynomial, (low, high): (i128, i128), path: &mut Path) -> Flow<Self> {
        path.require(&value, Relation::AtLeast, &Polynomial::constant(low))?;
        path.require(&value, Relation::AtMost, &Polynomial::constant(high))?;
        Ok(as_number(&value).map_or(Self { value, low, high }, Self::constant))
    }

    pub fn known(&self) -> Option<i32> {
        as_number(&self.value)?.try_into().ok()
    }

    pub fn negated(&self) -> Self {
        Self {
            value: -&self.value,
            low: -self.high,
            high: -self.low,
        }
    }

    pub fn plus(self, other: &Self) -> Self {
        Self {
            value: self.value + &other.value,
            low: self.low + other.low,
            high: self.high + other.high,
        }
    }

    /// Both must have been wrapped.
    pub fn times(&self, other: &Self, span: Span) -> Flow<Self> {
        let corners = [self.low, self.high]
            .map(|it| [it * other.low, it * other.high])
            .concat();
        Ok(Self {
            value: multiply(&self.value, &other.value, span)?,
            low: corners.iter().copied().fold(i128::MAX, i128::min),
            high: corners.iter().copied().fold(i128::MIN, i128::max),
        })
    }

    /// As a variable of the type would hold it.
    pub fn wrapped(self, scalar: Scalar, path: &mut Path) -> Flow<Self> {
        let ((low, high), modulus) = (range(scalar), 1_i128 << scalar.bits);
        // How often the modulus may have to be taken off.
        let (fewest, most) = (
            (self.low - low).div_euclid(modulus),
            (self.high - low).div_euclid(modulus),
        );
        if (fewest, most) == (0, 0) {
            return Ok(self);
        }
        let cases = [
            (fewest, most.min(-1)),
            (fewest.max(0), most.min(0)),
            (fewest.max(1), most),
        ];
        let cases = Vec::from_iter(cases.into_iter().filter(|(from, to)| from <= to));
        let turns = match *path.pick(&cases)? {
            (from, to) if from == to => Self::constant(from),
            bounds => Self::within(path.fresh(), bounds, path)?,
        };
        Self::within(
            self.value - &(&turns.value * &Polynomial::constant(modulus)),
            (low, high),
            path,
        )
    }

    /// The quotient, rounded towards zero, and the remainder. A run ends at a division by zero.
    pub fn divided(&self, divisor: &Self, path: &mut Path, span: Span) -> Flow<[Self; 2]> {
        let zero = Polynomial::default();
        let mut size = |it: &Self| -> Flow<_> {
            let is_negative = it.low < 0 && path.test(&it.value, Relation::Less, &zero)?;
            Ok((
                if is_negative {
                    it.negated()
                } else {
                    it.clone()
                },
                is_negative,
            ))
        };
        let ((dividend, is_negative), (divisor, flips)) = (size(self)?, size(divisor)?);
        path.require(&divisor.value, Relation::Greater, &zero)?;
        let [quotient, remainder] = path.divide(&dividend.value, &divisor.value, span)?;
        // These follow, but only by multiplying inequalities.
        path.require(&quotient, Relation::AtMost, &dividend.value)?;
        let quotient = Self::within(quotient, (0, dividend.high), path)?;
        let remainder = Self::within(remainder, (0, divisor.high - 1), path)?;
        let signed = |it: Self, is_negative| if is_negative { it.negated() } else { it };
        Ok([
            signed(quotient, is_negative != flips),
            signed(remainder, is_negative),
        ])
    }
}
