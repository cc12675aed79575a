//! Polynomials with integer coefficients, kept as plain as possible.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg, Sub};

use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, UBig};
use serde::{Deserialize, Serialize};

pub type Variable = u32;

/// A monomial is a sorted list of variables, with repeats for powers. No coefficient is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Vec<Term>", into = "Vec<Term>")]
pub struct Polynomial(BTreeMap<Vec<Variable>, IBig>);

/// As in the file: the monomial, whether the coefficient is negative, and its bytes, lowest first.
type Term = (Vec<Variable>, bool, Vec<u8>);

impl Polynomial {
    pub fn constant(value: impl Into<IBig>) -> Self {
        Self::from_iter([(Vec::new(), value.into())])
    }

    pub fn variable(variable: Variable) -> Self {
        Self::from_iter([(vec![variable], IBig::ONE)])
    }

    pub fn terms(&self) -> impl ExactSizeIterator<Item = (&[Variable], &IBig)> {
        self.0.iter().map(|(monomial, it)| (&monomial[..], it))
    }

    pub fn variables(&self) -> impl Iterator<Item = Variable> {
        self.0.keys().flatten().copied()
    }

    pub fn as_constant(&self) -> Option<IBig> {
        let value = || self.0.values().next().cloned().unwrap_or_default();
        self.variables().next().is_none().then(value)
    }

    /// Over the integers, this is non-negative exactly where `self` is not.
    pub fn complement(&self) -> Self {
        Self::constant(-1) - self
    }

    pub fn substitute(&self, value: impl Fn(Variable) -> Self) -> Self {
        let mut sum = Self::default();
        for (monomial, coefficient) in self.terms() {
            let mut product = Self::constant(coefficient.clone());
            for &variable in monomial {
                product = &product * &value(variable);
            }
            sum = sum + &product;
        }
        sum
    }

    fn add_term(&mut self, monomial: Vec<Variable>, coefficient: IBig) {
        let sum = match self.0.remove(&monomial) {
            Some(earlier) => earlier + coefficient,
            None => coefficient,
        };
        if !sum.is_zero() {
            self.0.insert(monomial, sum);
        }
    }
}

impl FromIterator<(Vec<Variable>, IBig)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Vec<Variable>, IBig)>>(terms: I) -> Self {
        let mut sum = Self::default();
        for (mut monomial, coefficient) in terms {
            monomial.sort_unstable();
            sum.add_term(monomial, coefficient);
        }
        sum
    }
}

impl Add<&Polynomial> for Polynomial {
    type Output = Self;

    fn add(mut self, other: &Self) -> Self {
        for (monomial, coefficient) in other.terms() {
            self.add_term(monomial.to_vec(), coefficient.clone());
        }
        self
    }
}

impl Sub<&Polynomial> for Polynomial {
    type Output = Self;

    fn sub(self, other: &Self) -> Self {
        self + &-other
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        self.terms().map(|(it, k)| (it.to_vec(), -k)).collect()
    }
}

impl Mul for &Polynomial {
    type Output = Polynomial;

    fn mul(self, other: Self) -> Polynomial {
        let products = self.terms().flat_map(|(left, a)| {
            let terms = other.terms();
            terms.map(move |(right, b)| ([left, right].concat(), a * b))
        });
        products.collect()
    }
}

impl From<Vec<Term>> for Polynomial {
    fn from(terms: Vec<Term>) -> Self {
        let read = |(monomial, is_negative, bytes): Term| {
            let size = IBig::from(UBig::from_le_bytes(&bytes));
            (monomial, if is_negative { -size } else { size })
        };
        terms.into_iter().map(read).collect()
    }
}

impl From<Polynomial> for Vec<Term> {
    fn from(polynomial: Polynomial) -> Self {
        let write = |(monomial, coefficient): (_, IBig)| {
            let is_negative = coefficient < IBig::ZERO;
            let bytes = coefficient.unsigned_abs().to_le_bytes();
            (monomial, is_negative, bytes.into_vec())
        };
        polynomial.0.into_iter().map(write).collect()
    }
}
