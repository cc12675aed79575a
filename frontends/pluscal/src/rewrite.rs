//! Puts a fresh translation into the bytes of a file, and changes no byte outside it.

use std::ops::Range;
use std::sync::LazyLock;

use lasso_diagnostics::{FileId, Problem, Sources, Span};
use lasso_tla_syntax::ast::Name;
use lasso_tla_syntax::parse;
use regex_lite::Regex;

use crate::error::{CODE, problem};
use crate::options::Options;
use crate::reader::{Reader, STACK_BYTES};
use crate::sections::{BEGIN, END, Markers, Sections};
use crate::stored::{Definitions, stale};

/// The checksums of today's translator, with that of the TLA+ text as the group if it is not
/// switched off, or else a hash of the translator of 2020.
static CHECKSUMS: LazyLock<Regex> = LazyLock::new(|| {
    let current = concat!(
        r"\s+\(\s*ch\w*sum\(p\w*cal\).*ch\w*sum\(tla\+?\)",
        r#"\s*(?:=\s*"(\w*)"|\\in\s*STRING)\s*\)"#,
    );
    let old = r"\s+- the hash of the .*: (?:PCal|TLA)-\w+";
    Regex::new(&format!("(?i){current}|{old}")).expect("the pattern is valid")
});

pub struct Rewrite {
    pub bytes: Vec<u8>,
    /// A translation with another meaning is replaced, and no checksum says who wrote it.
    pub may_lose_edits: bool,
    /// Those to be reported.
    pub added_labels: Vec<Name>,
    pub warnings: Vec<Problem>,
}

fn reader<'a>(
    sources: &'a mut Sources,
    file: FileId,
    options: &Options,
) -> Result<Reader<'a>, Problem> {
    let Some(sections) = Sections::of(file, sources.text(file))? else {
        let message = format!("`{}` holds no algorithm", sources.name(file));
        let help = "an algorithm starts with `--algorithm Name` or `--fair algorithm Name`";
        return Err(Problem::new(CODE, message).help(help));
    };
    Reader::new(sources, file, sections, options)
}

fn stored_markers(reader: &Reader<'_>) -> Option<Markers> {
    let markers = reader.sections.markers;
    markers.filter(|it| it.hold_tokens(&reader.text))
}

/// Fails unless the file stores a translation that means what its algorithm does. Gives warnings.
pub fn check_stored(
    sources: &mut Sources,
    file: FileId,
    options: &Options,
) -> Result<Vec<Problem>, Problem> {
    const HELP: &str = "`--translate` without `--check` writes it";
    stacker::grow(STACK_BYTES, || {
        let mut reader = reader(sources, file, options)?;
        let Some(markers) = stored_markers(&reader) else {
            reader.fresh(&reader.options.clone())?;
            let message = "the file stores no translation";
            return Err(problem(message, reader.sections.opening, "of this").help(HELP));
        };
        let tree = parse(file, &reader.text)?;
        let (_, comparison) = match *options == Options::default() {
            true => reader.closest(&tree, markers)?,
            false => {
                let stored = Definitions::new(&tree, markers.between().range());
                reader.compare(&stored, &reader.options.clone())?
            }
        };
        match &comparison.differences[..] {
            [] => Ok(reader.warnings),
            differences => Err(stale(differences).help(HELP)),
        }
    })
}

/// `bytes` are those that the file's text was read from.
pub fn rewrite(
    sources: &mut Sources,
    file: FileId,
    bytes: &[u8],
    options: &Options,
    overwrites_edits: bool,
) -> Result<Rewrite, Problem> {
    if bytes.contains(&0) {
        let message = format!(
            "`{}` is in UTF-16, which TLC cannot read",
            sources.name(file)
        );
        return Err(Problem::new(CODE, message).help("save it as UTF-8"));
    }
    stacker::grow(STACK_BYTES, || {
        let mut reader = reader(sources, file, options)?;
        let (text, options) = (reader.text.clone(), reader.options.clone());
        let translation = reader.fresh(&options)?.translation;
        let may_lose_edits = !overwrites_edits && may_lose_edits(&mut reader, file)?;
        let fresh = &translation.text.text;
        let lines = Lines::new(bytes, &text);
        let (replaced, [begin, end]) = match reader.sections.markers {
            Some(Markers { begin, end }) => (
                lines.around(begin.start as usize).start..lines.around(end.start as usize).end,
                [begin, end].map(|it| text[it.range()].to_owned()),
            ),
            None => {
                let end = lines.around(end_of_comment(&reader)?).end;
                (end..end, [format!("\n\\* {BEGIN}"), format!(r"\* {END}")])
            }
        };
        let end = CHECKSUMS.replace(&end, "");
        let section = format!("{}\n{fresh}{end}", with_checksum(&begin, fresh));
        let ending = match options.has_unix_line_ends {
            true => "\n",
            false => lines.ending_after(replaced.end),
        };
        let section = section.replace('\n', ending);
        Ok(Rewrite {
            bytes: [
                &bytes[..replaced.start],
                section.as_bytes(),
                &bytes[replaced.end..],
            ]
            .concat(),
            may_lose_edits,
            added_labels: match options.reports_labels {
                true => translation.added_labels,
                false => Vec::new(),
            },
            warnings: reader.warnings,
        })
    })
}

