//! Lowers the declarations and definitions of a module or a `LET`.

use std::rc::Rc;

use lasso_tla_syntax::ast::{Definition, DefinitionBody, Expr, Module, Name, Parameter, Unit};

use super::instance::{Instantiation, module_key};
use super::scope::{Binding, Entry, InstanceNames, Reach, Scope, placeholders, signatures};
use super::{Resolved, Resolver, failure, name_problem};
use crate::code::{Code, DefinitionId, Role, Signature};
use crate::stdlib::{self, Library};

/// The operators that `RECURSIVE` has announced and that are still to be defined.
type Announced = Vec<(&'static Parameter, DefinitionId)>;

impl Resolver<'_> {
    pub(super) fn module_units(
        &mut self,
        units: &'static [Unit],
        scope: &mut Scope,
        instantiation: &Instantiation,
    ) -> Resolved<()> {
        let mut announced = Announced::new();
        let overrides = self.overrides_in_copy()?;
        let reach_of = |local: bool| if local { Reach::Local } else { Reach::All };
        let declare = |name: &'static Name, scope: &mut Scope| {
            let binding = instantiation.parameters[name.text.as_str()].clone();
            scope.define(name, binding, Reach::Extenders)
        };
        for unit in units {
            match unit {
                Unit::Variables(names) => names.iter().try_for_each(|name| declare(name, scope))?,
                Unit::Constants(constants) => {
                    constants
                        .iter()
                        .try_for_each(|constant| declare(&constant.name, scope))?;
                }
                Unit::Recursive(operators) => {
                    self.announce(operators, units, Role::Global, scope, &mut announced)?;
                }
                Unit::Definition { local, definition } => {
                    let reach = reach_of(*local);
                    let id = self.define(definition, Role::Global, reach, scope, &mut announced)?;
                    if let Some(id) = id {
                        self.apply_override(id, &overrides);
                    }
                }
                Unit::Instance { local, instance } => {
                    let members = self.instantiate(instance, *local, scope)?.into_iter();
                    let reach = reach_of(*local);
                    let entries = members.map(|(name, entry)| (name, Entry { reach, ..entry }));
                    self.import(entries, &instance.module, scope)?;
                }
                Unit::Assumption {
                    name,
                    body,
                    is_axiom,
                } => {
                    let role = if *is_axiom {
                        Role::Theorem
                    } else {
                        Role::Assumption
                    };
                    let id = self.statement(name.as_ref(), body, role, scope)?;
                    if instantiation.is_root && !is_axiom {
                        self.assumptions.push(id);
                    }
                }
                Unit::Theorem { name, body, hidden } => {
                    if name.is_some() {
                        self.statement(name.as_ref(), body, Role::Theorem, scope)?;
                    }
                    self.check_hidden(hidden, scope)?;
                }
                Unit::Citations(citations) => self.check_citations(citations, scope)?,
                Unit::Module(module) => {
                    let binding = Binding::Module(module, Rc::new(scope.clone()));
                    let span = module.name.span;
                    let entry = Entry {
                        binding,
                        span,
                        reach: Reach::All,
                        gives_way: false,
                    };
                    scope.names.insert(module_key(&module.name).leak(), entry);
                }
            }
        }
        all_defined(&announced)
    }

    /// With `use_cells`, a definition without parameters gets a cell that remembers its value.
    /// Returns those definitions, outermost first.
    pub(super) fn let_units(
        &mut self,
        units: &'static [Unit],
        scope: &mut Scope,
        use_cells: bool,
    ) -> Resolved<Vec<DefinitionId>> {
        let mut announced = Announced::new();
        let mut cells = Vec::new();
        for unit in units {
            match unit {
                Unit::Recursive(operators) => {
                    self.announce(operators, units, Role::Inner, scope, &mut announced)?;
                }
                Unit::Definition { definition, .. } => {
                    // An announced operator is called at the depth of its announcement, so no
                    // cell may come between that and its definition.
                    let wants_cell = announced.is_empty() && definition.parameters.is_empty();
                    let id =
                        self.define(definition, Role::Inner, Reach::Local, scope, &mut announced)?;
                    if let Some(id) = id.filter(|_| use_cells && wants_cell) {
                        let binding = Binding::Named {
                            position: scope.depth,
                            id,
                        };
                        scope.names[definition.name.text.as_str()].binding = binding;
                        scope.depth += 1;
                        cells.push(id);
                    }
                }
                _ => unreachable!("the grammar allows no other unit in a LET"),
            }
        }
        all_defined(&announced)?;
        Ok(cells)
    }

    fn announce(
        &mut self,
        operators: &'static [Parameter],
        units: &'static [Unit],
        role: Role,
        scope: &mut Scope,
        announced: &mut Announced,
    ) -> Resolved<()> {
        for operator in operators {
            let parameters = announced_parameters(operator, units);
            let id = self.declare(&operator.name, parameters, role, scope)?;
            scope.define(
                &operator.name,
                Binding::Operator {
                    id,
                    depth: scope.depth,
                },
                Reach::All,
            )?;
            announced.push((operator, id));
        }
        Ok(())
    }

    /// Returns `None` for an instance.
    fn define(
        &mut self,
        definition: &'static Definition,
        role: Role,
        reach: Reach,
        scope: &mut Scope,
        announced: &mut Announced,
    ) -> Resolved<Option<DefinitionId>> {
        let Definition {
            name,
            parameters,
            body,
        } = definition;
        let mut inner = scope.with_parameters(parameters)?;
        let parameters = signatures(parameters);
        let code = match body {
            DefinitionBody::Operator(body) => self.expression(body, &inner)?,
            DefinitionBody::Function(bounds, body) => {
                if announced
                    .iter()
                    .any(|(operator, _)| operator.name.text == name.text)
                {
                    inner.names.remove(name.text.as_str());
                }
                self.defined_function(name, bounds, body, &inner)?
            }
            DefinitionBody::Instance(instance) => {
                let members = self.instantiate(instance, true, &inner)?;
                let names = InstanceNames {
                    depth: scope.depth,
                    parameters,
                    members,
                };
                scope.define(name, Binding::Instance(Rc::new(names)), reach)?;
                return Ok(None);
            }
        };
        let id = match announced
            .iter()
            .position(|(operator, _)| operator.name.text == name.text)
        {
            Some(index) => {
                let (operator, id) = announced.remove(index);
                check_announcement(operator, definition)?;
                self.program.definitions[id.0 as usize].parameters = parameters;
                scope.names[name.text.as_str()].reach = reach;
                id
            }
            None => {
                let id = self.declare(name, parameters, role, scope)?;
                scope.define(
                    name,
                    Binding::Operator {
                        id,
                        depth: scope.depth,
                    },
                    reach,
                )?;
                id
            }
        };
        if let DefinitionBody::Operator(body) = body {
            self.origins.insert(id, (body, inner));
        }
        self.set_body(id, code);
        Ok(Some(id))
    }

    /// An assumption or a theorem. What is wrong with a theorem matters only if it is evaluated.
    fn statement(
        &mut self,
        name: Option<&'static Name>,
        body: &'static Expr,
        role: Role,
        scope: &mut Scope,
    ) -> Resolved<DefinitionId> {
        let unnamed = Name {
            text: "ASSUME".to_owned(),
            span: body.span,
        };
        let id = self.declare(name.unwrap_or(&unnamed), Vec::new(), role, scope)?;
        let code = match self.expression(body, scope) {
            Err(problem) if role == Role::Theorem => failure(*problem, body.span),
            result => result?,
        };
        self.set_body(id, code);
        self.origins.insert(id, (body, scope.clone()));
        if let Some(name) = name {
            scope.define(
                name,
                Binding::Operator {
                    id,
                    depth: scope.depth,
                },
                Reach::All,
            )?;
        }
        Ok(id)
    }

    pub(super) fn define_natives(
        &mut self,
        library: &'static Library,
        module: &Module,
        scope: &mut Scope,
    ) -> Resolved<()> {
        let span = module.name.span;
        for native in library.natives {
            let name = Name {
                text: native.name.to_owned(),
                span,
            };
            let parameters = native
                .arities
                .iter()
                .map(|&arity| ("_".to_owned(), arity))
                .collect();
            let id = self.declare(&name, parameters, Role::Global, scope)?;
            let args = Code::parameters(native.arities.len(), span);
            self.set_body(id, Code::new(stdlib::op_of(native), args, span));
            let binding = Binding::Operator { id, depth: 0 };
            let entry = Entry {
                binding,
                span,
                reach: Reach::All,
                gives_way: false,
            };
            scope.names.insert(native.name, entry);
        }
        Ok(())
    }
}

