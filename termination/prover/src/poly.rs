//! The search's own polynomials. One that stands for a condition means that it is not negative.

use std::ops::{Add, Mul, Neg, Sub};

use dashu_int::ops::UnsignedAbs;
use lasso_its_checker::{Polynomial, Variable};
use serde::{Serialize, Serializer};
use smallvec::{SmallVec, smallvec};

use crate::integer::{Int, combine};

/// Sorted, with repeats for powers.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Monomial(SmallVec<[Variable; 4]>);

impl Clone for Monomial {
    #[inline]
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl Monomial {
    pub fn new(variables: impl IntoIterator<Item = Variable>) -> Self {
        let mut variables = SmallVec::from_iter(variables);
        variables.sort_unstable();
        Self(variables)
    }

    pub fn of(variable: Variable) -> Self {
        Self(smallvec![variable])
    }

    #[inline]
    pub fn factors(&self) -> &[Variable] {
        &self.0
    }
}

/// The terms are sorted, and none is constant or zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Poly {
    terms: Vec<(Monomial, Int)>,
    pub constant: Int,
}

impl Poly {
    pub fn constant(value: impl Into<Int>) -> Self {
        Self {
            terms: Vec::new(),
            constant: value.into(),
        }
    }

    pub fn variable(variable: Variable) -> Self {
        Self::monomial(Monomial::of(variable))
    }

    pub fn monomial(monomial: Monomial) -> Self {
        Self::new(vec![(monomial, Int::ONE)], Int::ZERO)
    }

    /// The terms may be in any order, and repeat.
    pub fn new(mut unsorted: Vec<(Monomial, Int)>, mut constant: Int) -> Self {
        unsorted.sort_by(|(left, _), (right, _)| left.cmp(right));
        let mut terms: Vec<(Monomial, Int)> = Vec::with_capacity(unsorted.len());
        for (monomial, coefficient) in unsorted {
            match terms.last_mut() {
                _ if monomial.0.is_empty() => constant = &constant + &coefficient,
                Some((last, sum)) if *last == monomial => *sum = &*sum + &coefficient,
                _ => terms.push((monomial, coefficient)),
            }
        }
        terms.retain(|(_, coefficient)| !coefficient.is_zero());
        Self { terms, constant }
    }

    #[inline]
    pub fn terms(&self) -> &[(Monomial, Int)] {
        &self.terms
    }

    /// The work that it takes to handle it once.
    pub fn size(&self) -> usize {
        let terms = self.terms.iter().map(|(it, k)| it.0.len() * k.cost());
        4 * (2 + self.constant.cost() + terms.sum::<usize>())
    }

    pub fn is_constant(&self) -> bool {
        self.terms.is_empty()
    }

    pub fn is_zero(&self) -> bool {
        self.is_constant() && self.constant.is_zero()
    }

    /// As a condition.
    pub fn is_true(&self) -> bool {
        self.is_constant() && !self.constant.is_negative()
    }

    pub fn is_false(&self) -> bool {
        self.is_constant() && self.constant.is_negative()
    }

    pub fn degree(&self) -> usize {
        let degrees = self.terms.iter().map(|(monomial, _)| monomial.0.len());
        degrees.max().unwrap_or(0)
    }

    pub fn is_linear(&self) -> bool {
        self.degree() <= 1
    }

    /// With repeats.
    pub fn variables(&self) -> impl Iterator<Item = Variable> {
        self.terms.iter().flat_map(|(it, _)| it.0.iter().copied())
    }

    pub fn mentions(&self, variable: Variable) -> bool {
        self.variables().any(|it| it == variable)
    }

    pub fn is_below(&self, bound: Variable) -> bool {
        self.variables().all(|it| it < bound)
    }

    /// The monomials that are not linear.
    pub fn products(&self) -> impl Iterator<Item = &Monomial> {
        let monomials = self.terms.iter().map(|(monomial, _)| monomial);
        monomials.filter(|monomial| monomial.0.len() > 1)
    }

    pub fn coefficient_of(&self, monomial: &Monomial) -> Int {
        let found = self.terms.binary_search_by(|(it, _)| it.cmp(monomial));
        found.map_or(Int::ZERO, |index| self.terms[index].1.clone())
    }

    pub fn coefficient(&self, variable: Variable) -> Int {
        self.coefficient_of(&Monomial::of(variable))
    }

    pub fn scaled(&self, factor: &Int) -> Self {
        Self::default().plus_scaled(factor, self)
    }

    pub fn plus_scaled(&self, factor: &Int, other: &Self) -> Self {
        if factor.is_zero() {
            return self.clone();
        }
        Self {
            terms: combine((&Int::ONE, &self.terms), (factor, &other.terms)),
            constant: &self.constant + &(factor * &other.constant),
        }
    }

