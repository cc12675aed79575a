//! The texts of one run, and positions in them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use miette::NamedSource;
use serde::{Deserialize, Serialize};

/// Spans hold 32-bit offsets, and no model comes near this size.
const MAX_FILE_BYTES: u64 = 64 << 20;
const LONGEST_DRAWN_LINE: usize = 2000;

/// Reads a file as UTF-8, or as whatever its byte order mark says. Lines end in `\n`.
pub fn read_text(path: &Path) -> io::Result<String> {
    crate::note_input(path);
    let mut bytes = Vec::new();
    File::open(path)?
        .take(MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        return Err(io::Error::other(format!(
            "the file is over the limit of {limit} MiB"
        )));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    if text.contains('\0') {
        let cause =
            "it holds NUL bytes, as UTF-16 without a byte order mark does: save it as UTF-8";
        return Err(io::Error::other(cause));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileId(u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, start: usize, end: usize) -> Self {
        Self {
            file,
            start: start as u32,
            end: end as u32,
        }
    }

    /// From the start of this span to the end of a later one in the same file.
    pub fn to(self, last: Span) -> Self {
        Self {
            end: last.end,
            ..self
        }
    }
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<(String, Arc<str>)>,
}

impl Sources {
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<Arc<str>>) -> FileId {
        self.files.push((name.into(), text.into()));
        FileId(self.files.len() as u32 - 1)
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].0
    }

    /// Each file's name and text.
    pub fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files
            .iter()
            .map(|(name, text)| (name.as_str(), &**text))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|(name, _)| name.as_str())
    }

    pub fn text(&self, file: FileId) -> &Arc<str> {
        &self.files[file.0 as usize].1
    }

    pub fn snippet(&self, span: Span) -> &str {
        &self.text(span.file)[span.start as usize..span.end as usize]
    }

    pub fn start_of(&self, span: Span) -> Location {
        let before = &self.text(span.file)[..span.start as usize];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Location {
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
        }
    }

    /// Where the span's last character is.
    pub fn end_of(&self, span: Span) -> Location {
        let after = self.start_of(Span {
            start: span.end,
            ..span
        });
        Location {
            column: after.column.max(2) - 1,
            ..after
        }
    }

    /// Whether the span's lines, and the one on each side of them, are short enough to draw.
    pub(crate) fn is_drawable(&self, span: Span) -> bool {
        let (first, last) = (self.start_of(span).line, self.end_of(span).line);
        let mut lines = self
            .text(span.file)
            .lines()
            .take(last + 1)
            .skip(first.saturating_sub(2));
        lines.all(|line| line.len() <= LONGEST_DRAWN_LINE)
    }

    /// `file:line:column`, as editors and terminals link it.
    pub fn position(&self, span: Span) -> String {
        let Location { line, column } = self.start_of(span);
        format!("{}:{line}:{column}", self.name(span.file))
    }

    pub(crate) fn named(&self, file: FileId) -> NamedSource<Arc<str>> {
        NamedSource::new(self.name(file), self.text(file).clone())
    }
}
