//! The operators of the standard modules that matter to arithmetic and to lengths.

use lasso_its::{Relation, multiply, raise};
use lasso_its_checker::Polynomial;
use lasso_tla::{Code, Op};

use super::Evaluator;
use crate::path::{Flow, as_number};
use crate::tla::scope::Env;
use crate::tla::value::Value;

/// These are read by name, even where a standard module defines them in TLA+.
const BY_NAME: [&str; 13] = [
    "Nat",
    "Int",
    "*",
    "^",
    "%",
    "\\div",
    "-.",
    "Len",
    "Append",
    "Head",
    "Tail",
    "\\o",
    "Cardinality",
];

const MAX_EXPONENT: i64 = 8;

impl Evaluator<'_> {
    pub(super) fn operator_name(&self, code: &Code) -> Option<&'static str> {
        match code.op {
            Op::Native(native) => Some(self.spec.native_name(native)),
            Op::Call { callee, .. } => {
                let definition = self.spec.program.definition(callee);
                BY_NAME
                    .into_iter()
                    .find(|it| definition.is_built_in && *it == definition.name)
            }
            _ => None,
        }
    }

    /// `None` if the value is unknown.
    pub(super) fn operator(
        &mut self,
        name: &str,
        code: &'static Code,
        env: &Env,
    ) -> Flow<Option<Value>> {
        let (span, one) = (code.span, Polynomial::constant(1));
        Ok(match (name, &code.args[..]) {
            ("Nat", []) => Some(Value::Range(Some(Polynomial::default()), None)),
            ("Int", []) => Some(Value::Range(None, None)),
            ("-.", [operand]) => Some(Value::Integer(-&self.integer(operand, env)?)),
            ("*" | "^" | "%" | "\\div", [left, right]) => {
                let (left, right) = (self.integer(left, env)?, self.integer(right, env)?);
                self.arithmetic(name, &left, &right, code)?
                    .map(Value::Integer)
            }
            ("Len", [sequence]) => Some(Value::Integer(self.length_of(sequence, env)?)),
            ("Append", [sequence, _]) => {
                let length = self.length_of(sequence, env)?;
                Some(self.sequence(length + &one, span))
            }
            ("\\o", [left, right]) => {
                let length = self.length_of(left, env)? + &self.length_of(right, env)?;
                Some(self.sequence(length, span))
            }
            ("Tail", [sequence]) => {
                let length = self.length_of(sequence, env)?;
                let has_head = self.path.test(&length, Relation::AtLeast, &one)?;
                has_head.then(|| self.sequence(length - &one, span))
            }
            ("Cardinality", [set]) => {
                let size = self
                    .value(set, env)?
                    .keys()
                    .map(|it| Polynomial::constant(it.len()));
                let size = size.unwrap_or_else(|| self.as_integer(Value::Unknown(0), span));
                self.path
                    .require(&size, Relation::AtLeast, &Polynomial::default())?;
                Some(Value::Integer(size))
            }
            ("Print", [_, value]) | ("TLCEval", [value]) => Some(self.value(value, env)?),
            ("PrintT", _) => Some(Value::Boolean(true)),
            ("Assert", [claim, _]) => self.truth(claim, env)?.then_some(Value::Boolean(true)),
            _ => None,
        })
    }

    fn length_of(&mut self, sequence: &'static Code, env: &Env) -> Flow<Polynomial> {
        let value = self.value(sequence, env)?;
        self.length(&value, sequence.span)
    }

    fn arithmetic(
        &mut self,
        name: &str,
        left: &Polynomial,
        right: &Polynomial,
        code: &Code,
    ) -> Flow<Option<Polynomial>> {
        let is_small = as_number(right).is_some_and(|it| (1..=MAX_EXPONENT).contains(&it));
        Ok(match (name, as_number(left).zip(as_number(right))) {
            ("*", _) => multiply(left, right, code.span).ok(),
            ("^", _) => raise(left, right, code.span).ok().filter(|_| is_small),
            ("%", Some((left, right @ 1..))) => Some(Polynomial::constant(left.rem_euclid(right))),
            (_, Some((left, right @ 1..))) => Some(Polynomial::constant(left.div_euclid(right))),
            _ if self
                .path
                .test(right, Relation::Greater, &Polynomial::default())? =>
            {
                let [quotient, remainder] = self.path.divide(left, right, code.span)?;
                Some(if name == "%" { remainder } else { quotient })
            }
            _ => None,
        })
    }
}
