//! Finds and parses modules: beside the specification, then in the libraries, then built in.

use std::io;
use std::path::{Path, PathBuf};

use lasso_diagnostics::{FileId, Problem, Sources, read_text};
use lasso_tla_syntax::ast::{File, Module, Name, Unit};
use lasso_tla_syntax::parse;
use rustc_hash::FxHashMap;

use super::Resolved;
use super::algorithms::Algorithms;
use super::java::{self, JavaOverrides, Targets};
use super::locations::Location;
use super::outline::Outline;
use super::string_order::{Modules, StringOrder, rank_as_read};
use crate::code;
use crate::stdlib::{self, Library};
use crate::value::Symbols;

const JAVA_HELP: &str =
    "Lasso cannot run Java; `--ignore-java-overrides` checks the TLA+ definitions";

#[derive(Clone, Copy)]
pub struct Found {
    pub module: &'static Module,
    /// Set if the module is built in.
    pub library: Option<&'static Library>,
}

impl Found {
    pub fn own(module: &'static Module) -> Self {
        Self {
            module,
            library: None,
        }
    }
}

/// A top-level module in one of the user's files.
#[derive(Clone, Copy)]
struct Parsed {
    module: &'static Module,
    tokens: &'static [String],
}

#[derive(Default)]
pub struct Loader {
    pub sources: Sources,
    pub symbols: Symbols,
    pub order: StringOrder,
    pub algorithms: Algorithms,
    /// And jars.
    pub folders: Vec<PathBuf>,
    locations: Vec<Location>,
    modules: FxHashMap<&'static str, Parsed>,
    built_in: FxHashMap<&'static str, Found>,
    /// The built-in modules as the user's modules see them.
    exported: FxHashMap<&'static str, Found>,
}

fn unreadable(path: &Path, error: io::Error) -> Problem {
    Problem::new(
        "lasso::io",
        format!("cannot read `{}`: {error}", path.display()),
    )
}

impl Loader {
    pub fn read(&mut self, path: &Path) -> Resolved<FileId> {
        let text = read_text(path).map_err(|error| unreadable(path, error))?;
        Ok(self.sources.add(path.display().to_string(), text))
    }

