//! Builds the top-level units and declarations from the parse tree.

use lasso_diagnostics::Problem;

use super::ast::{
    Declaration, Declarator, Expr, ExprKind, Initial, Name, Process, Role, TypeName, Unit,
};
use super::tree::{Builder, Children, Node, Rule, only_child, optional, required};

impl Builder {
    pub fn unit(&self, node: Node) -> Result<Unit, Problem> {
        let mut children = node.clone().into_inner();
        Ok(match node.as_rule() {
            Rule::declaration => Unit::Variables(self.declaration(node)?),
            Rule::mtype => Unit::Mtype {
                subtype: self.subtype(&mut children),
                names: children.map(|name| self.name(&name)).collect(),
            },
            Rule::typedef => Unit::Typedef {
                name: self.name(&required(&mut children)),
                fields: self.declarations(children)?,
            },
            Rule::ltl => Unit::Ltl {
                name: optional(&mut children, Rule::name).map(|name| self.name(&name)),
                formula: self.expression(required(&mut children))?,
            },
            _ => Unit::Process(Box::new(self.process(node)?)),
        })
    }

    fn process(&self, node: Node) -> Result<Process, Problem> {
        let keyword = self.name(&node);
        let role = match keyword.text.as_str() {
            "never" => Role::Never,
            "trace" => Role::Trace,
            "notrace" => Role::NoTrace,
            _ => Role::Process,
        };
        let one = Expr {
            kind: ExprKind::Constant(1),
            span: keyword.span,
        };
        let is_init = node.as_rule() == Rule::init;
        let closing_brace = self.last_token(&node).span;
        let children = &mut node.into_inner();
        let active = match optional(children, Rule::active) {
            Some(active) => self
                .wrapped(&mut active.into_inner(), Rule::index)?
                .or(Some(one)),
            None => is_init.then_some(one),
        };
        let name = optional(children, Rule::name).map_or(keyword, |name| self.name(&name));
        let parameters = optional(children, Rule::parameters)
            .into_iter()
            .flat_map(Node::into_inner);
        Ok(Process {
            role,
            name,
            active,
            parameters: self.declarations(parameters)?,
            priority: self.wrapped(children, Rule::priority)?,
            provided: self.wrapped(children, Rule::provided)?,
            body: self.sequence(required(children))?,
            closing_brace,
        })
    }

    /// The expression inside the next child, if that child is of this rule.
    pub fn wrapped(&self, children: &mut Children, rule: Rule) -> Result<Option<Expr>, Problem> {
        optional(children, rule)
            .map(|wrapper| self.expression(only_child(wrapper)))
            .transpose()
    }

    fn subtype(&self, children: &mut Children) -> Option<Name> {
        optional(children, Rule::subtype).map(|subtype| self.name(&only_child(subtype)))
    }

    fn type_name(&self, node: Node) -> TypeName {
        TypeName {
            name: self.name(&node),
            subtype: self.subtype(&mut node.into_inner()),
        }
    }

    fn declarations<'a>(
        &self,
        nodes: impl Iterator<Item = Node<'a>>,
    ) -> Result<Vec<Declaration>, Problem> {
        nodes.map(|node| self.declaration(node)).collect()
    }

    pub fn declaration(&self, node: Node) -> Result<Declaration, Problem> {
        let mut children = node.into_inner();
        Ok(Declaration {
            is_hidden: optional(&mut children, Rule::hidden).is_some(),
            type_name: self.type_name(required(&mut children)),
            variables: children
                .map(|child| self.declarator(child))
                .collect::<Result<_, _>>()?,
        })
    }

    fn declarator(&self, node: Node) -> Result<Declarator, Problem> {
        let text = self.text(&node);
        let children = &mut node.into_inner();
        Ok(Declarator {
            name: self.name(&required(children)),
            length: self.wrapped(children, Rule::index)?,
            width: self.wrapped(children, Rule::width)?,
            initial: children
                .next()
                .map(|initial| self.initial(initial))
                .transpose()?,
            text,
        })
    }

    fn initial(&self, node: Node) -> Result<Initial, Problem> {
        Ok(match node.as_rule() {
            Rule::channel => {
                let mut children = node.into_inner();
                let capacity = self.expression(only_child(required(&mut children)))?;
                Initial::Channel {
                    capacity,
                    fields: children.map(|it| self.type_name(it)).collect(),
                }
            }
            Rule::values => Initial::Values(self.expressions(node.into_inner())?),
            _ => Initial::Values(vec![self.expression(node)?]),
        })
    }
}
