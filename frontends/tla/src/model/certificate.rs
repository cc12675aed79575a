//! The model whose graph a certificate is about, and the specification as data beside it.

use std::sync::atomic::Ordering;

use lasso_certificate::Specification;
use lasso_diagnostics::{Problem, Span};
use lasso_engine::graph::StateId;
use lasso_engine::verdict::space::Space;

use super::{Model, Pass, Waived};
use crate::code::{Effect, Op, Program};
use crate::eval::Evaluator;
use crate::export::specification_data;
use crate::spec::Checks;

impl Model {
    pub fn has_reductions(&self) -> bool {
        self.checks.symmetry.is_some() || self.checks.view.is_some()
    }

    /// The same model without `SYMMETRY` and `VIEW`. Its steps must depend on nothing but a state.
    pub fn for_certificate(self) -> Result<Self, Box<Problem>> {
        if self.is_stateful() {
            let what = "a certificate for a model with registers or random values";
            let unplaced =
                || Problem::new("lasso::unsupported", format!("{what} is not supported"));
            let span = first_effect(self.runtime.program);
            return Err(span
                .map_or_else(unplaced, |it| Problem::unsupported(what, it))
                .into());
        }
        // It tells apart what the states do not, so the graph without it would be smaller.
        if let Some(view) = (self.checks.view).filter(|it| it.code.facts.effect != Effect::None) {
            let what = "a certificate for a model whose view depends on more than the state";
            return Err(Problem::unsupported(what, view.code.span).into());
        }
        if !self.has_reductions() {
            return Ok(self);
        }
        let checks = Box::leak(Box::new(Checks {
            symmetry: None,
            view: None,
            ..self.checks.clone()
        }));
        let model = Self::new(self.runtime, checks, self.settings);
        model.map_err(|failure| self.runtime.explain(*failure).into())
    }

    /// A pass whose graph has a loop at each state, even with no temporal property.
    pub fn pass_with_stuttering<'a>(&'a self, waived: &'a Waived) -> Pass<'a> {
        Pass {
            is_temporal: true,
            ..self.whole_pass(waived)
        }
    }

    /// Evaluates states a second time. Nothing is printed, and no count is changed.
    pub fn revisit<T>(&self, work: impl FnOnce(&Pass<'_>) -> T) -> T {
        let counts = Vec::from_iter(self.witnessed.iter().map(|it| it.load(Ordering::Relaxed)));
        let result = work(&Pass {
            is_repetition: true,
            ..self.pass_with_stuttering(&Waived::default())
        });
        let witnessed = self.witnessed.iter().zip(counts);
        witnessed.for_each(|(it, count)| it.store(count, Ordering::Relaxed));
        self.take_coverage();
        result
    }

    pub fn constraint_names(&self) -> Vec<&str> {
        let all = (self.checks.constraints.iter()).chain(&self.checks.action_constraints);
        all.map(|named| named.name.as_str()).collect()
    }

    /// `Err` says what keeps the states from being written.
    pub fn as_data(&self, space: &Space) -> Result<Specification, String> {
        let mut evaluator = Evaluator::new(self.runtime, self.layout);
        let mut states = (0..space.state_count()).map(|state| {
            let variables = evaluator.variables(space.state(StateId(state)));
            Vec::from_iter(variables.into_iter().map(|(_, value)| value))
        });
        let checks_deadlock = self.settings.check_deadlock;
        specification_data(self.runtime, self.checks, checks_deadlock, &mut states)
    }
}

/// A place in the user's text whose value depends on more than the state.
fn first_effect(program: &Program) -> Option<Span> {
    let own = program.definitions.iter().filter(|it| !it.is_built_in);
    let mut pending = Vec::from_iter(own.rev().map(|definition| &definition.body));
    while let Some(code) = pending.pop() {
        let effect = match code.op {
            Op::Native(native) => native.effect,
            Op::Call { callee, .. } if program.definition(callee).is_built_in => code.facts.effect,
            _ => Effect::None,
        };
        if effect >= Effect::Random {
            return Some(code.span);
        }
        pending.extend(code.args.iter().rev());
    }
    None
}
