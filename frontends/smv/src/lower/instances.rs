//! Instantiates the modules, and declares everything under its full name.

use std::ops::Range;

use lasso_diagnostics::{Datum, Problem, Span};
use rustc_hash::FxHashMap;

use super::{Entity, Instance, Lowerer, NAME, Scope, TYPE};
use crate::error::{Lowered, problem};
use crate::model::Domain;
use crate::syntax::ast::{Expr, Item, Kind, Module, Name, Storage, Type};

/// Of declarations, constraints and specifications, in all instances.
const MAX_ITEMS: usize = 1_000_000;
const MAX_BITS: usize = 20_000;
const MAX_MODULE_DEPTH: usize = 1_000;

pub struct Declared<'a> {
    modules: FxHashMap<&'a str, &'a Module>,
    /// The modules that are being instantiated or included.
    open: Vec<&'a str>,
    processes: Vec<Datum>,
    /// Each with its instance.
    pub items: Vec<(usize, &'a Item)>,
    pub variables: Range<usize>,
    pub scheduler: Option<usize>,
}

/// A full name without that of its model.
pub fn shown(place: &str) -> &str {
    place.split_once('.').map_or("main", |(_, name)| name)
}

fn too_large(what: &str, limit: usize, span: Span) -> Box<Problem> {
    let message = format!("the model is over the limit of {limit} {what}");
    problem("lasso::limit", message, span, "the limit is reached here")
}

