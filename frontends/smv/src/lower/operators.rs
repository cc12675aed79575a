//! Lowers the binary operators and the built-in functions.

use lasso_diagnostics::Problem;
use lasso_symbolic::Lit;

use super::{Lowerer, Scope, TYPE};
use crate::error::{Lowered, problem};
use crate::syntax::ast::{Binary, Expr, Name};
use crate::value::{Faults, Item, Value};
use crate::word::Word;

impl<'a> Lowerer<'a> {
    pub(super) fn binary(
        &mut self,
        operator: Binary,
        operands: &'a [Expr; 2],
        whole: &'a Expr,
        scope: Scope,
    ) -> Lowered<Value> {
        use Binary::*;
        match operator {
            Union => return self.union(operands, scope),
            Range => return Ok(Item::Range(self.range(whole, scope)?).into()),
            _ => {}
        }
        let values = [
            self.value(&operands[0], scope)?,
            self.value(&operands[1], scope)?,
        ];
        let ([left, right], [left_span, right_span]) =
            (&values, operands.each_ref().map(|it| it.span));
        if matches!(operator, And | Or | Implies) {
            let truths = [
                self.truth_of(left, left_span)?,
                self.truth_of(right, right_span)?,
            ];
            return Ok(self.connective(operator, &values, truths));
        }
        left.link(right, &mut self.circuit);
        let mut faults = left.faults.clone();
        faults.include(&mut self.circuit, &right.faults, Lit::TRUE);
        let item = match operator {
            Iff | Xor => {
                let truths = [
                    self.truth_of(left, left_span)?,
                    self.truth_of(right, right_span)?,
                ];
                Item::Boolean(
                    self.circuit
                        .iff(truths[0], truths[1])
                        .signed(operator == Iff),
                )
            }
            Equal | Unequal | In => {
                self.check_alike(left, right, whole.span)?;
                if operator != In {
                    self.single(left, left_span)
                        .and(self.single(right, right_span))?;
                }
                Item::Boolean(
                    left.is_subset(right, &mut self.circuit)
                        .signed(operator != Unequal),
                )
            }
            _ => {
                let words = [
                    self.integer_of(left, left_span)?,
                    self.integer_of(right, right_span)?,
                ];
                if matches!(operator, Divide | Remainder) {
                    let is_zero = words[1].equals(&Word::constant(0), &mut self.circuit);
                    faults.add(&mut self.circuit, right_span, "division by zero", is_zero);
                }
                self.arithmetic(operator, &words)
            }
        };
        let mut value = Value::from(item);
        if !value.is_boolean() {
            values.iter().for_each(|it| value.add_sources(it));
        }
        Ok(Value { faults, ..value })
    }

    /// An operand's fault does not count where the other operand decides the result.
    fn connective(&mut self, operator: Binary, values: &[Value; 2], truths: [Lit; 2]) -> Value {
        let circuit = &mut self.circuit;
        let conjuncts = [
            truths[0].signed(operator != Binary::Or),
            truths[1].signed(operator == Binary::And),
        ];
        let mut faults = Faults::default();
        for (own, other) in [(0, 1), (1, 0)] {
            if !values[own].faults.0.is_empty() {
                let other_fails = values[other].faults.any(circuit);
                let matters = circuit.or(conjuncts[other], other_fails);
                faults.include(circuit, &values[own].faults, matters);
            }
        }
        let truth = circuit.all(conjuncts).signed(operator == Binary::And);
        Value {
            faults,
            ..Item::Boolean(truth).into()
        }
    }

    fn arithmetic(&mut self, operator: Binary, [left, right]: &[Word; 2]) -> Item {
        let circuit = &mut self.circuit;
        match operator {
            Binary::Less => Item::Boolean(left.is_less(right, circuit)),
            Binary::AtLeast => Item::Boolean(!left.is_less(right, circuit)),
            Binary::Greater => Item::Boolean(right.is_less(left, circuit)),
            Binary::AtMost => Item::Boolean(!right.is_less(left, circuit)),
            Binary::Plus => Item::integer(left.plus(right, circuit)),
            Binary::Minus => Item::integer(left.minus(right, circuit)),
            Binary::Times => Item::integer(left.times(right, circuit)),
            _ => {
                let [quotient, remainder] = left.divided(right, circuit);
                Item::integer(if operator == Binary::Divide {
                    quotient
                } else {
                    remainder
                })
            }
        }
    }

    pub(super) fn call(
        &mut self,
        name: &Name,
        arguments: &'a [Expr],
        scope: Scope,
    ) -> Lowered<Value> {
        let function = name.text.as_str();
        let arity = match function {
            "abs" | "toint" | "bool" => 1,
            "min" | "max" => 2,
            "count" => arguments.len().max(1),
            _ => return Err(Problem::unsupported(format!("`{function}`"), name.span).into()),
        };
        if arguments.len() != arity {
            let message = format!(
                "`{function}` takes {arity} arguments, not {}",
                arguments.len()
            );
            return Err(problem(TYPE, message, name.span, "here"));
        }
        let (mut result, mut words) = (Value::from(Item::Boolean(Lit::TRUE)), Vec::new());
        for argument in arguments {
            let value = self.value(argument, scope)?;
            let converts = matches!(function, "toint" | "bool") && value.is_boolean();
            words.push(match converts || function == "count" {
                true => Word::unsigned(&[self.truth_of(&value, argument.span)?], 1),
                false => self.integer_of(&value, argument.span)?,
            });
            result.link(&value, &mut self.circuit);
            result.add_sources(&value);
            result
                .faults
                .include(&mut self.circuit, &value.faults, Lit::TRUE);
        }
        let (circuit, zero) = (&mut self.circuit, Word::constant(0));
        result.members[0].1 = match function {
            "bool" => Item::Boolean(!words[0].equals(&zero, circuit)),
            "abs" => Item::integer(words[0].magnitude(circuit)),
            "min" | "max" => {
                let takes_first = words[0]
                    .is_less(&words[1], circuit)
                    .signed(function == "min");
                Item::integer(Word::choice(circuit, takes_first, &words[0], &words[1]))
            }
            _ => Item::integer(words.iter().fold(zero, |sum, it| sum.plus(it, circuit))),
        };
        Ok(result)
    }
}
