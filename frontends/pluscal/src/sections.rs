//! Finds the algorithm in a file, and the place of its translation.

use std::ops::Range;
use std::sync::LazyLock;

use lasso_diagnostics::{FileId, Problem, Span};
use lasso_tla_syntax::{Lexer, extent_of_modules};
use regex_lite::Regex;

use crate::error::problem;

pub const BEGIN: &str = "BEGIN TRANSLATION";
pub const END: &str = "END TRANSLATION";

pub struct Sections {
    /// `--algorithm` or `--fair algorithm`.
    pub opening: Span,
    pub is_fair: bool,
    pub markers: Option<Markers>,
    pub modules: Range<usize>,
}

/// The two lines around a translation, without their line ends.
#[derive(Clone, Copy)]
pub struct Markers {
    pub begin: Span,
    pub end: Span,
}

impl Markers {
    pub fn between(self) -> Span {
        Span {
            start: self.begin.end + 1,
            end: self.end.start,
            ..self.begin
        }
    }

    /// Whether there is more between them than blanks and comments.
    pub fn hold_tokens(self, text: &str) -> bool {
        let Span { file, start, end } = self.between();
        let mut lexer = Lexer::new(file, &text[..end as usize], start as usize);
        !matches!(lexer.next_token(), Ok(None))
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

impl Sections {
    /// `None` if the file has no algorithm.
    pub fn of(file: FileId, text: &str) -> Result<Option<Self>, Problem> {
        static OPENING: LazyLock<Regex> = LazyLock::new(|| regex(r"^--(fair\s+)?algorithm\b"));
        if !text.contains("--algorithm") && !text.contains("--fair") {
            return Ok(None);
        }
        let Some(modules) = extent_of_modules(text) else {
            return Ok(None);
        };
        let text = &text[..modules.end];
        let mut markers = markers(file, text, modules.start);
        let (mut start, mut openings) = (0, Vec::new());
        for line in text.split_inclusive('\n') {
            let code = line.split(r"\*").next().unwrap_or_default();
            for (column, _) in code.match_indices("--") {
                let at = start + column;
                openings.extend(OPENING.find(&text[at..]).map(|it| at..at + it.end()));
            }
            start += line.len();
        }
        // Prose may mention the word. Beside a translation, there is an algorithm in any case.
        let likely = openings.iter().find(|it| is_algorithm(&text[it.end..]));
        let fallback = openings.first().filter(|_| matches!(markers, Ok(Some(_))));
        let Some(opening) = likely.or(fallback) else {
            return Ok(None);
        };
        if let Ok(found) = &mut markers {
            found.take_if(|it| it.between().range().contains(&opening.start));
        }
        Ok(Some(Self {
            opening: Span::new(file, opening.start, opening.end),
            is_fair: text[opening.clone()].starts_with("--fair"),
            markers: markers?,
            modules,
        }))
    }
}

/// Whether the text goes on with a name and then as an algorithm does.
fn is_algorithm(text: &str) -> bool {
    const STARTS: [&str; 9] = [
        "{",
        "variable",
        "variables",
        "define",
        "macro",
        "procedure",
        "process",
        "fair",
        "begin",
    ];
    let mut lexer = Lexer::new(FileId::default(), text, 0);
    let mut next = || Some(&text[lexer.next_token().ok()??.span.range()]);
    next().and(next()).is_some_and(|it| STARTS.contains(&it))
}

fn markers(file: FileId, text: &str, mut start: usize) -> Result<Option<Markers>, Problem> {
    let mut begin = None;
    for line in text[start..].split('\n') {
        let span = Span::new(file, start, start + line.len());
        match begin {
            None if is_marker(line, BEGIN) => begin = Some(span),
            Some(begin) if is_marker(line, END) => return Ok(Some(Markers { begin, end: span })),
            _ => {}
        }
        start += line.len() + 1;
    }
    begin.map_or(Ok(None), |begin| {
        let message = "the translation has a start, but no end";
        let help = format!("end it with the line `\\* {END}`");
        Err(problem(message, begin, "it starts here").help(help))
    })
}

/// The words must open a comment, so that prose about them is no marker.
fn is_marker(line: &str, marker: &str) -> bool {
    let comment = line.trim_start().strip_prefix(['\\', '(']);
    let Some(comment) = comment.and_then(|it| it.strip_prefix('*')) else {
        return false;
    };
    let mut words = comment.split(|it: char| !it.is_alphanumeric());
    let mut next = || words.find(|word| !word.is_empty());
    marker.split(' ').all(|word| next() == Some(word))
}
