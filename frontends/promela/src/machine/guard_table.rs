//! Most guards are false, and most start by comparing variables with small constants. Those
//! comparisons are worked out beforehand, so that one look-up for each variable decides them for
//! all the transitions of a location, with no call and no branch.

use std::cmp::Reverse;

use lasso_engine::base::words::Word;

use super::layout::Cell;
use super::value::{Compiler, Value};
use crate::arithmetic::{Binary, Unary};
use crate::program::Expr;

/// A set of one location's transitions, by their positions.
pub type Options = u64;

/// This bit stands for its own position and all later ones, which are never tabulated.
pub const OVERFLOW: usize = Options::BITS as usize - 1;

/// Comparisons with other constants would need large tables.
const SMALL: std::ops::RangeInclusive<i32> = -1..=255;

/// The transitions that each value of one variable leaves possible.
pub struct GuardTable {
    cell: Cell,
    /// The first entry stands for all values up to this, and the last for all that are left.
    low: i32,
    table: Box<[Options]>,
}

impl GuardTable {
    #[inline(always)]
    pub fn passed(&self, words: &[Word], frame: u32) -> Options {
        let above = self
            .cell
            .load(words, frame)
            .max(self.low)
            .wrapping_sub(self.low);
        self.table[(above.cast_unsigned() as usize).min(self.table.len() - 1)]
    }
}

/// A variable, and the least and the greatest constant that it is compared with.
#[derive(Clone, Copy)]
struct Subject {
    cell: Cell,
    low: i32,
    high: i32,
}

impl Subject {
    fn join(self, other: Self) -> Option<Self> {
        (self.cell == other.cell).then_some(Self {
            cell: self.cell,
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        })
    }
}

/// Collects the comparisons of one location.
pub struct TableBuilder<'a> {
    compiler: Compiler<'a>,
    /// Each comparison comes with the position of its transition.
    subjects: Vec<(Subject, Vec<(usize, &'a Expr)>)>,
    excluded: Options,
}

impl<'a> TableBuilder<'a> {
    pub fn new(compiler: Compiler<'a>) -> Self {
        Self {
            compiler,
            subjects: Vec::new(),
            excluded: 0,
        }
    }

    /// The transition is always blocked.
    pub fn exclude(&mut self, position: usize) {
        if position < OVERFLOW {
            self.excluded |= 1 << position;
        }
    }

    /// Takes a guard's leading comparisons, and gives whatever is left to evaluate. Later ones
    /// stay, since what comes before them may have an error to report.
    pub fn tabulate(&mut self, position: usize, guard: &'a Expr) -> Option<Value> {
        // The conjuncts that are left, the first on top.
        let mut pending = vec![guard];
        while let Some(conjunct) = pending.pop() {
            match conjunct {
                Expr::Binary(Binary::And, operands, _) => pending.extend(operands.iter().rev()),
                Expr::Constant(..=-1 | 1..) => {}
                _ if self.take(position, conjunct) => {}
                _ => {
                    let rest = pending.iter().rev().map(|it| self.compiler.value(it));
                    return Some(rest.fold(self.compiler.value(conjunct), Value::and));
                }
            }
        }
        None
    }

    fn take(&mut self, position: usize, test: &'a Expr) -> bool {
        let Some(subject) = self.subject(test).filter(|_| position < OVERFLOW) else {
            return false;
        };
        for (known, tests) in &mut self.subjects {
            if let Some(joined) = known.join(subject) {
                *known = joined;
                tests.push((position, test));
                return true;
            }
        }
        self.subjects.push((subject, vec![(position, test)]));
        true
    }

    /// The one variable of a condition that only compares it with small constants.
    fn subject(&self, test: &Expr) -> Option<Subject> {
        use Binary::{And, Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual, Or};
        let (place, constant) = match test {
            Expr::Load(place) => (place, 0),
            Expr::Unary(Unary::Not, operand) => return self.subject(operand),
            Expr::Binary(operator, operands, _) => match (operator, &**operands) {
                (And | Or, [left, right]) => return self.subject(left)?.join(self.subject(right)?),
                (
                    Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual,
                    [Expr::Load(place), Expr::Constant(constant)]
                    | [Expr::Constant(constant), Expr::Load(place)],
                ) => (place, *constant),
                _ => return None,
            },
            _ => return None,
        };
        let cell = self.compiler.address(place).fixed()?;
        SMALL.contains(&constant).then_some(Subject {
            cell,
            low: constant,
            high: constant,
        })
    }

    /// The table that the most guards use, and the others. They pass nothing but the location's
    /// transitions, of which there are `count`.
    pub fn finish(mut self, count: usize) -> (GuardTable, Box<[GuardTable]>) {
        let all = Options::MAX.unbounded_shr(Options::BITS.saturating_sub(count as u32));
        let all = all & !self.excluded;
        self.subjects.sort_by_key(|(_, tests)| Reverse(tests.len()));
        let mut tables = self.subjects.into_iter().map(|(subject, tests)| {
            let passed = |value| {
                let failed = tests.iter().filter(|(_, test)| evaluate(test, value) == 0);
                failed.fold(all, |rest, (position, _)| rest & !(1 << position))
            };
            GuardTable {
                cell: subject.cell,
                low: subject.low - 1,
                table: (subject.low - 1..=subject.high + 1).map(passed).collect(),
            }
        });
        let first = tables.next().unwrap_or_else(|| GuardTable {
            cell: Cell::default(),
            low: 0,
            table: [all].into(),
        });
        (first, tables.collect())
    }
}

/// A condition that has a subject, when that has this value.
fn evaluate(test: &Expr, value: i32) -> i32 {
    match test {
        Expr::Constant(constant) => *constant,
        Expr::Unary(operator, operand) => operator.apply(evaluate(operand, value)),
        Expr::Binary(operator, operands, _) => {
            let [left, right] = operands.each_ref().map(|it| evaluate(it, value));
            operator.apply(left, right).unwrap_or(0)
        }
        _ => value,
    }
}
