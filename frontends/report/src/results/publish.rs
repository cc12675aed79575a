//! Writes the files and the JSON that were asked for.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use lasso_diagnostics::Problem;
use serde::Serialize;

use super::Results;
use crate::console::{
    check_outputs, confirm_written, is_muted, print_note, print_text, show_problem, write_file,
};
use crate::exit::Exit;
use crate::formats::{itf, json, page};

impl Results {
    /// To be called once the model has been read, with the binary's own outputs. If they are
    /// refused, no file is written.
    pub fn check_outputs(&mut self, own: &[&Path]) -> Result<(), Exit> {
        let options = &mut self.options;
        let shared = [
            &options.html,
            &options.trace_out,
            &options.dump_dot,
            &options.certificate,
        ];
        let shared = shared.into_iter().filter_map(|path| path.as_deref());
        let checked = check_outputs(&Vec::from_iter(shared.chain(own.iter().copied())));
        if checked.is_err() {
            (options.html, options.trace_out) = (None, None);
        }
        self.knows_inputs = true;
        checked
    }

    /// Writes the state graph, which is drawn only if it was asked for.
    pub fn write_graph(&self, draw: impl FnOnce() -> String) -> Result<(), Exit> {
        let Some(path) = &self.options.dump_dot else {
            return Ok(());
        };
        let graph = draw();
        write_file(path, |output| output.write_all(graph.as_bytes()))
    }

    fn write_page(&self, path: &Path) -> Result<(), Exit> {
        if self.knows_inputs || !holds_other_text(path) {
            return write_file(path, |output| page::write(&self.findings, output));
        }
        check_outputs(&[path])?;
        let message = format!("`{}` is no page, and may be an input", path.display());
        let help = "it was not written, since the run ended before all inputs were known";
        let problem = Problem::new("lasso::overwrite", message).help(help);
        show_problem(problem);
        Err(Exit::Other)
    }

    /// Writes the files and the JSON. A file that cannot be written spoils only a success.
    pub fn publish(self, exit: Exit) -> Exit {
        let mut written = Ok(());
        match (
            &self.options.trace_out,
            self.findings.counterexamples.first(),
        ) {
            (Some(path), Some(first)) if !first.frames.is_empty() => {
                let trace = itf::document(&self.findings, first);
                written = write_file(path, |output| write_json(&trace, output));
            }
            (Some(path), _) => {
                print_note(format_args!("There is no trace for `{}`.", path.display()))
            }
            (None, _) => {}
        }
        if let Some(path) = &self.options.html {
            written = self.write_page(path).and(written);
        }
        let mut exit = exit.or_failure_of(written);
        if self.options.json && !is_muted() {
            exit = confirm_written(exit);
            print_text(|output| write_json(&json::document(&self.findings, exit), output));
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
