//! Reads a crate's modules, and finds which module each `use` and each path leads to.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Item, UseTree, Visibility};

/// The names from the crate's root to a module, or the segments of a path as it is written.
pub type Names = Vec<String>;

#[derive(Default)]
struct Module {
    /// What its `use` items bring in, by the name that it has here.
    bindings: BTreeMap<String, Names>,
    paths: Vec<Names>,
    exports: Vec<Names>,
}

#[derive(Default)]
pub struct Crate(BTreeMap<Names, Module>);

impl Crate {
    /// `folder` holds a `lib.rs` or a `main.rs`.
    pub fn read(folder: &Path) -> Self {
        let mut roots = ["lib.rs", "main.rs"].iter().map(|name| folder.join(name));
        let root = roots.find(|file| file.exists()).expect("a crate's root");
        let mut modules = Self::default();
        modules.add(Names::new(), &items_of(&root), folder);
        modules
    }

    fn add(&mut self, name: Names, items: &[Item], folder: &Path) {
        let mut module = Module::default();
        for item in items {
            match item {
                Item::Mod(child) => {
                    let folder = folder.join(child.ident.to_string());
                    let items = match &child.content {
                        Some((_, items)) => items.clone(),
                        None if folder.join("mod.rs").exists() => items_of(&folder.join("mod.rs")),
                        None => items_of(&folder.with_extension("rs")),
                    };
                    self.add(joined(&name, &child.ident), &items, &folder);
                }
                Item::Use(import) => {
                    for (alias, path) in leaves(&import.tree, &Names::new()) {
                        if !matches!(import.vis, Visibility::Inherited) {
                            module.exports.push(path.clone());
                        }
                        module.bindings.insert(alias, path.clone());
                        module.paths.push(path);
                    }
                }
                other => add_paths(other.to_token_stream(), &mut module.paths),
            }
        }
        self.0.insert(name, module);
    }

    pub fn top_modules(&self) -> BTreeSet<&str> {
        let tops = self.0.keys().filter_map(|name| name.first());
        tops.map(String::as_str).collect()
    }

    /// Each module, with every module in which something that it names is defined.
    pub fn imports(&self) -> BTreeSet<(Names, Names)> {
        self.targets(|module| &module.paths)
    }

    pub fn reexports(&self) -> BTreeSet<(Names, Names)> {
        self.targets(|module| &module.exports)
    }

    fn targets(&self, paths: impl Fn(&Module) -> &Vec<Names>) -> BTreeSet<(Names, Names)> {
        let mut pairs = BTreeSet::new();
        for (name, module) in &self.0 {
            for path in paths(module) {
                pairs.insert((name.clone(), self.resolve(name.clone(), path)));
            }
        }
        pairs
    }

    /// A path into another crate leads nowhere, and so stays in the module where it starts.
    fn resolve(&self, mut at: Names, path: &[String]) -> Names {
        for segment in path {
            match segment.as_str() {
                "crate" => at.clear(),
                "super" => _ = at.pop(),
                "self" => {}
                _ if self.0.contains_key(&joined(&at, segment)) => at.push(segment.clone()),
                _ => match self.0[&at].bindings.get(segment) {
                    Some(bound) if bound[0] != *segment => return self.resolve(at, bound),
                    _ => break,
                },
            }
        }
        at
    }
}

fn items_of(file: &Path) -> Vec<Item> {
    let text = fs::read_to_string(file).unwrap_or_else(|_| panic!("{}", file.display()));
    syn::parse_file(&text).unwrap().items
}

fn joined(names: &[String], last: impl ToString) -> Names {
    [names, &[last.to_string()]].concat()
}

fn leaves(tree: &UseTree, prefix: &Names) -> Vec<(String, Names)> {
    match tree {
        UseTree::Path(path) => leaves(&path.tree, &joined(prefix, &path.ident)),
        UseTree::Name(name) => vec![(name.ident.to_string(), joined(prefix, &name.ident))],
        UseTree::Rename(it) => vec![(it.rename.to_string(), joined(prefix, &it.ident))],
        UseTree::Glob(_) => vec![("*".to_owned(), prefix.clone())],
        UseTree::Group(group) => (group.items.iter())
            .flat_map(|item| leaves(item, prefix))
            .collect(),
    }
}

/// Goes by tokens, so as to see into macros and into the `use` items of function bodies.
fn add_paths(tokens: TokenStream, paths: &mut Vec<Names>) {
    let (mut path, mut colons) = (Names::new(), 0);
    for token in tokens {
        match &token {
            TokenTree::Punct(mark) if mark.as_char() == ':' => {
                colons += 1;
                continue;
            }
            TokenTree::Ident(name) if colons == 2 => path.push(name.to_string()),
            TokenTree::Ident(name) => {
                paths.extend((path.len() > 1).then(|| path.clone()));
                path = vec![name.to_string()];
            }
            TokenTree::Group(group) if colons == 2 => {
                let prefix = std::mem::take(&mut path);
                let members = group.stream().into_iter();
                paths.extend(members.map(|member| joined(&prefix, member)));
            }
            _ => {
                paths.extend((path.len() > 1).then(|| path.clone()));
                path.clear();
                if let TokenTree::Group(group) = &token {
                    add_paths(group.stream(), paths);
                }
            }
        }
        colons = 0;
    }
    paths.extend((path.len() > 1).then_some(path));
}
