//! The statements that no run reaches.

use lasso_diagnostics::{Sources, Span};
use lasso_promela::System;
use lasso_report::console::print_line;
use lasso_report::explain::warn_of_untaken;

pub struct Unreached(Vec<Statement>);

struct Statement {
    proctype: String,
    span: Span,
    text: String,
}

impl Unreached {
    /// After a search that covered every run.
    pub fn of(system: &System<'_>) -> Self {
        let statement = |(proctype, span, text): (&str, Span, &str)| Statement {
            proctype: proctype.to_owned(),
            span,
            text: text.to_owned(),
        };
        Self(system.unreached().into_iter().map(statement).collect())
    }

    pub fn print(&self, sources: &Sources) {
        if self.0.is_empty() {
            return;
        }
        print_line("Statements that no run reaches:");
        for statement in &self.0 {
            let (proctype, span, text) = (&statement.proctype, statement.span, &statement.text);
            let (file, line) = (sources.name(span.file), sources.start_of(span).line);
            print_line(format_args!("  {proctype} {file}:{line}  {text}"));
        }
        print_line("");
    }

    /// A stretch of lines with an assertion in it is one that no run is meant to get to.
    pub fn warn(&self, sources: &Sources) {
        let line = |statement: &Statement| sources.start_of(statement.span).line;
        let are_adjacent = |one: &_, next: &_| line(one).abs_diff(line(next)) <= 1;
        let is_assertion = |statement: &Statement| statement.text.starts_with("assert");
        let stretches = self.0.chunk_by(are_adjacent);
        let suspect = stretches.filter(|stretch| !stretch.iter().any(is_assertion));
        let suspect = Vec::from_iter(suspect.flatten().map(|it| (it.text.clone(), it.span)));
        warn_of_untaken("statement", &suspect, sources);
    }
}
