//! Reads a TLA+ file, and decides which translation of its algorithm is checked.

use itertools::Itertools;
use lasso_diagnostics::{FileId, Problem, Sources};
use lasso_tla_syntax::ast::{File, Unit};
use lasso_tla_syntax::parse;

use crate::error::{CODE, problem};
use crate::options::Options;
use crate::outline::Outline;
use crate::reader::{Fresh, Reader, STACK_BYTES};
use crate::sections::{Markers, Sections};
use crate::stored::{misplaced, move_additions, stale};

/// Which translation to take where the file stores one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Choice {
    /// The stored one if the two agree, and else the fresh one.
    #[default]
    Compare,
    Stored,
    Fresh,
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub choice: Choice,
    pub options: Options,
}

pub struct Module {
    pub tree: File,
    pub outline: Option<Outline>,
    /// The tree holds a translation that was made just now.
    pub is_fresh: bool,
    /// The file stores a translation with another meaning.
    pub has_other: bool,
    pub warnings: Vec<Problem>,
    /// Messages of the tree's assertions that name the wrong line, each with its replacement.
    pub corrections: Vec<(String, String)>,
}

impl Module {
    fn plain(tree: File) -> Self {
        Self {
            tree,
            outline: None,
            is_fresh: false,
            has_other: false,
            warnings: Vec::new(),
            corrections: Vec::new(),
        }
    }

    fn fresh(fresh: Fresh, reader: Reader<'_>) -> Self {
        Self {
            outline: Some(fresh.translation.outline),
            is_fresh: true,
            warnings: reader.warnings,
            ..Self::plain(fresh.tree)
        }
    }
}

/// What the standard translator would write as the configuration, if the text has an algorithm.
pub fn default_config(text: &str, options: &Options) -> Option<&'static str> {
    let file = FileId::default();
    Sections::of(file, text).ok()??;
    Some(match options.with_those_of(file, text).0.termination {
        true => "SPECIFICATION Spec\nPROPERTY Termination\n",
        false => "SPECIFICATION Spec\n",
    })
}

/// A file without an algorithm is just parsed.
pub fn read(sources: &mut Sources, file: FileId, settings: &Settings) -> Result<Module, Problem> {
    let text = sources.text(file).clone();
    let as_it_is = || parse(file, &text).map(Module::plain);
    let sections = match Sections::of(file, &text) {
        Ok(Some(sections)) => sections,
        Err(fault) if settings.choice != Choice::Stored => return Err(fault),
        _ => return as_it_is(),
    };
    let (markers, opening) = (sections.markers, sections.opening);
    if markers.is_none()
        && let Some(mut module) = as_it_is().ok().filter(|it| defines_next(&it.tree))
    {
        let message = "this algorithm is not checked, since the module has a `Next` of its own";
        let help = "put a translation between `\\* BEGIN TRANSLATION` and `\\* END TRANSLATION`";
        module
            .warnings
            .push(problem(message, opening, "a comment to TLC").help(help));
        return Ok(module);
    }
    let is_stored = markers.is_some_and(|it| it.hold_tokens(&text));
    let work = || {
        let mut reader = Reader::new(sources, file, sections, &settings.options)?;
        match markers.filter(|_| is_stored) {
            Some(markers) => choose(reader, markers, settings.choice),
            None => Ok(Module::fresh(
                reader.fresh(&reader.options.clone())?,
                reader,
            )),
        }
    };
    stacker::grow(STACK_BYTES, work).or_else(|mut fault| match settings.choice {
        Choice::Stored if is_stored || markers.is_none() => as_it_is(),
        Choice::Compare if is_stored && fault.code == CODE => {
            let advice = "`--pluscal stored` checks the stored translation alone".to_owned();
            fault.help = Some(fault.help.into_iter().chain([advice]).join("\n"));
            Err(fault)
        }
        _ => Err(fault),
    })
}

fn defines_next(tree: &File) -> bool {
    let mut units = tree.modules.iter().flat_map(|it| &it.units);
    units.any(
        |it| matches!(it, Unit::Definition { definition, .. } if definition.name.text == "Next"),
    )
}

fn choose(mut reader: Reader<'_>, markers: Markers, choice: Choice) -> Result<Module, Problem> {
    let stored = match parse(reader.file, &reader.text) {
        Ok(tree) => tree,
        Err(_) if choice == Choice::Fresh => {
            let fresh = reader.fresh(&reader.options.clone())?;
            return Ok(Module::fresh(fresh, reader));
        }
        Err(fault) => return Err(fault),
    };
    let (mut fresh, comparison) = reader.closest(&stored, markers)?;
    let differences = &comparison.differences;
    let differs = choice == Choice::Compare && differences.iter().any(|it| !it.is_addition());
    if differs {
        let help = "both are checked; `--translate` brings the file up to date, and \
                    `--pluscal fresh` or `--pluscal stored` checks only one";
        reader.warnings.push(stale(differences).help(help));
    } else if choice == Choice::Compare && !differences.is_empty() {
        reader.warnings.push(misplaced(differences));
    }
    if differs || choice == Choice::Fresh {
        move_additions(differences, stored, &mut fresh.tree, fresh.range.end);
        return Ok(Module {
            has_other: differs,
            ..Module::fresh(fresh, reader)
        });
    }
    reader.sources.set_map(reader.file, comparison.map);
    Ok(Module {
        tree: stored,
        is_fresh: false,
        corrections: comparison.messages,
        ..Module::fresh(fresh, reader)
    })
}
