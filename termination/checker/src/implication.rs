//! Checks that polynomial inequalities follow from others.

use dashu_int::IBig;

use crate::certificate::Proof;
use crate::polynomial::Polynomial;

/// Why a certificate proves nothing.
pub type Rejection = &'static str;

pub type Checked<T = ()> = Result<T, Rejection>;

pub fn require(condition: bool, otherwise: Rejection) -> Checked {
    condition.then_some(()).ok_or(otherwise)
}

pub fn item<T>(items: &[T], index: u32) -> Checked<&T> {
    items.get(index as usize).ok_or("an index is out of range")
}

/// The two inequalities of an equation.
pub fn equation(left: &Polynomial, right: &Polynomial) -> [Polynomial; 2] {
    [left.clone() - right, right.clone() - left]
}

/// Polynomials that are known not to be negative.
pub struct Facts(pub Vec<Polynomial>);

impl Facts {
    pub fn assuming<T>(
        &mut self,
        more: impl IntoIterator<Item = Polynomial>,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let count = self.0.len();
        self.0.extend(more);
        let result = check(self);
        self.0.truncate(count);
        result
    }

    pub fn imply(&mut self, goal: &Polynomial, proof: &Proof) -> Checked {
        match proof {
            Proof::Evident => require(
                is_natural(goal) || self.0.contains(goal),
                "a goal is not among the facts",
            ),
            Proof::Sum(terms) => {
                let mut sum = Polynomial::default();
                for (fact, multiplier) in terms {
                    require(is_natural(multiplier), "a multiplier is no natural number")?;
                    sum = sum + &(multiplier * item(&self.0, *fact)?);
                }
                require(is_natural(&sum.complement()), "a sum is no contradiction")
            }
            Proof::Split(condition, holds, fails) => {
                self.assuming([condition.clone()], |it| it.imply(goal, holds))?;
                self.assuming([condition.complement()], |it| it.imply(goal, fails))
            }
            Proof::Product(left, right, rest) => {
                let product = item(&self.0, *left)? * item(&self.0, *right)?;
                self.assuming([product], |it| it.imply(goal, rest))
            }
            Proof::Square(root, rest) => self.assuming([root * root], |it| it.imply(goal, rest)),
        }
    }

    pub fn imply_all(&mut self, goals: &[Polynomial], proofs: &[Proof]) -> Checked {
        require(goals.len() == proofs.len(), "goals and proofs differ")?;
        let mut pairs = goals.iter().zip(proofs);
        pairs.try_for_each(|(goal, proof)| self.imply(goal, proof))
    }

    pub fn contradict(&mut self, proof: &Proof) -> Checked {
        self.imply(&Polynomial::constant(-1), proof)
    }
}

fn is_natural(polynomial: &Polynomial) -> bool {
    polynomial.as_constant().is_some_and(|it| it >= IBig::ZERO)
}
