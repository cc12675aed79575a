//! The finite part of a Promela state: where each process is.

use itertools::Itertools;
use lasso_diagnostics::{Sources, Span};
use lasso_promela::Program;
use lasso_promela::program::LocationId;

/// A process that has ended stays in the list.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Control {
    pub processes: Vec<LocationId>,
    /// The process that is inside an atomic sequence, and whether that is a `d_step`.
    pub holder: Option<(usize, bool)>,
}

pub fn process_name(program: &Program, control: &Control, process: usize) -> String {
    let proctype = program.locations[control.processes[process]].proctype;
    format!("{}[{process}]", program.proctypes[proctype].name)
}

pub fn at_line(name: &str, span: Span, sources: &Sources) -> String {
    format!("{name} line {}", sources.start_of(span).line)
}

pub fn describe(program: &Program, control: &Control, sources: &Sources) -> String {
    let mut places = control
        .processes
        .iter()
        .enumerate()
        .map(|(process, location)| {
            at_line(
                &process_name(program, control, process),
                program.locations[*location].span,
                sources,
            )
        });
    places.join(" & ")
}
