//! An error as a front end states it, and as miette shows it.

use std::fmt::{self, Display};
use std::sync::Arc;

use miette::{Diagnostic, LabeledSpan, NamedSource, Severity, SourceCode};

use crate::{FileId, Location, Sources, Span};

/// What went wrong, where, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub code: &'static str,
    pub message: String,
    pub labels: Vec<(Span, String)>,
    pub help: Option<String>,
}

impl Problem {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            labels: Vec::new(),
            help: None,
        }
    }

    /// A legal construct that Lasso lacks.
    pub fn unsupported(what: impl Display, span: Span) -> Self {
        Self::new("lasso::unsupported", format!("{what} is not supported")).at(span, "used here")
    }

    /// Adds a label. The first one says where the problem is; later ones give context.
    pub fn at(mut self, span: Span, label: impl Into<String>) -> Self {
        self.labels.push((span, label.into()));
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Replaces the help with "did you mean", if a known name is close to `unknown`.
    pub fn suggest<'a>(self, unknown: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(unknown, known) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    pub fn report(mut self, sources: &Sources) -> Report {
        for (span, _) in &mut self.labels {
            *span = sources.origin(*span);
        }
        let mut files: Vec<FileId> = Vec::new();
        for (span, _) in &self.labels {
            if !files.contains(&span.file) {
                files.push(span.file);
            }
        }
        let mut message = self.message.clone();
        if self
            .labels
            .iter()
            .any(|&(span, _)| !sources.is_drawable(span))
        {
            message += &format!(" (at {})", sources.position(self.labels[0].0));
            files.clear();
        }
        let in_file = |file: FileId| Report {
            code: None,
            message: format!("in {}", sources.name(file)),
            help: None,
            severity: Severity::Advice,
            source: Some(sources.named(file)),
            labels: self.labels_in(file),
            related: Vec::new(),
            place: None,
        };
        Report {
            code: Some(self.code),
            message,
            help: self.help.clone(),
            severity: Severity::Error,
            source: files.first().map(|&file| sources.named(file)),
            place: self.labels.first().map(|&(span, _)| Place {
                file: sources.name(span.file).to_owned(),
                start: sources.start_of(span),
                end: sources.end_of(span),
            }),
            labels: files
                .first()
                .map_or_else(Vec::new, |&file| self.labels_in(file)),
            related: files.iter().skip(1).map(|&file| in_file(file)).collect(),
        }
    }

    fn labels_in(&self, file: FileId) -> Vec<LabeledSpan> {
        let labels = self.labels.iter().filter(|(span, _)| span.file == file);
        labels
            .enumerate()
            .map(|(index, (span, text))| {
                let range = span.start as usize..span.end as usize;
                match index {
                    0 => LabeledSpan::new_primary_with_span(Some(text.clone()), range),
                    _ => LabeledSpan::new_with_span(Some(text.clone()), range),
                }
            })
            .collect()
    }
}

/// The known name nearest to `unknown`, if it is near enough to be a slip of the hand.
pub fn closest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let unknown = unknown.to_lowercase();
    let tolerance = unknown.chars().count() / 3;
    known
        .into_iter()
        .filter(|name| name.len().abs_diff(unknown.len()) <= tolerance)
        .map(|name| (strsim::osa_distance(&unknown, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, name)| name)
}

/// A [`Problem`] together with the text that it points at.
#[derive(Debug)]
pub struct Report {
    code: Option<&'static str>,
    message: String,
    help: Option<String>,
    severity: Severity,
    source: Option<NamedSource<Arc<str>>>,
    labels: Vec<LabeledSpan>,
    related: Vec<Report>,
    pub place: Option<Place>,
}

/// Where a problem is, for tools that do not read the drawing.
#[derive(Debug)]
pub struct Place {
    pub file: String,
    pub start: Location,
    pub end: Location,
}

impl Report {
    pub fn is_coded(&self, code: &str) -> bool {
        self.code == Some(code)
    }

    pub fn into_warning(self) -> Self {
        Self {
            severity: Severity::Warning,
            ..self
        }
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Report {}

impl Diagnostic for Report {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        self.code.map(|code| Box::new(code) as _)
    }

    fn severity(&self) -> Option<Severity> {
        Some(self.severity)
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        self.help.as_ref().map(|help| Box::new(help) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.source.as_ref().map(|source| source as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn Diagnostic> + '_>> {
        Some(Box::new(self.related.iter().map(|report| report as _)))
    }
}
