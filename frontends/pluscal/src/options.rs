//! The translator's options, from a `PlusCal options (…)` line or from the command line.

use std::sync::LazyLock;

use lasso_diagnostics::{FileId, Problem, Span};
use regex_lite::Regex;

use crate::error::problem;

const DEFAULT_LINE_WIDTH: usize = 78;
const LEAST_LINE_WIDTH: usize = 60;
/// These concern files that Lasso does not write.
const IGNORED: [&str; 3] = ["nocfg", "noold", "debug"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fairness {
    None,
    Weak,
    Strong,
    WeakNext,
}

impl Fairness {
    pub const ALL: [Self; 4] = [Self::Weak, Self::Strong, Self::WeakNext, Self::None];

    pub fn option(self) -> &'static str {
        match self {
            Self::None => "nof",
            Self::Weak => "wf",
            Self::Strong => "sf",
            Self::WeakNext => "wfNext",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub(crate) fairness: Option<Fairness>,
    pub(crate) termination: bool,
    pub(crate) adds_labels: bool,
    pub(crate) reports_labels: bool,
    pub(crate) label_root: Option<String>,
    pub(crate) omits_terminating: bool,
    /// Before version 1.5, `pc` and `Terminating` were never left out.
    pub(crate) is_before_1_5: bool,
    pub(crate) has_unix_line_ends: bool,
    line_width: Option<usize>,
}

impl Options {
    /// How many values the option takes, if there is one of this name. The name has no dash.
    pub fn arity(name: &str) -> Option<usize> {
        match name {
            "labelRoot" | "lineWidth" | "version" => Some(1),
            _ => Self::default().set(name, "").is_ok().then_some(0),
        }
    }

    /// Each entry is a name without its dash, and a value after a space if it takes one.
    pub fn from_entries(entries: &[String]) -> Result<Self, String> {
        let mut options = Self::default();
        for entry in entries {
            let (name, value) = entry.split_once(' ').unwrap_or((entry, ""));
            options.set(name, value)?;
        }
        Ok(options)
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        if let Some(fairness) = Fairness::ALL.into_iter().find(|it| it.option() == name) {
            let first = *self.fairness.get_or_insert(fairness);
            let clash = || format!("`{name}` contradicts `{}`", first.option());
            return (first == fairness).then_some(()).ok_or_else(clash);
        }
        match name {
            "termination" => self.termination = true,
            "label" => self.adds_labels = true,
            "reportLabels" => (self.adds_labels, self.reports_labels) = (true, true),
            "noDoneDisjunct" => self.omits_terminating = true,
            "unixEOL" => self.has_unix_line_ends = true,
            "labelRoot" if lasso_tla_syntax::is_identifier(value) => {
                self.label_root = Some(value.to_owned());
            }
            "labelRoot" => return Err("`labelRoot` takes a name".to_owned()),
            "lineWidth" => {
                let width = value.parse().ok().filter(|&it| it >= LEAST_LINE_WIDTH);
                let fault = || format!("`lineWidth` takes a number from {LEAST_LINE_WIDTH} up");
                self.line_width = Some(width.ok_or_else(fault)?);
            }
            "version" => {
                let parts = value.split('.').map(str::parse::<u32>);
                let parts = parts.collect::<Result<Vec<_>, _>>();
                self.is_before_1_5 = parts.map_err(|_| "`version` takes a number")? < vec![1, 5];
            }
            _ if IGNORED.contains(&name) => {}
            _ => return Err(format!("`{name}` is not an option of the translator")),
        }
        Ok(())
    }

    /// Adds those of the file's first options line. As with the standard translator, a faulty one
    /// only gives a warning.
    pub(crate) fn with_those_of(&self, file: FileId, text: &str) -> (Self, Vec<Problem>) {
        static LINE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^PlusCal\s+options\s*\(([^)]*)\)").expect("it is valid"));
        let mut mentions = text.match_indices("PlusCal");
        let list = mentions.find_map(|(start, _)| {
            let list = LINE.captures(&text[start..])?.get(1)?;
            Some(start + list.start()..start + list.end())
        });
        let (mut options, mut warnings) = (self.clone(), Vec::new());
        let Some(list) = list else {
            return (options, warnings);
        };
        let span = Span::new(file, list.start, list.end);
        let words = text[list].split(|it: char| it == ',' || it.is_whitespace());
        let mut words = words.filter(|word| !word.is_empty());
        while let Some(word) = words.next() {
            let name = word.trim_start_matches('-');
            let value = match Self::arity(name) {
                Some(1) => words.next().unwrap_or_default(),
                _ => "",
            };
            if let Err(message) = options.set(name, value) {
                warnings.push(problem(message, span, "it is ignored here"));
            }
        }
        (options, warnings)
    }

    /// `termination` asks for weak fairness, unless another option says otherwise.
    pub(crate) fn default_fairness(&self) -> Option<Fairness> {
        self.fairness.or(self.termination.then_some(Fairness::Weak))
    }

    pub(crate) fn line_width(&self) -> usize {
        self.line_width.unwrap_or(DEFAULT_LINE_WIDTH)
    }
}
