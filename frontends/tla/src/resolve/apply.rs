//! Lowers a name with its arguments.

use lasso_diagnostics::{Problem, Span};
use lasso_tla_syntax::ast::{Expr, ExprKind, Name};

use super::scope::{Binding, Scope};
use super::{Resolved, Resolver, name_problem};
use crate::code::{Code, Op};
use crate::stdlib;
use crate::value::{Kind, Permanent};

impl Resolver<'_> {
    /// `supplied` stands in for `args` when the name is passed as an operator.
    pub(super) fn apply(
        &mut self,
        name: &Name,
        args: &'static [Expr],
        supplied: Vec<Code>,
        span: Span,
        scope: &Scope,
    ) -> Resolved<Code> {
        let count = args.len() + supplied.len();
        if let Some((op, arity)) = self.core_operator(&name.text, count, scope) {
            check_arity(name, arity, count, None)?;
            let mut lowered = self.expressions(args, scope)?;
            lowered.extend(supplied);
            return Ok(Code::new(op, lowered, span));
        }
        if let Some(wider) = self.with_implied_operator(name, scope)? {
            return self.apply(name, args, supplied, span, &wider);
        }
        let binding = scope.lookup(name)?;
        let arities = self.arities(binding);
        check_arity(
            name,
            arities.len(),
            count,
            Some(scope.names[name.text.as_str()].span),
        )?;
        let mut lowered = self.arguments(args, &arities, scope)?;
        lowered.extend(supplied);
        Ok(match binding {
            Binding::Variable(variable) => Code::leaf(Op::Variable(*variable), span),
            Binding::Mapped {
                variable,
                mapping,
                depth,
            } => Code::new(
                Op::Mapped(*variable),
                [scope.call(*mapping, *depth, lowered, span)],
                span,
            ),
            Binding::Bound { position, path } => {
                let cell = Code::leaf(Op::Local(scope.index_of(*position)), span);
                let select =
                    |whole, &(index, of)| Code::new(Op::Component { index, of }, [whole], span);
                path.iter().fold(cell, select)
            }
            Binding::Parameter { position, arity: 0 } => {
                Code::leaf(Op::Parameter(scope.index_of(*position)), span)
            }
            Binding::Parameter { position, .. } => {
                Code::new(Op::CallParameter(scope.index_of(*position)), lowered, span)
            }
            Binding::Named { position, id } => {
                Code::leaf(Op::Named(scope.index_of(*position), *id), span)
            }
            Binding::Operator { id, depth } => {
                match stdlib::specialised(&self.program.definition(*id).body.op, args) {
                    Some(op) => Code::leaf(op, span),
                    None => scope.call(*id, *depth, lowered, span),
                }
            }
            Binding::Instance(_) | Binding::Module(..) => return Err(bare_instance(name).into()),
        })
    }

    pub(super) fn arguments(
        &mut self,
        args: &'static [Expr],
        arities: &[usize],
        scope: &Scope,
    ) -> Resolved<Vec<Code>> {
        let lower = |(arg, &arity): (&'static Expr, &usize)| {
            let body = self.operator_body(arg, arity, scope)?;
            Ok(if arity == 0 {
                body
            } else {
                Code::new(Op::Lambda(arity as u32), [body], arg.span)
            })
        };
        args.iter().zip(arities).map(lower).collect()
    }

    /// An operator applied to the `arity` cells that follow those of `scope`.
    pub(super) fn operator_body(
        &mut self,
        operator: &'static Expr,
        arity: usize,
        scope: &Scope,
    ) -> Resolved<Code> {
        if arity == 0 {
            return self.expression(operator, scope);
        }
        let span = operator.span;
        let supplied = Code::parameters(arity, span);
        match &operator.kind {
            ExprKind::Lambda(names, body) if names.len() == arity => {
                let mut inner = scope.clone();
                names
                    .iter()
                    .try_for_each(|name| inner.push_parameter(name, 0))?;
                self.expression(body, &inner)
            }
            ExprKind::Apply(name, args) if args.is_empty() => {
                self.apply(name, args, supplied, span, &scope.deeper(arity))
            }
            ExprKind::Path(selectors) => self.path(selectors, supplied, span, &scope.deeper(arity)),
            _ => {
                let message = format!("an operator of {} is needed here", arguments(arity));
                let problem = Problem::new("lasso::tla::arity", message).at(span, "not one");
                Err(problem
                    .help("pass an operator's name, or a `LAMBDA` of that arity")
                    .into())
            }
        }
    }

    /// The operators that need no module, with their arities.
    fn core_operator(&self, name: &str, count: usize, scope: &Scope) -> Option<(Op, usize)> {
        let constant = |kind, items: &[Permanent]| Op::Literal(self.pool.object(kind, items));
        Some(match name {
            "TRUE" => (Op::Literal(Permanent::TRUE), 0),
            "FALSE" => (Op::Literal(Permanent::FALSE), 0),
            "BOOLEAN" => (constant(Kind::Set, &[Permanent::FALSE, Permanent::TRUE]), 0),
            "STRING" => (constant(Kind::Strings, &[]), 0),
            "~" => (Op::Not, 1),
            "SUBSET" => (Op::Powerset, 1),
            "UNION" => (Op::BigUnion, 1),
            "DOMAIN" => (Op::Domain, 1),
            "'" => (Op::Prime, 1),
            "UNCHANGED" => (Op::Unchanged, 1),
            "ENABLED" => (Op::Enabled(scope.instance), 1),
            "[]" => (Op::Always, 1),
            "<>" => (Op::Eventually, 1),
            "/\\" => (Op::And, 2),
            "\\/" => (Op::Or, 2),
            "=>" => (Op::Implies, 2),
            "<=>" => (Op::Equivalent, 2),
            "=" => (Op::Equal, 2),
            "#" => (Op::NotEqual, 2),
            "\\in" => (Op::In, 2),
            "\\notin" => (Op::NotIn, 2),
            "\\subseteq" => (Op::Subset, 2),
            "\\cup" => (Op::Union, 2),
            "\\cap" => (Op::Intersection, 2),
            "\\" => (Op::Difference, 2),
            "\\X" => (Op::Product(Permanent::TUPLE), count.max(2)),
            "\\cdot" => (Op::Compose, 2),
            "~>" => (Op::LeadsTo, 2),
            "-+->" => (Op::WhilePlus, 2),
            _ => return None,
        })
    }
}

fn arguments(count: usize) -> String {
    match count {
        0 => "no arguments".to_owned(),
        1 => "1 argument".to_owned(),
        _ => format!("{count} arguments"),
    }
}

pub fn check_arity(name: &Name, wanted: usize, given: usize, origin: Option<Span>) -> Resolved<()> {
    if wanted == given {
        return Ok(());
    }
    let text = &name.text;
    let help = match wanted {
        0 => format!("write `{text}` alone or, if it is a function, `{text}[x]`"),
        _ => format!("write `{text}({})`", vec!["_"; wanted].join(", ")),
    };
    let problem = Problem::new(
        "lasso::tla::arity",
        format!("`{text}` takes {}", arguments(wanted)),
    )
    .at(name.span, format!("given {}", arguments(given)))
    .help(help);
    Err(origin
        .into_iter()
        .fold(problem, |problem, span| problem.at(span, "defined here"))
        .into())
}

pub fn bare_instance(name: &Name) -> Problem {
    name_problem(
        format!("`{}` is an instance, not a value", name.text),
        name.span,
        "used alone",
    )
    .help(format!(
        "name one of its definitions, as in `{}!Spec`",
        name.text
    ))
}
