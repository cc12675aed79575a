//! Reads a TLA+ file, and decides which translation of its algorithm is checked.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use lasso_diagnostics::{FileId, Problem, SourceMap, Sources, Span};
use lasso_tla_syntax::ast::{File, Unit};
use lasso_tla_syntax::{Lexer, comment_length, parse};

use crate::options::{Fairness, Options};
use crate::outline::Outline;
use crate::sections::{Markers, Sections};
use crate::stored::{Comparison, Definitions, Difference};
use crate::syntax::{self, Parsed};
use crate::translate::{Translation, translate};
use crate::{CODE, problem};

/// Enough for the deepest nesting that is let through. Untouched pages cost nothing.
pub const STACK_BYTES: usize = 128 << 20;
/// How many of the definitions that differ are named.
const MAX_NAMED: usize = 8;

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
    let is_stored = markers.is_some_and(|it| holds_tokens(&text, it.between()));
    let work = || {
        let mut reader = Reader::new(sources, file, sections, &settings.options)?;
        match markers.filter(|_| is_stored) {
            Some(markers) => reader.choose(markers, settings.choice),
            None => reader
                .fresh(&reader.options.clone())
                .map(|it| reader.take(it)),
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

pub fn holds_tokens(text: &str, span: Span) -> bool {
    let mut lexer = Lexer::new(span.file, &text[..span.end as usize], span.start as usize);
    !matches!(lexer.next_token(), Ok(None))
}

/// The file with a fresh translation in it.
pub struct Fresh {
    pub translation: Translation,
    tree: File,
    range: Range<usize>,
}

pub struct Reader<'a> {
    sources: &'a mut Sources,
    file: FileId,
    pub text: Arc<str>,
    pub sections: Sections,
    parsed: Parsed,
    /// Those that were given, and those that the file records.
    pub options: Options,
    pub warnings: Vec<Problem>,
}

impl<'a> Reader<'a> {
    pub fn new(
        sources: &'a mut Sources,
        file: FileId,
        sections: Sections,
        given: &Options,
    ) -> Result<Self, Problem> {
        let text = sources.text(file).clone();
        let (options, warnings) = given.with_those_of(file, &text);
        Ok(Self {
            parsed: syntax::parse(&text, &sections)?,
            sources,
            file,
            text,
            sections,
            options,
            warnings,
        })
    }

    /// What a translation replaces. Without markers, that is nothing, after the algorithm's comment.
    pub fn place(&self) -> Result<Range<usize>, Problem> {
        if let Some(markers) = self.sections.markers {
            return Ok(markers.between().range());
        }
        let last = self.parsed.algorithm.end;
        let rest = format!("(*{}", &self.text[last.end as usize..]);
        let end = comment_length(&rest).map(|length| last.end as usize + length - "(*".len());
        let end = end.filter(|end| self.sections.modules.contains(end));
        end.map(|end| end..end).ok_or_else(|| {
            let help = "the algorithm must stand in a `(* … *)` inside the module";
            problem(
                "there is no place for the translation",
                last,
                "it ends here",
            )
            .help(help)
        })
    }

    pub fn fresh(&mut self, options: &Options) -> Result<Fresh, Problem> {
        let algorithm = &self.parsed.algorithm;
        let translation = translate(algorithm, options, &self.text)?;
        let (place, written) = (self.place()?, &translation.text);
        let (before, after) = (&self.text[..place.start], &self.text[place.end..]);
        let start = before.len() + "\n".len();
        let range = start..start + written.text.len();
        let text = format!("{before}\n{}{after}", written.text);

        let mut map = SourceMap::default();
        map.add_copy(0, Span::new(self.file, 0, place.start));
        map.add_copy(range.end, Span::new(self.file, place.end, self.text.len()));
        for (region, origin) in &written.origins {
            map.add(start + region.start..start + region.end, *origin);
        }
        map.add(0..text.len(), algorithm.header);
        let file = self.sources.add_generated(self.file, text, map);
        let tree = parse(file, self.sources.text(file)).map_err(|fault| {
            let is_ours = |(span, _): &(Span, String)| range.contains(&(span.start as usize));
            match fault.labels.iter().any(is_ours) {
                true => (self.parsed.faulty_expression(&self.text)).unwrap_or(Problem {
                    code: CODE,
                    ..fault
                }),
                false => fault,
            }
        })?;
        Ok(Fresh {
            translation,
            tree,
            range,
        })
    }

    fn take(&mut self, fresh: Fresh) -> Module {
        Module {
            outline: Some(fresh.translation.outline),
            is_fresh: true,
            warnings: std::mem::take(&mut self.warnings),
            ..Module::plain(fresh.tree)
        }
    }

    fn choose(&mut self, markers: Markers, choice: Choice) -> Result<Module, Problem> {
        let stored = match parse(self.file, &self.text) {
            Ok(tree) => tree,
            Err(_) if choice == Choice::Fresh => {
                return self.fresh(&self.options.clone()).map(|it| self.take(it));
            }
            Err(fault) => return Err(fault),
        };
        let (fresh, comparison) = self.closest(&stored, markers)?;
        let differs = !comparison.differences.is_empty();
        if choice == Choice::Compare && differs {
            let help = "both are checked; `--translate` brings the file up to date, and \
                        `--pluscal fresh` or `--pluscal stored` checks only one";
            self.warnings
                .push(stale(&comparison.differences).help(help));
        }
        if choice == Choice::Fresh || (choice == Choice::Compare && differs) {
            return Ok(Module {
                has_other: choice == Choice::Compare,
                ..self.take(fresh)
            });
        }
        self.sources.set_map(self.file, comparison.map);
        Ok(Module {
            tree: stored,
            is_fresh: false,
            corrections: comparison.messages,
            ..self.take(fresh)
        })
    }

    pub fn compare(
        &mut self,
        stored: &Definitions,
        options: &Options,
    ) -> Result<(Fresh, Comparison), Problem> {
        let fresh = self.fresh(options)?;
        let comparison = stored.compare_with(Definitions::new(&fresh.tree, fresh.range.clone()));
        Ok((fresh, comparison))
    }

    /// The fresh translation that is nearest to the stored one, under any options that the file
    /// does not record.
    pub fn closest(
        &mut self,
        tree: &File,
        markers: Markers,
    ) -> Result<(Fresh, Comparison), Problem> {
        let stored = Definitions::new(tree, markers.between().range());
        let mut options = self.options.clone();
        let mut best = self.compare(&stored, &options);
        let distance = |it: &Result<(Fresh, Comparison), Problem>| {
            it.as_ref().map_or(usize::MAX, |it| it.1.differences.len())
        };
        for change in self.unrecorded_options(&stored) {
            if distance(&best) == 0 {
                break;
            }
            let mut other = options.clone();
            change(&mut other);
            let trial = self.compare(&stored, &other);
            if distance(&trial) < distance(&best) {
                (options, best) = (other, trial);
            }
        }
        if let Some(fairness) = options.fairness.filter(|_| self.options.fairness.is_none()) {
            let option = fairness.option();
            let message =
                format!("the stored translation has the fairness of the option `{option}`");
            let help = format!(
                "if that is meant, record it with `PlusCal options ({option})`; \
                 if not, run `--translate`"
            );
            let label = "the algorithm does not ask for it";
            self.warnings
                .push(problem(message, self.sections.opening, label).help(help));
        }
        best
    }

    fn unrecorded_options(&self, stored: &Definitions) -> Vec<Box<dyn Fn(&mut Options)>> {
        let mut changes: Vec<Box<dyn Fn(&mut Options)>> = Vec::new();
        // An added label is a numbered action that the algorithm does not mention.
        let algorithm = &self.parsed.algorithm;
        let source = &self.text[algorithm.header.to(algorithm.end).range()];
        let words = source.split(|it: char| !it.is_alphanumeric() && it != '_');
        let words = rustc_hash::FxHashSet::from_iter(words);
        let added = stored
            .names()
            .filter(|it| !it.contains(' ') && !words.contains(it));
        let numbered = added.filter(|it| it.ends_with(|last: char| last.is_ascii_digit()));
        let roots = numbered.map(|it| it.trim_end_matches(|last: char| last.is_ascii_digit()));
        for root in roots.unique().take(MAX_NAMED).map(str::to_owned) {
            changes.push(Box::new(move |options| {
                (options.adds_labels, options.label_root) = (true, Some(root.clone()));
            }));
        }
        changes.push(Box::new(|options| options.is_before_1_5 = true));
        changes.push(Box::new(|options| options.omits_terminating = true));
        if self.options.fairness.is_none() {
            for fairness in Fairness::ALL {
                changes.push(Box::new(move |options| options.fairness = Some(fairness)));
            }
        }
        changes
    }
}

pub fn stale(differences: &[Difference]) -> Problem {
    let shown = &differences[..differences.len().min(MAX_NAMED)];
    let mut names = shown
        .iter()
        .map(|it| format!("`{}`", it.name().text))
        .join(", ");
    if shown.len() < differences.len() {
        names += &format!(" and {} more", differences.len() - shown.len());
    }
    let message = format!("the stored translation differs from the algorithm in {names}");
    let label = |difference: &Difference| {
        let text = match difference {
            Difference::Changed(_) => "the algorithm means something else",
            Difference::OnlyStored(_) => "not in the algorithm",
            Difference::OnlyFresh(_) => "not in the stored translation",
        };
        (difference.name().span, text.to_owned())
    };
    Problem {
        labels: shown.iter().map(label).collect(),
        ..Problem::new(CODE, message)
    }
}
