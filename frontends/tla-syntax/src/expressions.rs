//! Builds the operands of expressions from the parse tree.

use lasso_diagnostics::Problem;
use pest::iterators::Pairs;

use crate::ast::{Bound, Expr, ExprKind, Name, Quantifier, Selector, Subscripted, Update};
use crate::error::SYNTAX;
use crate::tokens::{integer_value, string_value};
use crate::tree::{Builder, Node, Rule, optional, required};

type Children<'a> = Pairs<'a, Rule>;

impl Builder<'_> {
    pub fn expression(&self, node: Node) -> Result<Expr, Problem> {
        let span = self.span(&node);
        let kind = match node.as_rule() {
            Rule::expression => return self.operation(node),
            Rule::parenthesised | Rule::subscript => {
                self.expression(required(&mut node.into_inner()))?.kind
            }
            Rule::number => ExprKind::Integer(integer_value(self.written(&node))),
            Rule::decimal => ExprKind::Decimal,
            Rule::string => ExprKind::String(string_value(self.written(&node))),
            Rule::at => ExprKind::At,
            Rule::infix | Rule::prefix | Rule::postfix => ExprKind::Apply(self.name(&node), vec![]),
            Rule::path => self.path(node.into_inner())?,
            Rule::tuple => self.tuple(node)?,
            Rule::fairness => self.fairness(node)?,
            Rule::assume_prove => self.assume_prove(node)?,
            rule => self.compound(rule, &mut node.into_inner())?,
        };
        Ok(Expr { kind, span })
    }

    fn compound(&self, rule: Rule, children: &mut Children) -> Result<ExprKind, Problem> {
        Ok(match rule {
            Rule::bullets => match self.name(&required(children)).text.as_str() {
                r"/\" => ExprKind::And(self.expressions(children)?),
                _ => ExprKind::Or(self.expressions(children)?),
            },
            Rule::labelled => {
                let name = self.name(&required(children));
                let parameters = self.names(children);
                ExprKind::Labelled {
                    name,
                    parameters,
                    body: self.next_expression(children)?,
                }
            }
            Rule::conditional => ExprKind::If(
                self.next_expression(children)?,
                self.next_expression(children)?,
                self.next_expression(children)?,
            ),
            Rule::case => self.case(children)?,
            Rule::let_in => {
                let body = self.last_expression(children)?;
                ExprKind::Let(self.units(children)?, body)
            }
            Rule::lambda => ExprKind::Lambda(self.names(children), self.next_expression(children)?),
            Rule::quantified => {
                let quantifier = match self.first_token(&required(children)).terminal {
                    r"\A" => Quantifier::ForAll,
                    r"\E" => Quantifier::Exists,
                    r"\AA" => Quantifier::TemporalForAll,
                    _ => Quantifier::TemporalExists,
                };
                let body = self.last_expression(children)?;
                ExprKind::Quantified(quantifier, self.bounds(children)?, body)
            }
            Rule::choose => {
                let bound = Box::new(self.bound(required(children))?);
                ExprKind::Choose(bound, self.next_expression(children)?)
            }
            Rule::set => ExprKind::Set(self.expressions(children)?),
            Rule::filter => {
                let bound = Box::new(self.bound(required(children))?);
                ExprKind::Filter(bound, self.next_expression(children)?)
            }
            Rule::map => ExprKind::Map(self.next_expression(children)?, self.bounds(children)?),
            Rule::record => ExprKind::Record(self.fields(children)?),
            Rule::record_set => ExprKind::RecordSet(self.fields(children)?),
            Rule::function => {
                let body = self.last_expression(children)?;
                ExprKind::Function(self.bounds(children)?, body)
            }
            Rule::bracketed => self.bracketed(children)?,
            rule => unreachable!("{rule:?} is not an operand"),
        })
    }

    pub fn next_expression(&self, children: &mut Children) -> Result<Box<Expr>, Problem> {
        self.expression(required(children)).map(Box::new)
    }

    pub fn last_expression(&self, children: &mut Children) -> Result<Box<Expr>, Problem> {
        self.expression(children.next_back().expect("the grammar requires a body"))
            .map(Box::new)
    }

    fn expressions<'a>(&self, nodes: impl Iterator<Item = Node<'a>>) -> Result<Vec<Expr>, Problem> {
        nodes.map(|node| self.expression(node)).collect()
    }

    pub fn bounds<'a>(&self, nodes: impl Iterator<Item = Node<'a>>) -> Result<Vec<Bound>, Problem> {
        nodes.map(|node| self.bound(node)).collect()
    }

    fn bound(&self, node: Node) -> Result<Bound, Problem> {
        let mut children = node.into_inner();
        let (names, is_tuple) = match optional(&mut children, Rule::pattern) {
            Some(pattern) => (self.names(&mut pattern.into_inner()), true),
            None => (self.names(&mut children), false),
        };
        let set = children
            .next()
            .map(|set| self.expression(set))
            .transpose()?;
        Ok(Bound {
            names,
            is_tuple,
            set,
        })
    }

    fn fields(&self, children: &mut Children) -> Result<Vec<(Name, Expr)>, Problem> {
        let mut fields = Vec::new();
        while let Some(name) = children.next() {
            fields.push((self.field_name(&name), self.expression(required(children))?));
        }
        Ok(fields)
    }

    fn field_name(&self, node: &Node) -> Name {
        Name {
            text: self.written(node).to_owned(),
            span: self.span(node),
        }
    }

    /// The argument that `[a]`, `[a, b]` or `.name` applies a function to.
    pub fn index(&self, node: Node) -> Result<Expr, Problem> {
        let (rule, span) = (node.as_rule(), self.span(&node));
        let mut children = node.into_inner();
        if rule == Rule::field {
            let Name { text, span } = self.field_name(&required(&mut children));
            Ok(Expr {
                kind: ExprKind::String(text),
                span,
            })
        } else if children.len() == 1 {
            self.expression(required(&mut children))
        } else {
            Ok(Expr {
                kind: ExprKind::Tuple(self.expressions(children)?),
                span,
            })
        }
    }

    fn case(&self, children: &mut Children) -> Result<ExprKind, Problem> {
        let mut arms = Vec::new();
        while let Some(arm) = optional(children, Rule::arm) {
            let mut sides = arm.into_inner();
            arms.push((
                *self.next_expression(&mut sides)?,
                *self.next_expression(&mut sides)?,
            ));
        }
        let other = children
            .next()
            .map(|other| self.expression(other))
            .transpose()?;
        Ok(ExprKind::Case {
            arms,
            other: other.map(Box::new),
        })
    }

    fn bracketed(&self, children: &mut Children) -> Result<ExprKind, Problem> {
        let first = self.next_expression(children)?;
        let rest = required(children);
        Ok(match rest.as_rule() {
            Rule::function_set => {
                ExprKind::FunctionSet(first, self.next_expression(&mut rest.into_inner())?)
            }
            Rule::except => {
                let updates = rest.into_inner().map(|update| self.update(update));
                ExprKind::Except(first, updates.collect::<Result<_, _>>()?)
            }
            _ => {
                let subscript = Box::new(self.expression(rest)?);
                ExprKind::Subscripted {
                    form: Subscripted::Square,
                    action: first,
                    subscript,
                }
            }
        })
    }

    fn update(&self, node: Node) -> Result<Update, Problem> {
        let mut children = node.into_inner();
        let value = *self.last_expression(&mut children)?;
        Ok(Update {
            path: children
                .map(|it| self.index(it))
                .collect::<Result<_, _>>()?,
            value,
        })
    }

    fn tuple(&self, node: Node) -> Result<ExprKind, Problem> {
        let span = self.span(&node);
        let mut children = node.into_inner();
        if children
            .clone()
            .next_back()
            .is_none_or(|last| last.as_rule() != Rule::subscript)
        {
            return Ok(ExprKind::Tuple(self.expressions(children)?));
        }
        if children.len() != 2 {
            return Err(Problem::new(SYNTAX, "`<<A>>_v` takes exactly one action")
                .at(span, "a tuple cannot have a subscript"));
        }
        let action = self.next_expression(&mut children)?;
        let subscript = self.next_expression(&mut children)?;
        Ok(ExprKind::Subscripted {
            form: Subscripted::Angle,
            action,
            subscript,
        })
    }

    fn fairness(&self, node: Node) -> Result<ExprKind, Problem> {
        let span = self.span(&node);
        let mut children = node.into_inner();
        let form = match self.first_token(&required(&mut children)).terminal {
            "WF_" => Subscripted::WeakFairness,
            _ => Subscripted::StrongFairness,
        };
        let subscript = required(&mut required(&mut children).into_inner());
        if let Some(action) = children.next() {
            let subscript = Box::new(self.expression(subscript)?);
            let action = self.next_expression(&mut action.into_inner())?;
            return Ok(ExprKind::Subscripted {
                form,
                action,
                subscript,
            });
        }
        let start = self.span(&subscript);
        let mut parts = subscript.into_inner();
        let arguments = parts
            .next_back()
            .filter(|last| last.as_rule() == Rule::arguments);
        let (Some(mut action), Some(last)) = (
            arguments
                .map(Node::into_inner)
                .filter(|arguments| arguments.len() == 1),
            parts.clone().next_back(),
        ) else {
            return Err(
                Problem::new(SYNTAX, "a fairness condition takes exactly one action")
                    .at(span, "expected a subscript, then an action in parentheses")
                    .help("write it as in `WF_vars(Next)`"),
            );
        };
        let subscript = Box::new(Expr {
            kind: self.path(parts)?,
            span: start.to(self.span(&last)),
        });
        Ok(ExprKind::Subscripted {
            form,
            action: self.next_expression(&mut action)?,
            subscript,
        })
    }

    fn path(&self, mut parts: Children) -> Result<ExprKind, Problem> {
        let (name, arguments) = self.call(&required(&mut parts), &mut parts)?;
        if parts.peek().is_none() {
            return Ok(match name.text.as_str() {
                r"/\" if arguments.len() == 2 => ExprKind::And(arguments),
                r"\/" if arguments.len() == 2 => ExprKind::Or(arguments),
                _ => ExprKind::Apply(name, arguments),
            });
        }
        let mut selectors = vec![Selector::Name(name, arguments)];
        while let Some(part) = parts.next() {
            selectors.push(match part.as_rule() {
                Rule::number => {
                    Selector::Position(self.written(&part).parse().unwrap_or(usize::MAX))
                }
                Rule::first => Selector::Position(1),
                Rule::last => Selector::Last,
                Rule::body => Selector::Body,
                Rule::at => Selector::Unapplied,
                Rule::bindings => {
                    let arguments = required(&mut part.into_inner());
                    Selector::Arguments(self.expressions(arguments.into_inner())?)
                }
                _ => {
                    let (name, arguments) = self.call(&part, &mut parts)?;
                    Selector::Name(name, arguments)
                }
            });
        }
        Ok(ExprKind::Path(selectors))
    }

    fn call(&self, name: &Node, rest: &mut Children) -> Result<(Name, Vec<Expr>), Problem> {
        let arguments = optional(rest, Rule::arguments)
            .into_iter()
            .flat_map(Node::into_inner);
        Ok((self.name(name), self.expressions(arguments)?))
    }
}
