//! Formulas as they were written, but with two operands to each `∧` and `∨`.

use lasso_engine::ltl::{Formula, Operator};
use lasso_engine::model::atoms::Atom;
use rustc_hash::FxHashMap;

use crate::bytes::{Id, Node, Table};
use crate::limits::Unwritten;

/// Tags 0 and 1 are constants and atoms, and these follow. `lean/Lasso/Read/Graph.lean` agrees.
const OPERATORS: [Operator; 14] = [
    Operator::Not,
    Operator::And,
    Operator::Or,
    Operator::Implies,
    Operator::Next,
    Operator::Always,
    Operator::Eventually,
    Operator::Until,
    Operator::Release,
    Operator::WeakFairness,
    Operator::StrongFairness,
    Operator::Iff,
    Operator::WeakUntil,
    Operator::StrongRelease,
];

/// The normal forms of the operators from here on repeat their operands.
const FIRST_REPEATING_TAG: u32 = 13;

#[derive(Default)]
pub struct Formulas(pub Table);

impl Formulas {
    pub fn add(&mut self, formula: &Formula) -> Result<Id, Unwritten> {
        let mut ids = FxHashMap::default();
        for subformula in formula.subformulas() {
            let operands = subformula.operands().iter();
            let operands = Vec::from_iter(operands.map(|it| ids[&it.identity()]));
            let id = self.apply(subformula.operator(), &operands);
            ids.insert(subformula.identity(), id);
        }
        let copies = |tag| if tag >= FIRST_REPEATING_TAG { 2 } else { 1 };
        self.0.check_sizes(copies)?;
        Ok(ids[&formula.identity()])
    }

    fn apply(&mut self, operator: Operator, operands: &[Id]) -> Id {
        match (operator, operands) {
            (Operator::Constant(value), _) => self.0.add(0, value.into(), &[]),
            (Operator::Atom(Atom(number)), _) => self.0.add(1, number.into(), &[]),
            (Operator::And | Operator::Or, [only]) => *only,
            (Operator::And | Operator::Or, [_, _, _, ..]) => {
                // Halving keeps a long conjunction shallow.
                let (left, right) = operands.split_at(operands.len() / 2);
                let halves = [self.apply(operator, left), self.apply(operator, right)];
                self.apply(operator, &halves)
            }
            _ => {
                let place = OPERATORS.iter().position(|&it| it == operator);
                let tag = 2 + place.expect("every operator is listed") as u32;
                self.0.add(tag, 0, operands)
            }
        }
    }
}

pub fn operator_of(node: &Node) -> Operator {
    match node.tag {
        0 => Operator::Constant(node.number != 0),
        1 => Operator::Atom(Atom(node.number as u32)),
        tag => OPERATORS[tag as usize - 2],
    }
}
