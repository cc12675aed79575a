//! Evaluates Promela's expressions on symbolic integers, one way at a time.

use indexmap::IndexMap;
use lasso_diagnostics::Span;
use lasso_its::Relation;
use lasso_its_checker::Polynomial;
use lasso_promela::program::{Builtin, Expr, Place, Probe, Scalar, VariableId};
use lasso_promela::{Binary, Program, Unary};

use super::control::{Control, process_name};
use super::numbers::{INT, Number, range};
use super::survey::{Survey, is_tracked};
use crate::assembly::Assembly;
use crate::path::{Flow, Path, only_if};

pub struct Evaluator<'a> {
    pub program: &'a Program,
    pub survey: Survey,
    pub assembly: Assembly<Control>,
    pub path: Path,
    pub control: Control,
    /// How many processes there are at the start. The pids of later ones depend on the run.
    pub initial_processes: usize,
    /// The process whose locals are meant, and its statement.
    pub process: usize,
    pub span: Span,
    /// What the step has assigned so far.
    pub written: IndexMap<String, Number>,
}

/// A channel whose length is a variable, unless it has no capacity.
pub struct Channel {
    pub name: String,
    pub kind: usize,
    pub capacity: u32,
}

impl Channel {
    pub fn length_name(&self) -> String {
        format!("len({})", self.name)
    }
}

fn relation(operator: Binary) -> Option<Relation> {
    Some(match operator {
        Binary::Equal => Relation::Equal,
        Binary::NotEqual => Relation::Unequal,
        Binary::Less => Relation::Less,
        Binary::LessOrEqual => Relation::AtMost,
        Binary::Greater => Relation::Greater,
        Binary::GreaterOrEqual => Relation::AtLeast,
        _ => return None,
    })
}

