//! Non-linear reasoning: squares, products of facts, and cases on signs.

use std::collections::BTreeSet;

use lasso_its_checker::Variable;

use super::{Context, Point, Proof, split};
use crate::integer::Int;
use crate::poly::{Monomial, Poly};

const MAX_LEMMAS: usize = 120;
const MAX_FACTOR_TERMS: usize = 4;
const ROUNDS: usize = 3;
const MAX_SIGN_SPLITS: usize = 2;
const MAX_GUESSES: u32 = 24;

enum Lemma {
    Square(Poly),
    Product(u32, u32),
}

impl Context<'_> {
    /// Adds consequences that relate the products in the facts, and in `terms`, to their factors.
    /// Proofs from this context are then of no use to the checker.
    pub fn saturate<'p>(&mut self, terms: impl IntoIterator<Item = &'p Poly>) {
        self.add_lemmas(
            terms
                .into_iter()
                .flat_map(Poly::products)
                .cloned()
                .collect(),
        );
    }

    fn add_lemmas(&mut self, mut products: BTreeSet<Monomial>) -> Vec<Lemma> {
        products.extend(self.facts().flat_map(Poly::products).cloned());
        let (mut lemmas, relevant) = (Vec::new(), divisors(&products));
        if products.is_empty() {
            return lemmas;
        }
        for root in relevant.iter().filter_map(square_root) {
            // An integer's square is at least the integer, and at least its negation.
            let twice = root.scaled(&2.into());
            for root in [twice.plus(-1), twice.plus(1), root] {
                self.assume(&root * &root);
                lemmas.push(Lemma::Square(root));
            }
        }
        let is_relevant = |monomial: &Monomial| relevant.contains(monomial);
        let mut done = 0;
        for _ in 0..ROUNDS {
            let factors = Vec::from_iter((0..self.facts.len()).filter(|&index| {
                let terms = self.facts[index].terms();
                (1..=MAX_FACTOR_TERMS).contains(&terms.len())
                    && terms.iter().all(|(monomial, _)| is_relevant(monomial))
            }));
            let count = self.facts.len();
            for &right in factors.iter().filter(|it| **it >= done) {
                for &left in factors.iter().filter(|it| **it <= right) {
                    if lemmas.len() >= MAX_LEMMAS || self.budget.is_exhausted() {
                        return lemmas;
                    }
                    let product = &*self.facts[left] * &*self.facts[right];
                    self.budget.spend(2 * product.size());
                    if product.products().all(is_relevant) && !self.is_evident(&product) {
                        self.assume(product);
                        lemmas.push(Lemma::Product(left as u32, right as u32));
                    }
                }
            }
            done = count;
        }
        lemmas
    }

    pub(super) fn refute_with_products(&self) -> Option<Proof> {
        let factors = self.factors();
        if factors.is_empty() {
            return None;
        }
        self.refute_by_cases(&factors[..factors.len().min(MAX_SIGN_SPLITS)])
    }

    /// The variables of the products, the most frequent first.
    fn factors(&self) -> Vec<Variable> {
        let products = self.facts().flat_map(Poly::products);
        let all = Vec::from_iter(products.flat_map(|it| it.factors().iter().copied()));
        let mut distinct = Vec::from_iter(BTreeSet::from_iter(all.iter().copied()));
        distinct.sort_by_cached_key(|it| all.iter().filter(|other| *other != it).count());
        distinct
    }

    fn refute_by_cases(&self, variables: &[Variable]) -> Option<Proof> {
        let mut saturated = self.with([]);
        let lemmas = saturated.add_lemmas(BTreeSet::new());
        if let Some(proof) = saturated.refute_linearly() {
            let lemmas = lemmas.into_iter().rev();
            return Some(lemmas.fold(proof, |rest, lemma| match lemma {
                Lemma::Square(root) => Proof::Square(root, Box::new(rest)),
                Lemma::Product(left, right) => Proof::Product(left, right, Box::new(rest)),
            }));
        }
        let (first, rest) = variables.split_first()?;
        if saturated
            .solve_linearly()
            .is_some_and(|it| self.is_met_by(&it))
        {
            return None;
        }
        let sign = Poly::variable(*first);
        let case = |fact: Poly| self.with([fact]).refute_by_cases(rest);
        Some(split(
            sign.clone(),
            case(sign.clone())?,
            case(sign.complement())?,
        ))
    }

    fn is_met_by(&self, point: &Point) -> bool {
        self.facts().all(|fact| !point.value(fact).is_negative())
    }

    /// A whole solution. Take its values with `Point::value`.
    pub fn solve(&mut self) -> Option<Point> {
        self.solve_by_guessing(&mut { MAX_GUESSES })
    }

    /// Fixes one factor after another, until the facts are linear.
    fn solve_by_guessing(&mut self, guesses: &mut u32) -> Option<Point> {
        let point = self.solve_linearly()?;
        if self.products.is_empty() || self.is_met_by(&point) {
            return Some(point);
        }
        let variable = *self.factors().first()?;
        let near = point.numerator(variable);
        for offset in [0, 1, -1, 2, -2, 10, -10] {
            *guesses = guesses.checked_sub(1)?;
            let value = &near + &Int::from(offset);
            let mut fixed = Context::new(self.budget);
            for mut fact in self.facts().cloned() {
                fact.replace(variable, &Poly::constant(value.clone()));
                fixed.assume(fact);
            }
            if let Some(rest) = fixed.solve_by_guessing(guesses) {
                return Some(rest.joined(&Point(Poly::variable(variable).scaled(&value))));
            }
        }
        None
    }
}

/// The monomials that divide one of the products, up to a limit on their number.
fn divisors(products: &BTreeSet<Monomial>) -> BTreeSet<Monomial> {
    let (mut all, mut pending) = (products.clone(), Vec::from_iter(products.iter().cloned()));
    while let Some(monomial) = pending.pop().filter(|_| all.len() < MAX_LEMMAS) {
        let factors = monomial.factors();
        for omitted in (0..factors.len()).filter(|_| factors.len() > 1) {
            let rest = factors[..omitted].iter().chain(&factors[omitted + 1..]);
            let divisor = Monomial::new(rest.copied());
            if all.insert(divisor.clone()) {
                pending.push(divisor);
            }
        }
    }
    all
}

fn square_root(monomial: &Monomial) -> Option<Poly> {
    let is_square = monomial
        .factors()
        .chunks(2)
        .all(|it| it.get(1) == it.first());
    let root = monomial.factors().iter().step_by(2).copied();
    is_square.then(|| Poly::monomial(Monomial::new(root)))
}
