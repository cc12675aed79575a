//! Lowers expressions without temporal operators, and checks their types.

use lasso_diagnostics::{Problem, Span};
use lasso_symbolic::Lit;

use super::{Lowerer, NAME, Scope, TYPE};
use crate::error::{Lowered, problem};
use crate::syntax::ast::{Expr, Kind, Name};
use crate::value::{Faults, Item, Value};
use crate::word::Word;

/// Of expressions and of the definitions that they use.
const MAX_DEPTH: usize = 100_000;

impl<'a> Lowerer<'a> {
    pub(super) fn descend(&mut self, span: Span) -> Lowered<()> {
        self.depth += 1;
        let message = "these definitions are circular, or nested too deeply";
        match self.depth > MAX_DEPTH {
            true => Err(problem(NAME, message, span, "here")),
            false => Ok(()),
        }
    }

    pub(super) fn value(&mut self, expression: &'a Expr, scope: Scope) -> Lowered<Value> {
        let span = expression.span;
        self.descend(span)?;
        let value = match &expression.kind {
            Kind::Boolean(truth) => Item::Boolean(Lit::constant(*truth)).into(),
            Kind::Integer(number) => Item::integer(Word::constant(*number)).into(),
            Kind::Name(_) | Kind::Field(..) | Kind::Index(_) => self.value_at(expression, scope)?,
            Kind::Next(_) if scope.is_next => {
                return Err(problem(TYPE, "this `next` is inside another", span, "here"));
            }
            Kind::Next(operand) => {
                let is_next = true;
                self.value(operand, Scope { is_next, ..scope })?
            }
            Kind::Not(operand) => {
                let mut value = self.value(operand, scope)?;
                value.members[0].1 = Item::Boolean(!self.truth_of(&value, operand.span)?);
                value
            }
            Kind::Negative(operand) => {
                let mut value = self.value(operand, scope)?;
                let negated = self
                    .integer_of(&value, operand.span)?
                    .negated(&mut self.circuit);
                value.members[0].1 = Item::integer(negated);
                value
            }
            Kind::Binary(operator, operands) => {
                self.binary(*operator, operands, expression, scope)?
            }
            Kind::Case(parts) => self.case(parts, span, scope)?,
            Kind::Set(members) => self.union(members, scope)?,
            Kind::Call(name, arguments) => self.call(name, arguments, scope)?,
            Kind::Temporal(operator, _) | Kind::Bounded(operator, ..) => {
                return Err(misplaced(operator, "here"));
            }
        };
        self.depth -= 1;
        Ok(value)
    }

    /// Adds its faults to those that are given.
    pub(super) fn truth(
        &mut self,
        expression: &'a Expr,
        scope: Scope,
        faults: &mut Faults,
    ) -> Lowered<Lit> {
        let value = self.value(expression, scope)?;
        faults.include(&mut self.circuit, &value.faults, Lit::TRUE);
        self.truth_of(&value, expression.span)
    }

    pub(super) fn single<'v>(&self, value: &'v Value, span: Span) -> Lowered<&'v Item> {
        match &value.members[..] {
            [(Lit::TRUE, item @ (Item::Boolean(_) | Item::Scalar { .. }))] => Ok(item),
            _ => {
                let problem = problem(TYPE, "one value is needed here", span, "this is a set");
                Err(problem.help("test membership with `in`").into())
            }
        }
    }

    pub(super) fn truth_of(&self, value: &Value, span: Span) -> Lowered<Lit> {
        match self.single(value, span)? {
            Item::Boolean(truth) => Ok(*truth),
            _ => {
                let problem = problem(TYPE, "a Boolean is needed here", span, "this is none");
                Err(problem.help("write `TRUE` and `FALSE`, not 1 and 0").into())
            }
        }
    }

    pub(super) fn integer_of(&self, value: &Value, span: Span) -> Lowered<Word> {
        match self.single(value, span)? {
            Item::Scalar { word, .. } if !word.fits_64_bits() => {
                Err(Problem::unsupported("an integer that may exceed 64 bits", span).into())
            }
            Item::Scalar { is_symbol, word } if *is_symbol == Lit::FALSE => Ok(word.clone()),
            _ => Err(problem(
                TYPE,
                "an integer is needed here",
                span,
                "this may be none",
            )),
        }
    }

    pub(super) fn check_alike(&self, one: &Value, other: &Value, span: Span) -> Lowered<()> {
        match one.is_boolean() == other.is_boolean() {
            true => Ok(()),
            false => Err(problem(
                TYPE,
                "a Boolean meets a value of another type",
                span,
                "here",
            )),
        }
    }

    pub(super) fn union(&mut self, members: &'a [Expr], scope: Scope) -> Lowered<Value> {
        let mut union = self.value(&members[0], scope)?;
        for member in &members[1..] {
            let value = self.value(member, scope)?;
            self.check_alike(&union, &value, member.span)?;
            union.add_sources(&value);
            union
                .faults
                .include(&mut self.circuit, &value.faults, Lit::TRUE);
            union.members.extend(value.members);
            union.is_set = true;
        }
        Ok(union)
    }

    fn case(&mut self, parts: &'a [Expr], span: Span, scope: Scope) -> Lowered<Value> {
        let (mut faults, mut cases, mut is_open) = (Faults::default(), Vec::new(), Lit::TRUE);
        for pair in parts.chunks(2) {
            let mut own = Faults::default();
            let guard = self.truth(&pair[0], scope, &mut own)?;
            faults.include(&mut self.circuit, &own, is_open);
            cases.push((guard, self.value(&pair[1], scope)?));
            is_open = self.circuit.and(is_open, !guard);
        }
        faults.add(
            &mut self.circuit,
            span,
            "no guard of this `case` is true",
            is_open,
        );
        let mut value = self.select(cases, span)?;
        value.faults.include(&mut self.circuit, &faults, Lit::TRUE);
        Ok(value)
    }

    /// The value of the first true guard. With none, it is that of the last case.
    pub(super) fn select(&mut self, mut cases: Vec<(Lit, Value)>, span: Span) -> Lowered<Value> {
        let (last_guard, mut selected) = cases.pop().expect("there is a case");
        let own = std::mem::take(&mut selected.faults);
        selected.faults.include(&mut self.circuit, &own, last_guard);
        for (guard, value) in cases.into_iter().rev() {
            self.check_alike(&selected, &value, span)?;
            selected.add_sources(&value);
            let circuit = &mut self.circuit;
            let later = std::mem::take(&mut selected.faults);
            selected.faults.include(circuit, &value.faults, guard);
            selected.faults.include(circuit, &later, !guard);
            if !selected.is_set && !value.is_set {
                let chosen =
                    Item::choice(circuit, guard, &value.members[0].1, &selected.members[0].1);
                selected.members[0].1 = chosen.expect("the two are alike");
                continue;
            }
            let later = std::mem::take(&mut selected.members)
                .into_iter()
                .map(|it| (!guard, it));
            let all = value.members.into_iter().map(|it| (guard, it)).chain(later);
            selected.members = all
                .map(|(guard, (when, it))| (circuit.and(guard, when), it))
                .collect();
            selected.is_set = true;
        }
        Ok(selected)
    }
}

pub fn misplaced(operator: &Name, place: &str) -> Box<Problem> {
    let written = match operator.text.as_str() {
        "AU" => "A [ U ]",
        "EU" => "E [ U ]",
        other => other,
    };
    let message = format!("the temporal operator `{written}` cannot stand {place}");
    problem(TYPE, message, operator.span, "here")
}
