//! Finds and parses modules: beside the specification, then in the libraries, then built in.

use std::path::{Path, PathBuf};

use lasso_diagnostics::{FileId, Problem, Sources, read_text};
use rustc_hash::FxHashMap;

use super::Resolved;
use crate::stdlib::{self, Library};
use crate::syntax::ast::{Module, Name};
use crate::syntax::parse;
use crate::value::Symbols;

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

#[derive(Default)]
pub struct Loader {
    pub sources: Sources,
    pub symbols: Symbols,
    pub folders: Vec<PathBuf>,
    modules: FxHashMap<&'static str, Found>,
    built_in: FxHashMap<&'static str, Found>,
}

impl Loader {
    pub fn read(&mut self, path: &Path) -> Resolved<FileId> {
        let text = read_text(path).map_err(|error| {
            Problem::new(
                "lasso::io",
                format!("cannot read `{}`: {error}", path.display()),
            )
        })?;
        Ok(self.sources.add(path.display().to_string(), text))
    }

    /// The trees are leaked: scopes borrow from them for the whole run.
    pub fn parse(&mut self, file: FileId) -> Resolved<&'static [Module]> {
        let parsed = parse(file, self.sources.text(file))?;
        parsed
            .words
            .iter()
            .for_each(|word| _ = self.symbols.add(word));
        Ok(parsed.modules.leak())
    }

    /// Returns the file's first module. Any others take precedence over files of their names.
    pub fn load(&mut self, path: &Path) -> Resolved<&'static Module> {
        let file = self.read(path)?;
        let modules = self.parse(file)?;
        for module in modules {
            self.modules.entry(&module.name.text).or_insert(Found {
                module,
                library: None,
            });
        }
        let name = &modules[0].name;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        if !stem.eq_ignore_ascii_case(&name.text) {
            let message = format!("module `{}` is in a file named `{stem}`", name.text);
            let problem = Problem::new("lasso::tla::module", message).at(name.span, "named here");
            return Err(problem
                .help("rename the module or the file, so that they match")
                .into());
        }
        Ok(&modules[0])
    }

    /// `importer` is the module that names it. Built-in modules see only each other, so that a
    /// user's own copy of one cannot change what another means.
    pub fn find(&mut self, name: &Name, importer: &str) -> Resolved<Found> {
        let text = name.text.as_str();
        let library = stdlib::library(text);
        let is_internal = self
            .built_in
            .get(importer)
            .is_some_and(|found| found.module.name.span.file == name.span.file);
        // TLC evaluates its standard modules natively too, whatever a copy of them says.
        if let Some(library) = library.filter(|library| is_internal || library.is_standard) {
            return self.load_built_in(library);
        }
        if let Some(&found) = self.modules.get(text) {
            return Ok(found);
        }
        let mut paths = self
            .folders
            .iter()
            .map(|folder| folder.join(format!("{text}.tla")));
        match (paths.find(|path| path.is_file()), library) {
            (Some(path), _) => Ok(Found {
                module: self.load(&path)?,
                library: None,
            }),
            (None, Some(library)) => self.load_built_in(library),
            (None, None) => Err(self.missing(name).into()),
        }
    }

    fn load_built_in(&mut self, library: &'static Library) -> Resolved<Found> {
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

    fn missing(&self, name: &Name) -> Problem {
        let listings = self
            .folders
            .iter()
            .filter_map(|folder| folder.join(".").read_dir().ok());
        let files: Vec<String> = (listings.flatten().flatten())
            .filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(".tla")?.to_owned()))
            .collect();
        let text = &name.text;
        Problem::new("lasso::tla::module", format!("cannot find module `{text}`"))
            .at(name.span, "needed here")
            .help(format!(
                "put `{text}.tla` beside the specification, or pass `--library DIR`"
            ))
            .suggest(
                text,
                files
                    .iter()
                    .map(String::as_str)
                    .chain(stdlib::library_names()),
            )
    }
}
