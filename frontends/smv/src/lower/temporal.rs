//! Lowers LTL and CTL formulas.

use std::sync::Arc;

use lasso_diagnostics::Problem;
use lasso_engine::ltl::Formula;
use lasso_symbolic::{Ctl, Lit, Tableau};

use super::expressions::misplaced;
use super::{Lowerer, Scope, TYPE};
use crate::error::{Lowered, problem};
use crate::syntax::ast::{Binary, Expr, Kind, Name};
use crate::value::Faults;

const MAX_BOUND: i64 = 10_000;

pub struct Context<'c> {
    pub scope: Scope,
    pub faults: &'c mut Faults,
    /// Gets the bits that past operators need. `None` where those are not supported.
    pub past: Option<&'c mut Tableau>,
}

fn not_a_connective(expression: &Expr) -> Box<Problem> {
    let message = "a temporal formula can only be an operand of a Boolean operator";
    problem(TYPE, message, expression.span, "here")
}

impl<'a> Lowerer<'a> {
    pub(super) fn hyper_body(&mut self, body: &'a Expr, faults: &mut Faults) -> Lowered<Formula> {
        let scope = Scope {
            instance: None,
            is_next: false,
        };
        let past = None;
        self.ltl(
            body,
            &mut Context {
                scope,
                faults,
                past,
            },
        )
    }

    pub(super) fn ltl(
        &mut self,
        expression: &'a Expr,
        context: &mut Context<'_>,
    ) -> Lowered<Formula> {
        let formula = if expression.is_temporal {
            let operands = expression.kind.operands().iter();
            let operands = operands.map(|it| self.ltl(it, context));
            let operands = operands.collect::<Lowered<Vec<_>>>()?;
            self.ltl_operator(expression, &operands, context)?
        } else {
            let literal = self.in_one_state(expression, context.scope, context.faults)?;
            self.circuit.atom(literal)
        };
        self.quotes.add(&formula, expression.span);
        Ok(formula)
    }

    fn ltl_operator(
        &mut self,
        expression: &Expr,
        operands: &[Formula],
        context: &mut Context<'_>,
    ) -> Lowered<Formula> {
        let [first, last] = [0, operands.len() - 1].map(|it| operands[it].clone());
        Ok(match &expression.kind {
            Kind::Not(_) => Formula::negation(first),
            Kind::Binary(Binary::And, _) => Formula::and([first, last]),
            Kind::Binary(Binary::Or, _) => Formula::or([first, last]),
            Kind::Binary(Binary::Implies, _) => Formula::implies(first, last),
            Kind::Binary(Binary::Iff | Binary::Equal, _) => Formula::iff(first, last),
            Kind::Binary(Binary::Xor | Binary::Unequal, _) => {
                Formula::negation(Formula::iff(first, last))
            }
            Kind::Temporal(operator, _) => match operator.text.as_str() {
                "X" => Formula::next(first),
                "G" => Formula::always(first),
                "F" => Formula::eventually(first),
                "U" => Formula::until(first, last),
                "V" => Formula::release(first, last),
                "Y" | "Z" | "O" | "H" | "S" | "T" => {
                    self.past(operator, [&first, &last], context)?
                }
                _ => return Err(misplaced(operator, "in LTL")),
            },
            Kind::Bounded(operator, ..) => return Err(misplaced(operator, "in LTL")),
            _ => return Err(not_a_connective(expression)),
        })
    }

    /// A bit remembers what was true in the state before.
    fn past(
        &mut self,
        operator: &Name,
        operands: [&Formula; 2],
        context: &mut Context<'_>,
    ) -> Lowered<Formula> {
        let Some(tableau) = context.past.as_deref_mut() else {
            return Err(Problem::unsupported("a past operator in HyperLTL", operator.span).into());
        };
        let (circuit, operator) = (&mut self.circuit, operator.text.as_str());
        let sign = matches!(operator, "Y" | "O" | "S");
        let [first, last] = operands.map(|it| tableau.literal(circuit, it, sign));
        let [before, next] = tableau.system.add_monitor(circuit);
        let (literal, remembered) = if matches!(operator, "Y" | "Z") {
            (before, last)
        } else {
            let meanwhile = if matches!(operator, "S" | "T") {
                first
            } else {
                Lit::TRUE
            };
            let goes_on = circuit.and(meanwhile, before);
            let since = circuit.or(last, goes_on);
            (since, since)
        };
        tableau.system.init.push(!before);
        tableau.system.trans.push(circuit.iff(next, remembered));
        Ok(circuit.atom(literal.signed(sign)))
    }

