//! Conditions on integers as alternatives of conjunctions, and products, both of limited size.

use dashu_int::IBig;
use dashu_int::ops::BitTest;
use itertools::Itertools;
use lasso_diagnostics::{Problem, Span};
use lasso_its_checker::Polynomial;

const MAX_ALTERNATIVES: usize = 4096;
const MAX_TERMS_IN_CASES: usize = 100_000;
const MAX_TERMS: usize = 10_000;
const MAX_DEGREE: usize = 32;
const MAX_BITS: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

impl Relation {
    #[must_use]
    pub fn negated(self) -> Self {
        match self {
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::AtLeast => Self::Less,
            Self::Greater => Self::AtMost,
        }
    }
}

/// It holds if, in some alternative, no polynomial is negative.
#[derive(Clone, Debug)]
pub struct Condition(pub Vec<Vec<Polynomial>>);

pub fn too_large(what: &str, limit: usize, span: Span) -> Problem {
    Problem::new(
        "lasso::limit",
        format!("{what} is over the limit of {limit}"),
    )
    .at(span, "here")
}

impl Condition {
    pub fn constant(holds: bool) -> Self {
        Self(vec![Vec::new(); usize::from(holds)])
    }

    pub fn compare(left: &Polynomial, relation: Relation, right: &Polynomial) -> Self {
        let (at_least, at_most) = (left.clone() - right, right.clone() - left);
        Self(match relation {
            Relation::Less => vec![vec![at_least.complement()]],
            Relation::AtMost => vec![vec![at_most]],
            Relation::Equal => vec![vec![at_least, at_most]],
            Relation::Unequal => vec![vec![at_least.complement()], vec![at_most.complement()]],
            Relation::AtLeast => vec![vec![at_least]],
            Relation::Greater => vec![vec![at_most.complement()]],
        })
    }

    pub fn or(mut self, other: Self, span: Span) -> Result<Self, Problem> {
        check_alternatives(self.0.len() + other.0.len(), span)?;
        self.0.extend(other.0);
        Ok(self)
    }

    pub fn and(mut self, mut other: Self, span: Span) -> Result<Self, Problem> {
        if let ([left], [right]) = (&mut self.0[..], &mut other.0[..]) {
            left.append(right);
            return Ok(self);
        }
        let (ours, theirs) = (self.0.len(), other.0.len());
        check_alternatives(ours * theirs, span)?;
        if self.terms() * theirs + other.terms() * ours > MAX_TERMS_IN_CASES {
            let what = "the number of terms in all cases of a guard";
            return Err(too_large(what, MAX_TERMS_IN_CASES, span));
        }
        if let [only] = &other.0[..] {
            self.0.iter_mut().for_each(|it| it.extend_from_slice(only));
            return Ok(self);
        }
        let pairs = self.0.iter().cartesian_product(&other.0);
        let cases = pairs.map(|(left, right)| [&left[..], right].concat());
        Ok(Self(cases.collect()))
    }

    pub fn terms(&self) -> usize {
        let inequalities = self.0.iter().flatten();
        inequalities.map(|it| it.terms().len().max(1)).sum()
    }
}

fn check_alternatives(count: usize, span: Span) -> Result<(), Problem> {
    match count > MAX_ALTERNATIVES {
        true => Err(too_large(
            "the number of cases in a guard",
            MAX_ALTERNATIVES,
            span,
        )),
        false => Ok(()),
    }
}

pub fn multiply(left: &Polynomial, right: &Polynomial, span: Span) -> Result<Polynomial, Problem> {
    let degree = |it: &Polynomial| it.terms().map(|(it, _)| it.len()).max().unwrap_or(0);
    let bits = |it: &Polynomial| it.terms().map(|(_, it)| it.bit_len()).max().unwrap_or(0);
    let measures = [
        (
            "the number of terms in a product",
            left.terms().len() * right.terms().len(),
            MAX_TERMS,
        ),
        (
            "the degree of a product",
            degree(left) + degree(right),
            MAX_DEGREE,
        ),
        (
            "the number of bits in a product",
            bits(left) + bits(right),
            MAX_BITS,
        ),
    ];
    match measures.into_iter().find(|(_, size, limit)| size > limit) {
        Some((what, _, limit)) => Err(too_large(what, limit, span)),
        None => Ok(left * right),
    }
}

/// The exponent must be a natural number.
pub fn raise(base: &Polynomial, exponent: &Polynomial, span: Span) -> Result<Polynomial, Problem> {
    let Some(exponent) = exponent.as_constant().and_then(|it| u32::try_from(it).ok()) else {
        return Err(Problem::unsupported(
            "an exponent other than a small natural number",
            span,
        ));
    };
    let mut power = Polynomial::constant(1);
    for bit in (0..u32::BITS - exponent.leading_zeros()).rev() {
        power = multiply(&power, &power, span)?;
        if exponent >> bit & 1 == 1 {
            power = multiply(&power, base, span)?;
        }
    }
    Ok(power)
}

/// Of decimal digits, with an optional sign.
pub fn numeral(digits: &str, span: Span) -> Result<Polynomial, Problem> {
    let value = Some(digits).filter(|it| it.len() <= MAX_BITS / 4);
    let value = value.and_then(|it| it.parse::<IBig>().ok());
    let too_long = || too_large("the number of digits", MAX_BITS / 4, span);
    value.map(Polynomial::constant).ok_or_else(too_long)
}
