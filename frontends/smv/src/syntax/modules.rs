//! Builds modules, and the prefix of a formula.

use lasso_diagnostics::Problem;

use super::ast::{
    Assignment, HyperFormula, Item, Logic, Module, Name, Section, Specification, Storage, Type,
};
use super::expression::Builder;
use super::grammar::{Children, Node, Rule};
use crate::error::Lowered;

impl Builder {
    pub fn hyper_formula(&self, mut nodes: Vec<Node<'_>>) -> Lowered<HyperFormula> {
        let body = self.expression(nodes.pop().expect("the grammar requires a body"))?;
        let binder = |node: Node<'_>| {
            let mut children = Children::of(node);
            let is_universal = children.required().as_str().eq_ignore_ascii_case("forall");
            (self.name(&children.required()), is_universal)
        };
        let prefix = nodes.into_iter().map(binder).collect();
        Ok(HyperFormula { prefix, body })
    }

    pub fn module(&self, node: Node<'_>) -> Lowered<Module> {
        let mut children = Children::of(node);
        children.required();
        let mut module = Module {
            name: self.name(&children.required()),
            parameters: self.names(Children::of(children.required())),
            items: Vec::new(),
        };
        for section in children {
            module.items.extend(self.section(section)?);
        }
        Ok(module)
    }

    fn names(&self, nodes: Children<'_>) -> Vec<Name> {
        nodes.map(|it| self.name(&it)).collect()
    }

    fn section(&self, node: Node<'_>) -> Lowered<Vec<Item>> {
        let (rule, mut children) = (node.as_rule(), Children::of(node));
        let keyword = self.name(&children.required());
        let item = match rule {
            Rule::variables => return children.map(|it| self.variable(&keyword, it)).collect(),
            Rule::defines => return children.map(|it| self.define(it)).collect(),
            Rule::assignments => return children.map(|it| self.assignment(it)).collect(),
            Rule::constants => Item::Constants(self.names(children)),
            Rule::isa => Item::Isa(self.name(&children.required())),
            Rule::constraint => {
                let section = match keyword.text.as_str() {
                    "INIT" => Section::Init,
                    "INVAR" => Section::Invar,
                    "TRANS" => Section::Trans,
                    _ => Section::Justice,
                };
                Item::Constraint(section, self.expression(children.required())?)
            }
            Rule::compassion => {
                let premise = self.expression(children.required())?;
                Item::Compassion(premise, self.expression(children.required())?)
            }
            Rule::specification | Rule::compute => self.specification(keyword, children)?,
            _ => {
                let what = format!("`{}`", keyword.text);
                return Err(Problem::unsupported(what, keyword.span).into());
            }
        };
        Ok(vec![item])
    }

    fn variable(&self, keyword: &Name, node: Node<'_>) -> Lowered<Item> {
        let storage = match keyword.text.as_str() {
            "IVAR" => Storage::Input,
            "FROZENVAR" => Storage::Frozen,
            _ => Storage::State,
        };
        let mut children = Children::of(node);
        let place = self.expression(children.required())?;
        Ok(Item::Variable(
            storage,
            place,
            self.declared_type(children.required())?,
        ))
    }

    fn declared_type(&self, node: Node<'_>) -> Lowered<Type> {
        let mut children = Children::of(node.clone());
        let rule = node.as_rule();
        if matches!(rule, Rule::array_type | Rule::process) {
            children.required();
        }
        Ok(match rule {
            Rule::boolean_type => Type::Boolean,
            Rule::expression => Type::Values(self.expression(node)?),
            Rule::array_type => {
                let indices = self.expression(children.required())?;
                Type::Array(indices, Box::new(self.declared_type(children.required())?))
            }
            Rule::process => self.instance(Children::of(children.required()), true)?,
            Rule::instance => self.instance(children, false)?,
            _ => {
                let what = format!("the type `{}`", node.as_str().trim_end());
                return Err(Problem::unsupported(what, self.span(&node)).into());
            }
        })
    }

    fn instance(&self, mut children: Children<'_>, is_process: bool) -> Lowered<Type> {
        Ok(Type::Instance {
            module: self.name(&children.required()),
            arguments: self.expressions(children.flat_map(Children::of))?,
            is_process,
        })
    }

    fn define(&self, node: Node<'_>) -> Lowered<Item> {
        let mut children = Children::of(node);
        let place = self.expression(children.required())?;
        Ok(Item::Define(place, self.expression(children.required())?))
    }

    fn assignment(&self, node: Node<'_>) -> Lowered<Item> {
        let (span, mut children) = (self.span(&node), Children::of(node));
        let section = match children.optional(Rule::moment).map(|it| it.as_str()) {
            Some("init") => Section::Init,
            Some(_) => Section::Trans,
            None => Section::Invar,
        };
        Ok(Item::Assignment(Assignment {
            section,
            target: self.expression(children.required())?,
            value: self.expression(children.required())?,
            span,
        }))
    }

    fn specification(&self, keyword: Name, mut children: Children<'_>) -> Lowered<Item> {
        let title = children.optional(Rule::title).map(Children::of);
        let extreme = children.optional(Rule::extreme);
        let logic = match (keyword.text.as_str(), &extreme) {
            (_, Some(extreme)) => Logic::Delay {
                is_longest: extreme.as_str() == "MAX",
            },
            ("INVARSPEC", _) => Logic::Invariant,
            ("LTLSPEC", _) => Logic::Ltl,
            _ => Logic::Ctl,
        };
        let formulas = self.expressions(children)?;
        Ok(Item::Specification(Specification {
            name: title.and_then(Iterator::last).map(|it| self.name(&it)),
            span: formulas[0].span.to(formulas[formulas.len() - 1].span),
            keyword,
            logic,
            formulas,
        }))
    }
}
