//! Decides conjunctions of polynomial inequalities over the integers where it can, with proofs.
//!
//! The simplex takes each product for a variable of its own. `branching` deals with fractions, and
//! `products` with multiplication.

mod branching;
mod products;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use lasso_its_checker::Variable;

use crate::budget::Budget;
use crate::integer::Int;
use crate::poly::{Monomial, Poly};
use crate::simplex::{Column, Feasibility, Multipliers, Optimum, Row, SLACK, Tableau};

pub type Proof = lasso_its_checker::Proof<Poly>;

/// The first column of a product. Those below are variables.
const PRODUCTS: Column = 1 << 30;

/// A point with rational coordinates, or a direction. Monomials that it lacks are 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Point(
    /// The numerators are the coefficients. The constant is the denominator, or 0 for a direction.
    Poly,
);

impl Point {
    pub fn denominator(&self) -> &Int {
        &self.0.constant
    }

    pub fn numerator(&self, variable: Variable) -> Int {
        self.0.coefficient(variable)
    }

    /// The polynomial's value times the denominator, or its slope along the direction.
    pub fn apply(&self, poly: &Poly) -> Int {
        let terms = poly.terms().iter();
        let terms = terms.map(|(monomial, k)| k * &self.0.coefficient_of(monomial));
        terms.fold(&poly.constant * self.denominator(), |sum, it| &sum + &it)
    }

    /// Of a point whose coordinates are whole. This multiplies, where `apply` looks a product up.
    pub fn value(&self, poly: &Poly) -> Int {
        poly.substitute(|it| Poly::constant(self.numerator(it)))
            .constant
    }

    /// Of two whole points that give values to different variables.
    pub fn joined(&self, other: &Self) -> Self {
        Self((&self.0 + &other.0).with_constant(Int::ONE))
    }
}

pub enum Minimum {
    /// The least rational value, rounded up.
    Finite(Int),
    /// It falls for ever in this direction.
    Unbounded(Point),
    /// The facts have no rational solution.
    Empty,
    OutOfWork,
}

/// A list of facts, numbered as the checker numbers them.
#[derive(Clone)]
pub struct Context<'a> {
    budget: &'a Budget<'a>,
    facts: Vec<Rc<Poly>>,
    /// How many of the facts the tableau has.
    loaded: usize,
    tableau: Tableau,
    products: Vec<Monomial>,
    conflict: Option<Multipliers>,
}

impl<'a> Context<'a> {
    pub fn new(budget: &'a Budget<'a>) -> Self {
        Self {
            budget,
            facts: Vec::new(),
            loaded: 0,
            tableau: Tableau::default(),
            products: Vec::new(),
            conflict: None,
        }
    }

    pub fn of(facts: &[Poly], budget: &'a Budget<'a>) -> Self {
        Self::new(budget).with(facts.iter().cloned())
    }

    pub fn budget(&self) -> &'a Budget<'a> {
        self.budget
    }

    pub fn facts(&self) -> impl ExactSizeIterator<Item = &Poly> {
        self.facts.iter().map(|fact| &**fact)
    }

    pub fn assume(&mut self, fact: Poly) {
        self.budget.spend(fact.size());
        self.facts.push(Rc::new(fact));
    }

    pub fn with(&self, facts: impl IntoIterator<Item = Poly>) -> Self {
        self.budget.spend(16 + 2 * self.facts.len());
        let mut copy = self.clone();
        facts.into_iter().for_each(|fact| copy.assume(fact));
        copy
    }

    fn row(&mut self, basic: Column, poly: &Poly) -> Row {
        let mut terms = Vec::with_capacity(poly.terms().len());
        for (monomial, coefficient) in poly.terms() {
            terms.push((self.column(monomial), coefficient.clone()));
        }
        terms.sort_by_key(|(column, _)| *column);
        Row::new(basic, terms, poly.constant.clone())
    }

    fn column(&mut self, monomial: &Monomial) -> Column {
        if let [variable] = monomial.factors() {
            return *variable;
        }
        self.budget.spend(self.products.len());
        let known = self.products.iter().position(|it| it == monomial);
        let index = known.unwrap_or_else(|| {
            self.products.push(monomial.clone());
            self.products.len() - 1
        });
        PRODUCTS + index as Column
    }

    fn meaning(&self, column: Column) -> Poly {
        match column.checked_sub(SLACK) {
            Some(fact) => (*self.facts[fact as usize]).clone(),
            None => Poly::monomial(self.monomial(column)),
        }
    }

