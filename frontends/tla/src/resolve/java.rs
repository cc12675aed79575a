//! Finds Java classes with which TLC would replace operators. Lasso cannot run them, and the TLA+
//! definition of such an operator is often a stub, so checking that instead could pass wrongly.

use std::path::PathBuf;

use cafebabe::attributes::{Annotation, AnnotationElementValue, AttributeData};
use cafebabe::constant_pool::ConstantPoolItem;
use cafebabe::{ClassFile, MethodAccessFlags, ParseOptions};
use indexmap::IndexSet;

use super::locations::Location;
use crate::stdlib;

/// Where TLC's annotations and its default index class are.
const PACKAGE: &str = "tlc2/overrides/";
const DEFAULT_INDEX: &str = "tlc2.overrides.TLCOverrides";
/// Maps the names of methods to those of infix operators.
const REGISTRY: &str = "TLARegistry";

#[derive(Clone, Debug, Default)]
pub struct JavaOverrides {
    /// Check the TLA+ definitions, whatever classes there are.
    pub are_ignored: bool,
    /// The classes that list those with overrides, separated as a class path is.
    pub index_classes: Option<String>,
}

pub struct Override {
    pub file: PathBuf,
    /// `None` if the class is too damaged to tell.
    pub module: Option<String>,
}

/// What is in use.
pub struct Targets<'a> {
    pub modules: &'a [&'a str],
    pub is_defined: &'a dyn Fn(&str) -> bool,
}

pub fn first_override(
    locations: &mut [Location],
    settings: &JavaOverrides,
    targets: &Targets,
) -> Option<Override> {
    let indexed = indexed_classes(locations, settings);
    locations.iter_mut().find_map(|location| {
        named_after_module(location, targets).or_else(|| annotated(location, &indexed, targets))
    })
}

fn parse(bytes: &[u8]) -> Option<ClassFile<'_>> {
    let mut options = ParseOptions::default();
    cafebabe::parse_class_with_options(bytes, options.parse_bytecode(false)).ok()
}

fn mentions(bytes: &[u8], text: &str) -> bool {
    bytes
        .windows(text.len())
        .any(|part| part == text.as_bytes())
}

fn referenced_classes(bytes: &[u8]) -> Vec<String> {
    let Some(class) = parse(bytes) else {
        return Vec::new();
    };
    let file = |item| match item {
        ConstantPoolItem::ClassInfo(name) => Some(format!("{name}.class")),
        _ => None,
    };
    class.constantpool_iter().filter_map(file).collect()
}

/// The files of the classes that an index class refers to.
fn indexed_classes(locations: &mut [Location], settings: &JavaOverrides) -> Vec<String> {
    let given = settings.index_classes.as_deref().unwrap_or_default();
    let mut files = Vec::new();
    for index in given.split([':', ';']).chain([DEFAULT_INDEX]) {
        let file = format!("{}.class", index.replace('.', "/"));
        for location in locations.iter_mut().filter(|it| it.has(&file)) {
            let bytes = location.read(&file).unwrap_or_default();
            files.extend(referenced_classes(&bytes));
        }
    }
    files
}

/// The public static methods of `Foo.class` replace the operators of `Foo` with their names.
fn named_after_module(location: &mut Location, targets: &Targets) -> Option<Override> {
    let is_distribution = location.is_distribution();
    for &module in targets.modules {
        let is_built_in = stdlib::library(module).is_some();
        for package in ["", "tlc2/module/"] {
            let file = format!("{package}{module}.class");
            let is_tlcs_own = match package {
                "" => is_distribution && is_built_in,
                _ => is_distribution || is_built_in,
            };
            if is_tlcs_own || !location.has(&file) {
                continue;
            }
            let bytes = location.read(&file).unwrap_or_default();
            let has_operator = |class: ClassFile| {
                let visible = MethodAccessFlags::PUBLIC | MethodAccessFlags::STATIC;
                let mut methods = class.methods.iter();
                methods
                    .any(|it| it.access_flags.contains(visible) && (targets.is_defined)(&it.name))
            };
            if mentions(&bytes, REGISTRY) || parse(&bytes).is_none_or(has_operator) {
                return Some(Override {
                    file: location.path_of(&file),
                    module: Some(module.to_owned()),
                });
            }
        }
    }
    None
}

/// A method of any class can name the operator that it replaces in an annotation.
fn annotated(location: &mut Location, indexed: &[String], targets: &Targets) -> Option<Override> {
    let mut files: IndexSet<String> = indexed.iter().cloned().collect();
    files.extend(location.list("").into_iter().chain(location.list(PACKAGE)));
    if !location.is_distribution() {
        files.extend(location.jar_entries());
    }
    files.retain(|file| file.ends_with(".class") && location.has(file));
    for file in files {
        let bytes = location.read(&file).unwrap_or_default();
        if !mentions(&bytes, PACKAGE) {
            continue;
        }
        let is_ours = |module: &str| is_implemented(location, &file, module);
        let is_replaced = |it: &String| targets.modules.contains(&it.as_str()) && !is_ours(it);
        let module = match parse(&bytes) {
            Some(class) => match annotated_modules(&class).into_iter().find(is_replaced) {
                None => continue,
                module => module,
            },
            None if location.is_distribution() => continue,
            None => None,
        };
        let file = location.path_of(&file);
        return Some(Override { file, module });
    }
    None
}

/// Whether this is a class of TLC or of the CommunityModules, and the module is built in.
fn is_implemented(location: &Location, file: &str, module: &str) -> bool {
    let (package, name) = file.rsplit_once('/').unwrap_or(("", file));
    let is_named_after_library = stdlib::library(name.trim_end_matches(".class")).is_some();
    let is_known = match package {
        "tlc2/module" => true,
        "tlc2/overrides" => is_named_after_library,
        _ => is_named_after_library && location.is_distribution(),
    };
    is_known && stdlib::library(module).is_some()
}

fn annotated_modules(class: &ClassFile) -> Vec<String> {
    let attributes = class.methods.iter().flat_map(|method| &method.attributes);
    let annotations = attributes.flat_map(|attribute| match &attribute.data {
        AttributeData::RuntimeVisibleAnnotations(annotations) => &annotations[..],
        _ => &[],
    });
    let is_tlcs = |it: &&Annotation| it.type_descriptor.to_string().contains(PACKAGE);
    let elements = annotations.filter(is_tlcs).flat_map(|it| &it.elements);
    let modules = elements.filter_map(|element| match &element.value {
        AnnotationElementValue::StringConstant(text) if element.name == "module" => Some(text),
        _ => None,
    });
    modules.map(ToString::to_string).collect()
}
