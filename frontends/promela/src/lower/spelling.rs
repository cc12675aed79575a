//! Writes out a part of a formula that has no text of its own, because a macro produced it.

use itertools::Itertools;

use crate::arithmetic::{Binary, Unary};
use crate::syntax::ast::{Expr, ExprKind, Reference, Remote, Temporal};

pub fn spelt(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Constant(value) => value.to_string(),
        ExprKind::Reference(variable) => reference(variable),
        ExprKind::Unary(Unary::Not, only) => format!("!{}", operand(only)),
        ExprKind::Unary(Unary::Negate, only) => format!("-{}", operand(only)),
        ExprKind::Unary(Unary::Complement, only) => format!("~{}", operand(only)),
        ExprKind::Binary(operator, left, right) => {
            format!("{} {} {}", operand(left), symbol(*operator), operand(right))
        }
        ExprKind::Conditional(parts) => {
            let [test, yes, no] = parts.each_ref().map(spelt);
            format!("({test} -> {yes} : {no})")
        }
        ExprKind::Call(name, argument) => format!("{}({})", name.text, spelt(argument)),
        ExprKind::RemoteLabel(process, label) => format!("{}@{}", remote(process), label.text),
        ExprKind::RemoteVariable(process, variable) => {
            format!("{}:{}", remote(process), reference(variable))
        }
        ExprKind::Temporal(operator, operands) => match &operands[..] {
            [only] => format!("{} {}", temporal_symbol(*operator), operand(only)),
            both => both
                .iter()
                .map(operand)
                .join(&format!(" {} ", temporal_symbol(*operator))),
        },
        ExprKind::Poll(_) | ExprKind::Run { .. } => "...".to_owned(),
    }
}

fn operand(expr: &Expr) -> String {
    match expr.kind {
        ExprKind::Binary(..) | ExprKind::Temporal(..) => format!("({})", spelt(expr)),
        _ => spelt(expr),
    }
}

fn indexed(name: &str, index: Option<&Expr>) -> String {
    index.map_or(name.to_owned(), |index| format!("{name}[{}]", spelt(index)))
}

fn reference(variable: &Reference) -> String {
    let parts = variable.parts.iter();
    parts
        .map(|(name, index)| indexed(&name.text, index.as_ref()))
        .join(".")
}

fn remote(process: &Remote) -> String {
    indexed(&process.proctype.text, process.pid.as_deref())
}

fn symbol(operator: Binary) -> &'static str {
    match operator {
        Binary::Or => "||",
        Binary::And => "&&",
        Binary::BitOr => "|",
        Binary::BitXor => "^",
        Binary::BitAnd => "&",
        Binary::Equal => "==",
        Binary::NotEqual => "!=",
        Binary::Less => "<",
        Binary::LessOrEqual => "<=",
        Binary::Greater => ">",
        Binary::GreaterOrEqual => ">=",
        Binary::ShiftLeft => "<<",
        Binary::ShiftRight => ">>",
        Binary::Add => "+",
        Binary::Subtract => "-",
        Binary::Multiply => "*",
        Binary::Divide => "/",
        Binary::Remainder => "%",
    }
}

fn temporal_symbol(operator: Temporal) -> &'static str {
    match operator {
        Temporal::Always => "[]",
        Temporal::Eventually => "<>",
        Temporal::Next => "X",
        Temporal::Until => "U",
        Temporal::WeakUntil => "W",
        Temporal::Release => "V",
        Temporal::Implies => "->",
        Temporal::Equivalent => "<->",
    }
}
