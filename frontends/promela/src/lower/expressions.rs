//! Resolves expressions, and folds their constant parts.

use lasso_diagnostics::{Problem, Span};

use super::{Lowering, problem};
use crate::arithmetic::{Binary, Unary};
use crate::program::{Builtin, Expr, Field, Pattern, Probe, Query, Remote, Site};
use crate::syntax::ast::{self, ExprKind, Name, Reference, Role, Temporal};

pub fn binary(operator: Binary, left: Expr, right: Expr, span: Span) -> Expr {
    if let (&Expr::Constant(left), &Expr::Constant(right)) = (&left, &right)
        && let Some(value) = operator.apply(left, right)
    {
        return Expr::Constant(value);
    }
    Expr::Binary(operator, Box::new([left, right]), Site(span))
}

fn unary(operator: Unary, operand: Expr) -> Expr {
    match operand {
        Expr::Constant(value) => Expr::Constant(operator.apply(value)),
        operand => Expr::Unary(operator, Box::new(operand)),
    }
}

impl Lowering {
    /// An expression in which `full`, `empty` and their opposites may be joined by `&&` and `||`.
    pub(super) fn condition(&mut self, written: &ast::Expr) -> Result<Expr, Problem> {
        match &written.kind {
            ExprKind::Binary(operator @ (Binary::And | Binary::Or), left, right) => Ok(binary(
                *operator,
                self.condition(left)?,
                self.condition(right)?,
                written.span,
            )),
            ExprKind::Call(function, argument) => self.call(function, argument, written.span),
            _ => self.expr(written),
        }
    }

    pub(super) fn expr(&mut self, written: &ast::Expr) -> Result<Expr, Problem> {
        let span = written.span;
        Ok(match &written.kind {
            ExprKind::Constant(value) => Expr::Constant(*value),
            ExprKind::Reference(reference) => match self.named_value(reference)? {
                Some(value) => value,
                None => Expr::Load(self.place(reference)?),
            },
            ExprKind::Unary(operator, operand) => unary(*operator, self.expr(operand)?),
            ExprKind::Binary(operator, left, right) => {
                binary(*operator, self.expr(left)?, self.expr(right)?, span)
            }
            ExprKind::Conditional(parts) => {
                let [test, then, otherwise] = parts.each_ref().map(|part| self.expr(part));
                match test? {
                    Expr::Constant(0) => then.and(otherwise)?,
                    Expr::Constant(_) => otherwise.and(then)?,
                    test => Expr::Conditional(Box::new([test, then?, otherwise?])),
                }
            }
            ExprKind::Call(function, argument) => match self.call(function, argument, span)? {
                Expr::Probe(probe, _) if probe != Probe::Length && !self.in_formula => {
                    let message =
                        format!("`{}` cannot be negated or used as a number", function.text);
                    return Err(problem(message, span, "allowed only beneath `&&` and `||`")
                        .help("use its opposite (`empty`/`nempty`, `full`/`nfull`), or `len`"));
                }
                call => call,
            },
            ExprKind::Poll(pattern) => Expr::Poll(Box::new(self.pattern(pattern)?)),
            ExprKind::Run { .. } => {
                return Err(Problem::unsupported("`run` inside an expression", span)
                    .help("write `run P()` or `x = run P()` as a statement of its own"));
            }
            ExprKind::RemoteLabel(remote, label) => {
                let remote = self.remote(remote)?;
                let is_same =
                    |(id, name): &(_, Name)| *id == remote.proctype && name.text == label.text;
                let watch = self.watched.iter().position(is_same).unwrap_or_else(|| {
                    self.watched.push((remote.proctype, label.clone()));
                    self.watched.len() - 1
                });
                Expr::RemoteLabel(remote, watch)
            }
            ExprKind::RemoteVariable(remote, variable) => self.remote_variable(remote, variable)?,
            ExprKind::Temporal(operator, operands) => self.connective(*operator, operands, span)?,
        })
    }

    /// `->` and `<->` between expressions, where `->` may guard an index as `&&` does.
    fn connective(
        &mut self,
        operator: Temporal,
        operands: &[ast::Expr],
        span: Span,
    ) -> Result<Expr, Problem> {
        let (Temporal::Implies | Temporal::Equivalent, [left, right]) = (operator, operands) else {
            return Err(problem(
                "a temporal formula is not a number",
                span,
                "used as one here",
            ));
        };
        let (not_left, right) = (unary(Unary::Not, self.expr(left)?), self.expr(right)?);
        Ok(match operator {
            Temporal::Implies => binary(Binary::Or, not_left, right, span),
            _ => binary(Binary::Equal, not_left, unary(Unary::Not, right), span),
        })
    }

