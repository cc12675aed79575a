//! Branch and bound. A rounding and a Gomory cut are splits too, of which one side fails at once.

use super::{Context, Point, Proof, split, sum};
use crate::poly::Poly;

const MAX_BRANCHES: u32 = 40;
const MAX_DEPTH: u32 = 12;

enum Outcome {
    Refuted(Proof),
    Solved(Point),
    Open,
}

impl Context<'_> {
    pub(super) fn refute_linearly(&mut self) -> Option<Proof> {
        match self.branch(0, &mut { MAX_BRANCHES }) {
            Outcome::Refuted(proof) => Some(proof),
            _ => None,
        }
    }

    /// A whole solution, in which a product need not be that of its factors.
    pub(super) fn solve_linearly(&mut self) -> Option<Point> {
        match self.branch(0, &mut { MAX_BRANCHES }) {
            Outcome::Solved(point) => Some(point),
            _ => None,
        }
    }

    fn branch(&mut self, depth: u32, branches: &mut u32) -> Outcome {
        if self.relaxation() != Some(true) {
            let conflict = self.conflict.clone();
            return conflict.map_or(Outcome::Open, |it| Outcome::Refuted(sum(it)));
        }
        let point = self.point();
        if point.denominator().is_one() {
            return Outcome::Solved(point);
        }
        if depth == MAX_DEPTH || *branches == 0 {
            return Outcome::Open;
        }
        *branches -= 1;
        let condition = self.separating(&point, depth % 2 == 1);
        let holds = self.with([condition.clone()]).branch(depth + 1, branches);
        if let Outcome::Solved(_) = holds {
            return holds;
        }
        let fails = self
            .with([condition.complement()])
            .branch(depth + 1, branches);
        match (holds, fails) {
            (Outcome::Refuted(a), Outcome::Refuted(b)) => Outcome::Refuted(split(condition, a, b)),
            (_, Outcome::Solved(point)) => Outcome::Solved(point),
            _ => Outcome::Open,
        }
    }

    /// A condition that the fractional point meets no more than it meets the complement.
    fn separating(&self, point: &Point, wants_cut: bool) -> Poly {
        self.budget.spend(4 * self.facts.len());
        let scaled = self
            .facts()
            .filter(|it| it.terms().iter().all(|(_, k)| !k.is_unit()));
        let mut roundings = scaled.map(Poly::tightened);
        if let Some(rounded) = roundings.find(|it| point.apply(it).is_negative()) {
            return rounded;
        }
        let mut rows = self.tableau.definitions();
        let row = rows.find(|row| !row.constant.is_multiple_of(&row.denominator));
        let row = row.expect("some coordinate is a fraction");
        let mut form = self.meaning(row.basic);
        if wants_cut {
            for (column, coefficient) in &row.terms {
                let whole = coefficient.div_floor(&row.denominator);
                form = form.plus_scaled(&-&whole, &self.meaning(*column));
            }
        }
        &form - &Poly::constant(row.constant.div_ceil(&row.denominator))
    }
}
