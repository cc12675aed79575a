//! What each name means at one place in a module.

use std::rc::Rc;

use lasso_diagnostics::{Problem, Span};
use lasso_tla_syntax::ast::{Module, Name, Parameter};
use rustc_hash::FxHashMap;

use super::{Resolved, name_problem};
use crate::code::{Code, DefinitionId, InstanceId, Op, Signature, VariableId};
use crate::stdlib;

/// A `position` or `depth` counts the cells outside, so it is the same from every inner scope.
#[derive(Clone)]
pub enum Binding {
    Variable(VariableId),
    Mapped {
        variable: VariableId,
        mapping: DefinitionId,
        depth: u32,
    },
    /// A bound variable: a cell, or a component of a component... of it, as (index, length).
    Bound {
        position: u32,
        path: Rc<[(u32, u32)]>,
    },
    Parameter {
        position: u32,
        arity: usize,
    },
    Named {
        position: u32,
        id: DefinitionId,
    },
    Operator {
        id: DefinitionId,
        depth: u32,
    },
    Instance(Rc<InstanceNames>),
    /// A module inside a module, with what it can see of that.
    Module(&'static Module, Rc<Scope>),
}

pub struct InstanceNames {
    pub depth: u32,
    pub parameters: Vec<Signature>,
    pub members: Names,
}

/// Who else gets a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Local,
    /// Modules that extend this one: a constant or a variable.
    Extenders,
    All,
}

#[derive(Clone)]
pub struct Entry {
    pub binding: Binding,
    pub span: Span,
    pub reach: Reach,
    /// The community modules gain operators over time, so a user's own name displaces theirs.
    pub gives_way: bool,
}

pub type Names = im::OrdMap<&'static str, Entry>;

/// What the enclosing instances put for their modules' constants and variables.
pub struct Substitutions {
    /// By the place of the declaration.
    pub bindings: FxHashMap<Span, Binding>,
    pub depth: u32,
    pub instance: InstanceId,
    /// How often the root module has been lowered anew on the way here.
    pub relowerings: usize,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub names: Names,
    pub depth: u32,
    pub instance: InstanceId,
    pub module: &'static str,
    /// `None` in the root module, and in one without constants or variables.
    pub substitutions: Option<Rc<Substitutions>>,
}

impl Scope {
    pub fn deeper(&self, cells: usize) -> Scope {
        Scope {
            depth: self.depth + cells as u32,
            ..self.clone()
        }
    }

    pub fn index_of(&self, position: u32) -> u32 {
        self.depth - 1 - position
    }

    pub fn call(&self, callee: DefinitionId, depth: u32, args: Vec<Code>, span: Span) -> Code {
        let outer = (depth > 0).then(|| self.depth - depth);
        Code::new(Op::Call { callee, outer }, args, span)
    }

    pub fn define(&mut self, name: &'static Name, binding: Binding, reach: Reach) -> Resolved<()> {
        let entry = Entry {
            binding,
            span: name.span,
            reach,
            gives_way: false,
        };
        match self.names.insert(&name.text, entry) {
            Some(earlier) if !earlier.gives_way => Err(redefinition(name, earlier.span).into()),
            _ => Ok(()),
        }
    }

    pub fn with_parameters(&self, parameters: &'static [Parameter]) -> Resolved<Scope> {
        let mut inner = self.clone();
        for parameter in parameters {
            inner.push_parameter(&parameter.name, parameter.arity)?;
        }
        Ok(inner)
    }

    pub fn push_parameter(&mut self, name: &'static Name, arity: usize) -> Resolved<()> {
        self.depth += 1;
        self.define(
            name,
            Binding::Parameter {
                position: self.depth - 1,
                arity,
            },
            Reach::Local,
        )
    }

    pub fn lookup(&self, name: &Name) -> Resolved<&Binding> {
        let entry = self.names.get(name.text.as_str());
        entry
            .map(|entry| &entry.binding)
            .ok_or_else(|| self.unknown(name).into())
    }

    fn unknown(&self, name: &Name) -> Problem {
        let text = &name.text;
        if text == "@" {
            return name_problem(
                "`@` is used outside an `EXCEPT`",
                name.span,
                "no old value here",
            )
            .help("`@` stands for the old entry in `[f EXCEPT ![x] = @ + 1]`");
        }
        let shown = text
            .strip_suffix('.')
            .filter(|rest| *rest == "-")
            .unwrap_or(text);
        let problem = name_problem(
            format!("`{shown}` is not defined"),
            name.span,
            "unknown name",
        );
        match stdlib::module_defining(text) {
            Some(module) => problem.help(format!("add `{module}` to this module's `EXTENDS`")),
            None if text == "self" => {
                problem.help("in PlusCal, only a set of processes has it: write `P \\in {e}`")
            }
            None => problem
                .help("a name must be declared or defined above the place where it is used")
                .suggest(text, self.names.keys().copied()),
        }
    }
}

pub fn redefinition(name: &Name, earlier: Span) -> Problem {
    name_problem(
        format!("`{}` is already defined", name.text),
        name.span,
        "defined again here",
    )
    .at(earlier, "first defined here")
    .help("TLA+ lets no name hide another: rename one of them")
}

pub fn signatures(parameters: &[Parameter]) -> Vec<Signature> {
    parameters
        .iter()
        .map(|parameter| (parameter.name.text.clone(), parameter.arity))
        .collect()
}

/// The parameters of an operator that is declared as `F(_, _)`.
pub fn placeholders(arity: usize) -> Vec<Signature> {
    vec![("_".to_owned(), 0); arity]
}
