//! Translates one file's algorithm, under the options that come nearest to its stored translation.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use lasso_diagnostics::{FileId, Problem, SourceMap, Sources, Span};
use lasso_tla_syntax::ast::File;
use lasso_tla_syntax::{comment_length, parse};

use crate::error::{CODE, problem};
use crate::options::{Fairness, Options};
use crate::sections::{Markers, Sections};
use crate::stored::{Comparison, Definitions};
use crate::syntax::{self, Parsed};
use crate::translate::{Translation, translate};

/// Enough for the deepest nesting that is let through. Untouched pages cost nothing.
pub const STACK_BYTES: usize = 128 << 20;
/// How many guesses are made at the root of the added labels.
const MAX_LABEL_ROOTS: usize = 8;

type Change = Box<dyn Fn(&mut Options)>;

/// The file with a fresh translation in it.
pub struct Fresh {
    pub translation: Translation,
    pub tree: File,
    pub range: Range<usize>,
}

pub struct Reader<'a> {
    pub sources: &'a mut Sources,
    pub file: FileId,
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

    /// What a translation replaces: without markers, nothing, after the algorithm's comment.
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

    fn unrecorded_options(&self, stored: &Definitions) -> Vec<Change> {
        let mut changes: Vec<Change> = Vec::new();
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
        for root in roots.unique().take(MAX_LABEL_ROOTS).map(str::to_owned) {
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
