//! One way through a step that is evaluated on symbolic integers.
//!
//! An evaluator asks for each decision as it comes to it. It is run again for each further way, and
//! is then given the same decisions up to the last that has another option.

use lasso_diagnostics::{Problem, Span};
use lasso_its::{Condition, Relation, too_large};
use lasso_its_checker::{Polynomial, Variable};

/// Of the expressions that one extraction evaluates.
const MAX_WORK: usize = 3_000_000;

pub enum Stop {
    /// No step goes this way.
    Impossible,
    Refused(Box<Problem>),
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Self {
        Self::Refused(Box::new(problem))
    }
}

pub type Flow<T = ()> = Result<T, Stop>;

pub fn only_if(is_possible: bool) -> Flow {
    is_possible.then_some(()).ok_or(Stop::Impossible)
}

/// Even variables are those of the state, and odd ones are fresh.
#[derive(Default)]
pub struct Path {
    /// Each decision, with its number of options.
    trail: Vec<(usize, usize)>,
    decided: usize,
    fresh: Variable,
    work: usize,
    pub guard: Vec<Polynomial>,
    /// The expressions on the way that were allowed more than they mean.
    pub abstracted: Vec<Span>,
}

impl Path {
    /// Makes ready for the next way through the step or, if there is none, for another step.
    pub fn advance(&mut self) -> bool {
        self.guard.clear();
        self.abstracted.clear();
        (self.decided, self.fresh) = (0, 0);
        while let Some((option, options)) = self.trail.pop() {
            if option + 1 < options {
                self.trail.push((option + 1, options));
                return true;
            }
        }
        false
    }

    pub fn spend(&mut self, span: Span) -> Flow {
        self.work += 1 + self.guard.len() / 4;
        match self.work > MAX_WORK {
            true => {
                Err(too_large("the work of listing all cases of all steps", MAX_WORK, span).into())
            }
            false => Ok(()),
        }
    }

    pub fn fork(&mut self, options: usize) -> Flow<usize> {
        only_if(options > 0)?;
        if self.decided == self.trail.len() {
            self.trail.push((0, options));
        }
        self.decided += 1;
        Ok(self.trail[self.decided - 1].0)
    }

    pub fn pick<'a, T>(&mut self, options: &'a [T]) -> Flow<&'a T> {
        Ok(&options[self.fork(options.len())?])
    }

    pub fn flip(&mut self) -> Flow<bool> {
        Ok(self.fork(2)? == 0)
    }

    pub fn fresh(&mut self) -> Polynomial {
        self.fresh += 1;
        Polynomial::variable(2 * self.fresh - 1)
    }

    pub fn require(&mut self, left: &Polynomial, relation: Relation, right: &Polynomial) -> Flow {
        let Condition(mut cases) = Condition::compare(left, relation, right);
        let is_false = |it: &Polynomial| it.as_constant().is_some_and(|it| it < 0.into());
        for condition in cases.swap_remove(self.fork(cases.len())?) {
            let contradicts = |known: &Polynomial| is_false(&(condition.clone() + known));
            only_if(!is_false(&condition) && !self.guard.iter().any(contradicts))?;
            if condition.as_constant().is_none() && !self.guard.contains(&condition) {
                self.guard.push(condition);
            }
        }
        Ok(())
    }

    /// That the relation holds, or with `holds` off that it does not.
    pub fn compare(
        &mut self,
        left: &Polynomial,
        relation: Relation,
        right: &Polynomial,
        holds: bool,
    ) -> Flow {
        self.require(
            left,
            if holds { relation } else { relation.negated() },
            right,
        )
    }

    pub fn test(
        &mut self,
        left: &Polynomial,
        relation: Relation,
        right: &Polynomial,
    ) -> Flow<bool> {
        let holds = self.flip()?;
        self.compare(left, relation, right, holds).map(|()| holds)
    }

    /// The quotient, rounded down, and the remainder. The divisor must be positive.
    pub fn divide(
        &mut self,
        dividend: &Polynomial,
        divisor: &Polynomial,
        span: Span,
    ) -> Flow<[Polynomial; 2]> {
        let (quotient, remainder) = (self.fresh(), self.fresh());
        let whole = lasso_its::multiply(&quotient, divisor, span)? + &remainder;
        self.require(dividend, Relation::Equal, &whole)?;
        self.require(&remainder, Relation::AtLeast, &Polynomial::default())?;
        self.require(&remainder, Relation::Less, divisor)?;
        Ok([quotient, remainder])
    }
}

pub fn as_number(polynomial: &Polynomial) -> Option<i64> {
    polynomial.as_constant()?.try_into().ok()
}
