//! Gathers what a run finds, and ends it with the table of verdicts and the files asked for.

mod counterexamples;
mod publish;
mod verdicts;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use lasso_diagnostics::Problem;
use lasso_engine::base::budget::Budget;
use lasso_engine::base::progress::Counts;

pub use self::counterexamples::Subject;
use crate::console::{
    HEADING, disable_colour, paint, print_line, reserve_stdout, show_problem, shown_warnings,
};
use crate::exit::Exit;
use crate::explain::Advice;
use crate::findings::Findings;

#[derive(Clone, Debug, Default)]
pub struct ReportOptions {
    pub deny_warnings: bool,
    /// Whether long explanations are printed whole.
    pub full_trace: bool,
    pub json: bool,
    pub html: Option<PathBuf>,
    pub trace_out: Option<PathBuf>,
    pub dump_dot: Option<PathBuf>,
    pub certificate: Option<PathBuf>,
}

pub struct Results {
    options: ReportOptions,
    findings: Findings,
    budget: Arc<Budget>,
    /// Whether explanations and the table of verdicts are printed.
    prints_summaries: bool,
    /// The model has been read whole, so an output cannot be a part of it that is yet unknown.
    knows_inputs: bool,
    /// The properties that held of an earlier model, but with a warning.
    qualified_earlier: Vec<String>,
}

impl Results {
    pub fn new(tool: &str, model: &Path, options: ReportOptions) -> Self {
        if options.json {
            reserve_stdout();
            disable_colour();
        }
        Self {
            options,
            findings: Findings {
                tool: tool.to_owned(),
                model: model.display().to_string(),
                ..Findings::default()
            },
            budget: Arc::default(),
            prints_summaries: true,
            knows_inputs: false,
            qualified_earlier: Vec::new(),
        }
    }

    /// That of the searches. Long traces count against it too.
    pub fn set_budget(&mut self, budget: Arc<Budget>) {
        self.budget = budget;
    }

    /// For a standard output that has room only for another tool's messages.
    pub fn omit_summaries(&mut self) {
        self.prints_summaries = false;
    }

    pub fn count(&mut self, search: &str, counts: Counts) {
        self.findings.searches.push((search.to_owned(), counts));
    }

    /// Keeps a sentence on how far some work went that was no exhaustive search.
    pub fn note(&mut self, sentence: &str) {
        self.findings.notes.push(sentence.to_owned());
    }

    /// Keeps a text that says what is checked, for the page.
    pub fn add_settings(&mut self, name: &str, text: &str) {
        (self.findings.settings).push((name.to_owned(), text.to_owned()));
    }

    /// Keeps the lines in which Lean says what it has checked, and what that rests on.
    pub fn add_certified(&mut self, text: &str) {
        (self.findings.certified).extend(text.lines().map(str::to_owned));
    }

    pub fn certified(&self) -> &[String] {
        &self.findings.certified
    }

    pub fn advise(&mut self, advice: Advice) {
        print_line(paint(HEADING, &advice.summary));
        for line in advice.lines.iter().flat_map(|text| text.lines()) {
            print_line(format_args!("    {line}"));
        }
        print_line("");
        self.findings.advice.push(advice);
    }

    /// Turns a success into a failure if there were warnings, and those are denied.
    pub fn deny_warnings(&self, exit: Exit) -> Exit {
        if exit != Exit::Success || !self.options.deny_warnings || shown_warnings() == 0 {
            return exit;
        }
        let message = "`--deny-warnings` makes a warning an error";
        show_problem(Problem::new("lasso::warnings", message));
        Exit::Other
    }
}
