//! `EXTENDS` and `INSTANCE`: gives a module's constants and variables their meaning.

use std::rc::Rc;

use lasso_diagnostics::Problem;
use lasso_tla_syntax::ast::{Expr, ExprKind, Instance, Module, Name, Unit};
use rustc_hash::FxHashMap;

use super::loader::Found;
use super::scope::{
    Binding, Entry, Names, Reach, Scope, Substitutions, placeholders, redefinition,
};
use super::{Resolved, Resolver, failure, name_problem};
use crate::code::{Code, InstanceId, Level, Role, Variable, VariableId};
use crate::stdlib;

const MAX_MODULE_DEPTH: usize = 200;

/// One lowering of a module and of all that it extends.
pub struct Instantiation {
    pub parameters: FxHashMap<&'static str, Binding>,
    /// TLC checks the assumptions of the root and of what it extends, but not of instances.
    pub is_root: bool,
    base: Scope,
    extended: FxHashMap<&'static str, Names>,
}

#[derive(Clone, Copy)]
struct Declaration {
    name: &'static Name,
    module: &'static str,
    arity: usize,
    is_variable: bool,
}

impl Resolver<'_> {
    pub(super) fn root(&mut self, extras: &[&'static Module]) -> Resolved<Names> {
        let module = self.root;
        let base = Scope {
            module: &module.name.text,
            ..Scope::default()
        };
        let mut parameters = FxHashMap::default();
        for declaration in self.declarations(module, &base)? {
            let Declaration { name, arity, .. } = declaration;
            let binding = if declaration.is_variable {
                Binding::Variable(self.add_variable(declaration, InstanceId::ROOT))
            } else {
                let id = self.declare(name, placeholders(arity), Role::Constant, &base)?;
                let problem = name_problem("this constant has no value", name.span, "declared");
                self.set_body(id, failure(problem, name.span));
                Binding::Operator { id, depth: 0 }
            };
            parameters.insert(name.text.as_str(), binding.clone());
            self.root_parameters.push((name, binding));
        }
        self.program.root_variables = self.program.variables.len();
        let extended = FxHashMap::default();
        let mut root = Instantiation {
            parameters,
            is_root: true,
            base,
            extended,
        };
        let mut scope = Scope {
            names: self.module(Found::own(module), &mut root)?,
            ..root.base.clone()
        };
        for extra in extras {
            self.module_units(&extra.units, &mut scope, &root)?;
        }
        Ok(scope.names)
    }

    /// The root module's names, as they would be inside an instance with these substitutions.
    pub(super) fn root_under(&mut self, substitutions: &Substitutions) -> Resolved<Names> {
        let parameter = |(name, own): &(&'static Name, Binding)| {
            let binding = substitutions.bindings.get(&name.span).unwrap_or(own);
            (name.text.as_str(), binding.clone())
        };
        let base = Scope {
            depth: substitutions.depth,
            instance: substitutions.instance,
            substitutions: Some(Rc::new(Substitutions {
                bindings: substitutions.bindings.clone(),
                relowerings: substitutions.relowerings + 1,
                ..*substitutions
            })),
            ..Scope::default()
        };
        let mut instantiation = Instantiation {
            parameters: self.root_parameters.iter().map(parameter).collect(),
            is_root: false,
            base,
            extended: FxHashMap::default(),
        };
        self.module(Found::own(self.root), &mut instantiation)
    }

    fn add_variable(&mut self, declaration: Declaration, instance: InstanceId) -> VariableId {
        let variable = Variable {
            name: declaration.name.text.clone(),
            span: declaration.name.span,
            module: declaration.module,
            instance,
        };
        self.program.variables.push(variable);
        VariableId(self.program.variables.len() as u32 - 1)
    }

    /// The module, and the names it starts with if it is inside another.
    fn find_module(&mut self, name: &Name, scope: &Scope) -> Resolved<(Found, Option<Rc<Scope>>)> {
        let (found, outer) = match scope.names.get(module_key(name).as_str()) {
            Some(Entry {
                binding: Binding::Module(module, outer),
                ..
            }) => (Found::own(module), Some(outer.clone())),
            _ => (self.loader.find(name)?, None),
        };
        let problem = |message| Problem::new("lasso::tla::module", message).at(name.span, "here");
        if self
            .open_modules
            .iter()
            .any(|&open| std::ptr::eq(open, found.module))
        {
            let problem = problem(format!("module `{}` depends on itself", name.text));
            return Err(problem
                .help("move what both modules need into a third")
                .into());
        }
        if self.open_modules.len() == MAX_MODULE_DEPTH {
            return Err(problem(format!("modules nest over {MAX_MODULE_DEPTH} deep")).into());
        }
        Ok((found, outer))
    }

    /// The constants and variables of a module and of all that it extends.
    fn declarations(&mut self, module: &'static Module, at: &Scope) -> Resolved<Vec<Declaration>> {
        let mut declarations = Vec::new();
        self.collect_declarations(module, at, &mut Vec::new(), &mut declarations)?;
        Ok(declarations)
    }

    fn collect_declarations(
        &mut self,
        module: &'static Module,
        at: &Scope,
        visited: &mut Vec<&'static str>,
        declarations: &mut Vec<Declaration>,
    ) -> Resolved<()> {
        let scope = Scope {
            module: &module.name.text,
            ..at.clone()
        };
        self.while_open(module, |resolver| {
            for name in &module.extends {
                let (found, _) = resolver.find_module(name, &scope)?;
                if !visited.contains(&name.text.as_str()) {
                    visited.push(&name.text);
                    resolver.collect_declarations(found.module, at, visited, declarations)?;
                }
            }
            Ok(())
        })?;
        for unit in &module.units {
            match unit {
                Unit::Variables(names) => {
                    declarations.extend(names.iter().map(|name| Declaration {
                        name,
                        module: scope.module,
                        arity: 0,
                        is_variable: true,
                    }))
                }
                Unit::Constants(constants) => {
                    declarations.extend(constants.iter().map(|constant| Declaration {
                        name: &constant.name,
                        module: scope.module,
                        arity: constant.arity,
                        is_variable: false,
                    }))
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn while_open<T>(
        &mut self,
        module: &'static Module,
        work: impl FnOnce(&mut Self) -> Resolved<T>,
    ) -> Resolved<T> {
        self.open_modules.push(module);
        let result = work(self);
        self.open_modules.pop();
        result
    }

    /// Lowers a module, and returns all that it can name at its end.
    fn module(&mut self, found: Found, instantiation: &mut Instantiation) -> Resolved<Names> {
        let module = found.module;
        let mut scope = Scope {
            module: &module.name.text,
            ..instantiation.base.clone()
        };
        self.while_open(module, |resolver| {
            for name in &module.extends {
                let names = resolver.extension(name, &scope, instantiation)?;
                let exported = names
                    .into_iter()
                    .filter(|(_, entry)| entry.reach != Reach::Local);
                resolver.import(exported, name, &mut scope)?;
            }
            if let Some(library) = found.library {
                resolver.define_natives(library, module, &mut scope)?;
            }
            resolver.module_units(&module.units, &mut scope, instantiation)
        })?;
        if found.library.is_some_and(|library| !library.is_standard) {
            let soften = |(name, entry): (&'static str, Entry)| {
                (
                    name,
                    Entry {
                        gives_way: true,
                        ..entry
                    },
                )
            };
            scope.names = scope.names.into_iter().map(soften).collect();
        }
        self.module_names
            .insert(&module.name.text, scope.names.clone());
        Ok(scope.names)
    }

    fn extension(
        &mut self,
        name: &'static Name,
        scope: &Scope,
        instantiation: &mut Instantiation,
    ) -> Resolved<Names> {
        if let Some(names) = instantiation.extended.get(name.text.as_str()) {
            return Ok(names.clone());
        }
        let (found, outer) = self.find_module(name, scope)?;
        let names = if outer.is_none() && self.declarations(found.module, scope)?.is_empty() {
            self.parameterless_module(found, instantiation.is_root)?
        } else {
            self.module(found, instantiation)?
        };
        instantiation.extended.insert(&name.text, names.clone());
        Ok(names)
    }

    /// A translation made in memory has `PrintT`, `Assert` and the operators for its stack, even if
    /// the module does not extend their standard modules.
    pub(super) fn with_implied_operator(
        &mut self,
        name: &Name,
        scope: &Scope,
    ) -> Resolved<Option<Scope>> {
        let (text, sources) = (name.text.as_str(), &self.loader.sources);
        if scope.names.contains_key(text) || !sources.is_translators_word(name.span) {
            return Ok(None);
        }
        let Some(library) = stdlib::module_defining(text).and_then(stdlib::library) else {
            return Ok(None);
        };
        let found = self.loader.load_built_in(library)?;
        let names = self.parameterless_module(found, false)?;
        Ok(names.get_key_value(text).map(|(key, entry)| Scope {
            names: scope.names.update(key, entry.clone()),
            ..scope.clone()
        }))
    }

    pub(super) fn parameterless_module(&mut self, found: Found, is_root: bool) -> Resolved<Names> {
        let key = (found.module.name.text.as_str(), found.library.is_some());
        let known = self.parameterless.get(&key).cloned();
        // One that was first met as an instance has yet to register its assumptions.
        if let Some((names, _)) = known.filter(|(_, was_root)| *was_root || !is_root || key.1) {
            return Ok(names);
        }
        let (parameters, extended) = Default::default();
        let mut own = Instantiation {
            parameters,
            is_root,
            base: Scope::default(),
            extended,
        };
        let names = self.module(found, &mut own)?;
        self.parameterless.insert(key, (names.clone(), is_root));
        Ok(names)
    }

    /// As in SANY, of two imported definitions with the same name and arity the first one stays.
    pub(super) fn import(
        &self,
        entries: impl Iterator<Item = (&'static str, Entry)>,
        through: &Name,
        scope: &mut Scope,
    ) -> Resolved<()> {
        for (text, entry) in entries {
            let Some(earlier) = scope.names.get_mut(text) else {
                scope.names.insert(text, entry);
                continue;
            };
            let is_declared = [entry.reach, earlier.reach].contains(&Reach::Extenders);
            if earlier.span == entry.span {
                earlier.gives_way &= entry.gives_way;
                if earlier.reach == Reach::Local {
                    earlier.reach = entry.reach;
                }
            } else if earlier.gives_way && !entry.gives_way {
                *earlier = entry;
            } else if !entry.gives_way
                && (is_declared || self.arities(&entry.binding) != self.arities(&earlier.binding))
            {
                let name = Name {
                    text: text.to_owned(),
                    span: entry.span,
                };
                let problem = redefinition(&name, earlier.span);
                return Err(problem.at(through.span, "brought in by this module").into());
            }
        }
        Ok(())
    }

    /// The definitions that an instance makes available. It `is_apart` if named or `LOCAL`.
    pub(super) fn instantiate(
        &mut self,
        instance: &'static Instance,
        is_apart: bool,
        at: &Scope,
    ) -> Resolved<Names> {
        let (found, outer) = self.find_module(&instance.module, at)?;
        let hide = |(name, entry): (&'static str, Entry)| {
            (
                name,
                Entry {
                    reach: Reach::Local,
                    ..entry
                },
            )
        };
        let names = outer
            .iter()
            .flat_map(|outer| outer.names.clone())
            .map(hide)
            .collect();
        let mut base = Scope {
            names,
            ..at.clone()
        };
        let declarations = self.declarations(found.module, &base)?;
        check_substitutions(instance, &declarations)?;
        let name = found.module.name.text.as_str();
        if !declarations.is_empty() && !self.program.instantiated.contains(&name) {
            self.program.instantiated.push(name);
        }
        let names = if declarations.is_empty() && outer.is_none() {
            self.parameterless_module(found, false)?
        } else {
            let parameters = self.substitute(instance, &declarations, at, &mut base.instance)?;
            base.substitutions = Some(Rc::new(substitutions(&declarations, &parameters, &base)));
            let extended = FxHashMap::default();
            self.module(
                found,
                &mut Instantiation {
                    parameters,
                    is_root: false,
                    base,
                    extended,
                },
            )?
        };
        let members = names
            .into_iter()
            .filter(|(_, entry)| entry.reach == Reach::All);
        self.separate(members.collect(), instance.span, is_apart, at)
    }

    fn substitute(
        &mut self,
        instance: &'static Instance,
        declarations: &[Declaration],
        at: &Scope,
        instance_id: &mut InstanceId,
    ) -> Resolved<FxHashMap<&'static str, Binding>> {
        let renaming = renaming(instance, declarations, at);
        if renaming.is_none() {
            *instance_id = InstanceId(self.program.instance_parents.len() as u32);
            self.program.instance_parents.push(at.instance);
        }
        let has_variables = declarations
            .iter()
            .any(|declaration| declaration.is_variable);
        let mut parameters = renaming.unwrap_or_default();
        for &declaration in declarations {
            let Declaration {
                name,
                arity,
                is_variable,
                ..
            } = declaration;
            if parameters.contains_key(name.text.as_str()) {
                continue;
            }
            let highest = match (is_variable, has_variables) {
                (true, _) => Level::State,
                (false, true) => Level::Constant,
                (false, false) => Level::Temporal,
            };
            let id = self.declare(name, placeholders(arity), Role::Substitution(highest), at)?;
            let body = self.substitution(instance, name, arity, at)?;
            self.set_body(id, body);
            let binding = if is_variable {
                let variable = self.add_variable(declaration, *instance_id);
                Binding::Mapped {
                    variable,
                    mapping: id,
                    depth: at.depth,
                }
            } else {
                Binding::Operator {
                    id,
                    depth: at.depth,
                }
            };
            parameters.insert(&name.text, binding);
        }
        Ok(parameters)
    }

    fn substitution(
        &mut self,
        instance: &'static Instance,
        name: &Name,
        arity: usize,
        at: &Scope,
    ) -> Resolved<Code> {
        if let Some(expression) = substituted(instance, name) {
            return self.operator_body(expression, arity, at);
        }
        let text = &name.text;
        if !at.names.contains_key(text.as_str()) {
            let message = format!("nothing is substituted for `{text}`");
            let problem = name_problem(message, instance.span, "in this instance")
                .at(name.span, "declared here")
                .help(format!(
                    "add `WITH {text} <- ...`, or define `{text}` above the instance"
                ));
            return Err(problem.into());
        }
        let same_name = Name {
            text: text.clone(),
            span: instance.span,
        };
        let parameters = Code::parameters(arity, instance.span);
        self.apply(
            &same_name,
            &[],
            parameters,
            instance.span,
            &at.deeper(arity),
        )
    }
}

/// Modules have names of their own, apart from those of definitions.
pub fn module_key(name: &Name) -> String {
    format!("MODULE {}", name.text)
}

/// Those of an instance, on top of those of the instances around it.
fn substitutions(
    declarations: &[Declaration],
    parameters: &FxHashMap<&'static str, Binding>,
    base: &Scope,
) -> Substitutions {
    let outer = base.substitutions.as_deref();
    let mut bindings = outer
        .map(|outer| outer.bindings.clone())
        .unwrap_or_default();
    for Declaration { name, .. } in declarations {
        bindings.insert(name.span, parameters[name.text.as_str()].clone());
    }
    Substitutions {
        bindings,
        depth: base.depth,
        instance: base.instance,
        relowerings: outer.map_or(0, |outer| outer.relowerings),
    }
}

fn substituted(instance: &'static Instance, parameter: &Name) -> Option<&'static Expr> {
    let mut substitutions = instance.substitutions.iter();
    substitutions
        .find(|(name, _)| name.text == parameter.text)
        .map(|(_, expression)| expression)
}

/// The variables' bindings, if each stands for a variable of its own. `ENABLED` then means the
/// same before and after the substitution.
fn renaming(
    instance: &'static Instance,
    declarations: &[Declaration],
    at: &Scope,
) -> Option<FxHashMap<&'static str, Binding>> {
    let mut targets = Vec::new();
    let mut bindings = FxHashMap::default();
    for declaration in declarations
        .iter()
        .filter(|declaration| declaration.is_variable)
    {
        let target = match substituted(instance, declaration.name).map(|value| &value.kind) {
            None => declaration.name,
            Some(ExprKind::Apply(name, args)) if args.is_empty() => name,
            Some(_) => return None,
        };
        let binding = at.lookup(target).ok()?;
        let (Binding::Variable(variable) | Binding::Mapped { variable, .. }) = binding else {
            return None;
        };
        if targets.contains(variable) {
            return None;
        }
        targets.push(*variable);
        bindings.insert(declaration.name.text.as_str(), binding.clone());
    }
    Some(bindings)
}

fn check_substitutions(instance: &Instance, declarations: &[Declaration]) -> Resolved<()> {
    let known = || {
        declarations
            .iter()
            .map(|declaration| declaration.name.text.as_str())
    };
    for (index, (name, _)) in instance.substitutions.iter().enumerate() {
        let text = &name.text;
        if !known().any(|known| known == text) {
            let message = format!("module `{}` declares no `{text}`", instance.module.text);
            let problem = name_problem(message, name.span, "not a constant or a variable there");
            return Err(problem
                .help("remove this substitution")
                .suggest(text, known())
                .into());
        }
        if instance.substitutions[..index]
            .iter()
            .any(|(earlier, _)| earlier.text == *text)
        {
            let problem =
                name_problem(format!("`{text}` is substituted twice"), name.span, "again");
            return Err(problem.help("remove one of the two").into());
        }
    }
    Ok(())
}
