//! From resolved code to typed terms.
//!
//! Each use of a definition gets an instance of it, with types of its own. What Lean's definitions
//! could not express is written out where it is used: `LET`, the substitutions of an `INSTANCE`,
//! and an operator that primes a parameter or takes another operator.

mod actions;
mod calls;
mod collections;

use std::rc::Rc;

use indexmap::IndexMap;
use lasso_diagnostics::{Datum, Problem, Span};
use lasso_tla::{Code, Definition, DefinitionId, Op, Parametric, Role};

use crate::inference::{Checked, Inference};
use crate::operators;
use crate::term::{Binder, BoundId, Head, Spelling, Term};
use crate::types::{BOOLEAN, INTEGER, TEXT, TypeId};

const MAX_DEPTH: usize = 1_000;

#[derive(Clone)]
pub enum Cell {
    /// A bound variable, which a prime does not change.
    Rigid(Term),
    /// A parameter or `@`: its value, and whether that is the one under a prime.
    Flexible(Term, bool),
    Closure(&'static Code, Env),
}

/// The innermost local comes last.
pub type Env = Rc<Vec<Cell>>;

fn extended(env: &Env, cells: impl IntoIterator<Item = Cell>) -> Env {
    Rc::new(env.iter().cloned().chain(cells).collect())
}

fn local(env: &Env, index: u32) -> &Cell {
    &env[env.len() - 1 - index as usize]
}

#[derive(Clone)]
pub struct Instance {
    pub definition: DefinitionId,
    pub parameters: Vec<Term>,
    pub body: Term,
}

#[derive(Clone)]
pub struct Constant {
    pub parameters: Vec<TypeId>,
    pub ty: TypeId,
    /// For `CHOOSE v : v \notin S`, which is read as a constant: that it is not in `S`.
    pub exclusion: Option<Term>,
}

#[derive(Clone)]
pub struct Translator<'a> {
    pub spec: &'a Parametric,
    pub inference: Inference,
    pub variables: Vec<TypeId>,
    pub constants: IndexMap<DefinitionId, Constant>,
    /// Each comes after those that it calls.
    pub instances: Vec<Instance>,
    /// As the text has them, where that is known.
    pub bound_names: Vec<Option<String>>,
    open_calls: Vec<DefinitionId>,
    is_primed: bool,
    depth: usize,
}

fn unsupported<T>(what: &str, span: Span) -> Checked<T> {
    Err(Problem::unsupported(format!("in a proof, {what}"), span).into())
}

impl<'a> Translator<'a> {
    pub fn new(spec: &'a Parametric) -> Self {
        let mut inference = Inference::default();
        let variables = (0..spec.program.root_variables).map(|_| inference.types.fresh());
        Self {
            spec,
            variables: variables.collect(),
            inference,
            constants: IndexMap::new(),
            instances: Vec::new(),
            bound_names: Vec::new(),
            open_calls: Vec::new(),
            is_primed: false,
            depth: 0,
        }
    }

