//! Reads a specification and its configuration, and evaluates what needs no search.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use lasso_diagnostics::{Problem, Report, Sources, Span, read_text};
use lasso_engine::base::identity::Identity;
use lasso_engine::base::progress::{Counts, Progress};
use lasso_engine::ltl::Formula;
use lasso_pluscal::DEFAULT_VALUE;
use lasso_tla_syntax::ast::Name;
use lasso_tla_syntax::config::{self, Assigned, Assignment, Config, Literal, Source};

use crate::code::{SharedClosure, is_built_in};
use crate::eval::{Evaluator, Host, Printer, Properties, Runtime, Tier};
use crate::model::{Model, RunFacts, Settings, TraceSpec, checked_names, publish_run};
use crate::resolve::{
    Algorithms, JavaOverrides, Loader, Rejection, Specification, StringOrder, resolve,
};
use crate::spec::Checks;
use crate::state::{Layout, Shape};
use crate::stdlib;
use crate::value::Pool;

const IMPLIED_CONFIG: &str = "the default configuration";

pub struct Options {
    pub specification: PathBuf,
    /// By default the `.cfg` file beside the specification, or else its own `CONFIG` block.
    pub config: Option<PathBuf>,
    /// Folders and jars, searched for modules after the specification's own folder.
    pub libraries: Vec<PathBuf>,
    pub java_overrides: JavaOverrides,
    pub pluscal: lasso_pluscal::Settings,
    /// Of the checkpoints that the search may continue.
    pub resumed: Vec<Identity>,
    /// The configuration can still turn this off.
    pub check_deadlock: bool,
    pub is_caching: bool,
    pub tier: Tier,
    pub is_profiled: bool,
    pub counts_coverage: bool,
    /// Entries such as `N = 4`, which replace the configuration's own.
    pub constants: Vec<String>,
    /// Expressions to check beside those that the configuration names.
    pub invariants: Vec<String>,
    pub properties: Vec<String>,
    pub postconditions: Vec<String>,
    pub system_properties: Properties,
    pub facts: RunFacts,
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
    System,
}

#[derive(Debug)]
pub struct Refusal {
    pub blame: Blame,
    pub report: Report,
    /// What may explain it.
    pub warnings: Vec<Report>,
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
        warnings: Vec::new(),
    })
}

/// What is wrong may be due to the translation of an algorithm.
fn refusal_to_load(
    blame: Blame,
    problem: Problem,
    sources: &Sources,
    algorithms: &Algorithms,
) -> Box<Refusal> {
    let warning = |problem: &Problem| problem.clone().report(sources).into_warning();
    Box::new(Refusal {
        warnings: algorithms.warnings.iter().map(warning).collect(),
        ..*refusal(blame, problem, sources)
    })
}

/// Checks a file's syntax, and nothing else.
pub fn parse_only(path: &Path, pluscal: lasso_pluscal::Settings) -> Result<(), Box<Refusal>> {
    let mut loader = Loader::default();
    loader.algorithms.settings = pluscal;
    let file = loader.read(path);
    let parsed = file.and_then(|file| loader.translate_and_parse(file));
    parsed
        .map(|_| ())
        .map_err(|problem| refusal(Blame::Model, *problem, &loader.sources))
}

pub struct Loaded {
    runtime: &'static Runtime,
    checks: &'static Checks,
    assumptions: Vec<SharedClosure>,
    settings: Settings,
    pub algorithms: Algorithms,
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
    let string_order = StringOrder::of_checkpoints(&options.resumed, &options.specification);
    loader.order = string_order;
    loader.algorithms.settings = options.pluscal.clone();
    let pool = Pool::leaked();
    let (config, specification) = read(&mut loader, pool, &options).map_err(|rejection| {
        let (blame, problem) = match rejection {
            Rejection::Model(problem) => (Blame::Model, problem),
            Rejection::Config(problem) => (Blame::Config, problem),
        };
        refusal_to_load(blame, *problem, &loader.sources, &loader.algorithms)
    })?;
    let program = specification.program;
    let Loader {
        symbols,
        sources,
        algorithms,
        ..
    } = loader;
    let host = Host::new(
        options.printer,
        options.progress,
        options.facts.seed,
        options.facts.simulation.is_some(),
        options.system_properties,
    );
    let runtime = &*Box::leak(Box::new(Runtime {
        program,
        pool,
        symbols,
        sources,
        natives: stdlib::natives(),
        host,
    }));
    let checks = stateless(runtime)
        .trial(|ev| Checks::new(&specification, &config, ev))
        .map_err(|it| refusal_to_load(Blame::Config, *it, &runtime.sources, &algorithms))?;
    let assumptions = specification
        .assumptions
        .iter()
        .map(|&id| SharedClosure::global(&program.definition(id).body));
    let check_deadlock = options.check_deadlock && config.check_deadlock.unwrap_or(true);
    stateless(runtime).trial(|ev| publish_run(ev, &checks, options.facts, check_deadlock));
    Ok(Loaded {
        runtime,
        checks: Box::leak(Box::new(checks)),
        assumptions: assumptions.collect(),
        settings: Settings {
            check_deadlock,
            is_caching: options.is_caching,
            tier: options.tier,
            is_profiled: options.is_profiled,
            counts_coverage: options.counts_coverage,
            string_order,
        },
        algorithms,
    })
}