    pub fn plus(&self, constant: i32) -> Self {
        self.with_constant(&self.constant + &constant.into())
    }

    pub fn with_constant(&self, constant: Int) -> Self {
        let terms = self.terms.clone();
        Self { terms, constant }
    }

    /// The condition that holds exactly where this one does not.
    pub fn complement(&self) -> Self {
        &Self::constant(-1) - self
    }

    /// The same condition on integers, with coprime coefficients.
    pub fn tightened(&self) -> Self {
        let content = self.terms.iter().fold(Int::ZERO, |gcd, (_, k)| gcd.gcd(k));
        if content.is_zero() || content.is_one() {
            return self.clone();
        }
        let divided = |(monomial, k): &(Monomial, Int)| (monomial.clone(), k.div_floor(&content));
        Self {
            terms: self.terms.iter().map(divided).collect(),
            constant: self.constant.div_floor(&content),
        }
    }

    /// With coprime coefficients and no constant.
    pub fn direction(&self) -> Self {
        self.with_constant(Int::ZERO).tightened()
    }

    /// The value of the variable that makes this zero, if its coefficient is 1 or -1.
    pub fn solved_for(&self, variable: Variable) -> Option<Self> {
        let coefficient = self.coefficient(variable);
        let is_alone = self.products().all(|it| !it.0.contains(&variable));
        let solve = || Self::variable(variable).plus_scaled(&-&coefficient, self);
        (coefficient.is_unit() && is_alone).then(solve)
    }

    pub fn renamed(&self, name: impl Fn(Variable) -> Variable) -> Self {
        let rename = |(monomial, k): &(Monomial, Int)| {
            (
                Monomial::new(monomial.0.iter().map(|it| name(*it))),
                k.clone(),
            )
        };
        Self::new(
            self.terms.iter().map(rename).collect(),
            self.constant.clone(),
        )
    }

    pub fn substitute(&self, value: impl Fn(Variable) -> Self) -> Self {
        let mut sum = Self::constant(self.constant.clone());
        for (monomial, coefficient) in &self.terms {
            let mut product = value(monomial.0[0]);
            for &variable in &monomial.0[1..] {
                product = &product * &value(variable);
            }
            if sum.is_zero() && coefficient.is_one() {
                sum = product;
            } else {
                sum = sum.plus_scaled(coefficient, &product);
            }
        }
        sum
    }

    pub fn replace(&mut self, variable: Variable, value: &Self) {
        if self.mentions(variable) {
            *self = self.substitute(|it| match it == variable {
                true => value.clone(),
                false => Self::variable(it),
            });
        }
    }

    /// With `values[v]` for each variable `v`, and 0 for those beyond.
    pub fn at(&self, values: &[Self]) -> Self {
        self.substitute(|variable| values.get(variable as usize).cloned().unwrap_or_default())
    }
}

impl Add for &Poly {
    type Output = Poly;

    fn add(self, other: Self) -> Poly {
        self.plus_scaled(&Int::ONE, other)
    }
}

impl Sub for &Poly {
    type Output = Poly;

    fn sub(self, other: Self) -> Poly {
        self.plus_scaled(&Int::from(-1), other)
    }
}

impl Neg for &Poly {
    type Output = Poly;

    fn neg(self) -> Poly {
        self.scaled(&Int::from(-1))
    }
}

impl Mul for &Poly {
    type Output = Poly;

    fn mul(self, other: Self) -> Poly {
        let mut terms = other.scaled(&self.constant).terms;
        for (left, a) in &self.terms {
            terms.push((left.clone(), a * &other.constant));
            for (right, b) in &other.terms {
                terms.push((Monomial::new(left.0.iter().chain(&right.0).copied()), a * b));
            }
        }
        Poly::new(terms, &self.constant * &other.constant)
    }
}

impl From<&Polynomial> for Poly {
    fn from(polynomial: &Polynomial) -> Self {
        let terms = polynomial.terms();
        let terms = terms.map(|(it, k)| (Monomial::new(it.iter().copied()), k.clone().into()));
        Self::new(terms.collect(), Int::ZERO)
    }
}

impl From<&Poly> for Polynomial {
    fn from(poly: &Poly) -> Self {
        let terms = poly.terms.iter().map(|(it, k)| (it.0.to_vec(), k.to_big()));
        Self::from_iter(terms.chain([(Vec::new(), poly.constant.to_big())]))
    }
}

/// As a certificate has it.
impl Serialize for Poly {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let constant = (!self.constant.is_zero()).then_some((&[][..], &self.constant));
        let terms = self.terms.iter().map(|(it, k)| (it.factors(), k));
        let terms = constant.into_iter().chain(terms).map(|(monomial, k)| {
            let bytes = k.to_big().unsigned_abs().to_le_bytes();
            (monomial, k.is_negative(), bytes)
        });
        Vec::from_iter(terms).serialize(serializer)
    }
}