    /// The value of an mtype name or a predefined name.
    fn named_value(&mut self, reference: &Reference) -> Result<Option<Expr>, Problem> {
        let Some(name) = reference
            .lone_name()
            .filter(|name| self.symbol(name).is_none())
        else {
            return Ok(None);
        };
        self.program.uses_priorities |= name.text == "_priority";
        self.program.uses_process_count |= name.text == "_nr_pr";
        match self.constants.get(&name.text) {
            Some(&value) => Ok(Some(Expr::Constant(value))),
            None => self.builtin(name),
        }
    }

    pub(super) fn builtin(&self, name: &Name) -> Result<Option<Expr>, Problem> {
        let pid = Expr::Builtin(Builtin::Pid);
        let is_in_claim = self.role() == Some(Role::Never) && !self.is_leading;
        Ok(Some(match name.text.as_str() {
            "timeout" if self.in_formula || is_in_claim => Expr::Builtin(Builtin::Blocked),
            "_pid" | "_priority" | "timeout" if self.role() != Some(Role::Process) => {
                return Err(Problem::unsupported(
                    format!("`{}` outside a process", name.text),
                    name.span,
                ));
            }
            "STDIN" => return Err(Problem::unsupported("`STDIN`", name.span)),
            "_pid" => pid,
            "_priority" => Expr::OfProcess(Query::Priority, Box::new(pid), Site(name.span)),
            "_nr_pr" => Expr::Builtin(Builtin::ProcessCount),
            "_last" => Expr::Builtin(Builtin::LastMover),
            "timeout" => Expr::Builtin(Builtin::Timeout),
            "np_" => Expr::Builtin(Builtin::NoProgress),
            _ => return Ok(None),
        }))
    }

    fn call(&mut self, function: &Name, argument: &ast::Expr, span: Span) -> Result<Expr, Problem> {
        let probe = match function.text.as_str() {
            "len" => Probe::Length,
            "empty" => Probe::Empty,
            "nempty" => Probe::NotEmpty,
            "full" => Probe::Full,
            "nfull" => Probe::NotFull,
            other => {
                let query = match other {
                    "enabled" => Query::Enabled,
                    "pc_value" => Query::ProgramCounter,
                    _ => Query::Priority,
                };
                self.program.uses_priorities |= query == Query::Priority;
                return Ok(Expr::OfProcess(
                    query,
                    Box::new(self.expr(argument)?),
                    Site(span),
                ));
            }
        };
        match &argument.kind {
            ExprKind::Reference(channel) => Ok(Expr::Probe(probe, self.channel(channel)?)),
            _ => Err(problem(
                "expected a channel",
                argument.span,
                "this is only a value",
            )),
        }
    }

    fn remote(&mut self, written: &ast::Remote) -> Result<Remote, Problem> {
        let pid = written.pid.as_ref().map(|pid| self.expr(pid)).transpose()?;
        Ok(Remote {
            proctype: self.proctype(&written.proctype)?,
            pid: pid.map(Box::new),
        })
    }

    fn remote_variable(
        &mut self,
        written: &ast::Remote,
        variable: &Reference,
    ) -> Result<Expr, Problem> {
        let remote = self.remote(written)?;
        let locals = &self.locals[remote.proctype.index()];
        let name = &variable.parts[0].0;
        let Some(symbol) = locals.get(&name.text).cloned() else {
            let message = format!(
                "`{}` has no variable `{}`",
                written.proctype.text, name.text
            );
            return Err(problem(message, name.span, "unknown here")
                .suggest(&name.text, locals.keys().map(String::as_str)));
        };
        Ok(Expr::RemoteVariable(
            remote,
            self.select_from(&symbol, variable)?.indexed()?.scalar()?,
        ))
    }

    /// The values of a message or of a `run`, with each structure replaced by its scalars.
    pub(super) fn values(&mut self, written: &[ast::Expr]) -> Result<Vec<Expr>, Problem> {
        let mut values = Vec::new();
        for value in written {
            match &value.kind {
                ExprKind::Reference(reference) if self.symbol(&reference.parts[0].0).is_some() => {
                    values.extend(self.places(reference)?.into_iter().map(Expr::Load));
                }
                _ => values.push(self.expr(value)?),
            }
        }
        Ok(values)
    }

    pub(super) fn pattern(&mut self, written: &ast::Pattern) -> Result<Pattern, Problem> {
        let channel = self.channel(&written.channel)?;
        let mut fields = Vec::new();
        for field in &written.fields {
            match field {
                ast::Field::Value(value) => {
                    fields.extend(
                        self.values(std::slice::from_ref(value))?
                            .into_iter()
                            .map(Field::Match),
                    );
                }
                ast::Field::Named(reference) if reference.is("_") => fields.push(Field::Ignore),
                ast::Field::Named(reference) => match self.named_value(reference)? {
                    Some(constant @ Expr::Constant(_)) => fields.push(Field::Match(constant)),
                    _ => fields.extend(self.places(reference)?.into_iter().map(Field::Store)),
                },
            }
        }
        Ok(Pattern {
            channel,
            fields,
            is_random: written.is_random,
        })
    }
}
