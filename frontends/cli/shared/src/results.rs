//! Gathers what a run finds, and ends it with the table of verdicts and the files asked for.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use indexmap::IndexMap;
use lasso_diagnostics::{Problem, Sources, note_input};
use lasso_engine::base::progress::Counts;
use serde::Serialize;

use crate::explain::Advice;
use crate::formats::{itf, json, page};
use crate::limits::chance_of_collision;
use crate::output::{
    confirm_written, is_muted, print_line, print_text, reserve_stdout, shown_warnings, tell,
};
use crate::terminal::{BAD, GOOD, HEADING, NEW, columns, forgo_colour, paint};
use crate::{Counterexample, Exit, ResultFlags, check_outputs, show_report, write_file};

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
    /// The model has been read whole, so an output cannot be a part of it that is yet unknown.
    knows_inputs: bool,
}

impl Results {
    pub fn new(tool: &'static str, model: &Path, flags: &ResultFlags) -> Self {
        if flags.json {
            reserve_stdout();
            forgo_colour();
        }
        flags.replay.iter().for_each(|path| note_input(path));
        Self {
            flags: flags.clone(),
            tool,
            model: model.display().to_string(),
            sources: Sources::default(),
            verdicts: IndexMap::new(),
            searches: Vec::new(),
            counterexamples: Vec::new(),
            advice: Vec::new(),
            knows_inputs: false,
        }
    }

    /// To be called once the model has been read, with the binary's own outputs. If they are
    /// refused, no file is written.
    pub fn check_outputs(&mut self, own: &[&Path]) -> Result<(), Exit> {
        let flags = &mut self.flags;
        let shared = [&flags.html, &flags.trace_out, &flags.dump_dot];
        let shared = shared.into_iter().filter_map(|path| path.as_deref());
        let checked = check_outputs(&Vec::from_iter(shared.chain(own.iter().copied())));
        if checked.is_err() {
            (flags.html, flags.trace_out) = (None, None);
        }
        self.knows_inputs = true;
        checked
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
        write_file(path, |output| output.write_all(text.as_bytes()))
    }

    fn write_page(&self, path: &Path) -> Result<(), Exit> {
        if self.knows_inputs || !holds_other_text(path) {
            return write_file(path, |output| page::write(self, output));
        }
        check_outputs(&[path])?;
        let message = format!("`{}` is no page, and may be an input", path.display());
        let help = "it was not written, since the run ended before all inputs were known";
        let problem = Problem::new("lasso::overwrite", message).help(help);
        show_report(problem.report(&self.sources));
        Err(Exit::Other)
    }

    /// Writes the files and the JSON. A file that cannot be written spoils only a success.
    pub fn publish(self, mut exit: Exit) -> Exit {
        let mut written = Ok(());
        match (&self.flags.trace_out, self.counterexamples.first()) {
            (Some(path), Some(first)) if !first.frames.is_empty() => {
                let trace = itf::document(&self, first);
                written = write_file(path, |output| write_json(&trace, output));
            }
            (Some(path), _) => tell(format_args!("There is no trace for `{}`.", path.display())),
            (None, _) => {}
        }
        if let Some(path) = &self.flags.html {
            written = self.write_page(path).and(written);
        }
        if let (Exit::Success, Err(failure)) = (exit, written) {
            exit = failure;
        }
        if self.flags.json && !is_muted() {
            exit = confirm_written(exit);
            print_text(|output| write_json(&json::document(&self, exit), output));
        }
        exit
    }
}

fn write_json(document: &impl Serialize, output: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *output, document)?;
    writeln!(output)
}

/// Whether there is a file that is neither empty nor a page.
fn holds_other_text(path: &Path) -> bool {
    let opening = page::opening().as_bytes();
    let mut start = Vec::new();
    let mut read = || {
        File::open(path)?
            .take(opening.len() as u64)
            .read_to_end(&mut start)
    };
    path.is_file() && (read().is_err() || !opening.starts_with(&start))
}
