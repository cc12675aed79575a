//! The errors for a variable that has no value.

use itertools::Itertools;
use lasso_diagnostics::{Problem, Span};

use super::variables::Variables;
use super::{Failure, Mode};
use crate::code::{Program, VariableId};
use crate::value::Value;

#[cold]
pub fn no_value_yet(
    program: &Program,
    variables: &Variables,
    variable: VariableId,
) -> Box<Failure> {
    let name = &program.variables[variable.0 as usize].name;
    let is_initial = variables.mode() == Mode::Initial && variables.open().is_none();
    let name = if variables.is_primed() && !is_initial {
        format!("{name}'")
    } else {
        name.clone()
    };
    let help = match variables.is_primed() || variables.mode() == Mode::Initial {
        true => {
            format!("conjuncts are taken in order: put `{name} = ...` or `{name} \\in ...` first")
        }
        false => "only constants can be used here".to_owned(),
    };
    Failure::new(
        format!("`{name}` has no value at this point"),
        "read here",
        &help,
    )
}

/// `branch` is the last alternative that was taken, if that is known.
#[cold]
pub fn unassigned(
    program: &Program,
    next: &[Value],
    mode: Mode,
    branch: Option<Span>,
) -> Box<Failure> {
    let variables = program.variables[..program.root_variables].iter().zip(next);
    let missing: Vec<_> = variables
        .filter(|(_, value)| **value == Value::NONE)
        .collect();
    let (first, _) = missing[0];
    let names = missing
        .iter()
        .map(|(variable, _)| &variable.name)
        .join(", ");
    let (when, help) = match (mode, missing.len()) {
        (Mode::Initial, _) => (
            "in this initial state",
            format!("add `{} = ...`", first.name),
        ),
        (_, 1) => (
            "after this step",
            format!("set `{names}'` or add `UNCHANGED {names}`"),
        ),
        _ => (
            "after this step",
            format!("set them or add `UNCHANGED <<{names}>>`"),
        ),
    };
    let (verb, pronoun) = if missing.len() == 1 {
        ("has", "it")
    } else {
        ("have", "them")
    };
    let problem = Problem::new(
        "lasso::tla::unassigned",
        format!("`{names}` {verb} no value {when}"),
    );
    let branch = branch.unwrap_or(first.span);
    Failure::of(
        problem
            .at(branch, format!("this branch never sets {pronoun}"))
            .help(help),
    )
}
