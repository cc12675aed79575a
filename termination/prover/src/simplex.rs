//! An exact, sparse, incremental simplex, in dictionary form and free of fractions.
//!
//! Invariant: every column that is not basic has the value 0. Each constraint has a slack column,
//! which may not be negative. A free column that has become basic stays so. Bland's rule ends the
//! pivoting. Rows are shared between copies, so backtracking is by cloning.

use std::rc::Rc;

use crate::budget::Budget;
use crate::integer::{Int, combine};

pub type Column = u32;

/// The slack of constraint `i` is column `SLACK + i`. Those below are free.
pub const SLACK: Column = 1 << 31;

/// `denominator·basic = constant + Σ terms`, with a positive denominator.
#[derive(Clone, Debug)]
pub struct Row {
    pub basic: Column,
    pub denominator: Int,
    pub constant: Int,
    pub terms: Vec<(Column, Int)>,
}

impl Row {
    /// The terms must be sorted.
    pub fn new(basic: Column, terms: Vec<(Column, Int)>, constant: Int) -> Self {
        Self {
            basic,
            denominator: Int::ONE,
            constant,
            terms,
        }
    }

    #[inline]
    fn position(&self, column: Column) -> Option<usize> {
        self.terms.binary_search_by_key(&column, |it| it.0).ok()
    }

    #[inline]
    fn coefficient(&self, column: Column) -> Option<&Int> {
        self.position(column).map(|index| &self.terms[index].1)
    }

    /// Without the column that `definition` defines.
    fn substituted(&self, definition: &Row, budget: &Budget) -> Option<Row> {
        let (factor, scale) = (self.coefficient(definition.basic)?, &definition.denominator);
        let mut row = Row {
            basic: self.basic,
            denominator: &self.denominator * scale,
            constant: &(&self.constant * scale) + &(factor * &definition.constant),
            terms: combine((scale, &self.terms), (factor, &definition.terms)),
        };
        row.terms.remove(row.position(definition.basic)?);
        let cost = row.denominator.cost().max(factor.cost());
        budget.spend(8 + (self.terms.len() + definition.terms.len()) * cost);
        if !row.denominator.is_one() {
            budget.spend(row.terms.len() * cost);
            row.reduce();
        }
        Some(row)
    }

    fn reduce(&mut self) {
        let mut divisor = self.denominator.gcd(&self.constant);
        for (_, coefficient) in &self.terms {
            if divisor.is_one() {
                return;
            }
            divisor = coefficient.gcd(&divisor);
        }
        let coefficients = self.terms.iter_mut().map(|(_, it)| it);
        for value in coefficients.chain([&mut self.denominator, &mut self.constant]) {
            *value = value.div_floor(&divisor);
        }
    }

    fn solved_for(&self, column: Column) -> Row {
        let pivot = self.coefficient(column).expect("the row has the column");
        let sign = Int::from(if pivot.is_negative() { 1 } else { -1 });
        let basic = [(self.basic, -&self.denominator)];
        let mut terms = combine((&sign, &self.terms), (&sign, &basic));
        terms.retain(|(it, _)| *it != column);
        Row {
            basic: column,
            denominator: pivot.abs(),
            constant: &sign * &self.constant,
            terms,
        }
    }
}

/// A multiplier for each of some constraints.
pub type Multipliers = Vec<(u32, Int)>;

pub enum Feasibility {
    Feasible,
    /// These multiples of the constraints add up to a negative constant.
    Infeasible(Multipliers),
    OutOfWork,
}

pub enum Optimum {
    /// The objective in terms of slacks, none with a negative coefficient.
    Finite(Row),
    /// The objective falls for ever as this column rises, or falls.
    Unbounded {
        column: Column,
        rises: bool,
    },
    OutOfWork,
}

#[derive(Clone, Default)]
pub struct Tableau {
    /// Of the free columns that are basic, sorted.
    definitions: Vec<Rc<Row>>,
    /// Of the slack columns that are basic.
    constraints: Vec<Rc<Row>>,
}

impl Tableau {
    pub fn definitions(&self) -> impl Iterator<Item = &Row> {
        self.definitions.iter().map(|row| &**row)
    }

    /// Adds the constraint that the row is not negative.
    pub fn add(&mut self, row: Row, budget: &Budget) {
        let row = self.rewritten(row, budget);
        if !row.terms.is_empty() || row.constant.is_negative() {
            self.constraints.push(Rc::new(row));
        }
    }

    fn rewritten(&self, original: Row, budget: &Budget) -> Row {
        budget.spend(8 + 2 * original.terms.len());
        let mut row = None;
        for (column, _) in &original.terms {
            if let Ok(index) = self.definitions.binary_search_by_key(column, |it| it.basic) {
                let current: &Row = row.as_ref().unwrap_or(&original);
                row = current.substituted(&self.definitions[index], budget);
            }
        }
        row.unwrap_or(original)
    }

