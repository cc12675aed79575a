//! Reads a specification and its configuration, and evaluates what needs no search.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use lasso_diagnostics::{Problem, Report, Sources};
use lasso_engine::explore::Progress;
use lasso_engine::ltl::Formula;

use crate::checks::Checks;
use crate::config::{self, Config};
use crate::eval::{Closure, Machine, Runtime};
use crate::model::{Model, Settings};
use crate::resolve::{Loader, Rejection, Specification, resolve};
use crate::state::{Layout, Shape};
use crate::stdlib::{Host, Printer};
use crate::value::Pool;

pub struct Options {
    pub specification: PathBuf,
    pub config: PathBuf,
    /// Searched for modules after the specification's own folder.
    pub libraries: Vec<PathBuf>,
    /// The configuration can still turn this off.
    pub check_deadlock: bool,
    pub is_caching: bool,
    pub seed: u64,
    pub printer: Printer,
    pub progress: Arc<Progress>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    Model,
    Config,
    /// An assumption or a postcondition is false, or has no value.
    Assumption,
    Limit,
}

#[derive(Debug)]
pub struct Refusal {
    pub blame: Blame,
    pub report: Report,
}

fn refusal(blame: Blame, problem: Problem, sources: &Sources) -> Box<Refusal> {
    let blame = if problem.code == "lasso::limit" {
        Blame::Limit
    } else {
        blame
    };
    Box::new(Refusal {
        blame,
        report: problem.report(sources),
    })
}

/// Checks a file's syntax, and nothing else.
pub fn parse_only(path: &Path) -> Result<(), Box<Refusal>> {
    let mut loader = Loader::default();
    let parsed = loader.read(path).and_then(|file| loader.parse(file));
    parsed
        .map(|_| ())
        .map_err(|problem| refusal(Blame::Model, *problem, &loader.sources))
}

pub struct Loaded {
    runtime: &'static Runtime,
    checks: &'static Checks,
    assumptions: Vec<Closure>,
    settings: Settings,
}

pub fn load(options: Options) -> Result<Loaded, Box<Refusal>> {
    let mut loader = Loader::default();
    let folder = options
        .specification
        .parent()
        .unwrap_or(Path::new(""))
        .to_owned();
    loader.folders = [folder]
        .into_iter()
        .chain(options.libraries.iter().cloned())
        .collect();
    let pool = Pool::leaked();
    let (config, specification) =
        read(&mut loader, pool, &options).map_err(|rejection| match rejection {
            Rejection::Model(problem) => refusal(Blame::Model, *problem, &loader.sources),
            Rejection::Config(problem) => refusal(Blame::Config, *problem, &loader.sources),
        })?;
    let (
        program,
        Loader {
            symbols, sources, ..
        },
    ) = (specification.program, loader);
    let host = Host::new(options.printer, options.progress, options.seed);
    let runtime = &*Box::leak(Box::new(Runtime {
        program,
        pool,
        symbols,
        sources,
        host,
    }));
    let checks = Checks::new(&specification, &config, &mut stateless(runtime))
        .map_err(|problem| refusal(Blame::Config, *problem, &runtime.sources))?;
    let assumptions = specification
        .assumptions
        .iter()
        .map(|&id| Closure::global(&program.definition(id).body));
    let check_deadlock = options.check_deadlock && config.check_deadlock.unwrap_or(true);
    Ok(Loaded {
        runtime,
        checks: Box::leak(Box::new(checks)),
        assumptions: assumptions.collect(),
        settings: Settings {
            check_deadlock,
            is_caching: options.is_caching,
        },
    })
}

fn read(
    loader: &mut Loader,
    pool: &'static Pool,
    options: &Options,
) -> Result<(Config, Specification), Rejection> {
    // The configuration's words rank first, but what is wrong with the module matters more.
    let config = read_config(loader, &options.config);
    let root = loader
        .load(&options.specification)
        .map_err(Rejection::Model)?;
    let config = config.map_err(Rejection::Config)?;
    let specification = resolve(loader, pool, root, &[], &config)?;
    Ok((config, specification))
}

fn read_config(loader: &mut Loader, path: &Path) -> Result<Config, Box<Problem>> {
    let help = "name the configuration with `--config FILE`";
    let file = loader.read(path).map_err(|problem| problem.help(help))?;
    let config = config::parse(file, loader.sources.text(file))?;
    config
        .words
        .iter()
        .for_each(|word| _ = loader.symbols.add(word));
    Ok(config)
}

fn stateless(runtime: &'static Runtime) -> Machine {
    Machine::new(runtime, Layout::leaked(Shape::default()))
}

impl Loaded {
    pub fn report(&self, problem: Problem) -> Report {
        problem.report(&self.runtime.sources)
    }

    pub fn check_assumptions(&self) -> Result<(), Box<Refusal>> {
        self.check_all(self.assumptions.iter().copied(), "an assumption")
    }

    /// After a search that found nothing: `_POSSIBLE`, and the postconditions.
    pub fn check_afterwards(&self, model: &Model) -> Result<(), Box<Refusal>> {
        if let Some(named) = model.impossibilities().next() {
            let problem = Problem::new(
                "lasso::tla::impossible",
                format!("`{}` never holds", named.name),
            )
            .at(named.formula.code.span, "false in every state or step")
            .help("`_POSSIBLE` asks that it hold somewhere");
            return Err(refusal(Blame::Assumption, problem, &self.runtime.sources));
        }
        self.check_postconditions()
    }

    pub fn check_postconditions(&self) -> Result<(), Box<Refusal>> {
        self.check_all(
            self.checks.postconditions.iter().map(|named| named.formula),
            "a postcondition",
        )
    }

    fn check_all(
        &self,
        formulas: impl Iterator<Item = Closure>,
        what: &str,
    ) -> Result<(), Box<Refusal>> {
        let mut machine = stateless(self.runtime);
        for formula in formulas {
            machine.begin_constant();
            let problem = match machine.truth(formula.code, formula.env) {
                Ok(true) => continue,
                Ok(false) => Problem::new("lasso::tla::assumption", format!("{what} is false"))
                    .at(formula.code.span, "this is FALSE")
                    .help("check it against the constants in the configuration"),
                Err(failure) => failure.into_problem(self.runtime),
            };
            let blame = if problem.code == "lasso::unsupported" {
                Blame::Model
            } else {
                Blame::Assumption
            };
            return Err(refusal(blame, problem, &self.runtime.sources));
        }
        Ok(())
    }

    /// `None` if the configuration names no behaviour, so that there is nothing to search.
    pub fn model(&self) -> Result<Option<Model>, Box<Refusal>> {
        let model = self
            .checks
            .next
            .map(|_| Model::new(self.runtime, self.checks, self.settings));
        let refuse = |problem| refusal(Blame::Config, problem, &self.runtime.sources);
        model
            .transpose()
            .map_err(|failure| refuse(failure.into_problem(self.runtime)))
    }

    /// The fairness conditions, and whatever else the specification says of whole behaviours.
    pub fn assumption(&self) -> Formula {
        Formula::and(self.checks.assumptions.iter().cloned())
    }

    /// What is left of each property once its `P`, `[]P` and `[][A]_v` conjuncts are taken out.
    pub fn temporal_properties(&self) -> &[(String, Formula)] {
        &self.checks.properties
    }
}
