//! Formulas, which narrow the path, and give values to variables that have none.

use lasso_diagnostics::Span;
use lasso_its::Relation;
use lasso_tla::{Code, Op, Role};

use super::Evaluator;
use crate::path::{Flow, only_if};
use crate::tla::scope::Env;
use crate::tla::value::Value;

pub(super) fn is_formula(op: &Op) -> bool {
    use Op::{
        And, Angle, Equal, Equivalent, Exists, ForAll, Implies, In, Not, NotEqual, NotIn, Or,
    };
    let is_logical = matches!(op, And | Or | Not | Implies | Equivalent | ForAll | Exists);
    let is_test = matches!(op, Equal | NotEqual | In | NotIn | Op::Subset) || order(op).is_some();
    is_logical || is_test || matches!(op, Op::Unchanged | Op::Square | Angle)
}

fn order(op: &Op) -> Option<Relation> {
    match op {
        Op::Less => Some(Relation::Less),
        Op::LessOrEqual => Some(Relation::AtMost),
        Op::Greater => Some(Relation::Greater),
        Op::GreaterOrEqual => Some(Relation::AtLeast),
        _ => None,
    }
}

/// A variable in one of the two states.
type Slot = (usize, usize);

impl Evaluator<'_> {
    pub(super) fn truth(&mut self, code: &'static Code, env: &Env) -> Flow<bool> {
        let holds = self.path.flip()?;
        self.is_disjunct = false;
        self.assume(code, env, holds).map(|()| holds)
    }

    /// Goes on only where the formula is true or, with `holds` off, false.
    pub fn assume(&mut self, code: &'static Code, env: &Env, holds: bool) -> Flow {
        self.path.spend(code.span)?;
        if let (Op::Call { callee, .. }, true) = (&code.op, self.is_disjunct)
            && self.spec.program.definition(*callee).role == Role::Global
        {
            self.action = Some(*callee);
        }
        if let Some(done) =
            self.unfolding(code, env, |this, body, env| this.assume(body, env, holds))
        {
            return done;
        }
        let (args, span, is_disjunct) = (&code.args[..], code.span, self.is_disjunct);
        self.is_disjunct &= matches!(code.op, Op::Or) || args.len() == 1;
        match code.op {
            Op::And | Op::Or if matches!(code.op, Op::And) == holds => {
                args.iter().try_for_each(|it| self.assume(it, env, holds))
            }
            Op::And | Op::Or => {
                let operand = self.path.pick(args)?;
                self.assume(operand, env, holds)
            }
            Op::Not => self.assume(&args[0], env, !holds),
            Op::Implies => match self.truth(&args[0], env)? {
                true => self.assume(&args[1], env, holds),
                false => only_if(holds),
            },
            Op::Equivalent => {
                let left = self.truth(&args[0], env)?;
                self.assume(&args[1], env, left == holds)
            }
            Op::If | Op::Case => match self.arm(code, env)? {
                Some(arm) => self.assume(arm, env, holds),
                None => self.ignore(span),
            },
            Op::Exists | Op::ForAll if matches!(code.op, Op::Exists) == holds => {
                let element = self.element_of(&args[0], env)?;
                self.is_disjunct = is_disjunct;
                self.assume(&args[1], &env.with(element), holds)
            }
            Op::Exists | Op::ForAll => match self.value(&args[0], env)?.elements() {
                Some(all) => all
                    .into_iter()
                    .try_for_each(|it| self.assume(&args[1], &env.with(it), holds)),
                None => self.ignore(span),
            },
            Op::Prime => self.primed(|this| this.assume(&args[0], env, holds)),
            Op::Unchanged => self.unchanged(&args[0], env, holds),
            Op::Square | Op::Angle => {
                let changes = self.path.flip()?;
                self.unchanged(&args[1], env, !changes)?;
                match (changes, &code.op) {
                    (true, _) => self.assume(&args[0], env, holds),
                    (false, op) => only_if(matches!(op, Op::Square) == holds),
                }
            }
            _ => self.relate(code, env, holds),
        }
    }

    fn relate(&mut self, code: &'static Code, env: &Env, holds: bool) -> Flow {
        let (args, span) = (&code.args[..], code.span);
        match code.op {
            Op::Equal | Op::In
                if holds
                    && let Some((state, index)) =
                        self.unassigned(&args[0], env, self.is_primed) =>
            {
                let value = match code.op {
                    Op::Equal => self.value(&args[1], env)?,
                    _ => self.element_of(&args[1], env)?,
                };
                self.states[state][index] = Some(value);
                Ok(())
            }
            Op::Equal | Op::NotEqual => {
                let (left, right) = (self.value(&args[0], env)?, self.value(&args[1], env)?);
                self.equate(&left, &right, matches!(code.op, Op::Equal) == holds, span)
            }
            Op::In | Op::NotIn => {
                let element = self.value(&args[0], env)?;
                self.member(&element, &args[1], env, matches!(code.op, Op::In) == holds)
            }
            Op::Subset => match (self.value(&args[0], env)?.elements(), holds) {
                (Some(all), true) => all
                    .iter()
                    .try_for_each(|it| self.member(it, &args[1], env, true)),
                (Some(all), false) => {
                    let missing = self.path.pick(&all)?;
                    self.member(missing, &args[1], env, false)
                }
                (None, _) => self.ignore(span),
            },
            _ if let Some(relation) = order(&code.op) => {
                let (left, right) = (self.integer(&args[0], env)?, self.integer(&args[1], env)?);
                self.path.compare(&left, relation, &right, holds)
            }
            _ => match self.value(code, env)? {
                Value::Boolean(truth) => only_if(truth == holds),
                _ => self.ignore(span),
            },
        }
    }

    /// The variable that the code is, if that has no value yet.
    fn unassigned(&self, code: &'static Code, env: &Env, is_primed: bool) -> Option<Slot> {
        match code.op {
            Op::Prime => self.unassigned(&code.args[0], env, true),
            Op::Variable(id) => {
                let (state, index) = (usize::from(is_primed), id.0 as usize);
                self.states[state]
                    .get(index)?
                    .is_none()
                    .then_some((state, index))
            }
            // A call might be recursive, and is no variable unless an instance substitutes it.
            Op::Call { callee, .. }
                if !matches!(
                    self.spec.program.definition(callee).role,
                    Role::Substitution(_)
                ) =>
            {
                None
            }
            _ => env
                .unfold(code, self.spec)
                .and_then(|(body, env)| self.unassigned(body, &env, is_primed)),
        }
    }

    fn unchanged(&mut self, code: &'static Code, env: &Env, holds: bool) -> Flow {
        self.path.spend(code.span)?;
        if let Some(done) = self.unfolding(code, env, |this, body, env| {
            this.unchanged(body, env, holds)
        }) {
            return done;
        }
        if let (Op::Entries(_), true) = (&code.op, holds) {
            return code
                .args
                .iter()
                .try_for_each(|it| self.unchanged(it, env, true));
        }
        let before = self.value(code, env)?;
        if let Some((state, index)) = self.unassigned(code, env, true).filter(|_| holds) {
            self.states[state][index] = Some(before);
            return Ok(());
        }
        let after = self.primed(|this| this.value(code, env))?;
        self.equate(&before, &after, holds, code.span)
    }

    pub(super) fn is_equal(&mut self, left: &Value, right: &Value, span: Span) -> Flow<bool> {
        if let Some((left, right)) = left.key().zip(right.key()) {
            return Ok(left == right);
        }
        let holds = self.path.flip()?;
        self.equate(left, right, holds, span).map(|()| holds)
    }

    pub fn equate(&mut self, left: &Value, right: &Value, holds: bool, span: Span) -> Flow {
        use Value::{Atom, Boolean, Function, Integer, Sequence};
        match (left, right) {
            _ if left == right => only_if(holds),
            _ if let Some((left, right)) = left.key().zip(right.key()) => {
                only_if((left == right) == holds)
            }
            (Integer(left), Integer(right)) => {
                self.path.compare(left, Relation::Equal, right, holds)
            }
            (Function(left), Function(right)) => {
                if !left
                    .iter()
                    .map(|(key, _)| key)
                    .eq(right.iter().map(|(key, _)| key))
                {
                    return only_if(!holds);
                }
                let pairs = Vec::from_iter(left.iter().zip(right).map(|(a, b)| (&a.1, &b.1)));
                match holds {
                    true => pairs
                        .iter()
                        .try_for_each(|(a, b)| self.equate(a, b, true, span)),
                    false => self.tell_apart(&pairs, span),
                }
            }
            (Sequence(..), _) | (_, Sequence(..))
                if let Some((left, right)) = left.length().zip(right.length()) =>
            {
                let are_empty = [&left, &right].iter().any(|it| it.terms().len() == 0);
                if holds || are_empty {
                    self.path.compare(&left, Relation::Equal, &right, holds)?;
                }
                if are_empty { Ok(()) } else { self.ignore(span) }
            }
            // A sequence may be a string, which `\o` has made.
            (Atom(_), Integer(_) | Boolean(_) | Function(_))
            | (Integer(_) | Boolean(_) | Function(_), Atom(_)) => only_if(!holds),
            _ => self.ignore(span),
        }
    }

    /// That the values of some pair differ. It makes no cases if that is plain of one.
    fn tell_apart(&mut self, pairs: &[(&Value, &Value)], span: Span) -> Flow {
        if pairs
            .iter()
            .any(|(left, right)| plainly_differ(left, right))
        {
            return Ok(());
        }
        let open = Vec::from_iter(pairs.iter().filter(|(left, right)| left != right));
        let (left, right) = self.path.pick(&open)?;
        self.equate(left, right, false, span)
    }
}

fn plainly_differ(left: &Value, right: &Value) -> bool {
    let is_nonzero =
        |it: lasso_its_checker::Polynomial| it.as_constant().is_some_and(|it| !it.is_zero());
    match (left, right) {
        (Value::Integer(left), Value::Integer(right)) => is_nonzero(left.clone() - right),
        (Value::Function(left), Value::Function(right)) => {
            let mut pairs = left.iter().zip(right);
            left.len() != right.len()
                || pairs.any(|(a, b)| a.0 != b.0 || plainly_differ(&a.1, &b.1))
        }
        _ if let Some((left, right)) = left.length().zip(right.length()) => {
            is_nonzero(left - &right)
        }
        _ => left
            .key()
            .zip(right.key())
            .is_some_and(|(left, right)| left != right),
    }
}
