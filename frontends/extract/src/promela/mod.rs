//! A Promela model as an integer transition system.
//!
//! The places of all processes are a location, and the numbers and the lengths of channels are the
//! variables. Each way through a statement is a rule. Wrapping around is a case of its own.

mod control;
mod expressions;
mod numbers;
mod steps;
mod survey;

use indexmap::IndexMap;
use itertools::Itertools;
use lasso_diagnostics::{Problem, Sources, Span};
use lasso_its::{Extraction, Origin};
use lasso_promela::program::{Expr, Initial, Meaning, VariableId};
use lasso_promela::{Program, Role};

use self::control::{Control, at_line, describe, process_name};
use self::expressions::Evaluator;
use self::survey::{Survey, is_tracked};
use crate::assembly::{Assembly, Step};
use crate::path::{Flow, Path, Stop};

/// The constants are the global numbers that have a literal as their initial value, and are never
/// assigned. Each may have any value of its type.
pub fn extract(program: &Program, sources: &Sources) -> Result<Extraction, Problem> {
    let survey = Survey::of(program);
    let constants = Vec::from_iter(
        survey
            .constants
            .iter()
            .map(|it| program.variables[*it].element_name(0)),
    );
    let processes = program
        .proctypes
        .iter()
        .filter(|it| it.role == Role::Process);
    let mut evaluator = Evaluator {
        program,
        survey,
        assembly: Assembly::new(&constants),
        path: Path::default(),
        control: Control::default(),
        initial_processes: processes.map(|it| it.active as usize).sum(),
        process: 0,
        span: Span::default(),
        written: IndexMap::new(),
    };
    let mut from = None;
    while from != Some(evaluator.assembly.controls.len()) {
        match step(&mut evaluator, from, sources) {
            Ok(step) => evaluator.assembly.add(from, &evaluator.path, step)?,
            Err(Stop::Impossible) => {}
            Err(Stop::Refused(problem)) => return Err(*problem),
        }
        if !evaluator.path.advance() {
            from = Some(from.map_or(0, |it| it + 1));
        }
    }
    let notes = (scope(&constants), abstracted(program, &evaluator.survey));
    let describe = |control: &Control| describe(program, control, sources);
    evaluator
        .assembly
        .finish(describe, constants.len(), notes, sources)
}

/// Gives constants other initial values, which are in decimal.
pub fn fix_constants(program: &mut Program, values: &[(String, String)]) {
    for initializer in &mut program.initializers {
        let name = program.variables[initializer.variable].element_name(0);
        let value = values.iter().find(|(it, _)| *it == name);
        if let Some(value) = value.and_then(|(_, it)| it.parse().ok()) {
            initializer.initial = Initial::Values(vec![Expr::Constant(value)]);
        }
    }
}

fn step(
    evaluator: &mut Evaluator<'_>,
    from: Option<usize>,
    sources: &Sources,
) -> Flow<Step<Control>> {
    evaluator.written.clear();
    evaluator.control = from
        .map(|it| evaluator.assembly.controls[it].clone())
        .unwrap_or_default();
    let origin = if from.is_some() {
        let (program, (process, edge)) = (evaluator.program, evaluator.step()?);
        let span = program.statements[edge.statement].span;
        let name = at_line(
            &process_name(program, &evaluator.control, process),
            span,
            sources,
        );
        Origin { span, name }
    } else {
        evaluator.start()?;
        Origin {
            span: evaluator.span,
            name: "the initial values".to_owned(),
        }
    };
    Ok(Step {
        target: evaluator.control.clone(),
        values: evaluator
            .written
            .drain(..)
            .map(|(name, it)| (name, it.value))
            .collect(),
        origin,
        // Some of what forbids a step is left out, so only the model checker can confirm a run.
        is_exact: false,
    })
}

fn scope(constants: &[String]) -> Vec<String> {
    let first = match constants {
        [] => {
            "There is no constant to leave open: that is a global number which is never assigned."
                .to_owned()
        }
        _ => format!(
            "Left open, as any values of their types: {}.",
            constants.join(", ")
        ),
    };
    vec![
        first,
        "Macros keep their values, and numbers wrap around as in the model.".to_owned(),
    ]
}

fn abstracted(program: &Program, survey: &Survey) -> Vec<String> {
    let described = (0..)
        .map(VariableId)
        .zip(&program.variables)
        .filter_map(|(id, variable)| {
            let name = variable.path.iter().map(|(name, _)| name).join(".");
            match survey
                .channels
                .get(&id)
                .map(|it| program.channel_types[*it].capacity)
            {
                Some(0) => None,
                Some(_) => Some(format!("{name}, by its length")),
                None if variable.scalar.meaning == Meaning::Channel => {
                    Some(format!("{name}, as a channel that is always ready"))
                }
                None => (!is_tracked(program, id)).then(|| format!("{name}, as any values")),
            }
        });
    described.unique().collect()
}