fn read(
    loader: &mut Loader,
    pool: &'static Pool,
    options: &Options,
) -> Result<(Config, Specification), Rejection> {
    // The configuration's words rank first, but what is wrong with the module matters more.
    let config = read_config(loader, options);
    let root = loader
        .load(&options.specification, &options.java_overrides)
        .map_err(Rejection::Model)?;
    let mut config = config.map_err(Rejection::Config)?;
    let mut outlines = loader.algorithms.outlines.iter();
    if let Some(outline) = outlines.find(|it| it.has_default_value) {
        add_default_value(&mut config, outline.header);
    }
    let mut extras = Vec::new();
    for (kind, expressions, names) in [
        ("Invariant", &options.invariants, &mut config.invariants),
        ("Property", &options.properties, &mut config.properties),
        (
            "Postcondition",
            &options.postconditions,
            &mut config.postconditions,
        ),
    ] {
        for (expression, number) in expressions.iter().zip(1..) {
            let name = format!("CommandLine{kind}{number}");
            let text = format!("---- MODULE CommandLine ----\n{name} ==\n  {expression}\n====");
            let file = loader
                .sources
                .add(format!("--{}", kind.to_lowercase()), text);
            let module = &loader.parse(file).map_err(Rejection::Model)?[0];
            names.push(Name {
                text: name,
                span: module.name.span,
            });
            extras.push(module);
        }
    }
    let specification = resolve(loader, pool, root, &extras, &config)?;
    Ok((config, specification))
}

fn config_path(options: &Options) -> PathBuf {
    let Options {
        specification,
        config,
        ..
    } = options;
    config.clone().unwrap_or_else(|| {
        let beside = specification.with_extension("cfg");
        let has_block = || read_text(specification).is_ok_and(|text| config::has_block(&text));
        if !beside.exists() && has_block() {
            specification.clone()
        } else {
            beside
        }
    })
}

/// An algorithm needs no configuration.
fn default_config(options: &Options, path: &Path) -> Option<&'static str> {
    if options.config.is_some() || path.symlink_metadata().is_ok() {
        return None;
    }
    let text = read_text(&options.specification).ok()?;
    lasso_pluscal::default_config(&text, &options.pluscal.options)
}

/// An algorithm's variables without a first value start as this model value.
fn add_default_value(config: &mut Config, span: Span) {
    let text = DEFAULT_VALUE.to_owned();
    if config.constants.iter().all(|it| it.name.text != text) {
        config.constants.push(Assignment {
            value: Assigned::Literal(Literal::ModelValue(text.clone())),
            name: Name { text, span },
            arguments: Vec::new(),
            module: None,
            source: Source::Default,
        });
    }
}

fn read_config(loader: &mut Loader, options: &Options) -> Result<Config, Box<Problem>> {
    let help = "name the configuration with `--config FILE`";
    let path = config_path(options);
    let file = match default_config(options, &path) {
        Some(text) => loader.sources.add(IMPLIED_CONFIG, text),
        None => loader.read(&path).map_err(|problem| problem.help(help))?,
    };
    let text = loader.sources.text(file);
    let mut config = match path.file_stem() {
        Some(name) if path.extension().is_some_and(|it| it == "tla") => {
            config::parse_block(file, text, &name.to_string_lossy())?
        }
        _ => config::parse(file, text)?,
    };
    for entry in &options.constants {
        let file = loader.sources.add("--const", format!("CONSTANT {entry}"));
        let Config {
            constants,
            words,
            words_and_names,
            ..
        } = config::parse(file, loader.sources.text(file))?;
        let replaced = |name: &Name| constants.iter().any(|new| new.name.text == name.text);
        config.constants.retain(|old| !replaced(&old.name));
        config
            .constants
            .extend(constants.into_iter().map(|new| Assignment {
                source: Source::CommandLine,
                ..new
            }));
        config.words.extend(words);
        config.words_and_names.extend(words_and_names);
    }
    let words = match loader.order {
        StringOrder::Tlc => &config.words,
        StringOrder::AsRead => &config.words_and_names,
    };
    for word in words {
        loader.symbols.add(word);
    }
    Ok(config)
}

