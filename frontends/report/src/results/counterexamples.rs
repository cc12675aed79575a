//! Turns a trace into a counterexample: explains it, prints it, and keeps it for the files.

use lasso_engine::verdict::Task;
use lasso_engine::verdict::replay::Trace;

use super::Results;
use crate::console::{print_line, print_note};
use crate::findings::{Counterexample, TracePrinter};

/// What a search is about, and the language to speak of it in.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub language: &'a dyn TracePrinter,
    pub task: &'a Task,
    /// For each of the task's properties, its row in the table of verdicts.
    pub names: &'a [String],
}

impl Results {
    /// A violation of the subject's property with this index.
    pub fn add_lasso(
        &mut self,
        subject: Subject<'_>,
        property: usize,
        headline: &str,
        trace: &Trace,
    ) {
        let (language, name) = (subject.language, &subject.names[property]);
        let mut lasso = Counterexample::new(language, name, headline, trace, self.budget.clone());
        lasso.explain_lasso(language, subject.task, property, trace);
        language.print_lasso(trace, &lasso);
        self.keep(language, lasso);
    }

    /// The way to a fault. `explain` adds what only the language knows of it.
    pub fn add_error_trace(
        &mut self,
        language: &dyn TracePrinter,
        property: &str,
        headline: &str,
        trace: &Trace,
        explain: impl FnOnce(&mut Counterexample),
    ) {
        let budget = self.budget.clone();
        let mut counterexample = Counterexample::new(language, property, headline, trace, budget);
        explain(&mut counterexample);
        language.print_error_trace(trace, &counterexample);
        self.keep(language, counterexample);
    }

    fn keep(&mut self, language: &dyn TracePrinter, counterexample: Counterexample) {
        if counterexample.may_have_shorter {
            let note =
                "This trace was found deep in the search, and is perhaps not the shortest.\n";
            match self.prints_summaries {
                true => print_line(note),
                false => print_note(note),
            }
        }
        if self.prints_summaries {
            counterexample.print_explanation(language, self.options.full_trace);
        }
        self.findings.sources = language.sources().clone();
        self.findings.counterexamples.push(counterexample);
    }
}