    /// The trees are leaked: scopes borrow from them for the whole run.
    pub fn parse(&mut self, file: FileId) -> Resolved<&'static [Module]> {
        let tree = parse(file, self.sources.text(file))?;
        Ok(&self.keep(tree).modules)
    }

    /// For one of the user's files, which may hold an algorithm.
    pub fn translate_and_parse(&mut self, file: FileId) -> Resolved<&'static File> {
        let tree = self.algorithms.read(&mut self.sources, file)?;
        Ok(self.keep(tree))
    }

    fn keep(&mut self, tree: File) -> &'static File {
        if self.order == StringOrder::AsRead {
            rank_as_read(&tree, &mut self.symbols);
        }
        Box::leak(Box::new(tree))
    }

    /// Loads the root module, and ranks the words of all the modules that it uses.
    pub fn load(&mut self, path: &Path, java: &JavaOverrides) -> Resolved<&'static Module> {
        self.locations = Location::all(&self.folders);
        let file = self.read(path)?;
        let root = self.add_modules(file, path)?.module;
        if self.order == StringOrder::AsRead {
            // Reading ahead would change that order, so another loader looks for Java.
            let mut other = Self::default();
            other.folders.clone_from(&self.folders);
            other.algorithms.settings = self.algorithms.settings.clone();
            return match other.load(path, java) {
                Err(problem) if problem.code == "lasso::unsupported" => {
                    (self.sources, self.algorithms) = (other.sources, other.algorithms);
                    Err(problem)
                }
                _ => Ok(root),
            };
        }
        let used = Modules::reached_from(&root.name.text, |name| self.outline(name));
        used.rank_words(&mut self.symbols);
        if !java.are_ignored {
            self.refuse_java(root, &used.names(), java)?;
        }
        Ok(root)
    }

    /// What is wrong with a module is reported later, where it is imported.
    fn outline(&mut self, name: &str) -> Outline {
        match (self.users_module(name), stdlib::library(name)) {
            (Ok(Some(parsed)), _) => Outline::of_module(parsed.module, parsed.tokens),
            (Ok(None), Some(library)) => Outline::of_library(library),
            _ => Outline::default(),
        }
    }

    /// Returns the file's first module. Any others take precedence over files of their names.
    fn add_modules(&mut self, file: FileId, path: &Path) -> Resolved<Parsed> {
        let tree = self.translate_and_parse(file)?;
        let name = &tree.modules[0].name;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        if !stem.eq_ignore_ascii_case(&name.text) {
            let message = format!("module `{}` is in a file named `{stem}`", name.text);
            let problem = Problem::new("lasso::tla::module", message).at(name.span, "named here");
            return Err(problem
                .help("rename the module or the file, so that they match")
                .into());
        }
        for (module, tokens) in tree.modules.iter().zip(&tree.words) {
            let parsed = Parsed { module, tokens };
            self.modules.entry(&module.name.text).or_insert(parsed);
        }
        Ok(self.modules[name.text.as_str()])
    }

    fn users_module(&mut self, name: &str) -> Resolved<Option<Parsed>> {
        if let Some(&parsed) = self.modules.get(name) {
            return Ok(Some(parsed));
        }
        let file_name = format!("{name}.tla");
        let is_built_in = stdlib::library(name).is_some();
        let holds =
            |it: &&mut Location| it.has(&file_name) && !(is_built_in && it.is_distribution());
        let Some(location) = self.locations.iter_mut().find(holds) else {
            return Ok(None);
        };
        let path = location.path_of(&file_name);
        let file = if location.is_jar() {
            let bytes = location.read(&file_name);
            let bytes = bytes.map_err(|error| unreadable(&path, error))?;
            let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
            self.sources.add(path.display().to_string(), text)
        } else {
            self.read(&path)?
        };
        self.add_modules(file, &path).map(Some)
    }

    /// Built-in modules see only each other, so that a user's copy of one cannot change what the
    /// operators of another mean.
    pub fn find(&mut self, name: &Name) -> Resolved<Found> {
        let library = stdlib::library(&name.text);
        let is_internal = code::is_built_in(self.sources.name(name.span.file));
        let ignores_copy = |it: &Library| it.is_standard && self.order == StringOrder::AsRead;
        if let Some(library) = library.filter(|it| is_internal || ignores_copy(it)) {
            return self.load_built_in(library);
        }
        match (self.users_module(&name.text)?, library) {
            (Some(Parsed { module, .. }), _) => Ok(Found {
                module,
                library: None,
            }),
            (None, Some(library)) => self.export(library, name),
            (None, None) => Err(self.missing(name).into()),
        }
    }

    /// The built-in module that this one is the user's copy of.
    pub(super) fn original_of(&self, module: &Module) -> Option<&'static Library> {
        let parsed = self.modules.get(module.name.text.as_str())?;
        stdlib::library(&module.name.text).filter(|_| std::ptr::eq(parsed.module, module))
    }

    pub(super) fn load_built_in(&mut self, library: &'static Library) -> Resolved<Found> {
        if let Some(&found) = self.built_in.get(library.name) {
            return Ok(found);
        }
        let file = self.sources.add(library.file_name(), library.text());
        let found = Found {
            module: &self.parse(file)?[0],
            library: Some(library),
        };
        self.built_in.insert(library.name, found);
        Ok(found)
    }

    /// A built-in module passes on the user's copies of the modules that it extends. For that it is
    /// wrapped in a module that extends those first, since of two imported definitions the first
    /// one stays.
    fn export(&mut self, library: &'static Library, request: &Name) -> Resolved<Found> {
        if let Some(&found) = self.exported.get(library.name) {
            return Ok(found);
        }
        let mut found = self.load_built_in(library)?;
        let mut extends = Vec::new();
        for extended in &found.module.extends {
            let name = Name {
                text: extended.text.clone(),
                span: request.span,
            };
            if self.find(&name)?.library.is_none() {
                extends.push(name);
            }
        }
        // A wrapper of the same name would hide the module's variables.
        let has_variables = found
            .module
            .units
            .iter()
            .any(|it| matches!(it, Unit::Variables(_)));
        if !extends.is_empty() && !has_variables {
            let name = found.module.name.clone();
            extends.push(name.clone());
            let units = Vec::new();
            found = Found {
                module: Box::leak(Box::new(Module {
                    name,
                    extends,
                    units,
                })),
                library: None,
            };
        }
        self.exported.insert(library.name, found);
        Ok(found)
    }

    fn refuse_java(
        &self,
        root: &Module,
        modules: &[&str],
        settings: &JavaOverrides,
    ) -> Resolved<()> {
        let is_defined = |name: &str| {
            let mut units = self.modules.values().flat_map(|it| &it.module.units);
            let defines = |unit: &Unit| match unit {
                Unit::Definition { definition, .. } => definition.name.text == name,
                _ => false,
            };
            units.any(defines) || stdlib::module_defining(name).is_some()
        };
        let mut locations = Location::all(&self.folders);
        locations.extend(self.locations.iter().flat_map(Location::jars));
        let targets = Targets {
            modules,
            is_defined: &is_defined,
        };
        let Some(found) = java::first_override(&mut locations, settings, &targets) else {
            return Ok(());
        };
        let file = found.file.display();
        let message = match &found.module {
            Some(module) => format!("`{file}` overrides operators of `{module}` in Java"),
            None => format!("`{file}` cannot be read, and may override operators in Java"),
        };
        let module = found
            .module
            .and_then(|name| self.modules.get(name.as_str()));
        let span = module.map_or(root, |it| it.module).name.span;
        let problem = Problem::new("lasso::unsupported", message)
            .at(
                span,
                "TLC would run the Java code when it checks this module",
            )
            .help(JAVA_HELP);
        Err(problem.into())
    }

    fn missing(&self, name: &Name) -> Problem {
        let files = Vec::from_iter(self.locations.iter().flat_map(|it| it.list("")));
        let modules = files.iter().filter_map(|file| file.strip_suffix(".tla"));
        let text = &name.text;
        Problem::new("lasso::tla::module", format!("cannot find module `{text}`"))
            .at(name.span, "needed here")
            .help(format!(
                "put `{text}.tla` beside the specification, or pass `--library DIR`"
            ))
            .suggest(text, modules.chain(stdlib::library_names()))
    }
}