/// Fails if the checksum shows that the stored translation was edited.
fn may_lose_edits(reader: &mut Reader<'_>, file: FileId) -> Result<bool, Problem> {
    let text = reader.text.clone();
    let markers = reader.sections.markers;
    let Some(markers) = markers.filter(|it| !text[it.between().range()].trim().is_empty()) else {
        return Ok(false);
    };
    let recorded = CHECKSUMS.captures(&text[markers.begin.range()]);
    let Some(recorded) = recorded.and_then(|it| it.get(1)) else {
        let stored = parse(file, &text).map(|it| Definitions::new(&it, markers.between().range()));
        let comparison = stored.and_then(|it| reader.compare(&it, &reader.options.clone()));
        return Ok(!comparison.is_ok_and(|(_, it)| it.differences.is_empty()));
    };
    // Spaces at the ends of lines are no edit.
    let stored = &text[markers.between().range()];
    let trimmed = String::from_iter(stored.lines().map(str::trim_end));
    if [stored, &trimmed]
        .map(checksum)
        .contains(&recorded.as_str().to_owned())
    {
        return Ok(false);
    }
    let message = "the stored translation was edited by hand, so it was not overwritten";
    Err(
        problem(message, markers.begin, "this checksum does not fit it")
            .help("move the edits into the algorithm; `--force` then overwrites them"),
    )
}

fn end_of_comment(reader: &Reader<'_>) -> Result<usize, Problem> {
    let end = reader.place()?.end;
    let rest = reader.text[end..].lines().next().unwrap_or_default();
    if rest.trim().is_empty() || rest.trim_start().starts_with(r"\*") {
        return Ok(end);
    }
    let span = Span::new(reader.sections.opening.file, end, end + rest.len());
    let message = "the translation belongs between the algorithm's comment and this";
    Err(problem(message, span, "on the same line").help("move it to a line of its own"))
}

/// CRC-32 of the lines without their ends.
fn checksum(translation: &str) -> String {
    format!(
        "{:x}",
        crc32fast::hash(translation.replace('\n', "").as_bytes())
    )
}

/// The algorithm's checksum is that of the standard translator's own syntax tree, so it is switched
/// off. That of the TLA+ text stays off if the user has made it so.
fn with_checksum(marker: &str, translation: &str) -> String {
    let is_off = CHECKSUMS
        .captures(marker)
        .is_some_and(|found| found.get(1).is_none() && found[0].trim_start().starts_with('('));
    let of_tla = match is_off {
        true => r"\in STRING".to_owned(),
        false => format!("= \"{}\"", checksum(translation)),
    };
    let checksums = format!(r"TRANSLATION (chksum(pcal) \in STRING /\ chksum(tla) {of_tla})");
    CHECKSUMS
        .replace(marker, "")
        .replacen("TRANSLATION", &checksums, 1)
}

/// Leads from the text, in which every line ends in `\n`, to the bytes.
struct Lines<'a> {
    bytes: &'a [u8],
    text: &'a str,
}

impl<'a> Lines<'a> {
    fn new(bytes: &'a [u8], text: &'a str) -> Self {
        Self { bytes, text }
    }

    /// The bytes of the line that holds this offset of the text, without its ending.
    fn around(&self, offset: usize) -> Range<usize> {
        let end_from = |start: usize| {
            let length = self.bytes[start..]
                .iter()
                .position(|it| b"\r\n".contains(it));
            length.map_or(self.bytes.len(), |length| start + length)
        };
        let mut start = 0;
        for _ in self.text[..offset].matches('\n') {
            let end = end_from(start);
            start = end + self.ending_after(end).len();
        }
        start..end_from(start)
    }

    fn ending_after(&self, end: usize) -> &'static str {
        let rest = &self.bytes[end..];
        let found = ["\r\n", "\r"]
            .into_iter()
            .find(|it| rest.starts_with(it.as_bytes()));
        found.unwrap_or("\n")
    }
}
