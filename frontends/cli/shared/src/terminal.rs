//! Colour, columns and folding on standard output.

use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::sync::OnceLock;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use lasso_diagnostics::{Datum, Fields};

use crate::ResultFlags;
use crate::changes::{changes, marked};

pub const NEW: Style = AnsiColor::Yellow.on_default().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const HEADING: Style = Style::new().bold();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// A wider cell pushes the rest of its own row aside, and leaves the other rows alone.
const MAX_COLUMN_WIDTH: usize = 40;

static HAS_COLOUR: OnceLock<bool> = OnceLock::new();

/// For output that a program reads. It must come before any is printed.
pub fn forgo_colour() {
    HAS_COLOUR.get_or_init(|| false);
}

/// Honours `NO_COLOR` and `CLICOLOR_FORCE`.
fn has_colour() -> bool {
    *HAS_COLOUR.get_or_init(|| AutoStream::choice(&io::stdout()) != ColorChoice::Never)
}

pub fn paint(style: Style, text: impl Display) -> String {
    if has_colour() {
        format!("{style}{text}{style:#}")
    } else {
        text.to_string()
    }
}

/// Text that says what a step changed.
pub fn emphasised(text: impl Display) -> String {
    paint(NEW, text)
}

pub fn faint(text: impl Display) -> String {
    paint(FAINT, text)
}

/// Indented lines, with all cells but the last of each row padded to a common width.
pub fn columns<const N: usize>(rows: &[[String; N]]) -> Vec<String> {
    let width = |column: usize| {
        let widths = rows.iter().map(|row| row[column].chars().count());
        widths.filter(|&it| it <= MAX_COLUMN_WIDTH).max()
    };
    let widths = Vec::from_iter((0..N - 1).map(|column| width(column).unwrap_or(0)));
    let line = |row: &[String; N]| {
        let padded = row.iter().zip(&widths);
        let padded: String = padded
            .map(|(cell, width)| format!("{cell:width$}  "))
            .collect();
        format!("  {padded}{}", row[N - 1])
    };
    rows.iter().map(line).collect()
}

/// How much of each state after the first is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TraceStyle {
    Full,
    /// The variables that changed, whole.
    Variables,
    /// The entries that changed, with their old values.
    Folded,
}

impl TraceStyle {
    pub fn of(flags: &ResultFlags) -> Self {
        if flags.fold_trace || (!flags.full_trace && io::stdout().is_terminal()) {
            Self::Folded
        } else {
            Self::Full
        }
    }

    /// Each line starts with the `bullet`.
    pub fn lines(self, before: Option<&Fields>, fields: &Fields, bullet: &str) -> Vec<String> {
        let (mut lines, mut unchanged) = (Vec::new(), Vec::new());
        for (name, value) in fields {
            let old = before.map_or(Some(value), |before| value_of(before, name));
            if before.is_none() || self == Self::Full {
                lines.push(format!("{bullet}{name} = {}", highlighted(old, value)));
            } else if old == Some(value) {
                unchanged.push(name.as_str());
            } else if self == Self::Variables {
                lines.push(format!("{bullet}{name} = {}", highlighted(old, value)));
            } else {
                lines.extend(changes(name, old, value).iter().map(|change| {
                    let [path, new, old] = change.parts();
                    let old = if old.is_empty() {
                        old
                    } else {
                        paint(FAINT, format!("  \\* {old}"))
                    };
                    format!("{bullet}{path}{}{old}", paint(NEW, new))
                }));
            }
        }
        if self == Self::Folded && !unchanged.is_empty() {
            let names = unchanged.join(", ");
            lines.push(paint(FAINT, format!("{bullet}UNCHANGED <<{names}>>")));
        }
        lines
    }
}

pub fn value_of<'a>(fields: &'a Fields, name: &str) -> Option<&'a Datum> {
    let field = fields.iter().find(|(own, _)| own == name);
    field.map(|(_, value)| value)
}

fn highlighted(old: Option<&Datum>, new: &Datum) -> String {
    let piece = |(text, is_new)| if is_new { paint(NEW, text) } else { text };
    marked(old, new).into_iter().map(piece).collect()
}
