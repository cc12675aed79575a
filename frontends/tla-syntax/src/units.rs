//! Builds modules, declarations and definitions from the parse tree.

use lasso_diagnostics::Problem;

use crate::ast::{
    Definition, DefinitionBody, Expr, ExprKind, Hypothesis, Instance, Module, Parameter, Unit,
};
use crate::error::SYNTAX;
use crate::tree::{Builder, Node, Rule, optional, required};

impl Builder<'_> {
    pub fn module(&self, node: Node) -> Result<Module, Problem> {
        let mut children = node.into_inner();
        let name = self.name(&required(&mut children));
        let extends = self.names(&mut required(&mut children).into_inner());
        Ok(Module {
            name,
            extends,
            units: self.units(children)?,
        })
    }

    pub fn units<'a>(&self, nodes: impl Iterator<Item = Node<'a>>) -> Result<Vec<Unit>, Problem> {
        let mut units = Vec::new();
        let mut local = false;
        for node in nodes {
            let rule = node.as_rule();
            if rule != Rule::local {
                units.push(self.unit(node, local)?);
            }
            local = rule == Rule::local;
        }
        Ok(units)
    }

    fn unit(&self, node: Node, local: bool) -> Result<Unit, Problem> {
        let mut children = node.clone().into_inner();
        Ok(match node.as_rule() {
            Rule::variables => Unit::Variables(self.names(&mut children)),
            Rule::constants => Unit::Constants(children.map(|it| self.parameter(it)).collect()),
            Rule::recursive => Unit::Recursive(children.map(|it| self.parameter(it)).collect()),
            Rule::definition => Unit::Definition {
                local,
                definition: self.definition(node)?,
            },
            Rule::instance => Unit::Instance {
                local,
                instance: self.instance(node)?,
            },
            Rule::module => Unit::Module(self.module(node)?),
            Rule::assumption => {
                let is_axiom = optional(&mut children, Rule::axiom).is_some();
                let name = self.names(&mut children).pop();
                Unit::Assumption {
                    name,
                    body: self.expression(required(&mut children))?,
                    is_axiom,
                }
            }
            Rule::theorem => {
                let name = self.names(&mut children).pop();
                let body = self.expression(required(&mut children))?;
                let proof = required(&mut children);
                self.check_proof(proof.clone())?;
                let hidden = self.hidden_in(proof)?;
                Unit::Theorem { name, body, hidden }
            }
            Rule::use_or_hide => Unit::Citations(self.citations(node)?),
            rule => unreachable!("{rule:?} is not a unit"),
        })
    }

    fn parameter(&self, node: Node) -> Parameter {
        let mut children = node.into_inner();
        let arity = children.len() - 1;
        optional(&mut children, Rule::placeholder);
        Parameter {
            name: self.name(&required(&mut children)),
            arity,
        }
    }

    fn definition(&self, node: Node) -> Result<Definition, Problem> {
        let mut children = node.into_inner();
        let (head, body) = (required(&mut children), required(&mut children));
        let form = head.as_rule();
        let mut parts: Vec<Node> = head.into_inner().collect();
        let symbol_position = usize::from(matches!(form, Rule::infix_head | Rule::postfix_head));
        let name = self.name(&parts.remove(symbol_position));
        if form == Rule::function_head {
            if body.as_rule() == Rule::instance {
                return Err(Problem::new(SYNTAX, "a function cannot be an instance")
                    .at(self.span(&body), "expected an expression")
                    .help(format!(
                        "give the instance parameters: `{}(x) == INSTANCE …`",
                        name.text
                    )));
            }
            let bounds = self.bounds(parts.into_iter())?;
            let body = DefinitionBody::Function(bounds, self.expression(body)?);
            return Ok(Definition {
                name,
                parameters: Vec::new(),
                body,
            });
        }
        let parameters = parts.into_iter().map(|part| match part.as_rule() {
            Rule::name => Parameter {
                name: self.name(&part),
                arity: 0,
            },
            _ => self.parameter(part),
        });
        let body = match body.as_rule() {
            Rule::instance => DefinitionBody::Instance(self.instance(body)?),
            _ => DefinitionBody::Operator(self.expression(body)?),
        };
        Ok(Definition {
            name,
            parameters: parameters.collect(),
            body,
        })
    }

    fn instance(&self, node: Node) -> Result<Instance, Problem> {
        let span = self.span(&node);
        let mut children = node.into_inner();
        let module = self.name(&required(&mut children));
        let mut substitutions = Vec::new();
        for mut sides in children.map(Node::into_inner) {
            let replaced = self.name(&required(&mut sides));
            substitutions.push((replaced, self.expression(required(&mut sides))?));
        }
        Ok(Instance {
            module,
            substitutions,
            span,
        })
    }

    pub fn assume_prove(&self, node: Node) -> Result<ExprKind, Problem> {
        let mut children = node.into_inner();
        let goal = self.last_expression(&mut children)?;
        let mut hypotheses = Vec::new();
        while let Some(child) = children.next() {
            hypotheses.push(match child.as_rule() {
                Rule::new => {
                    let mut parts = child.into_inner();
                    let parameter = self.parameter(required(&mut parts));
                    let set = parts.next().map(|set| self.expression(set)).transpose()?;
                    Hypothesis::New(parameter, set)
                }
                Rule::name => {
                    let name = self.name(&child);
                    let body = self.next_expression(&mut children)?;
                    let span = name.span.to(body.span);
                    let kind = ExprKind::Labelled {
                        name,
                        parameters: Vec::new(),
                        body,
                    };
                    Hypothesis::Fact(Expr { kind, span })
                }
                _ => Hypothesis::Fact(self.expression(child)?),
            });
        }
        Ok(ExprKind::AssumeProve { hypotheses, goal })
    }
}
