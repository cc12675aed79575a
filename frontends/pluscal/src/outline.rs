//! What the operators of a translation stand for, so that results can be told in PlusCal's terms.

use lasso_diagnostics::Span;

use crate::syntax::ast::{Modifier, Strength};

#[derive(Clone, Debug)]
pub struct Outline {
    /// From `--algorithm` to the name.
    pub header: Span,
    /// Some variable is declared without a value.
    pub has_default_value: bool,
    pub routines: Vec<Routine>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoutineKind {
    Procedure,
    /// The body of an algorithm without processes.
    Main,
    Process,
    ProcessSet,
}

#[derive(Clone, Debug)]
pub struct Routine {
    pub kind: RoutineKind,
    /// As it is written.
    pub name: String,
    /// The operator that is the disjunction of its steps.
    pub action: String,
    pub header: Span,
    /// The token that closes its body.
    pub end: Span,
    /// The value of `pc` at its start.
    pub entry: String,
    /// Its own or that of an option.
    pub fairness: Option<Strength>,
    /// The procedures to which a process's fairness extends.
    pub calls: Vec<usize>,
}

/// What runs from one label to the next.
#[derive(Clone, Debug)]
pub struct Step {
    /// As it is written, or as it was added.
    pub label: String,
    /// The value of `pc`, which differs if two labels have the same name.
    pub value: String,
    /// The operator.
    pub action: String,
    pub routine: usize,
    pub modifier: Option<Modifier>,
    /// Of the label, or of the statement that it was added to.
    pub span: Span,
    /// The stretches of text that it may run, in order. There is at least one.
    pub parts: Vec<Span>,
}
