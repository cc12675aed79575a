//! Where the time of evaluating has gone: by action or formula, and by definition.

use std::sync::{Mutex, PoisonError};

use indexmap::IndexSet;
use lasso_diagnostics::Span;

use super::Model;
use super::actions::Action;
use super::plan::Tests;
use super::worker::Checker;
use crate::eval::{Profiler, SharedTimes, Times};
use crate::spec::Named;
use crate::tasks::Task;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Subject {
    /// Such as "action" or "invariant".
    pub kind: &'static str,
    pub name: String,
    pub span: Span,
}

/// Both lists have the longest time first.
pub struct Profile {
    pub formulas: Vec<(Subject, Times)>,
    pub definitions: Vec<(Subject, Times)>,
}

#[derive(Default)]
pub(super) struct Measurements {
    times: SharedTimes,
    /// Numbered after the definitions.
    formulas: Mutex<IndexSet<Subject>>,
}

impl Measurements {
    pub fn attach(&self, checker: &mut Checker, model: &Model) {
        *checker.evaluator.profiler() = Some(Box::new(Profiler::new(self.times.clone())));
        let mut formulas = self.formulas.lock().unwrap_or_else(PoisonError::into_inner);
        let first = model.runtime.program.definitions.len();
        let mut number =
            |kind, name, span| first + formulas.insert_full(Subject { kind, name, span }).0;
        let (plan, checks) = (checker.plan, model.checks);

        for (task, purpose) in plan.steps.iter().zip(plan.purposes) {
            let (kind, action) = match model.actions.get(purpose.action) {
                Some(action) if purpose.is_next => ("action", action),
                _ => ("fairness", Action::at(task.span(), model.runtime)),
            };
            checker
                .steps
                .profiled_as
                .push(number(kind, action.name, action.name_span));
        }
        let named: [(_, _, Tests, &[Named]); _] = [
            (
                &mut checker.invariants,
                "invariant",
                plan.invariants,
                &checks.invariants,
            ),
            (
                &mut checker.action_properties,
                "property",
                plan.action_properties,
                &checks.action_properties,
            ),
            (
                &mut checker.constraints,
                "constraint",
                plan.constraints,
                &checks.constraints,
            ),
            (
                &mut checker.action_constraints,
                "constraint",
                plan.action_constraints,
                &checks.action_constraints,
            ),
            (
                &mut checker.state_filters,
                "conjunct",
                plan.state_filters,
                &checks.state_filters,
            ),
            (
                &mut checker.step_filters,
                "conjunct",
                plan.step_filters,
                &checks.step_filters,
            ),
        ];
        for (group, kind, tests, formulas) in named {
            for Named { name, formula } in tests.owners.iter().map(|&owner| &formulas[owner]) {
                group
                    .profiled_as
                    .push(number(kind, name.clone(), formula.code.span));
            }
        }
        let atoms = [
            (&mut checker.state_atoms, plan.state_atoms),
            (&mut checker.edge_atoms, plan.edge_atoms),
        ];
        for (group, tests) in atoms {
            for span in tests.tasks.iter().map(Task::span) {
                let action = Action::at(span, model.runtime);
                group
                    .profiled_as
                    .push(number("temporal", action.name, action.name_span));
            }
        }
    }
}

impl Model {
    /// Of the searches that have ended. `None` unless the settings ask for it.
    pub fn profile(&self) -> Option<Profile> {
        let Measurements { times, formulas } = self.measurements.as_ref()?;
        let times = times.lock().unwrap_or_else(PoisonError::into_inner);
        let formulas = formulas.lock().unwrap_or_else(PoisonError::into_inner);
        let definitions = self.runtime.program.definitions.iter().map(|it| Subject {
            kind: "definition",
            name: it.name.clone(),
            span: it.name_span,
        });
        let of_formulas = times.get(definitions.len()..).unwrap_or_default();
        Some(Profile {
            formulas: ranked(formulas.iter().cloned(), of_formulas),
            definitions: ranked(definitions, &times),
        })
    }
}

fn ranked(subjects: impl Iterator<Item = Subject>, times: &[Times]) -> Vec<(Subject, Times)> {
    let mut rows = Vec::from_iter(subjects.zip(times.iter().copied()));
    rows.retain(|(_, times)| times.evaluations > 0);
    rows.sort_by_key(|(_, times)| std::cmp::Reverse(times.total));
    rows
}
