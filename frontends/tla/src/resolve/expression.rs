//! Lowers expressions.

use lasso_diagnostics::{Problem, Span};
use lasso_tla_syntax::ast::{Expr, ExprKind, Name, Quantifier, Subscripted, Update};

use super::scope::{Binding, Entry, Reach, Scope};
use super::{Resolved, Resolver, failure, name_problem};
use crate::code::{Code, Op};
use crate::value::{Kind, Permanent};

impl Resolver<'_> {
    pub(super) fn expressions(
        &mut self,
        expressions: impl IntoIterator<Item = &'static Expr>,
        scope: &Scope,
    ) -> Resolved<Vec<Code>> {
        expressions
            .into_iter()
            .map(|expression| self.expression(expression, scope))
            .collect()
    }

    pub(super) fn expression(
        &mut self,
        expression: &'static Expr,
        scope: &Scope,
    ) -> Resolved<Code> {
        let span = expression.span;
        let refuse = |what: &str| Ok(failure(Problem::unsupported(what, span), span));
        let (op, args) = match &expression.kind {
            ExprKind::Integer(Some(number)) => (Op::Literal(self.pool.integer(*number)), vec![]),
            ExprKind::Integer(None) => return refuse("an integer of more than 64 bits"),
            ExprKind::Decimal => return refuse("a real number"),
            ExprKind::AssumeProve { .. } => return refuse("evaluating `ASSUME ... PROVE`"),
            ExprKind::String(text) => (Op::Literal(self.loader.symbols.add(text)), vec![]),
            ExprKind::Apply(name, args) => return self.apply(name, args, vec![], span, scope),
            ExprKind::At => {
                return self.apply(
                    &Name {
                        text: "@".to_owned(),
                        span,
                    },
                    &[],
                    vec![],
                    span,
                    scope,
                );
            }
            ExprKind::Path(selectors) => return self.path(selectors, vec![], span, scope),
            ExprKind::Labelled { body, .. } => return self.expression(body, scope),
            ExprKind::And(items) => (Op::And, self.expressions(items, scope)?),
            ExprKind::Or(items) => (Op::Or, self.expressions(items, scope)?),
            ExprKind::Set(items) => (Op::Set, self.expressions(items, scope)?),
            ExprKind::Tuple(items) => (
                Op::Entries(Permanent::TUPLE),
                self.expressions(items, scope)?,
            ),
            ExprKind::If(guard, yes, no) => (Op::If, self.expressions([&**guard, yes, no], scope)?),
            ExprKind::Case { arms, other } => {
                let arms = arms.iter().flat_map(|(guard, arm)| [guard, arm]);
                (
                    Op::Case,
                    self.expressions(arms.chain(other.as_deref()), scope)?,
                )
            }
            ExprKind::FunctionSet(domain, range) => (
                Op::FunctionSet,
                self.expressions([&**domain, range], scope)?,
            ),
            ExprKind::Index(function, key) => {
                (Op::Index, self.expressions([&**function, key], scope)?)
            }
            ExprKind::Record(fields) => self.fields(Op::Entries, fields, scope)?,
            ExprKind::RecordSet(fields) => self.fields(Op::Product, fields, scope)?,
            ExprKind::Let(units, body) => {
                let mut inner = scope.clone();
                let cells = self.let_units(units, &mut inner, true)?;
                let wrap = |body, id| Code::new(Op::Let(id), [body], span);
                return Ok(cells
                    .into_iter()
                    .rev()
                    .fold(self.expression(body, &inner)?, wrap));
            }
            ExprKind::Quantified(quantifier, bounds, body) => {
                let op = match quantifier {
                    Quantifier::ForAll => Op::ForAll,
                    Quantifier::Exists => Op::Exists,
                    Quantifier::TemporalForAll | Quantifier::TemporalExists => Op::Hiding,
                };
                return self.quantifier(op, bounds, body, span, scope);
            }
            ExprKind::Choose(bound, body) => {
                return self.quantifier(Op::Choose, std::slice::from_ref(bound), body, span, scope);
            }
            ExprKind::Filter(bound, body) => {
                return self.quantifier(Op::Filter, std::slice::from_ref(bound), body, span, scope);
            }
            ExprKind::Map(body, bounds) => (
                Op::Map,
                self.set_and_body(bounds, body, scope, scope)?.into(),
            ),
            ExprKind::Function(bounds, body) => (
                Op::Function,
                self.set_and_body(bounds, body, scope, scope)?.into(),
            ),
            ExprKind::Except(function, updates) => {
                return self.except(function, updates, span, scope);
            }
            ExprKind::Subscripted {
                form,
                action,
                subscript,
            } => {
                let args = self.expressions([&**action, subscript], scope)?;
                return Ok(subscripted(*form, args, span, scope));
            }
            ExprKind::Lambda(..) => {
                let problem = name_problem("a `LAMBDA` is not a value", span, "used as one");
                return Err(problem
                    .help("for a function, write `[x \\in S |-> ...]`")
                    .into());
            }
        };
        Ok(Code::new(op, args, span))
    }

    fn fields(
        &mut self,
        op: fn(Permanent) -> Op,
        fields: &'static [(Name, Expr)],
        scope: &Scope,
    ) -> Resolved<(Op, Vec<Code>)> {
        let symbols = &mut self.loader.symbols;
        let mut sorted: Vec<_> = fields
            .iter()
            .map(|field| (symbols.add(&field.0.text), field))
            .collect();
        // The handles of spelled strings are in the order of their ranks.
        sorted.sort_by_key(|(key, _)| key.bits());
        if let Some([(_, (first, _)), (_, (again, _))]) =
            sorted.windows(2).find(|pair| pair[0].0 == pair[1].0)
        {
            let problem = name_problem(
                format!("field `{}` is repeated", again.text),
                again.span,
                "again",
            );
            return Err(problem
                .at(first.span, "first here")
                .help("remove one of the two")
                .into());
        }
        let keys: Vec<Permanent> = sorted.iter().map(|(key, _)| *key).collect();
        let entries = self.expressions(sorted.iter().map(|(_, (_, entry))| entry), scope)?;
        Ok((op(self.pool.object(Kind::Set, &keys)), entries))
    }

    fn except(
        &mut self,
        function: &'static Expr,
        updates: &'static [Update],
        span: Span,
        scope: &Scope,
    ) -> Resolved<Code> {
        let mut inner = scope.deeper(1);
        let binding = Binding::Parameter {
            position: scope.depth,
            arity: 0,
        };
        inner.names.insert(
            "@",
            Entry {
                binding,
                span,
                reach: Reach::Local,
                gives_way: false,
            },
        );
        let mut code = self.expression(function, scope)?;
        for update in updates {
            let mut args = vec![code];
            args.extend(self.expressions(&update.path, scope)?);
            args.push(self.expression(&update.value, &inner)?);
            code = Code::new(Op::Except, args, span);
        }
        Ok(code)
    }
}

fn subscripted(form: Subscripted, args: Vec<Code>, span: Span, scope: &Scope) -> Code {
    if form == Subscripted::Square {
        return Code::new(Op::Square, args, span);
    }
    let angle = Code::new(Op::Angle, args, span);
    if form == Subscripted::Angle {
        return angle;
    }
    let enabled = Code::new(Op::Enabled(scope.instance), [angle], span);
    Code::new(
        Op::Fair {
            is_strong: form == Subscripted::StrongFairness,
        },
        [enabled],
        span,
    )
}