    pub fn restore(&mut self, budget: &Budget) -> Feasibility {
        loop {
            budget.spend(self.constraints.len() / 2);
            let rows = self.constraints.iter().enumerate();
            let violated = rows.filter(|(_, row)| row.constant.is_negative());
            let Some((index, row)) = violated.min_by_key(|(_, row)| row.basic) else {
                return Feasibility::Feasible;
            };
            // A small pivot keeps the solution whole, and a late column occurs in few rows.
            let free = row.terms.iter().rev().filter(|(column, _)| *column < SLACK);
            let rising = || row.terms.iter().find(|(_, it)| it.is_positive());
            let Some(&(column, _)) = free.min_by_key(|(_, it)| it.abs()).or_else(rising) else {
                let others = row.terms.iter().map(|(column, it)| (column - SLACK, -it));
                let own = (row.basic - SLACK, row.denominator.clone());
                return Feasibility::Infeasible(others.chain([own]).collect());
            };
            if budget.is_exhausted() {
                return Feasibility::OutOfWork;
            }
            self.pivot(index, column, budget);
        }
    }

    /// The tableau must be feasible.
    pub fn minimize(&mut self, objective: Row, budget: &Budget) -> Optimum {
        let mut objective = self.rewritten(objective, budget);
        loop {
            let mut terms = objective.terms.iter();
            let Some((column, slope)) = terms.find(|(it, k)| *it < SLACK || k.is_negative()) else {
                return Optimum::Finite(objective);
            };
            let (column, rises) = (*column, slope.is_negative());
            budget.spend(self.constraints.len());
            let Some(index) = self.first_to_block(column, rises) else {
                return Optimum::Unbounded { column, rises };
            };
            if budget.is_exhausted() {
                return Optimum::OutOfWork;
            }
            let definition = self.pivot(index, column, budget);
            objective = objective
                .substituted(&definition, budget)
                .unwrap_or(objective);
        }
    }

    fn first_to_block(&self, column: Column, rises: bool) -> Option<usize> {
        let blocking = self
            .constraints
            .iter()
            .enumerate()
            .filter_map(|(index, row)| {
                let slope = row.coefficient(column)?;
                (slope.is_negative() == rises).then(|| (index, row, slope.abs()))
            });
        let first = blocking.min_by(|(_, left, a), (_, right, b)| {
            let by_distance = (&left.constant * b).cmp(&(&right.constant * a));
            by_distance.then(left.basic.cmp(&right.basic))
        });
        first.map(|(index, ..)| index)
    }

    fn pivot(&mut self, index: usize, column: Column, budget: &Budget) -> Rc<Row> {
        let definition = Rc::new(self.constraints.swap_remove(index).solved_for(column));
        budget.spend(16 + self.definitions.len() + self.constraints.len());
        for row in self.definitions.iter_mut().chain(&mut self.constraints) {
            if let Some(new) = row.substituted(&definition, budget) {
                match Rc::get_mut(row) {
                    Some(own) => *own = new,
                    None => *row = Rc::new(new),
                }
            }
        }
        if column < SLACK {
            let place = self.definitions.partition_point(|row| row.basic < column);
            self.definitions.insert(place, definition.clone());
        } else {
            self.constraints.push(definition.clone());
        }
        definition
    }

    /// The values of the free columns, as numerators and their one denominator.
    pub fn solution(&self) -> (Vec<(Column, Int)>, Int) {
        self.over_one_denominator(|row| Some(&row.constant))
    }

    /// How the free columns change as `column` rises.
    pub fn ray(&self, column: Column) -> Vec<(Column, Int)> {
        let (mut changes, scale) = self.over_one_denominator(|row| row.coefficient(column));
        changes.extend((column < SLACK).then_some((column, scale)));
        changes
    }

    fn over_one_denominator(
        &self,
        numerator: impl Fn(&Row) -> Option<&Int>,
    ) -> (Vec<(Column, Int)>, Int) {
        let values = || {
            let values = self
                .definitions()
                .filter_map(|it| Some((it, numerator(it)?)));
            values.filter(|(_, value)| !value.is_zero())
        };
        let mut scale = Int::ONE;
        for (row, value) in values().filter(|(row, _)| !row.denominator.is_one()) {
            let needed = row.denominator.div_floor(&row.denominator.gcd(value));
            scale = &scale.div_floor(&scale.gcd(&needed)) * &needed;
        }
        let scaled =
            values().map(|(row, it)| (row.basic, (it * &scale).div_floor(&row.denominator)));
        (scaled.collect(), scale)
    }
}