    fn monomial(&self, column: Column) -> Monomial {
        match column.checked_sub(PRODUCTS) {
            Some(index) => self.products[index as usize].clone(),
            None => Monomial::of(column),
        }
    }

    fn point_of(&self, values: Vec<(Column, Int)>, denominator: Int) -> Point {
        self.budget.spend(16 + 4 * values.len());
        let terms = values.into_iter().map(|(it, k)| (self.monomial(it), k));
        Point(Poly::new(terms.collect(), denominator))
    }

    /// Whether there is a rational solution, or `None` if the work has run out.
    pub fn relaxation(&mut self) -> Option<bool> {
        if self.conflict.is_some() {
            return Some(false);
        }
        while let Some(fact) = self.facts.get(self.loaded).cloned() {
            let row = self.row(SLACK + self.loaded as Column, &fact);
            self.tableau.add(row, self.budget);
            self.loaded += 1;
        }
        match self.tableau.restore(self.budget) {
            Feasibility::Feasible => return Some(true),
            Feasibility::Infeasible(multipliers) => self.conflict = Some(multipliers),
            Feasibility::OutOfWork => return None,
        }
        Some(false)
    }

    /// The rational solution at which the simplex has last stopped.
    pub fn point(&self) -> Point {
        let (values, denominator) = self.tableau.solution();
        self.point_of(values, denominator)
    }

    fn optimum(&mut self, objective: &Poly) -> Optimum {
        let row = self.row(Column::MAX, objective);
        self.tableau.minimize(row, self.budget)
    }

    pub fn minimum(&mut self, objective: &Poly) -> Minimum {
        match self.relaxation() {
            None => return Minimum::OutOfWork,
            Some(false) => return Minimum::Empty,
            Some(true) => {}
        }
        match self.optimum(objective) {
            Optimum::Finite(row) => Minimum::Finite(row.constant.div_ceil(&row.denominator)),
            Optimum::Unbounded { column, rises } => {
                let Point(ray) = self.point_of(self.tableau.ray(column), Int::ZERO);
                Minimum::Unbounded(Point(if rises { ray } else { -&ray }))
            }
            Optimum::OutOfWork => Minimum::OutOfWork,
        }
    }

    pub fn lower_bound(&mut self, objective: &Poly) -> Option<Int> {
        self.relaxation().filter(|is_feasible| *is_feasible)?;
        match self.optimum(objective) {
            Optimum::Finite(row) => Some(row.constant.div_ceil(&row.denominator)),
            _ => None,
        }
    }

    fn is_evident(&self, goal: &Poly) -> bool {
        self.budget.spend(4 + self.facts.len() / 2);
        goal.is_true() || self.facts().any(|fact| fact == goal)
    }

    /// By linear reasoning alone, which is quick. `prove` then succeeds too.
    pub fn implies(&mut self, goal: &Poly) -> bool {
        self.is_evident(goal)
            || self.relaxation() == Some(false)
            || self.lower_bound(goal).is_some_and(|it| !it.is_negative())
    }

    pub fn prove(&mut self, goal: &Poly) -> Option<Proof> {
        if self.is_evident(goal) {
            return Some(Proof::Evident);
        }
        if !self.relaxation()? {
            return self.conflict.clone().map(sum);
        }
        let refutation = match self.optimum(goal) {
            Optimum::Finite(row) if (&row.constant + &row.denominator).is_positive() => {
                let facts = row.terms.into_iter().map(|(it, k)| (it - SLACK, k));
                let complement = (self.facts.len() as u32, row.denominator);
                sum(facts.chain([complement]).collect())
            }
            _ => self.with([goal.complement()]).refute()?,
        };
        Some(split(goal.clone(), Proof::Evident, refutation))
    }

    pub fn prove_all(&mut self, goals: &[Poly]) -> Option<Vec<Proof>> {
        goals.iter().map(|goal| self.prove(goal)).collect()
    }

    /// A proof that the facts have no solution.
    pub fn refute(&mut self) -> Option<Proof> {
        (self.refute_linearly()).or_else(|| self.refute_with_products())
    }
}

fn sum(multipliers: Multipliers) -> Proof {
    let terms = multipliers.into_iter();
    Proof::Sum(terms.map(|(fact, k)| (fact, Poly::constant(k))).collect())
}

fn split(condition: Poly, holds: Proof, fails: Proof) -> Proof {
    Proof::Split(condition, Box::new(holds), Box::new(fails))
}