fn stateless(runtime: &'static Runtime) -> Evaluator {
    Evaluator::new(runtime, Layout::leaked(Shape::default()))
}

impl Loaded {
    pub fn sources(&self) -> &Sources {
        &self.runtime.sources
    }

    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.runtime.sources.names()
    }

    pub fn report(&self, mut problem: Problem) -> Report {
        self.algorithms.correct(&mut problem.message);
        problem.report(&self.runtime.sources)
    }

    /// What is suspect in the text, before anything is evaluated.
    pub fn warnings(&self) -> impl Iterator<Item = Report> {
        let warnings = self.algorithms.warnings.iter().chain(&self.checks.warnings);
        warnings
            .cloned()
            .map(|problem| self.report(problem).into_warning())
    }

    /// What the evaluations since the last call have shown to be suspect.
    pub fn take_warnings(&self) -> Vec<Report> {
        let mut keys = Vec::from_iter(self.runtime.host.mutable().idle_updates.drain(..));
        let file_of = |span: &Span| self.runtime.sources.name(span.file);
        keys.retain(|key| !is_built_in(file_of(key)));
        keys.sort_by_key(|key| (file_of(key), key.start));
        let warning = |key| {
            let message = "this `EXCEPT` has changed nothing";
            let problem = Problem::new("lasso::tla::except", message)
                .at(key, "not a field or a key of the function")
                .help("check the spelling; to add a key, write `(key :> value) @@ f`");
            self.report(problem).into_warning()
        };
        keys.into_iter().map(warning).collect()
    }

    /// When muted, they print and write nothing.
    pub fn check_assumptions(&self, is_muted: bool) -> Result<(), Box<Refusal>> {
        self.check_all(self.assumptions.iter().copied(), "an assumption", is_muted)
    }

    /// After a search that found nothing: `_POSSIBLE`, and the postconditions.
    pub fn check_afterwards(&self, model: &Model, counts: Counts) -> Result<(), Box<Refusal>> {
        model.publish_witnesses();
        if let Some(named) = model.impossibilities().next() {
            let failure = if self.runtime.host.is_simulation {
                "held in no simulated behavior"
            } else {
                "never holds"
            };
            let problem = Problem::new(
                "lasso::tla::impossible",
                format!("`{}` {failure}", named.name),
            )
            .at(named.formula.code.span, "false in every state or step")
            .help("`_POSSIBLE` asks that it hold somewhere");
            return Err(refusal(Blame::Assumption, problem, &self.runtime.sources));
        }
        self.check_postconditions(counts)
    }

    pub fn check_postconditions(&self, counts: Counts) -> Result<(), Box<Refusal>> {
        let mut mutable = self.runtime.host.mutable();
        // TLC counts an initial state each time that it is found.
        let initial = counts.initial.max(mutable.counts.initial);
        mutable.counts = Counts { initial, ..counts };
        drop(mutable);
        self.check_all(
            self.checks.postconditions.iter().map(|named| named.formula),
            "a postcondition",
            false,
        )
    }

    fn check_all(
        &self,
        formulas: impl Iterator<Item = SharedClosure>,
        what: &str,
        is_muted: bool,
    ) -> Result<(), Box<Refusal>> {
        let mut evaluator = stateless(self.runtime);
        evaluator.effects_mut().replace_muted(is_muted);
        for formula in formulas {
            let problem = match evaluator.constant(|ev| ev.truth(formula.code, formula.env())) {
                Ok(true) => continue,
                Ok(false) => Problem::new("lasso::tla::assumption", format!("{what} is false"))
                    .at(formula.code.span, "this is FALSE")
                    .help("check it against the constants in the configuration"),
                Err(failure) => self.runtime.explain(*failure),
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
            .map_err(|failure| refuse(self.runtime.explain(*failure)))
    }

    /// `None` unless the specification reads a log by itself.
    pub fn trace_spec(&self) -> Option<TraceSpec> {
        TraceSpec::find(self.runtime, self.checks)
    }

    /// The configuration's invariants and properties, and those of them that a log is held to.
    pub fn properties_of_logs(&self) -> (&[String], Vec<String>) {
        (
            &self.checks.names,
            checked_names(self.checks).cloned().collect(),
        )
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
