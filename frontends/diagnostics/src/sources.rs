//! The texts of one run, and positions in them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use miette::NamedSource;

use crate::source_map::SourceMap;
use crate::span::{FileId, Location, Span};

/// Spans hold 32-bit offsets, and no model comes near this size.
const MAX_FILE_BYTES: u64 = 64 << 20;
const LONGEST_DRAWN_LINE: usize = 2000;

/// Reads a file as UTF-8, or as whatever its byte order mark says. Lines end in `\n`.
pub fn read_text(path: &Path) -> io::Result<String> {
    decode_text(&read_bytes(path)?)
}

pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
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
    Ok(bytes)
}

pub fn decode_text(bytes: &[u8]) -> io::Result<String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        let cause =
            "it holds NUL bytes, as UTF-16 without a byte order mark does: save it as UTF-8";
        return Err(io::Error::other(cause));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

#[derive(Clone, Debug)]
struct Source {
    name: String,
    text: Arc<str>,
    /// For the parts of the text that a translator wrote.
    map: Option<Arc<SourceMap>>,
    /// It exists only in memory, and bears the name of the file that it was made from.
    is_generated: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<Source>,
}

impl Sources {
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<Arc<str>>) -> FileId {
        self.files.push(Source {
            name: name.into(),
            text: text.into(),
            map: None,
            is_generated: false,
        });
        FileId(self.files.len() as u32 - 1)
    }

    /// The map must cover the whole text.
    pub fn add_generated(&mut self, from: FileId, text: String, map: SourceMap) -> FileId {
        let file = self.add(self.name(from).to_owned(), text);
        self.files[file.0 as usize].is_generated = true;
        self.set_map(file, map);
        file
    }

    /// No chain of origins may lead in a circle.
    pub fn set_map(&mut self, file: FileId, map: SourceMap) {
        self.files[file.0 as usize].map = Some(Arc::new(map));
    }

    /// What the user wrote that the span was translated from, or else the span itself.
    pub fn origin(&self, span: Span) -> Span {
        let map = self.files[span.file.0 as usize].map.as_ref();
        match map.and_then(|map| map.origin(span)) {
            Some(origin) => self.origin(origin),
            None => span,
        }
    }

    /// The span itself if it lies in a real file, or else its origin.
    pub fn in_real_file(&self, span: Span) -> Span {
        if self.files[span.file.0 as usize].is_generated {
            self.origin(span)
        } else {
            span
        }
    }

    /// Whether the span lies in a generated text, and is not copied from the user's.
    pub fn is_translators_word(&self, span: Span) -> bool {
        self.snippet(self.in_real_file(span)) != self.snippet(span)
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].name
    }

    /// Each real file's name and text.
    pub fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        let real = self.files.iter().filter(|file| !file.is_generated);
        real.map(|file| (file.name.as_str(), &*file.text))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.texts().map(|(name, _)| name)
    }

    pub fn text(&self, file: FileId) -> &Arc<str> {
        &self.files[file.0 as usize].text
    }

    pub fn snippet(&self, span: Span) -> &str {
        &self.text(span.file)[span.range()]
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

    /// `file:line:column` of the span's origin, as editors and terminals link it.
    pub fn position(&self, span: Span) -> String {
        let span = self.origin(span);
        let Location { line, column } = self.start_of(span);
        format!("{}:{line}:{column}", self.name(span.file))
    }

    pub(crate) fn named(&self, file: FileId) -> NamedSource<Arc<str>> {
        NamedSource::new(self.name(file), self.text(file).clone())
    }
}
