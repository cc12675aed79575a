//! Colour and columns on standard output.

use std::fmt::Display;
use std::io;
use std::sync::OnceLock;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

pub const NEW: Style = AnsiColor::Yellow.on_default().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const HEADING: Style = Style::new().bold();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// A wider cell pushes the rest of its own row aside, and leaves the other rows alone.
const MAX_COLUMN_WIDTH: usize = 40;

static HAS_COLOUR: OnceLock<bool> = OnceLock::new();

/// For output that a program reads. It must come before any is printed.
pub fn disable_colour() {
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
