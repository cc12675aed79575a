//! Evaluates TLA+ on symbolic integers, one way at a time.
//!
//! Invariant: whatever really happens, some way has a guard that is true then, and values that
//! agree with the real ones. Where that way allows more, `Path::abstracted` says so.

mod formulas;
mod operators;
mod sets;

use std::collections::HashMap;

use lasso_diagnostics::Span;
use lasso_its::Relation;
use lasso_its_checker::Polynomial;
use lasso_tla::{Code, DefinitionId, Op, Parametric, Role};

use super::scope::{Cell, Env};
use super::value::{Identity, Key, Value};
use crate::path::{Flow, Path};

/// A definition may be open this often, as in `Max(Max(a, b), c)`, before it counts as recursive.
const MAX_REENTRIES: usize = 4;

pub struct Evaluator<'a> {
    spec: &'a Parametric,
    constants: HashMap<String, Value>,
    pub path: Path,
    /// The values of the variables, and then of the primed ones, as far as they have any.
    pub states: [Vec<Option<Value>>; 2],
    /// The innermost definition that is still a disjunct of the whole action.
    pub action: Option<DefinitionId>,
    is_disjunct: bool,
    is_primed: bool,
    open_calls: Vec<DefinitionId>,
    identities: Identity,
}

impl<'a> Evaluator<'a> {
    pub fn new(spec: &'a Parametric, constants: HashMap<String, Value>) -> Self {
        Self {
            spec,
            constants,
            path: Path::default(),
            states: [Vec::new(), Vec::new()],
            action: None,
            is_disjunct: true,
            is_primed: false,
            open_calls: Vec::new(),
            identities: 0,
        }
    }

    pub fn begin(&mut self, state: Vec<Option<Value>>) {
        self.states = [vec![None; state.len()], state];
        self.states.reverse();
        (self.action, self.is_disjunct, self.is_primed) = (None, true, false);
        self.open_calls.clear();
    }

    pub fn identity(&mut self) -> Identity {
        self.identities += 1;
        self.identities
    }

    pub fn unknown(&mut self, span: Span) -> Value {
        self.path.abstracted.push(span);
        Value::Unknown(self.identity())
    }

    /// Any outcome is allowed.
    fn ignore(&mut self, span: Span) -> Flow {
        self.path.abstracted.push(span);
        Ok(())
    }

