//! Most guards are false, and most start by comparing a variable with a constant. Those comparisons
//! are kept as data, so that a blocked transition is passed over without a call.

use super::layout::Cell;
use super::machine::Machine;
use super::values::{Compiler, Value};
use crate::program::{Binary, Expr, Unary};

/// Passes the values from `low` up to `low + distance`, wrapping around.
pub struct Filter {
    cell: Cell,
    low: i32,
    distance: u32,
}

impl Filter {
    #[inline(always)]
    pub fn passes(&self, machine: &Machine) -> bool {
        machine
            .read(&self.cell)
            .wrapping_sub(self.low)
            .cast_unsigned()
            <= self.distance
    }
}

impl Compiler<'_> {
    /// Splits a condition into its leading comparisons and whatever is left.
    pub fn filters(self, condition: &Expr) -> (Vec<Filter>, Option<Value>) {
        let mut filters = Vec::new();
        // The conjuncts that are left, the first on top.
        let mut pending = vec![condition];
        while let Some(conjunct) = pending.pop() {
            match (conjunct, self.filter(conjunct)) {
                (_, Some(filter)) => filters.push(filter),
                (Expr::Binary(Binary::And, operands, _), _) => {
                    pending.extend(operands.iter().rev())
                }
                (Expr::Constant(..=-1 | 1..), _) => {}
                _ if pending.is_empty() => return (filters, Some(self.value(conjunct))),
                _ => {
                    pending.push(conjunct);
                    let rest: Vec<Value> = pending.iter().rev().map(|it| self.value(it)).collect();
                    let all = move |machine: &mut _| {
                        i32::from(rest.iter().all(|it| it.get(machine) != 0))
                    };
                    return (filters, Some(Value::Computed(Box::new(all))));
                }
            }
        }
        (filters, None)
    }

    fn filter(self, condition: &Expr) -> Option<Filter> {
        let (operator, subject, constant) = match condition {
            Expr::Unary(Unary::Not, subject) => (Binary::Equal, &**subject, 0),
            Expr::Binary(operator, operands, _) => match &**operands {
                [subject, Expr::Constant(constant)] => (*operator, subject, *constant),
                _ => return None,
            },
            subject => (Binary::NotEqual, subject, 0),
        };
        let (low, high) = match operator {
            Binary::Equal => (constant, constant),
            Binary::NotEqual => (constant.wrapping_add(1), constant.wrapping_sub(1)),
            Binary::Less => (i32::MIN, constant.checked_sub(1)?),
            Binary::LessOrEqual => (i32::MIN, constant),
            Binary::Greater => (constant.checked_add(1)?, i32::MAX),
            Binary::GreaterOrEqual => (constant, i32::MAX),
            _ => return None,
        };
        let Expr::Load(place) = subject else {
            return None;
        };
        let cell = self.address(place).fixed()?;
        Some(Filter {
            cell,
            low,
            distance: high.wrapping_sub(low).cast_unsigned(),
        })
    }
}