impl<'a> Declared<'a> {
    fn enter(&mut self, name: &'a Name) -> Lowered<&'a Module> {
        let text = name.text.as_str();
        let Some(&module) = self.modules.get(text) else {
            let problem = problem(
                NAME,
                format!("there is no module `{text}`"),
                name.span,
                "here",
            );
            return Err(problem.suggest(text, self.modules.keys().copied()).into());
        };
        if self.open.contains(&text) {
            let message = format!("the module `{text}` contains itself");
            return Err(problem(NAME, message, name.span, "here"));
        }
        if self.open.len() == MAX_MODULE_DEPTH {
            return Err(too_large("levels of modules", MAX_MODULE_DEPTH, name.span));
        }
        self.open.push(text);
        Ok(module)
    }

    /// Adds the module's items, and those that it includes.
    fn add_items(&mut self, module: &'a Module, instance: usize) -> Lowered<()> {
        for item in &module.items {
            self.items.push((instance, item));
            if self.items.len() > MAX_ITEMS {
                return Err(too_large("declarations", MAX_ITEMS, module.name.span));
            }
            if let Item::Isa(name) = item {
                let included = self.enter(name)?;
                self.add_items(included, instance)?;
                self.open.pop();
            }
        }
        Ok(())
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn declare_model(&mut self, modules: &'a [Module]) -> Lowered<Declared<'a>> {
        let (root, first_variable) = (self.instances.len(), self.variables.len());
        let mut declared = Declared {
            modules: FxHashMap::default(),
            open: Vec::new(),
            processes: vec![Datum::Name("main".to_owned())],
            items: Vec::new(),
            variables: 0..0,
            scheduler: None,
        };
        for module in modules {
            if let Some(first) = declared.modules.insert(&module.name.text, module) {
                return Err(twice(&module.name.text, module.name.span, first.name.span));
            }
        }
        let Some(main) = declared.modules.get("main").copied() else {
            let span = modules[0].name.span;
            return Err(problem(
                NAME,
                "there is no module `main`",
                span,
                "the first module",
            ));
        };
        self.instantiate(
            &mut declared,
            format!("#{root}"),
            0,
            &main.name,
            (&[], root),
        )?;
        // These may define a name in another instance, so they come last.
        for &(instance, item) in &declared.items {
            if let Item::Define(place, body) = item
                && !matches!(place.kind, Kind::Name(_))
            {
                self.define(place, body, instance)?;
            }
        }
        if declared.processes.len() > 1 {
            let (name, values) = ("(running)".to_owned(), declared.processes[..].into());
            let index = self.add_variable(name, Domain::Listed(values), Storage::Input);
            self.instances[root..]
                .iter_mut()
                .for_each(|it| it.scheduler = Some(index));
            declared.scheduler = Some(index);
        }
        declared.variables = first_variable..self.variables.len();
        Ok(declared)
    }

    fn declare(&mut self, place: String, entity: Entity<'a>, span: Span) -> Lowered<()> {
        if self.entities.len() >= MAX_ITEMS {
            return Err(too_large("declarations", MAX_ITEMS, span));
        }
        match self.entities.insert(place.clone(), (entity, span)) {
            Some((_, first)) => Err(twice(shown(&place), span, first)),
            None => Ok(()),
        }
    }

    fn define(&mut self, name: &'a Expr, body: &'a Expr, instance: usize) -> Lowered<()> {
        let place = self.fixed_place(name, Scope::of(instance))?;
        self.declare(place, Entity::Alias(body, instance), name.span)
    }

    /// The arguments are read in the instance that is given with them.
    fn instantiate(
        &mut self,
        declared: &mut Declared<'a>,
        place: String,
        process: usize,
        name: &'a Name,
        (arguments, parent): (&'a [Expr], usize),
    ) -> Lowered<()> {
        let (module, instance) = (declared.enter(name)?, self.instances.len());
        if module.parameters.len() != arguments.len() {
            let (wanted, given) = (module.parameters.len(), arguments.len());
            let message = format!("`{}` has {wanted} parameters, not {given}", name.text);
            return Err(problem(TYPE, message, name.span, "here"));
        }
        self.declare(place.clone(), Entity::Instance, name.span)?;
        for (parameter, argument) in module.parameters.iter().zip(arguments) {
            let place = format!("{place}.{}", parameter.text);
            self.declare(place, Entity::Alias(argument, parent), parameter.span)?;
        }
        self.instances.push(Instance {
            place,
            process,
            scheduler: None,
        });
        let first = declared.items.len();
        declared.add_items(module, instance)?;
        let items = declared.items[first..].to_vec();
        // The bounds of a type may use definitions.
        for &(_, item) in &items {
            match item {
                Item::Define(name, body) if matches!(name.kind, Kind::Name(_)) => {
                    self.define(name, body, instance)?;
                }
                Item::Constants(names) => {
                    self.symbols.extend(names.iter().map(|it| it.text.clone()))
                }
                _ => {}
            }
        }
        for (_, item) in items {
            if let Item::Variable(storage, name, kind) = item {
                let place = self.fixed_place(name, Scope::of(instance))?;
                self.declare_typed(declared, (place, name.span), (*storage, kind), instance)?;
            }
        }
        declared.open.pop();
        Ok(())
    }

    fn declare_typed(
        &mut self,
        declared: &mut Declared<'a>,
        (place, span): (String, Span),
        (storage, kind): (Storage, &'a Type),
        instance: usize,
    ) -> Lowered<()> {
        let domain = match kind {
            Type::Boolean => Domain::Listed([false, true].map(Datum::Boolean).into()),
            Type::Values(values) => self.domain(values, Scope::of(instance))?,
            Type::Array(indices, element) => {
                let bounds @ [low, high] = self.range(indices, Scope::of(instance))?;
                self.declare(place.clone(), Entity::Array(bounds), span)?;
                return (low..=high).try_for_each(|index| {
                    let named = (format!("{place}[{index}]"), span);
                    self.declare_typed(declared, named, (storage, element), instance)
                });
            }
            Type::Instance { .. } if storage != Storage::State => {
                return Err(Problem::unsupported("an instance outside `VAR`", span).into());
            }
            Type::Instance {
                module,
                arguments,
                is_process,
            } => {
                let mut process = self.instances[instance].process;
                if *is_process {
                    process = declared.processes.len();
                    declared
                        .processes
                        .push(Datum::Name(shown(&place).to_owned()));
                }
                return self.instantiate(declared, place, process, module, (arguments, instance));
            }
        };
        let index = self.add_variable(shown(&place).to_owned(), domain, storage);
        if self.circuit.bit_count() > MAX_BITS {
            return Err(too_large("bits in a state", MAX_BITS, span));
        }
        self.declare(place, Entity::Variable(index), span)
    }
}

fn twice(name: &str, span: Span, first: Span) -> Box<Problem> {
    let problem = problem(NAME, format!("`{name}` is declared twice"), span, "again");
    problem.at(first, "first").into()
}
