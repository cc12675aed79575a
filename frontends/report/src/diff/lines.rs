//! Prints a state, whole or as its changes.

use lasso_diagnostics::{Datum, Fields};

use super::changes::{changes, marked, value_of};
use crate::console::{FAINT, NEW, paint};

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

fn highlighted(old: Option<&Datum>, new: &Datum) -> String {
    let piece = |(text, is_new)| if is_new { paint(NEW, text) } else { text };
    marked(old, new).into_iter().map(piece).collect()
}
