//! The texts of one run, and positions in them.

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use miette::NamedSource;

/// Spans hold 32-bit offsets, and no model comes near this size.
const MAX_FILE_BYTES: u64 = 64 << 20;

/// Reads a file as UTF-8, or as whatever its byte order mark says.
pub fn read_text(path: &Path) -> io::Result<String> {
    let metadata = fs::metadata(path)?;
    if metadata.len() > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        return Err(io::Error::other(format!(
            "the file is over the limit of {limit} MiB"
        )));
    }
    Ok(encoding_rs::UTF_8.decode(&fs::read(path)?).0.into_owned())
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FileId(u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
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

    /// `file:line:column`, as editors and terminals link it.
    pub fn position(&self, span: Span) -> String {
        let Location { line, column } = self.start_of(span);
        format!("{}:{line}:{column}", self.name(span.file))
    }

    pub(crate) fn named(&self, file: FileId) -> NamedSource<Arc<str>> {
        NamedSource::new(self.name(file), self.text(file).clone())
    }
}
