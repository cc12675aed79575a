//! Turns `ltl` blocks into formulas whose atoms are the largest parts without a temporal operator.

use lasso_diagnostics::{Problem, Span};
use lasso_engine::ltl::{Formula, Operator};
use lasso_engine::model::atoms::Atom;

use super::spelling::spelt;
use super::{Lowering, declared_twice};
use crate::arithmetic::{Binary, Unary};
use crate::program::{Expr, NamedFormula};
use crate::syntax::ast::{self, ExprKind, Temporal, Unit};

impl Lowering {
    pub(super) fn formulas(&mut self, units: &[Unit]) -> Result<(), Problem> {
        self.in_formula = true;
        let mut unnamed = (0..).map(|number| format!("ltl_{number}"));
        for unit in units {
            let Unit::Ltl { name, formula } = unit else {
                continue;
            };
            let mut known = self.program.formulas.iter();
            if let Some(name) = name
                .as_ref()
                .filter(|name| known.any(|it| it.name == name.text))
            {
                return Err(declared_twice(name));
            }
            let name = name
                .as_ref()
                .map(|name| name.text.clone())
                .or_else(|| unnamed.next());
            let mut named = NamedFormula {
                name: name.unwrap_or_default(),
                formula: Formula::constant(true),
                atoms: Vec::new(),
                spans: Vec::new(),
                origins: Vec::new(),
                has_next: false,
            };
            named.formula = self.formula(formula, None, &mut named)?;
            self.program.formulas.push(named);
        }
        Ok(())
    }

    fn formula(
        &mut self,
        written: &ast::Expr,
        parent: Option<&ast::Expr>,
        named: &mut NamedFormula,
    ) -> Result<Formula, Problem> {
        let formula = self.operation(written, named)?;
        note_origin(&formula, written, parent, named);
        Ok(formula)
    }

    fn operation(
        &mut self,
        written: &ast::Expr,
        named: &mut NamedFormula,
    ) -> Result<Formula, Problem> {
        if !is_temporal(written) && !matches!(written.kind, ExprKind::Unary(Unary::Not, _)) {
            let whole = atom(self.expr(written)?, written.span, named);
            let ExprKind::Temporal(Temporal::Implies, operands) = &written.kind else {
                return Ok(whole);
            };
            // The left side gets an atom, to show whether it is ever true. The right side gets
            // none, since it may have no value where the left is false.
            note_origin(&whole, &operands[1], Some(written), named);
            let premise = self.formula(&operands[0], Some(written), named)?;
            return Ok(Formula::implies(premise, whole));
        }
        named.has_next |= matches!(written.kind, ExprKind::Temporal(Temporal::Next, _));
        let mut part = |part| self.formula(part, Some(written), named);
        Ok(match &written.kind {
            ExprKind::Unary(_, operand) => Formula::negation(part(operand)?),
            ExprKind::Binary(Binary::And, left, right) => Formula::and([part(left)?, part(right)?]),
            ExprKind::Binary(_, left, right) => Formula::or([part(left)?, part(right)?]),
            ExprKind::Temporal(operator, operands) => {
                let first = part(&operands[0])?;
                match operator {
                    Temporal::Always => Formula::always(first),
                    Temporal::Eventually => Formula::eventually(first),
                    Temporal::Next => Formula::next(first),
                    Temporal::Until => Formula::until(first, part(&operands[1])?),
                    Temporal::WeakUntil => Formula::weak_until(first, part(&operands[1])?),
                    Temporal::Release => Formula::release(first, part(&operands[1])?),
                    Temporal::Implies => Formula::implies(first, part(&operands[1])?),
                    Temporal::Equivalent => Formula::iff(first, part(&operands[1])?),
                }
            }
            _ => unreachable!("nothing else is temporal"),
        })
    }
}

/// All that a macro expands to has the span of its use. A conjunction is never quoted, and a long
/// chain of them would take quadratic time to spell.
fn note_origin(
    formula: &Formula,
    written: &ast::Expr,
    parent: Option<&ast::Expr>,
    named: &mut NamedFormula,
) {
    let is_in_macro = parent.is_some_and(|parent| parent.span == written.span);
    let text = (is_in_macro && formula.operator() != Operator::And).then(|| spelt(written));
    named.origins.push((formula.clone(), written.span, text));
}

/// Whether a temporal operator lies beneath logical operators alone.
fn is_temporal(written: &ast::Expr) -> bool {
    match &written.kind {
        ExprKind::Unary(Unary::Not, operand) => is_temporal(operand),
        ExprKind::Binary(Binary::And | Binary::Or, left, right) => {
            is_temporal(right) || is_temporal(left)
        }
        ExprKind::Temporal(Temporal::Implies | Temporal::Equivalent, operands) => {
            operands.iter().rev().any(is_temporal)
        }
        ExprKind::Temporal(..) => true,
        _ => false,
    }
}

fn atom(condition: Expr, span: Span, named: &mut NamedFormula) -> Formula {
    if let Expr::Constant(value) = condition {
        return Formula::constant(value != 0);
    }
    let index = named
        .atoms
        .iter()
        .position(|known| *known == condition)
        .unwrap_or_else(|| {
            named.atoms.push(condition);
            named.spans.push(span);
            named.atoms.len() - 1
        });
    Formula::atom(Atom(index as u32))
}
