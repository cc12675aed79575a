//! Resolves names, checks arities and levels, and lowers syntax trees to [`Code`].
//!
//! A module is lowered afresh for each instantiation, so its code reads the substituted
//! expressions directly. A module without parameters is lowered once.

mod algorithms;
mod apply;
mod binders;
mod citations;
mod copies;
mod expression;
mod facts;
mod fold;
mod instance;
mod java;
mod loader;
mod locations;
mod occurrences;
mod outline;
mod overrides;
mod scope;
mod sites;
mod string_order;
mod subexpression;
mod units;

use lasso_diagnostics::{Problem, Span};
use lasso_tla_syntax::ast::{Expr, Module, Name};
use lasso_tla_syntax::config::Config;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::algorithms::Algorithms;
pub use self::facts::{at_most, bare_action, infer_alone};
pub use self::java::JavaOverrides;
pub use self::loader::Loader;
use self::occurrences::Occurrence;
use self::scope::{Binding, Names, Scope};
pub use self::string_order::StringOrder;
use crate::code::{
    Code, Definition, DefinitionId, InstanceId, Op, Program, Role, Signature, is_built_in,
};
use crate::value::{Permanent, Pool};

type Resolved<T> = Result<T, Box<Problem>>;

/// Definitions are lowered once for each instantiation, which nested instances can multiply.
const MAX_DEFINITIONS: usize = 500_000;

struct Resolver<'a> {
    loader: &'a mut Loader,
    pool: &'static Pool,
    program: Program,
    assumptions: Vec<DefinitionId>,
    /// Each definition's text and the scope of its body, for subexpression names.
    origins: FxHashMap<DefinitionId, (&'static Expr, Scope)>,
    /// By name and whether it is built in: its names, and whether the root extends it.
    parameterless: FxHashMap<(&'static str, bool), (Names, bool)>,
    /// What each module could name, for overrides inside a module.
    module_names: FxHashMap<&'static str, Names>,
    /// The modules that are being lowered, outermost first.
    open_modules: Vec<&'static Module>,
    root: &'static Module,
    /// The root module's constants and variables.
    root_parameters: Vec<(&'static Name, Binding)>,
    /// The names that the configuration gives values to, without their instances.
    assigned_names: FxHashSet<&'a str>,
    occurrences: FxHashMap<DefinitionId, Occurrence>,
}

/// A checked and optimised program, with the names of its root module.
pub struct Specification {
    pub program: &'static Program,
    pub assumptions: Vec<DefinitionId>,
    names: Names,
}

/// Whose fault it is, which decides the exit code.
pub enum Rejection {
    Model(Box<Problem>),
    Config(Box<Problem>),
}

/// `extras` are expressions from the command line, each defined under its name after the root.
pub fn resolve(
    loader: &mut Loader,
    pool: &'static Pool,
    root: &'static Module,
    extras: &[&'static Module],
    config: &Config,
) -> Result<Specification, Rejection> {
    let mut resolver = Resolver {
        loader,
        pool,
        program: Program {
            instance_parents: vec![InstanceId::ROOT],
            ..Program::default()
        },
        assumptions: Vec::new(),
        origins: FxHashMap::default(),
        parameterless: FxHashMap::default(),
        module_names: FxHashMap::default(),
        open_modules: Vec::new(),
        root,
        root_parameters: Vec::new(),
        assigned_names: (config.constants.iter())
            .filter_map(|assignment| assignment.name.text.rsplit('!').next())
            .collect(),
        occurrences: FxHashMap::default(),
    };
    let names = resolver.root(extras).map_err(Rejection::Model)?;
    facts::infer(&mut resolver.program);
    facts::check_levels(&resolver.program).map_err(Rejection::Model)?;
    resolver
        .configure(config, &names)
        .map_err(Rejection::Config)?;
    let Resolver {
        mut program,
        assumptions,
        ..
    } = resolver;
    fold::simplify(&mut program);
    sites::mark(&mut program);
    for definition in program
        .definitions
        .iter()
        .filter(|it| names.contains_key(it.name.as_str()))
    {
        let name = Name {
            text: definition.name.clone(),
            span: definition.name_span,
        };
        program
            .by_name
            .extend(overrides::find(&names, &name).map(|id| (name.text, id)));
    }
    Ok(Specification {
        program: Box::leak(Box::new(program)),
        assumptions,
        names,
    })
}

impl Specification {
    /// The definition without parameters that the configuration calls `name`.
    pub fn definition(&self, name: &Name) -> Resolved<&'static Definition> {
        let definition = self.program.definition(overrides::find(&self.names, name)?);
        if !definition.parameters.is_empty() {
            let message = format!(
                "`{}` takes arguments, so it cannot be named here",
                name.text
            );
            let help = "add a definition without parameters that applies it, and name that";
            return Err(config_problem(message, name.span, "needs arguments")
                .help(help)
                .into());
        }
        Ok(definition)
    }
}

pub fn config_problem(message: impl Into<String>, span: Span, label: &str) -> Problem {
    Problem::new("lasso::tla::config", message).at(span, label)
}

fn name_problem(message: impl Into<String>, span: Span, label: &str) -> Problem {
    Problem::new("lasso::tla::name", message).at(span, label)
}

/// Code for what is legal to write but cannot be evaluated.
fn failure(problem: Problem, span: Span) -> Code {
    Code::leaf(Op::Fail(Box::new(problem)), span)
}

impl Resolver<'_> {
    /// Adds a definition whose body is still to come.
    fn declare(
        &mut self,
        name: &Name,
        parameters: Vec<Signature>,
        role: Role,
        scope: &Scope,
    ) -> Resolved<DefinitionId> {
        if self.program.definitions.len() == MAX_DEFINITIONS {
            let message = format!("the instances expand to over {MAX_DEFINITIONS} definitions");
            return Err(Problem::new("lasso::limit", message)
                .at(name.span, "at this one")
                .into());
        }
        self.program.definitions.push(Definition {
            name: name.text.clone(),
            name_span: name.span,
            module: scope.module.to_owned(),
            parameters,
            body: Code::leaf(Op::Literal(Permanent::NONE), name.span),
            role,
            is_built_in: is_built_in(self.loader.sources.name(name.span.file)),
        });
        let id = DefinitionId(self.program.definitions.len() as u32 - 1);
        if role == Role::Global && self.assigned_names.contains(name.text.as_str()) {
            self.occurrences.insert(id, Occurrence::new(scope));
        }
        Ok(id)
    }

    fn set_body(&mut self, id: DefinitionId, body: Code) {
        self.program.definitions[id.0 as usize].body = body;
    }

    fn arities(&self, binding: &Binding) -> Vec<usize> {
        let of = |parameters: &[Signature]| parameters.iter().map(|(_, arity)| *arity).collect();
        match binding {
            Binding::Operator { id, .. } => of(&self.program.definition(*id).parameters),
            Binding::Instance(instance) => of(&instance.parameters),
            Binding::Parameter { arity, .. } => vec![0; *arity],
            _ => Vec::new(),
        }
    }
}
