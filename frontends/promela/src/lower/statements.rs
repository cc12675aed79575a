//! Lowers statements to actions and pieces of the control-flow graph.

use lasso_diagnostics::{Problem, Span};

use super::flow::{Fragment, Kind, NodeId};
use super::{Lowering, Scope, problem};
use crate::program::{Action, Builtin, Expr, Place, Statement, StatementId};
use crate::syntax::ast::{self, BlockKind, Declaration, ExprKind, Role, Simple, StatementKind};

impl Lowering {
    /// `None` if the statements only declare.
    pub(super) fn sequence<'a>(
        &mut self,
        statements: impl IntoIterator<Item = &'a ast::Statement>,
    ) -> Result<Option<Fragment>, Problem> {
        let mut whole = None;
        for statement in statements {
            if let Some(fragment) = self.statement(statement)? {
                whole = Some(self.flow.append(whole, fragment));
            }
        }
        Ok(whole)
    }

    /// A sequence in braces.
    pub(super) fn scoped(
        &mut self,
        statements: &[ast::Statement],
        span: Span,
    ) -> Result<Fragment, Problem> {
        self.scopes.push(Scope::default());
        self.flow.open_block();
        let body = self.sequence(statements)?;
        self.flow.close_block();
        self.scopes.pop();
        Ok(body.unwrap_or_else(|| self.skip(span)))
    }

    fn register(&mut self, action: Action, text: &str, span: Span) -> StatementId {
        let proctype = self.current.expect("statements are inside a body");
        self.program.statements.push(Statement {
            action,
            proctype,
            span,
            text: text.to_owned(),
        });
        StatementId(self.program.statements.len() as u32 - 1)
    }

    pub(super) fn step(&mut self, action: Action, text: &str, span: Span) -> Fragment {
        let statement = self.register(action, text, span);
        self.flow.add(Kind::Step(statement), span)
    }

    fn skip(&mut self, span: Span) -> Fragment {
        self.step(Action::Condition(Expr::Constant(1)), "skip", span)
    }

    pub(super) fn joint(&mut self, text: &str, span: Span) -> StatementId {
        self.register(Action::Jump, text, span)
    }

    fn jump(&mut self, text: &str, span: Span) -> Fragment {
        let statement = self.joint(text, span);
        self.flow.add(Kind::Jump(statement), span)
    }

    pub(super) fn leave_loop(&mut self, span: Span) -> Result<Fragment, Problem> {
        let jump = self.jump("break", span);
        let breaks = self.flow.breaks.last_mut();
        breaks
            .ok_or_else(|| problem("`break` is outside any loop", span, "here"))?
            .push(jump.entry);
        Ok(jump)
    }

    fn statement(&mut self, statement: &ast::Statement) -> Result<Option<Fragment>, Problem> {
        let ast::Statement { labels, kind, span } = statement;
        let span = *span;
        self.spend(1, span)?;
        let declares = matches!(
            kind,
            StatementKind::Variables(_) | StatementKind::Exclusive { .. }
        );
        self.is_leading &= declares && labels.is_empty();
        let fragment = match kind {
            StatementKind::Variables(declaration) => self.locals_of(declaration)?,
            StatementKind::Exclusive { sends, channels } => {
                self.exclusive(*sends, channels)?;
                None
            }
            StatementKind::ForRange(..)
            | StatementKind::ForIn { .. }
            | StatementKind::Select { .. } => {
                return self.counted(statement).map(Some);
            }
            StatementKind::Unless(main, escape) => {
                let first = self.flow.nodes.len();
                let unless = self.unless(main, escape, span)?;
                // Control passes straight through an `unless`, so a label needs a node of its own.
                let labelled = labels
                    .first()
                    .map(|_| self.flow.block(BlockKind::Plain, first, unless, span));
                labelled.or(Some(unless))
            }
            _ => Some(self.unlabelled(kind, span)?),
        };
        let fragment = fragment.or_else(|| labels.first().map(|_| self.skip(span)));
        for (label, fragment) in labels.iter().zip(fragment.iter().cycle()) {
            self.label(label, fragment.entry)?;
        }
        Ok(fragment)
    }

    pub(super) fn label(&mut self, name: &ast::Name, node: NodeId) -> Result<(), Problem> {
        match self.symbol(name) {
            Some(variable) => Err(problem(
                format!("`{}` is both a label and a variable", name.text),
                name.span,
                "the label",
            )
            .at(variable.member.name.span, "the variable")),
            None => self.flow.label(name, node),
        }
    }

    fn unlabelled(&mut self, kind: &StatementKind, span: Span) -> Result<Fragment, Problem> {
        Ok(match kind {
            StatementKind::Simple(simple, text) => {
                let action = self.action(simple)?;
                self.check_role(&action, span)?;
                self.step(action, text, span)
            }
            StatementKind::Goto(label) => {
                let jump = self.jump(&format!("goto {}", label.text), span);
                self.flow.aim(jump.entry, label);
                jump
            }
            StatementKind::Break => self.leave_loop(span)?,
            StatementKind::If(options) => {
                let options = self.options(options)?;
                let joint = self.joint("fi", span);
                self.flow.selection(&options, joint, span)
            }
            StatementKind::Do(options) => {
                self.flow.breaks.push(Vec::new());
                let options = self.options(options)?;
                let joint = self.joint("od", span);
                self.flow.repetition(&options, joint, span)
            }
            StatementKind::Block(kind, body) => {
                let first = self.flow.nodes.len();
                let body = self.scoped(body, span)?;
                self.flow.block(*kind, first, body, span)
            }
            _ => unreachable!("`statement` takes the other kinds"),
        })
    }

    fn locals_of(&mut self, declaration: &Declaration) -> Result<Option<Fragment>, Problem> {
        let mut steps = None;
        for declarator in &declaration.variables {
            if let Some(action) = self.declare_local(declaration, declarator)? {
                let text = format!("{} {}", declaration.type_name.name.text, declarator.text);
                self.check_role(&action, declarator.name.span)?;
                let step = self.step(action, &text, declarator.name.span);
                steps = Some(self.flow.append(steps, step));
            }
        }
        Ok(steps)
    }

    fn exclusive(&mut self, sends: bool, channels: &[ast::Reference]) -> Result<(), Problem> {
        for channel in channels {
            let channel = self.channel(channel)?;
            let proctype =
                &mut self.program.proctypes[self.current.expect("this is inside a body")];
            if sends {
                &mut proctype.sole_sender
            } else {
                &mut proctype.sole_receiver
            }
            .push(channel);
        }
        Ok(())
    }

    /// The options of an `if` or a `do`, with the `else` last.
    fn options(&mut self, written: &[Vec<ast::Statement>]) -> Result<Vec<Fragment>, Problem> {
        let mut options = Vec::new();
        let mut otherwise = None;
        for option in written {
            let span = option[0].span;
            let kept = (0..option.len()).filter(|&index| !is_redundant_skip(option, index));
            let fragment = match self.role() {
                Some(Role::Never) => self.sequence(option)?,
                _ => self.sequence(kept.map(|index| &option[index]))?,
            };
            let fragment = fragment.unwrap_or_else(|| self.skip(span));
            if !matches!(option[0].kind, StatementKind::Simple(Simple::Else, _)) {
                options.push(fragment);
            } else if otherwise.replace(fragment).is_some() {
                return Err(problem(
                    "a choice may have only one `else`",
                    span,
                    "this is the second",
                ));
            }
        }
        options.extend(otherwise);
        Ok(options)
    }

    fn unless(
        &mut self,
        main: &ast::Statement,
        escape: &ast::Statement,
        span: Span,
    ) -> Result<Fragment, Problem> {
        let first = self.flow.nodes.len();
        let main = self.unbraced(main)?;
        let guarded = first..self.flow.nodes.len();
        let escape = self.unbraced(escape)?;
        let joint = self.joint("}", span);
        Ok(self.flow.unless([main, escape], guarded, joint, span))
    }

    fn unbraced(&mut self, statement: &ast::Statement) -> Result<Fragment, Problem> {
        match &statement.kind {
            StatementKind::Block(BlockKind::Plain, body) if statement.labels.is_empty() => {
                self.scoped(body, statement.span)
            }
            _ => Ok(self
                .statement(statement)?
                .unwrap_or_else(|| self.skip(statement.span))),
        }
    }

    fn action(&mut self, simple: &Simple) -> Result<Action, Problem> {
        Ok(match simple {
            Simple::Else => Action::Else,
            Simple::Condition(condition) => match self.run(condition, &None)? {
                Some(run) => run,
                None => Action::Condition(self.condition(condition)?),
            },
            Simple::Assign(target, value) if target.is("_priority") => {
                self.program.uses_priorities = true;
                Action::SetPriority(Expr::Builtin(Builtin::Pid), self.expr(value)?)
            }
            Simple::Assign(target, value) => {
                let target = if target.is("_") {
                    None
                } else {
                    Some(self.place(target)?)
                };
                match self.run(value, &target)? {
                    Some(run) => run,
                    None => Action::Assign(target, self.condition(value)?),
                }
            }
            // A `run` gives a pid above zero, so asserting it checks nothing.
            Simple::Assert(condition) => match self.run(condition, &None)? {
                Some(run) => run,
                None => Action::Assert(self.condition(condition)?),
            },
            Simple::Print(format, values) => Action::Print(format.clone(), self.values(values)?),
            // As in a simulation by Spin, the C is shown but not run.
            Simple::EmbeddedC => Action::Print(String::new(), Vec::new()),
            Simple::SetPriority(pid, priority) => {
                self.program.uses_priorities = true;
                Action::SetPriority(self.expr(pid)?, self.expr(priority)?)
            }
            Simple::Send {
                channel,
                values,
                is_sorted,
            } => Action::Send {
                channel: self.channel(channel)?,
                values: self.values(values)?,
                is_sorted: *is_sorted,
            },
            Simple::Receive { pattern, removes } => Action::Receive {
                pattern: self.pattern(pattern)?,
                removes: *removes,
            },
        })
    }

    fn run(
        &mut self,
        written: &ast::Expr,
        result: &Option<Place>,
    ) -> Result<Option<Action>, Problem> {
        let ExprKind::Run {
            proctype,
            arguments,
            priority,
        } = &written.kind
        else {
            return Ok(None);
        };
        Ok(Some(Action::Run {
            proctype: self.proctype(proctype)?,
            arguments: self.values(arguments)?,
            priority: self.priority(priority.as_deref())?,
            result: result.clone(),
        }))
    }

    fn check_role(&self, action: &Action, span: Span) -> Result<(), Problem> {
        let communicates = action.channel().is_some();
        match self.role() {
            Some(Role::Never) if communicates || matches!(action, Action::Run { .. }) => Err(
                Problem::unsupported("a send, a receive or a `run` in a never claim", span)
                    .help("a claim can poll a channel: `c?[message]`"),
            ),
            Some(Role::Trace | Role::NoTrace) if !communicates => Err(problem(
                "a trace assertion holds only sends and receives",
                span,
                "not an event",
            )),
            _ => Ok(()),
        }
    }
}

/// Spin drops a `skip` that follows a `skip` or a `printf` in the middle of an option.
fn is_redundant_skip(option: &[ast::Statement], index: usize) -> bool {
    let simple = |index: usize| match &option[index] {
        ast::Statement {
            labels,
            kind: StatementKind::Simple(simple, _),
            ..
        } if labels.is_empty() => Some(simple),
        _ => None,
    };
    let is_skip = |index| {
        matches!(
            simple(index),
            Some(Simple::Condition(ast::Expr {
                kind: ExprKind::Constant(1),
                ..
            }))
        )
    };
    (1..option.len() - 1).contains(&index)
        && is_skip(index)
        && (is_skip(index - 1) || matches!(simple(index - 1), Some(Simple::Print(..))))
}