impl Evaluator<'_> {
    pub fn any(&mut self, scalar: Scalar) -> Flow<Number> {
        self.path.abstracted.push(self.span);
        Number::within(self.path.fresh(), range(scalar), &mut self.path)
    }

    pub fn name(&self, id: VariableId, element: u32) -> String {
        let variable = &self.program.variables[id];
        match variable.owner {
            Some(_) => format!(
                "{}:{}",
                process_name(self.program, &self.control, self.process),
                variable.element_name(element)
            ),
            None => variable.element_name(element),
        }
    }

    /// A run ends at an index that is out of range.
    fn element(&mut self, place: &Place) -> Flow<String> {
        let lengths = self.program.variables[place.variable]
            .path
            .iter()
            .filter_map(|it| it.1);
        let mut element = 0;
        for (index, length) in place.indices.iter().zip(lengths) {
            let (index, chosen) = (self.int(index)?, self.path.fork(length as usize)?);
            self.path
                .require(&index.value, Relation::Equal, &Polynomial::constant(chosen))?;
            element = element * length + chosen as u32;
        }
        Ok(self.name(place.variable, element))
    }

    fn read(&mut self, name: String, bounds: (i128, i128)) -> Flow<Number> {
        match self.written.get(&name) {
            Some(number) => Ok(number.clone()),
            None => Number::within(self.assembly.variable(name), bounds, &mut self.path),
        }
    }

    pub fn store(&mut self, place: &Place, number: Number) -> Flow {
        if is_tracked(self.program, place.variable) {
            let name = self.element(place)?;
            let number = number.wrapped(
                self.program.variables[place.variable].scalar,
                &mut self.path,
            )?;
            self.written.insert(name, number);
        }
        Ok(())
    }

    pub fn channel(&mut self, place: &Place) -> Flow<Option<Channel>> {
        let Some(&kind) = self.survey.channels.get(&place.variable) else {
            return Ok(None);
        };
        Ok(Some(Channel {
            name: self.element(place)?,
            kind,
            capacity: self.program.channel_types[kind].capacity,
        }))
    }

    pub fn length(&mut self, channel: &Channel) -> Flow<Number> {
        self.read(channel.length_name(), (0, channel.capacity.into()))
    }

    pub fn int(&mut self, expression: &Expr) -> Flow<Number> {
        self.number(expression)?.wrapped(INT, &mut self.path)
    }

    pub fn number(&mut self, expression: &Expr) -> Flow<Number> {
        self.path.spend(self.span)?;
        match expression {
            Expr::Constant(value) => Ok(Number::constant(*value)),
            Expr::Load(place) => {
                let scalar = self.program.variables[place.variable].scalar;
                if !is_tracked(self.program, place.variable) {
                    return self.any(scalar);
                }
                let name = self.element(place)?;
                self.read(name, range(scalar))
            }
            Expr::Unary(Unary::Negate, operand) => Ok(self.number(operand)?.negated()),
            Expr::Unary(Unary::Complement, operand) => {
                Ok(self.number(operand)?.negated().plus(&Number::constant(-1)))
            }
            Expr::Unary(Unary::Not, _) => self.truth(expression).map(Number::constant),
            Expr::Binary(Binary::And | Binary::Or, ..) => {
                self.truth(expression).map(Number::constant)
            }
            Expr::Binary(operator, ..) if relation(*operator).is_some() => {
                self.truth(expression).map(Number::constant)
            }
            Expr::Binary(operator, operands, _) => self.arithmetic(*operator, operands),
            Expr::Conditional(parts) => {
                let chosen = if self.truth(&parts[0])? {
                    &parts[1]
                } else {
                    &parts[2]
                };
                self.number(chosen)
            }
            Expr::Probe(probe, place) => match self.channel(place)?.filter(|it| it.capacity > 0) {
                Some(channel) => self.probe(*probe, &channel),
                None => self.any(INT),
            },
            Expr::Builtin(Builtin::Pid) if self.process < self.initial_processes => {
                Ok(Number::constant(self.process as u32))
            }
            Expr::Builtin(Builtin::Timeout) | Expr::Poll(_) => self.any(Scalar::unsigned(1)),
            _ => self.any(INT),
        }
    }

    fn arithmetic(&mut self, operator: Binary, [left, right]: &[Expr; 2]) -> Flow<Number> {
        match operator {
            Binary::Add => return Ok(self.number(left)?.plus(&self.number(right)?)),
            Binary::Subtract => return Ok(self.number(left)?.plus(&self.number(right)?.negated())),
            _ => {}
        }
        let (left, right) = (self.int(left)?, self.int(right)?);
        match operator {
            _ if let Some((left, right)) = left.known().zip(right.known()) => {
                let result = operator.apply(left, right);
                only_if(result.is_some()).map(|()| Number::constant(result.unwrap_or(0)))
            }
            Binary::Multiply => left.times(&right, self.span),
            Binary::Divide | Binary::Remainder => {
                let [quotient, remainder] = left.divided(&right, &mut self.path, self.span)?;
                Ok(if operator == Binary::Divide {
                    quotient
                } else {
                    remainder
                })
            }
            _ => self.any(INT),
        }
    }

    fn probe(&mut self, probe: Probe, channel: &Channel) -> Flow<Number> {
        let length = self.length(channel)?;
        let (relation, bound) = match probe {
            Probe::Length => return Ok(length),
            Probe::Empty => (Relation::AtMost, 0),
            Probe::NotEmpty => (Relation::Greater, 0),
            Probe::Full => (Relation::AtLeast, channel.capacity),
            Probe::NotFull => (Relation::Less, channel.capacity),
        };
        self.path
            .test(&length.value, relation, &Polynomial::constant(bound))
            .map(Number::constant)
    }

    fn truth(&mut self, expression: &Expr) -> Flow<bool> {
        let holds = self.path.flip()?;
        self.assume(expression, holds).map(|()| holds)
    }

    /// Goes on only where the expression is not zero or, with `holds` off, is zero.
    pub fn assume(&mut self, expression: &Expr, holds: bool) -> Flow {
        self.path.spend(self.span)?;
        match expression {
            Expr::Unary(Unary::Not, operand) => self.assume(operand, !holds),
            Expr::Binary(operator @ (Binary::And | Binary::Or), operands, _) => {
                let deciding = *operator == Binary::Or;
                let is_decided = holds == deciding && self.path.flip()?;
                self.assume(&operands[0], is_decided == deciding)?;
                if is_decided {
                    Ok(())
                } else {
                    self.assume(&operands[1], holds)
                }
            }
            Expr::Binary(operator, operands, _) if let Some(relation) = relation(*operator) => {
                let (left, right) = (self.int(&operands[0])?, self.int(&operands[1])?);
                self.path
                    .compare(&left.value, relation, &right.value, holds)
            }
            _ => {
                let number = self.int(expression)?;
                self.path.compare(
                    &number.value,
                    Relation::Unequal,
                    &Polynomial::default(),
                    holds,
                )
            }
        }
    }
}
