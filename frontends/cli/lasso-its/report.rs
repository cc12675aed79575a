//! An answer, in words and as JSON. Within a version of the JSON, fields are only ever added.

use std::io::Write;

use lasso_diagnostics::{Problem, Sources};
use lasso_its::Explanation;
use lasso_report::Exit;
use lasso_report::console::{print_note, print_text, show_report};
use serde_json::{Value, json};

use crate::flags::Flags;

const VERSION: u64 = 1;

/// The exit code for bad input or bad flags.
pub const BAD_INPUT: u8 = 2;

pub enum Answer {
    Terminates(Explanation),
    Diverges(Explanation),
    /// With the reason.
    Unknown(&'static str),
}

impl Answer {
    /// Our word, the competition's, and the exit code.
    fn words(&self) -> (&'static str, &'static str, u8) {
        match self {
            Self::Terminates(_) => ("TERMINATES", "YES", 0),
            Self::Unknown(_) => ("UNKNOWN", "MAYBE", 1),
            Self::Diverges(_) => ("NONTERMINATES", "NO", 3),
        }
    }
}

#[derive(Default)]
pub struct Report {
    pub sources: Sources,
    pub answer: Option<Answer>,
    /// What Lean has said.
    pub certified: Option<String>,
    errors: Vec<Value>,
    warnings: Vec<Value>,
}

impl Report {
    pub fn error(&mut self, problem: Problem) {
        self.errors.push(self.described(&problem));
        show_report(problem.report(&self.sources));
    }

    pub fn warning(&mut self, problem: Problem) {
        self.warnings.push(self.described(&problem));
        show_report(problem.report(&self.sources).into_warning());
    }

    /// Gives the exit code for a failure that has been shown already.
    pub fn failure(&mut self, what: &str, exit: Exit) -> u8 {
        self.errors
            .push(self.described(&Problem::new("lasso::its::output", what)));
        exit as u8
    }

    fn described(&self, problem: &Problem) -> Value {
        let location = problem.labels.first().map(|&(span, _)| {
            let (start, end) = (self.sources.start_of(span), self.sources.end_of(span));
            json!({
                "file": self.sources.name(span.file),
                "line": start.line,
                "column": start.column,
                "endLine": end.line,
                "endColumn": end.column,
            })
        });
        let Problem {
            code,
            message,
            help,
            ..
        } = problem;
        json!({ "code": code, "message": message, "help": help, "location": location })
    }

    /// Prints what there is, and gives the exit code.
    pub fn publish(self, flags: &Flags, failure: Option<u8>) -> u8 {
        let exit = failure
            .or(self.answer.as_ref().map(|it| it.words().2))
            .unwrap_or(BAD_INPUT);
        let text = self.text(flags);
        if !flags.json {
            print_text(|output| text.iter().try_for_each(|line| writeln!(output, "{line}")));
            return exit;
        }
        text.iter().for_each(print_note);
        let document = self.document(flags, exit);
        print_text(|output: &mut dyn Write| writeln!(output, "{document:#}"));
        exit
    }

    fn text(&self, flags: &Flags) -> Vec<&str> {
        let Some(answer) = &self.answer else {
            return Vec::new();
        };
        let (ours, theirs, _) = answer.words();
        let mut lines = vec![if flags.competition { theirs } else { ours }];
        match answer {
            _ if flags.quiet => return lines,
            Answer::Terminates(it) | Answer::Diverges(it) => {
                lines.extend(it.lines.iter().map(|it| &**it))
            }
            Answer::Unknown(reason) => lines.push(reason),
        }
        lines.extend(self.certified.as_deref());
        lines
    }

    fn document(&self, flags: &Flags, exit: u8) -> Value {
        let (loops, witness, reason) = match &self.answer {
            Some(Answer::Terminates(it)) => (Some(&it.json), None, None),
            Some(Answer::Diverges(it)) => (None, Some(&it.json), None),
            Some(Answer::Unknown(reason)) => (None, None, Some(reason)),
            None => (None, None, None),
        };
        json!({
            "version": VERSION,
            "tool": "lasso-its",
            "release": env!("CARGO_PKG_VERSION"),
            "model": flags.file.display().to_string(),
            "exit": exit,
            "answer": self.answer.as_ref().map(|it| it.words().0),
            "loops": loops,
            "witness": witness,
            "reason": reason,
            "warnings": self.warnings,
            "errors": self.errors,
            "certified": Vec::from_iter(self.certified.iter().flat_map(|it| it.lines())),
        })
    }
}