/// Only the definition tells which parameters are operators.
fn announced_parameters(operator: &Parameter, units: &[Unit]) -> Vec<Signature> {
    let defined = units.iter().find_map(|unit| match unit {
        Unit::Definition { definition, .. } if definition.name.text == operator.name.text => {
            Some(signatures(&definition.parameters))
        }
        _ => None,
    });
    defined
        .filter(|parameters| parameters.len() == operator.arity)
        .unwrap_or_else(|| placeholders(operator.arity))
}

fn check_announcement(operator: &Parameter, definition: &Definition) -> Resolved<()> {
    if definition.parameters.len() == operator.arity {
        return Ok(());
    }
    let message = format!(
        "`{}` does not fit its `RECURSIVE` declaration",
        operator.name.text
    );
    let problem = name_problem(message, definition.name.span, "defined here")
        .at(operator.name.span, "declared here")
        .help("the declaration needs one `_` for each parameter");
    Err(problem.into())
}

fn all_defined(announced: &Announced) -> Resolved<()> {
    let Some((operator, _)) = announced.first() else {
        return Ok(());
    };
    let message = format!(
        "`{}` is declared `RECURSIVE` but never defined",
        operator.name.text
    );
    let problem = name_problem(message, operator.name.span, "declared here");
    Err(problem
        .help("define it below, in the same module or `LET`")
        .into())
}
