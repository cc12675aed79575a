//! Names the steps of `Next` after the operators that make them.

use std::sync::PoisonError;

use lasso_diagnostics::Span;
use lasso_engine::model::{ActionId, Word};

use super::Model;
use super::successors::Successors;
use crate::code::Role;
use crate::eval::{Closure, Eval, Flow, Machine, Mode, Trail};
use crate::value::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Action {
    pub name: String,
    /// Each parameter with its argument, which is missing if it is an action or an operator.
    pub(crate) arguments: Vec<(String, Option<Value>)>,
    pub span: Span,
    pub module: String,
}

pub fn trail_from(formula: Closure) -> Trail {
    Trail {
        action: None,
        branch: formula.code.span,
    }
}

impl Model {
    /// Evaluates `Next` as it is written.
    pub(super) fn named_steps(
        &self,
        machine: &mut Machine,
        source: &[Word],
        successors: &mut Successors,
    ) -> Eval<()> {
        let Some(next) = self.checks.next else {
            return Ok(());
        };
        machine.begin(Mode::State, [source, &[]], false);
        machine.trail = Some(trail_from(next));
        let mut patches = Vec::new();
        let result = machine.enumerate(&[next], &mut |machine| {
            patches.clear();
            machine.write_assignment(&mut patches)?;
            let action = self.current_action(machine, next);
            let mut actions = self.actions.lock().unwrap_or_else(PoisonError::into_inner);
            let id = ActionId(actions.insert_full(action).0 as u32 + 1);
            successors.push(
                source,
                &patches,
                machine.state.packing.word_count(),
                usize::MAX,
                id,
            );
            Ok(Flow::Found)
        });
        machine.trail = None;
        result.map(|_| ())
    }

    fn current_action(&self, machine: &mut Machine, next: Closure) -> Action {
        let Some((id, env)) = machine.trail.and_then(|trail| trail.action) else {
            return self.action_at(next);
        };
        let definition = self.runtime.program.definition(id);
        let count = definition.parameters.len();
        let argument = |(index, (name, arity)): (usize, &(String, usize))| {
            let read = |machine: &mut Machine| {
                let value = machine.local_value(env, count - 1 - index)?;
                Ok(machine.runtime.pool.intern(value))
            };
            (
                name.clone(),
                (*arity == 0).then(|| machine.attempt(read).ok()).flatten(),
            )
        };
        Action {
            name: definition.name.clone(),
            arguments: definition
                .parameters
                .iter()
                .enumerate()
                .map(argument)
                .collect(),
            span: definition.body.span,
            module: definition.module.clone(),
        }
    }

    /// A formula that is no call goes by the name of the definition that it stands in.
    pub(crate) fn action_at(&self, formula: Closure) -> Action {
        let span = formula.code.span;
        let mut definitions = self.runtime.program.definitions.iter();
        let holder = definitions.find(|definition| {
            let body = definition.body.span;
            definition.role == Role::Global
                && body.file == span.file
                && (body.start..body.end).contains(&span.start)
        });
        let (name, module) = holder.map_or(("Action", ""), |holder| (&holder.name, &holder.module));
        Action {
            name: name.to_owned(),
            arguments: Vec::new(),
            span,
            module: module.to_owned(),
        }
    }

    /// `None` for the default id, which a step has when it could not be replayed.
    pub fn action(&self, id: ActionId) -> Option<Action> {
        let actions = self.actions.lock().unwrap_or_else(PoisonError::into_inner);
        actions.get_index((id.0 as usize).checked_sub(1)?).cloned()
    }
}