    pub(super) fn state_predicate(
        &mut self,
        body: &'a Expr,
        scope: Scope,
        faults: &mut Faults,
    ) -> Lowered<Lit> {
        let literal = self.in_one_state(body, scope, faults)?;
        self.refuse_inputs(&mut self.circuit.support(&[literal]).into_iter(), body.span)?;
        Ok(literal)
    }

    pub(super) fn ctl(
        &mut self,
        expression: &'a Expr,
        scope: Scope,
        faults: &mut Faults,
    ) -> Lowered<Arc<Ctl>> {
        if !expression.is_temporal {
            return Ok(Arc::new(Ctl::Atom(
                self.state_predicate(expression, scope, faults)?,
            )));
        }
        let operands = expression.kind.operands().iter();
        let operands = operands.map(|it| self.ctl(it, scope, faults));
        let operands = operands.collect::<Lowered<Vec<_>>>()?;
        let (first, last) = (&operands[0], &operands[operands.len() - 1]);
        let differ = || or(&and(first, &not(last)), &and(&not(first), last));
        Ok(match &expression.kind {
            Kind::Not(_) => not(first),
            Kind::Binary(Binary::And, _) => and(first, last),
            Kind::Binary(Binary::Or, _) => or(first, last),
            Kind::Binary(Binary::Implies, _) => or(&not(first), last),
            Kind::Binary(Binary::Iff | Binary::Equal, _) => not(&differ()),
            Kind::Binary(Binary::Xor | Binary::Unequal, _) => differ(),
            Kind::Temporal(operator, _) => quantified(&operator.text, first, last)
                .ok_or_else(|| misplaced(operator, "in CTL"))?,
            &Kind::Bounded(ref operator, bounds @ [low, high], _) => {
                if low > high || high > MAX_BOUND {
                    let what = format!("a range that is empty or goes beyond {MAX_BOUND}");
                    return Err(Problem::unsupported(what, operator.span).into());
                }
                bounded(&operator.text, bounds, first)
            }
            _ => return Err(not_a_connective(expression)),
        })
    }
}

fn not(operand: &Arc<Ctl>) -> Arc<Ctl> {
    Arc::new(Ctl::Not(operand.clone()))
}

fn and(one: &Arc<Ctl>, other: &Arc<Ctl>) -> Arc<Ctl> {
    Arc::new(Ctl::And(one.clone(), other.clone()))
}

fn or(one: &Arc<Ctl>, other: &Arc<Ctl>) -> Arc<Ctl> {
    not(&and(&not(one), &not(other)))
}

fn quantified(operator: &str, first: &Arc<Ctl>, last: &Arc<Ctl>) -> Option<Arc<Ctl>> {
    let dual = |operator| Some(not(&quantified(operator, &not(first), &not(last))?));
    Some(Arc::new(match operator {
        "EX" => Ctl::ExistsNext(last.clone()),
        "EG" => Ctl::ExistsAlways(last.clone()),
        "EF" => Ctl::ExistsUntil(Arc::new(Ctl::Atom(Lit::TRUE)), last.clone()),
        "EU" => Ctl::ExistsUntil(first.clone(), last.clone()),
        "AX" => return dual("EX"),
        "AF" => return dual("EG"),
        "AG" => return dual("EF"),
        "AU" => {
            let gives_up = quantified("EU", &not(last), &and(&not(first), &not(last)))?;
            Ctl::And(not(&gives_up), dual("EG")?)
        }
        _ => return None,
    }))
}

fn bounded(operator: &str, [low, high]: [i64; 2], operand: &Arc<Ctl>) -> Arc<Ctl> {
    let join = match operator {
        "ABF" => return not(&bounded("EBG", [low, high], &not(operand))),
        "ABG" => return not(&bounded("EBF", [low, high], &not(operand))),
        "EBF" => or,
        _ => and,
    };
    let next = |later| Arc::new(Ctl::ExistsNext(later));
    let within = (low..high).fold(operand.clone(), |later, _| join(operand, &next(later)));
    (0..low).fold(within, |later, _| next(later))
}
