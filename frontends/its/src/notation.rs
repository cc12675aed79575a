//! Polynomials and conditions in the user's names.

use dashu_int::IBig;
use itertools::Itertools;
use lasso_its_checker::{Polynomial, Variable};

/// The names of a location's variables.
#[derive(Clone, Copy)]
pub struct Notation<'a>(pub &'a [String]);

impl Notation<'_> {
    pub fn variable(self, variable: Variable) -> String {
        let known = self.0.get(variable as usize).cloned();
        known.unwrap_or_else(|| format!("#{}", variable + 1))
    }

    pub fn polynomial(self, polynomial: &Polynomial) -> String {
        let mut terms = Vec::from_iter(polynomial.terms());
        terms.sort_by_key(|(monomial, coefficient)| {
            (**coefficient < IBig::ZERO, monomial.is_empty())
        });
        let mut text = String::new();
        for (monomial, coefficient) in terms {
            let is_negative = *coefficient < IBig::ZERO;
            text += match (text.is_empty(), is_negative) {
                (true, true) => "-",
                (true, false) => "",
                (false, true) => " - ",
                (false, false) => " + ",
            };
            let size = if is_negative {
                -coefficient
            } else {
                coefficient.clone()
            };
            let powers = monomial
                .iter()
                .dedup_with_count()
                .map(|(power, it)| match power {
                    1 => self.variable(*it),
                    _ => format!("{}^{power}", self.variable(*it)),
                });
            let size = (!size.is_one() || monomial.is_empty()).then(|| size.to_string());
            text += &size.into_iter().chain(powers).join("*");
        }
        if text.is_empty() {
            "0".to_owned()
        } else {
            text
        }
    }

    /// That none of them is negative. Two that are opposite are an equation.
    pub fn conditions(self, conditions: &[Polynomial]) -> Vec<String> {
        let mut shown = Vec::new();
        for (index, condition) in conditions.iter().enumerate() {
            let opposite = -condition;
            match conditions.iter().position(|it| *it == opposite) {
                Some(other) if other < index => {}
                other => shown.push(self.comparison(condition, other.is_some())),
            }
        }
        shown.into_iter().unique().collect()
    }

    fn comparison(self, condition: &Polynomial, is_equation: bool) -> String {
        let is_left =
            |(monomial, k): &(&[Variable], &IBig)| !monomial.is_empty() && **k > IBig::ZERO;
        let is_mirrored = !condition.terms().any(|term| is_left(&term));
        let condition = if is_mirrored {
            -condition
        } else {
            condition.clone()
        };
        let left = condition
            .terms()
            .filter(is_left)
            .map(|(it, k)| (it.to_vec(), k.clone()));
        let left = Polynomial::from_iter(left);
        let right = left.clone() - &condition;
        let relation = match (is_equation, is_mirrored) {
            (true, _) => "=",
            (false, true) => "<=",
            (false, false) => ">=",
        };
        format!(
            "{} {relation} {}",
            self.polynomial(&left),
            self.polynomial(&right)
        )
    }
}