    pub fn definition(&self, id: DefinitionId) -> &'static Definition {
        self.spec.program.definition(id)
    }

    pub fn formula(&mut self, code: &'static Code, env: &Env) -> Checked<Term> {
        let term = self.term(code, env)?;
        self.inference.expect(&term, BOOLEAN).map(|()| term)
    }

    /// A use of a definition without parameters.
    pub fn named_formula(&mut self, id: DefinitionId) -> Checked<Term> {
        let term = self.instantiate(id, Vec::new(), self.definition(id).name_span)?;
        self.inference.expect(&term, BOOLEAN).map(|()| term)
    }

    pub fn conjunction(&mut self, conjuncts: Vec<Term>, span: Span) -> Checked<Term> {
        match &conjuncts[..] {
            [] => self.leaf(Head::Boolean(true), BOOLEAN, span),
            [only] => Ok(only.clone()),
            _ => self.inference.term(Head::And, conjuncts, BOOLEAN, span),
        }
    }

    /// What a call, a `LET` or a name stands for. `None` for anything else.
    pub fn unfold(&self, code: &'static Code, env: &Env) -> Option<(&'static Code, Env)> {
        let arguments = code.args.iter().map(|arg| Cell::Closure(arg, env.clone()));
        Some(match code.op {
            Op::Folded(_) | Op::Mapped(_) => (&code.args[0], env.clone()),
            Op::Let(id) => {
                let cell = Cell::Closure(&self.definition(id).body, env.clone());
                (&code.args[0], extended(env, [cell]))
            }
            Op::Call { callee, outer } if self.definition(callee).role != Role::Constant => {
                let kept = outer.map_or(0, |dropped| env.len() - dropped as usize);
                let cells = env[..kept].iter().cloned().chain(arguments);
                (&self.definition(callee).body, Rc::new(cells.collect()))
            }
            Op::Parameter(index) | Op::Named(index, _) => match local(env, index) {
                Cell::Closure(code, env) => (*code, env.clone()),
                _ => return None,
            },
            Op::CallParameter(index) => match local(env, index) {
                Cell::Closure(lambda, outer) if matches!(lambda.op, Op::Lambda(_)) => {
                    (&lambda.args[0], extended(outer, arguments))
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    fn leaf(&mut self, head: Head, ty: TypeId, span: Span) -> Checked<Term> {
        self.inference.term(head, Vec::new(), ty, span)
    }

    fn nested(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Checked<Term>,
    ) -> Checked<Term> {
        if self.depth == MAX_DEPTH {
            return unsupported("recursion, or nesting as deep as this,", span);
        }
        self.depth += 1;
        let term = work(self);
        self.depth -= 1;
        term
    }

    fn term(&mut self, code: &'static Code, env: &Env) -> Checked<Term> {
        self.nested(code.span, |this| this.node(code, env))
    }

    fn terms(&mut self, codes: &'static [Code], env: &Env) -> Checked<Vec<Term>> {
        codes.iter().map(|code| self.term(code, env)).collect()
    }

    fn node(&mut self, code: &'static Code, env: &Env) -> Checked<Term> {
        let (args, span) = (&code.args[..], code.span);
        match code.op {
            Op::Literal(value) => self.literal(self.spec.datum(value), span),
            Op::Variable(variable) => {
                let (index, is_primed) = (variable.0 as usize, self.is_primed);
                self.leaf(
                    Head::Variable { index, is_primed },
                    self.variables[index],
                    span,
                )
            }
            Op::Call { callee, outer } => {
                let term = self.call(code, callee, outer.is_some(), env);
                // What is wrong in a library shows only as the user's call of it.
                term.map_err(|problem| match self.definition(callee).is_built_in {
                    true => problem.at(span, "within this call").into(),
                    false => problem,
                })
            }
            _ if let Some((body, env)) = self.unfold(code, env) => self.term(body, &env),
            Op::Local(index) | Op::Parameter(index) => self.value_of(local(env, index), code),
            Op::Native(native) => self.native(self.spec.native_name(native), code, env),
            Op::And | Op::Or | Op::Not => {
                let operands = args.iter().map(|arg| self.formula(arg, env));
                let operands = operands.collect::<Checked<_>>()?;
                let head = match code.op {
                    Op::And => return self.conjunction(operands, span),
                    Op::Or => Head::Or,
                    _ => Head::Not,
                };
                self.inference.term(head, operands, BOOLEAN, span)
            }
            Op::If | Op::Case => self.cases(args, env, span),
            Op::ForAll => self.bind(Binder::ForAll, code, env),
            Op::Exists => self.bind(Binder::Exists, code, env),
            Op::Choose => self.bind(Binder::Prelude("Set.choose"), code, env),
            Op::Filter => self.bind(Binder::Prelude("Set.filter"), code, env),
            Op::Map => self.bind(Binder::Prelude("Set.map"), code, env),
            Op::Function | Op::DefinedFunction => self.bind(Binder::Prelude("Fn.of"), code, env),
            Op::Set => {
                let elements = self.terms(args, env)?;
                self.set(elements, span)
            }
            Op::Entries(keys) | Op::Product(keys) => {
                let (names, operands) = (self.spec.field_names(keys), self.terms(args, env)?);
                match code.op {
                    Op::Entries(_) => self.entries(names, operands, span),
                    _ => self.product(names, operands, span),
                }
            }
            Op::Index => {
                let operands = self.terms(args, env)?;
                self.inference.overloaded(Head::Index, operands, span)
            }
            Op::Component { index, of } => self.component(index, of, code, env),
            Op::Except => {
                let whole = self.term(&args[0], env)?;
                self.except(whole, &args[1..], env, span)
            }
            Op::Prime => self.primed(&args[0], env),
            Op::Unchanged => self.unchanged(&args[0], env),
            Op::Square | Op::Angle => self.subscripted(code, env),
            Op::Enabled(_) => unsupported("`ENABLED`", span),
            Op::Compose => unsupported("`\\cdot`", span),
            Op::OpenFunction => unsupported("a recursive function", span),
            Op::Fail(ref problem) if is_unbounded(code) => unsupported(
                "a variable that is bound without a set",
                problem.labels[0].0,
            ),
            Op::Fail(ref problem) => Err(problem.clone()),
            _ if let Some(operator) = operators::of_op(&code.op) => {
                let operands = self.terms(args, env)?;
                self.inference.apply(operator, operands, span)
            }
            _ => unsupported("this operator", span),
        }
    }

    fn literal(&mut self, datum: Datum, span: Span) -> Checked<Term> {
        let mut all = |element| {
            let ty = self.inference.types.set(element);
            self.leaf(Head::Simple(Spelling::Annotated("Set.all _")), ty, span)
        };
        match datum {
            Datum::Set(truths) if truths == [false, true].map(Datum::Boolean) => all(BOOLEAN),
            Datum::Opaque(name) if name == "STRING" => all(TEXT),
            Datum::Boolean(truth) => self.leaf(Head::Boolean(truth), BOOLEAN, span),
            Datum::Integer(number) => self.leaf(Head::Integer(number), INTEGER, span),
            Datum::Text(text) => self.leaf(Head::Text(text), TEXT, span),
            _ => unsupported("this value", span),
        }
    }

    fn value_of(&mut self, cell: &Cell, code: &Code) -> Checked<Term> {
        let term = match cell {
            Cell::Rigid(term) => term,
            Cell::Flexible(term, is_primed) if *is_primed == self.is_primed => term,
            Cell::Flexible(..) => return unsupported("a prime on this", code.span),
            Cell::Closure(..) => return unsupported("a recursive function", code.span),
        };
        if let Head::Bound(id) = term.head {
            let name = || self.spec.sources.snippet(code.span).to_owned();
            self.bound_names[id.0].get_or_insert_with(name);
        }
        (self.inference).term(term.head.clone(), term.operands.clone(), term.ty, code.span)
    }

    fn bound(&mut self, name: Option<String>, ty: TypeId, span: Span) -> Checked<(BoundId, Term)> {
        let id = BoundId(self.bound_names.len());
        self.bound_names.push(name);
        Ok((id, self.leaf(Head::Bound(id), ty, span)?))
    }

    fn unspecified(&mut self, ty: TypeId, span: Span) -> Checked<Term> {
        self.leaf(
            Head::Simple(Spelling::Annotated("Tla.unspecified ()")),
            ty,
            span,
        )
    }

    /// Guards and arms in turn, and then perhaps the last resort. The first guard that holds wins.
    fn cases(&mut self, args: &'static [Code], env: &Env, span: Span) -> Checked<Term> {
        let (guard, arm, others) = match args {
            [guard, arm, others @ ..] => (self.formula(guard, env)?, self.term(arm, env)?, others),
            _ => return self.term(&args[0], env),
        };
        let others = match others {
            [] => self.unspecified(arm.ty, span)?,
            _ => self.nested(span, |this| this.cases(others, env, span))?,
        };
        let ty = arm.ty;
        self.inference.expect(&others, ty)?;
        self.inference
            .term(Head::If, vec![guard, arm, others], ty, span)
    }
}

fn is_unbounded(set: &Code) -> bool {
    matches!(&set.op, Op::Fail(problem) if problem.code == "lasso::tla::unbounded")
}
