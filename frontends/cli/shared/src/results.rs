//! Gathers what a run finds, and ends it with the table of verdicts and the files asked for.

use std::path::Path;

use indexmap::IndexMap;
use lasso_diagnostics::{Problem, Sources};
use lasso_engine::explore::Counts;

use crate::explain::Advice;
use crate::formats::{itf, json, page};
use crate::limits::chance_of_collision;
use crate::output::{is_muted, print_document, print_line, reserve_stdout, shown_warnings, tell};
use crate::terminal::{BAD, GOOD, HEADING, NEW, columns, forgo_colour, paint};
use crate::{Counterexample, Exit, ResultFlags, show_report};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    Holds,
    /// A warning says why that means little.
    HoldsVacuously,
    Violated,
    /// With the reason, once that is known.
    Undecided(Option<String>),
}

impl Finding {
    pub(crate) fn text(&self) -> String {
        match self {
            Self::Holds => "holds".to_owned(),
            Self::HoldsVacuously => "holds, but see the warning".to_owned(),
            Self::Violated => "violated".to_owned(),
            Self::Undecided(None) => "not decided".to_owned(),
            Self::Undecided(Some(reason)) => format!("not decided: {reason}"),
        }
    }
}

pub struct Results {
    pub(crate) flags: ResultFlags,
    pub(crate) tool: &'static str,
    pub(crate) model: String,
    /// What the spans of the counterexamples point into.
    pub sources: Sources,
    pub(crate) verdicts: IndexMap<String, Finding>,
    pub(crate) searches: Vec<(String, Counts)>,
    pub counterexamples: Vec<Counterexample>,
    pub(crate) advice: Vec<Advice>,
}

impl Results {
    pub fn new(tool: &'static str, model: &Path, flags: &ResultFlags) -> Self {
        if flags.json {
            reserve_stdout();
            forgo_colour();
        }
        Self {
            flags: flags.clone(),
            tool,
            model: model.display().to_string(),
            sources: Sources::default(),
            verdicts: IndexMap::new(),
            searches: Vec::new(),
            counterexamples: Vec::new(),
            advice: Vec::new(),
        }
    }

    /// Gives a property its row.
    pub fn expect(&mut self, property: &str) {
        let row = self.verdicts.entry(property.to_owned());
        row.or_insert(Finding::Undecided(None));
    }

    /// A verdict stands, whatever a later search that leaves something out may find.
    pub fn decide(&mut self, property: &str, finding: Finding) {
        match self.verdicts.get_mut(property) {
            None | Some(Finding::Violated) => {}
            Some(Finding::Holds) if matches!(finding, Finding::Undecided(_)) => {}
            Some(known) => *known = finding,
        }
    }

    /// A warning is about this property, which matters only if it holds.
    pub fn qualify(&mut self, property: &str) {
        if let Some(finding @ Finding::Holds) = self.verdicts.get_mut(property) {
            *finding = Finding::HoldsVacuously;
        }
    }

    /// Gives the reason to each property that has neither a verdict nor a reason.
    pub fn leave_undecided(&mut self, reason: &str) {
        for finding in self.verdicts.values_mut() {
            if let Finding::Undecided(missing @ None) = finding {
                *missing = Some(reason.to_owned());
            }
        }
    }

    pub fn count(&mut self, search: &str, counts: Counts) {
        self.searches.push((search.to_owned(), counts));
    }

    pub fn advise(&mut self, advice: Advice) {
        print_line(paint(HEADING, &advice.summary));
        for line in advice.lines.iter().flat_map(|text| text.lines()) {
            print_line(format_args!("    {line}"));
        }
        print_line("");
        self.advice.push(advice);
    }

    /// Turns a success into a failure if there were warnings, and those are denied.
    pub fn deny_warnings(&self, exit: Exit) -> Exit {
        if exit != Exit::Success || !self.flags.deny_warnings || shown_warnings() == 0 {
            return exit;
        }
        let problem = Problem::new(
            "lasso::warnings",
            "`--deny-warnings` makes a warning an error",
        );
        show_report(problem.report(&self.sources));
        Exit::Other
    }

    pub fn print_verdicts(&self) {
        let row = |(property, finding): (&String, &Finding)| {
            let style = match finding {
                Finding::Holds => GOOD,
                Finding::Violated => BAD,
                Finding::HoldsVacuously | Finding::Undecided(_) => NEW,
            };
            [property.clone(), paint(style, finding.text())]
        };
        let rows = Vec::from_iter(self.verdicts.iter().map(row));
        if !rows.is_empty() {
            print_line(paint(HEADING, "Verdicts:"));
            columns(&rows).into_iter().for_each(print_line);
        }
        if let Some(chance) = chance_of_collision() {
            print_line(format_args!(
                "States were compared by fingerprint: the chance of a missed one is {chance:.1e}."
            ));
        }
    }

    pub fn write(&self, path: &Path, text: &str) -> Result<(), Exit> {
        if is_muted() {
            return Ok(());
        }
        std::fs::write(path, text).map_err(|error| {
            let message = format!("cannot write `{}`: {error}", path.display());
            show_report(Problem::new("lasso::io", message).report(&self.sources));
            Exit::System
        })
    }

    /// Writes the files and the JSON. A file that cannot be written spoils only a success.
    pub fn publish(self, mut exit: Exit) -> Exit {
        let mut written = Ok(());
        match (&self.flags.trace_out, self.counterexamples.first()) {
            (Some(path), Some(first)) if !first.frames.is_empty() => {
                written = self.write(path, &format!("{:#}\n", itf::document(&self, first)));
            }
            (Some(path), _) => tell(format_args!("There is no trace for `{}`.", path.display())),
            (None, _) => {}
        }
        if let Some(path) = &self.flags.html {
            written = self.write(path, &page::html(&self)).and(written);
        }
        if let (Exit::Success, Err(failure)) = (exit, written) {
            exit = failure;
        }
        if self.flags.json && !is_muted() {
            print_document(format_args!("{:#}", json::document(&self, exit)));
        }
        exit
    }
}
