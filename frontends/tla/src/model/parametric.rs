//! The specification as its text has it, with no value for any constant.

use std::path::PathBuf;

use lasso_diagnostics::{Datum, Problem, Report, Sources};
use lasso_tla_syntax::ast::Name;
use lasso_tla_syntax::config::{Assigned, Assignment, Config, Literal, Source};
use rustc_hash::FxHashMap;

use super::Model;
use super::explain::datum;
use crate::code::{Definition, DefinitionId, Env, NativeCall, Program, Role};
use crate::eval::Evaluator;
use crate::resolve::{JavaOverrides, Loader, Rejection, Specification, resolve};
use crate::stdlib;
use crate::value::{Permanent, Pool, Symbols};

/// Where the modules are, and how they are read.
pub struct Modules {
    pub root: PathBuf,
    pub libraries: Vec<PathBuf>,
    pub java_overrides: JavaOverrides,
    pub pluscal: lasso_pluscal::Settings,
}

#[derive(Clone, Copy)]
pub enum Behaviour {
    Specification(DefinitionId),
    InitAndNext(DefinitionId, DefinitionId),
}

/// The bodies of its definitions with [`Role::Constant`] mean nothing.
pub struct Parametric {
    pub program: &'static Program,
    pub sources: Sources,
    symbols: Symbols,
    pub assumptions: Vec<DefinitionId>,
    pub behaviour: Behaviour,
    pub invariant: DefinitionId,
    /// The configuration's invariants, which the inductive one is to imply.
    pub consequences: Vec<DefinitionId>,
    /// What the configuration gives to those constants that have a value, by name.
    pub configured: FxHashMap<String, Datum>,
}

impl Parametric {
    pub fn datum(&self, value: Permanent) -> Datum {
        datum(value.get(), &self.symbols)
    }

    /// Of a record or a set of records with this domain. `None` for a tuple or a product.
    pub fn field_names(&self, domain: Permanent) -> Option<Vec<String>> {
        let name = |key: &Permanent| Some(self.symbols.text(key.get())?.into_owned());
        (domain != Permanent::TUPLE).then(|| domain.items().iter().filter_map(name).collect())
    }

    pub fn native_name(&self, native: NativeCall) -> &'static str {
        stdlib::natives()[native.index()].name
    }
}

impl Model {
    fn constants(&self) -> impl Iterator<Item = &'static Definition> {
        let definitions = self.runtime.program.definitions.iter();
        definitions.filter(|definition| definition.role == Role::Constant)
    }

    /// Reads the modules again, since this model's code has the configuration built into it.
    pub fn parametric(&self, modules: Modules, invariant: &str) -> Result<Parametric, Box<Report>> {
        self.parametric_with(modules, invariant, Vec::new())
    }

    pub(super) fn parametric_with(
        &self,
        modules: Modules,
        invariant: &str,
        mut assignments: Vec<Assignment>,
    ) -> Result<Parametric, Box<Report>> {
        let mut loader = Loader::default();
        let folder = modules.root.parent().map(PathBuf::from).unwrap_or_default();
        loader.folders = [folder].into_iter().chain(modules.libraries).collect();
        loader.algorithms.settings = modules.pluscal;
        let root = loader.load(&modules.root, &modules.java_overrides);
        let root = root.map_err(|problem| problem.report(&loader.sources))?;
        let name = |text: &str| Name {
            text: text.to_owned(),
            span: root.name.span,
        };
        // A set, unlike a number, is not copied into the places that use it.
        let placeholder = |constant: &Definition| Assignment {
            name: name(&constant.name),
            arguments: vec![Literal::Integer(0); constant.parameters.len()],
            module: None,
            value: Assigned::Literal(Literal::Set(Vec::new())),
            source: Source::CommandLine,
        };
        assignments.extend(self.constants().map(placeholder));
        let config = Config {
            constants: assignments,
            ..Config::default()
        };
        let resolved = resolve(&mut loader, Pool::leaked(), root, &[], &config);
        let resolved = resolved
            .map_err(|(Rejection::Model(it) | Rejection::Config(it))| it.report(&loader.sources))?;
        let find = |text: &str| {
            find(&resolved, &name(text)).map_err(|it| Box::new(it.report(&loader.sources)))
        };
        let names = &self.checks.entry_points;
        let text = |name: &Option<Name>| name.as_ref().map_or("", |it| &it.text).to_owned();
        let behaviour = match &names.specification {
            Some(name) => Behaviour::Specification(find(&name.text)?),
            None => Behaviour::InitAndNext(find(&text(&names.init))?, find(&text(&names.next))?),
        };
        let consequences = names.invariants.iter().filter(|it| it.text != invariant);
        Ok(Parametric {
            behaviour,
            invariant: find(invariant)?,
            consequences: consequences
                .map(|it| find(&it.text))
                .collect::<Result<_, _>>()?,
            configured: self.configured_constants(),
            program: resolved.program,
            assumptions: resolved.assumptions,
            sources: loader.sources,
            symbols: loader.symbols,
        })
    }

    fn configured_constants(&self) -> FxHashMap<String, Datum> {
        let mut evaluator = Evaluator::new(self.runtime, self.layout);
        evaluator.effects_mut().replace_muted(true);
        let value_of = |constant: &'static Definition| {
            let value = evaluator.trial(|ev| {
                let value = ev.eval_settled(&constant.body, Env::EMPTY).ok()?;
                Some(datum(value, &self.runtime.symbols))
            });
            Some((constant.name.clone(), value?))
        };
        let constants = self.constants().filter(|it| it.parameters.is_empty());
        constants.filter_map(value_of).collect()
    }
}

fn find(specification: &Specification, name: &Name) -> Result<DefinitionId, Box<Problem>> {
    let definition = specification.definition(name)?;
    let mut all = specification.program.definitions.iter();
    let index = all.position(|it| std::ptr::eq(it, definition));
    Ok(DefinitionId(
        index.expect("it is one of the program's") as u32
    ))
}
