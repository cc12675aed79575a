//! Formulas as text, in Spot's spelling and with every binary operand in parentheses.

use std::fmt;

use super::{Formula, Operator};
use crate::model::atoms::Atom;

/// Shared operands can make the text exponentially long, so it is cut off here.
const MAX_TEXT_BYTES: usize = 1 << 16;

enum Piece<'a> {
    Text(&'static str),
    Bare(&'a Formula),
    Operand(&'a Formula),
}

impl Formula {
    /// The formula's text. A very long one ends in `...`.
    pub fn text(&self, atom_name: &dyn Fn(Atom) -> String) -> String {
        let mut text = String::new();
        let mut pending = vec![Piece::Bare(self)];
        while let Some(piece) = pending.pop() {
            if text.len() > MAX_TEXT_BYTES {
                return text + "...";
            }
            match piece {
                Piece::Text(literal) => text += literal,
                Piece::Operand(formula) if infix(formula.operator()).is_some() => {
                    pending.extend([Piece::Text(")"), Piece::Bare(formula), Piece::Text("(")]);
                }
                Piece::Bare(formula) | Piece::Operand(formula) => match formula.operator() {
                    Operator::Atom(atom) => text += &atom_name(atom),
                    _ => pending.extend(pieces(formula).into_iter().rev()),
                },
            }
        }
        text
    }
}

fn infix(operator: Operator) -> Option<&'static str> {
    Some(match operator {
        Operator::And => " & ",
        Operator::Or => " | ",
        Operator::Implies => " -> ",
        Operator::Iff => " <-> ",
        Operator::Until => " U ",
        Operator::Release => " R ",
        Operator::WeakUntil => " W ",
        Operator::StrongRelease => " M ",
        _ => return None,
    })
}

fn pieces(formula: &Formula) -> Vec<Piece<'_>> {
    use Piece::{Operand, Text};
    let operands = formula.operands();
    let operand = |index: usize| Operand(&operands[index]);
    match formula.operator() {
        Operator::Constant(true) => vec![Text("true")],
        Operator::Constant(false) => vec![Text("false")],
        Operator::Not => vec![Text("!"), operand(0)],
        Operator::Next => vec![Text("X "), operand(0)],
        Operator::Always => vec![Text("G "), operand(0)],
        Operator::Eventually => vec![Text("F "), operand(0)],
        Operator::WeakFairness => {
            vec![
                Text("G F (!"),
                operand(0),
                Text(" | "),
                operand(1),
                Text(")"),
            ]
        }
        Operator::StrongFairness => {
            vec![
                Text("(F G !"),
                operand(0),
                Text(" | G F "),
                operand(1),
                Text(")"),
            ]
        }
        operator => {
            let separator = infix(operator).unwrap_or_default();
            operands
                .iter()
                .flat_map(|next| [Text(separator), Operand(next)])
                .skip(1)
                .collect()
        }
    }
}

impl fmt::Debug for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(&|atom| format!("p{}", atom.0)))
    }
}
