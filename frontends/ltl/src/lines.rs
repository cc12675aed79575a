//! Reads a file as lines of blank-separated fields. Blank lines do not count.

use lasso_diagnostics::{FileId, Problem, Sources, Span};

pub const FORMAT: &str = "lasso::ltl::format";

/// A line or a field: some text without blanks at its ends, and where it is.
#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    pub text: &'a str,
    pub span: Span,
}

pub fn lines(sources: &Sources, file: FileId) -> Vec<Piece<'_>> {
    let text: &str = sources.text(file);
    let whole = Piece {
        text,
        span: Span::new(file, 0, text.len()),
    };
    let lines = text
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty());
    lines.map(|line| whole.part(line)).collect()
}

/// Splits off the first line, which holds two counts.
pub fn header<'a, 'b>(
    lines: &'b [Piece<'a>],
    what: &str,
    sources: &Sources,
    file: FileId,
) -> Result<(Piece<'a>, [usize; 2], &'b [Piece<'a>]), Problem> {
    let Some((&first, rest)) = lines.split_first() else {
        let problem = Problem::new(FORMAT, format!("{} is empty", sources.name(file)));
        return Err(problem.help(format!("its first line gives {what}")));
    };
    let [left, right] = first.exactly(what)?;
    Ok((first, [left.number()?, right.number()?], rest))
}

impl<'a> Piece<'a> {
    /// `text` must be a slice of this piece's.
    fn part(self, text: &'a str) -> Self {
        let start = self.span.start as usize + (text.as_ptr().addr() - self.text.as_ptr().addr());
        Self {
            text,
            span: Span::new(self.span.file, start, start + text.len()),
        }
    }

    pub fn problem(self, message: impl Into<String>, label: impl Into<String>) -> Problem {
        Problem::new(FORMAT, message).at(self.span, label)
    }

    pub fn fields(self) -> impl Iterator<Item = Piece<'a>> {
        self.text
            .split_whitespace()
            .map(move |field| self.part(field))
    }

    pub fn exactly<const N: usize>(self, what: &str) -> Result<[Piece<'a>; N], Problem> {
        let fields: Vec<Piece<'a>> = self.fields().collect();
        fields.try_into().map_err(|fields: Vec<_>| {
            self.problem(
                format!("expected {N} fields, found {}", fields.len()),
                format!("should be {what}"),
            )
        })
    }

    /// The digits at the start, or else the first field; and the rest.
    pub fn split_number(self) -> (Self, Self) {
        let digits = self.text.bytes().take_while(u8::is_ascii_digit).count();
        let field = self
            .text
            .find(char::is_whitespace)
            .unwrap_or(self.text.len());
        let (number, rest) = self.text.split_at(if digits > 0 { digits } else { field });
        (self.part(number), self.part(rest.trim_start()))
    }

    fn number(self) -> Result<usize, Problem> {
        let number: Result<u32, _> = self.text.parse();
        number.map(|number| number as usize).map_err(|_| {
            self.problem(
                format!("expected a number from 0 to {}", u32::MAX),
                "not such a number",
            )
        })
    }

    /// A number below `count`.
    pub fn index(self, count: usize, what: &str) -> Result<u32, Problem> {
        match self.number()? {
            index if index < count => Ok(index as u32),
            index => Err(self
                .problem(format!("there is no {what} {index}"), "out of range")
                .help(format!(
                    "{what}s are numbered from 0, and there are {count}"
                ))),
        }
    }
}