    /// Does the work on what the code stands for. `None` if it is no name, or is recursive.
    fn unfolding<T>(
        &mut self,
        code: &'static Code,
        env: &Env,
        work: impl FnOnce(&mut Self, &'static Code, &Env) -> Flow<T>,
    ) -> Option<Flow<T>> {
        let (body, env) = env.unfold(code, self.spec)?;
        let depth = self.open_calls.len();
        if let Op::Call { callee, .. } = code.op {
            let is_recursive =
                self.open_calls.iter().filter(|it| **it == callee).count() == MAX_REENTRIES;
            if is_recursive || self.operator_name(code).is_some() {
                return None;
            }
            self.open_calls.push(callee);
        }
        let result = work(self, body, &env);
        self.open_calls.truncate(depth);
        Some(result)
    }

    fn primed<T>(&mut self, work: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        let was_primed = std::mem::replace(&mut self.is_primed, true);
        let result = work(self);
        self.is_primed = was_primed;
        result
    }

    fn values(&mut self, codes: &'static [Code], env: &Env) -> Flow<Vec<Value>> {
        codes.iter().map(|it| self.value(it, env)).collect()
    }

    fn integer(&mut self, code: &'static Code, env: &Env) -> Flow<Polynomial> {
        let value = self.value(code, env)?;
        Ok(self.as_integer(value, code.span))
    }

    fn as_integer(&mut self, value: Value, span: Span) -> Polynomial {
        if let Value::Integer(number) = value {
            return number;
        }
        self.path.abstracted.push(span);
        self.path.fresh()
    }

    fn value(&mut self, code: &'static Code, env: &Env) -> Flow<Value> {
        self.path.spend(code.span)?;
        self.is_disjunct = false;
        if let Some(value) = self.unfolding(code, env, Self::value) {
            return value;
        }
        let known = match code.op {
            _ if let Some(name) = self.operator_name(code) => self.operator(name, code, env)?,
            _ if formulas::is_formula(&code.op) => Some(Value::Boolean(self.truth(code, env)?)),
            _ => self.construct(code, env)?,
        };
        Ok(known.unwrap_or_else(|| self.unknown(code.span)))
    }

    /// `None` if the value is unknown.
    fn construct(&mut self, code: &'static Code, env: &Env) -> Flow<Option<Value>> {
        let (args, span) = (&code.args[..], code.span);
        Ok(match code.op {
            Op::Literal(value) => Key::of(&self.spec.datum(value)).map(|it| it.value()),
            Op::Variable(id) => self.states[usize::from(self.is_primed)]
                .get(id.0 as usize)
                .cloned()
                .flatten(),
            Op::Local(index) | Op::Parameter(index) => match env.local(index) {
                Cell::Value(value) => Some(value.clone()),
                Cell::Closure(..) => None,
            },
            Op::Call { callee, .. }
                if self.spec.program.definition(callee).role == Role::Constant =>
            {
                self.constants
                    .get(&self.spec.program.definition(callee).name)
                    .cloned()
            }
            Op::Prime => Some(self.primed(|this| this.value(&args[0], env))?),
            Op::If | Op::Case => self
                .arm(code, env)?
                .map(|it| self.value(it, env))
                .transpose()?,
            Op::Add => Some(Value::Integer(
                self.integer(&args[0], env)? + &self.integer(&args[1], env)?,
            )),
            Op::Subtract => Some(Value::Integer(
                self.integer(&args[0], env)? - &self.integer(&args[1], env)?,
            )),
            Op::Entries(domain) => {
                let entries = self.values(args, env)?;
                Some(self.entries(self.spec.field_names(domain), entries))
            }
            Op::Function | Op::DefinedFunction => self.function(code, env)?,
            Op::Index => {
                let (whole, key) = (self.value(&args[0], env)?, self.value(&args[1], env)?);
                self.entry(whole, &key, span)?
            }
            Op::Component { of: 1, .. } | Op::Fail(_) => None,
            Op::Component { index, .. } => {
                let whole = self.value(&args[0], env)?;
                self.entry(whole, &Key::Integer(i64::from(index) + 1).value(), span)?
            }
            Op::Except => {
                let whole = self.value(&args[0], env)?;
                Some(self.except(whole, &args[1..], env, span)?)
            }
            _ => self.set(code, env)?,
        })
    }

    fn entries(&self, fields: Option<Vec<String>>, entries: Vec<Value>) -> Value {
        let mut pairs = match fields {
            Some(names) => Vec::from_iter(names.iter().map(|it| Key::field(it)).zip(entries)),
            None => Vec::from_iter((1..).map(Key::Integer).zip(entries)),
        };
        pairs.sort_by(|(left, _), (right, _)| left.cmp(right));
        Value::Function(pairs)
    }

    /// Of an `IF` or a `CASE`, in which the first guard that holds wins.
    fn arm(&mut self, code: &'static Code, env: &Env) -> Flow<Option<&'static Code>> {
        let mut rest = &code.args[..];
        while let [guard, arm, others @ ..] = rest {
            if self.truth(guard, env)? {
                return Ok(Some(arm));
            }
            rest = others;
        }
        Ok(rest.first())
    }

    fn function(&mut self, code: &'static Code, env: &Env) -> Flow<Option<Value>> {
        let Some(keys) = self.value(&code.args[0], env)?.keys() else {
            return Ok(None);
        };
        let env = match code.op {
            Op::DefinedFunction => env.with(self.unknown(code.span)),
            _ => env.clone(),
        };
        let mut pairs = Vec::new();
        for key in keys {
            let entry = self.value(&code.args[1], &env.with(key.value()))?;
            pairs.push((key, entry));
        }
        Ok(Some(Value::Function(pairs)))
    }

    /// Where the key is among the pairs, if it is there.
    fn position(&mut self, pairs: &[(Key, Value)], key: &Value, span: Span) -> Flow<Option<usize>> {
        if let Some(known) = key.key() {
            return Ok(pairs.iter().position(|(it, _)| *it == known));
        }
        for (index, (candidate, _)) in pairs.iter().enumerate() {
            if self.is_equal(&candidate.value(), key, span)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    fn entry(&mut self, whole: Value, key: &Value, span: Span) -> Flow<Option<Value>> {
        let Value::Function(mut pairs) = whole else {
            return Ok(None);
        };
        Ok(self
            .position(&pairs, key, span)?
            .map(|index| pairs.swap_remove(index).1))
    }

    /// `rest` has the keys of the path, and then the new value.
    fn except(
        &mut self,
        whole: Value,
        rest: &'static [Code],
        env: &Env,
        span: Span,
    ) -> Flow<Value> {
        match (whole, rest) {
            (old, [new]) => self.value(new, &env.with(old)),
            (Value::Function(mut pairs), _) => {
                let key = self.value(&rest[0], env)?;
                if let Some(index) = self.position(&pairs, &key, span)? {
                    pairs[index].1 = self.except(pairs[index].1.clone(), &rest[1..], env, span)?;
                }
                Ok(Value::Function(pairs))
            }
            (Value::Sequence(length, _), _) => Ok(self.sequence(length, span)),
            _ => Ok(self.unknown(span)),
        }
    }

    fn sequence(&mut self, length: Polynomial, span: Span) -> Value {
        self.path.abstracted.push(span);
        Value::Sequence(length, self.identity())
    }

    fn length(&mut self, sequence: &Value, span: Span) -> Flow<Polynomial> {
        let length = sequence
            .length()
            .unwrap_or_else(|| self.as_integer(sequence.clone(), span));
        self.path
            .require(&length, Relation::AtLeast, &Polynomial::default())?;
        Ok(length)
    }
}
