//! Builds statements from the parse tree.

use lasso_diagnostics::Problem;

use super::SYNTAX;
use super::ast::{BlockKind, Expr, ExprKind, Range, Reference, Simple, Statement, StatementKind};
use super::lexer::unescape;
use super::tree::{Builder, Children, Node, Rule, only_child, optional, required};
use crate::arithmetic::Binary;

impl Builder {
    /// The steps of a body or an option.
    pub fn sequence(&self, node: Node) -> Result<Vec<Statement>, Problem> {
        node.into_inner().map(|step| self.step(step)).collect()
    }

    fn step(&self, node: Node) -> Result<Statement, Problem> {
        let span = self.span(&node);
        let mut children = node.into_inner();
        let mut main = self.statement(required(&mut children))?;
        let Some(escape) = children.next() else {
            return Ok(main);
        };
        let labels = std::mem::take(&mut main.labels);
        let kind = StatementKind::Unless(Box::new(main), Box::new(self.statement(escape)?));
        Ok(Statement { labels, kind, span })
    }

    fn statement(&self, node: Node) -> Result<Statement, Problem> {
        let span = self.span(&node);
        let mut children = node.into_inner();
        let labels = std::iter::from_fn(|| optional(&mut children, Rule::label));
        let labels = labels.map(|label| self.name(&label)).collect();
        Ok(match children.next() {
            Some(node) => Statement {
                labels,
                span: self.span(&node),
                kind: self.unlabelled(node)?,
            },
            None => {
                let skip = Simple::Condition(Expr {
                    kind: ExprKind::Constant(1),
                    span,
                });
                Statement {
                    labels,
                    span,
                    kind: StatementKind::Simple(skip, "skip".to_owned()),
                }
            }
        })
    }

    fn unlabelled(&self, node: Node) -> Result<StatementKind, Problem> {
        let keyword = self.first_token(&node);
        let mut children = node.clone().into_inner();
        let options = |children: Children| {
            children
                .map(|option| self.sequence(option))
                .collect::<Result<_, _>>()
        };
        Ok(match node.as_rule() {
            Rule::declaration => StatementKind::Variables(self.declaration(node)?),
            Rule::exclusive => StatementKind::Exclusive {
                sends: keyword.is("xs"),
                channels: children
                    .map(|it| self.reference(it))
                    .collect::<Result<_, _>>()?,
            },
            Rule::selection => StatementKind::If(options(children)?),
            Rule::repetition => StatementKind::Do(options(children)?),
            Rule::block => {
                let kind = match &*keyword.text {
                    "atomic" => BlockKind::Atomic,
                    "d_step" => BlockKind::DStep,
                    _ => BlockKind::Plain,
                };
                StatementKind::Block(kind, self.sequence(required(&mut children))?)
            }
            Rule::for_loop if children.len() == 3 => StatementKind::ForIn {
                variable: self.reference(required(&mut children))?,
                collection: self.reference(required(&mut children))?,
                body: self.sequence(required(&mut children))?,
            },
            Rule::for_loop => {
                let range = self.range(&mut children)?;
                StatementKind::ForRange(range, self.sequence(required(&mut children))?)
            }
            Rule::select => {
                let range = self.range(&mut children)?;
                let [name, low, high] = &range.texts;
                let is_literal = keyword.is("select")
                    && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
                    && low
                        .bytes()
                        .chain(high.bytes())
                        .all(|byte| byte.is_ascii_digit());
                StatementKind::Select { range, is_literal }
            }
            Rule::goto => StatementKind::Goto(self.name(&required(&mut children))),
            Rule::leave => StatementKind::Break,
            rule => StatementKind::Simple(self.simple(rule, &mut children)?, self.text(&node)),
        })
    }

    fn range(&self, children: &mut Children) -> Result<Box<Range>, Problem> {
        let [variable, low, high] = [(); 3].map(|()| required(children));
        Ok(Box::new(Range {
            texts: [&variable, &low, &high].map(|part| self.text(part)),
            variable: self.reference(variable)?,
            low: self.expression(low)?,
            high: self.expression(high)?,
        }))
    }

    fn simple(&self, rule: Rule, children: &mut Children) -> Result<Simple, Problem> {
        Ok(match rule {
            Rule::embedded_c => Simple::EmbeddedC,
            Rule::otherwise => Simple::Else,
            Rule::assertion => Simple::Assert(self.expression(required(children))?),
            Rule::printf => {
                let format = unescape(&self.first_token(&required(children)).text);
                Simple::Print(format, self.expressions(children)?)
            }
            Rule::printm => Simple::Print("%e".to_owned(), self.expressions(children)?),
            Rule::set_priority => Simple::SetPriority(
                self.expression(required(children))?,
                self.expression(required(children))?,
            ),
            _ => {
                let subject = self.expression(required(children))?;
                match children.next() {
                    Some(verb) => self.action(variable(subject)?, verb)?,
                    None => Simple::Condition(subject),
                }
            }
        })
    }

    fn action(&self, subject: Reference, verb: Node) -> Result<Simple, Problem> {
        let symbol = self.first_token(&verb);
        Ok(match verb.as_rule() {
            Rule::assignment => Simple::Assign(subject, self.expression(only_child(verb))?),
            Rule::increment => {
                let span = subject.span;
                let operator = if symbol.is("++") {
                    Binary::Add
                } else {
                    Binary::Subtract
                };
                let old = Box::new(Expr {
                    kind: ExprKind::Reference(subject.clone()),
                    span,
                });
                let one = Box::new(Expr {
                    kind: ExprKind::Constant(1),
                    span,
                });
                Simple::Assign(
                    subject,
                    Expr {
                        kind: ExprKind::Binary(operator, old, one),
                        span,
                    },
                )
            }
            Rule::send => Simple::Send {
                channel: subject,
                is_sorted: symbol.is("!!"),
                values: self.expressions(verb.into_inner())?,
            },
            _ => {
                let copy = optional(&mut verb.clone().into_inner(), Rule::copy);
                let removes = copy.is_none();
                let fields = copy.unwrap_or(verb).into_inner();
                Simple::Receive {
                    pattern: self.pattern(subject, symbol, fields)?,
                    removes,
                }
            }
        })
    }
}

fn variable(expr: Expr) -> Result<Reference, Problem> {
    match expr.kind {
        ExprKind::Reference(reference) => Ok(reference),
        _ => Err(Problem::new(SYNTAX, "expected a variable or a channel")
            .at(expr.span, "this is only a value")
            .help("equality is written `==`, and statements are separated by `;`")),
    }
}
