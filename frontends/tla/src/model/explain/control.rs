//! What the results of a PlusCal algorithm need: its `pc`, and the actions of its labels.

use lasso_diagnostics::Datum;
use lasso_engine::base::words::{Word, trimmed};
use lasso_engine::explain::{Probes, never_true};
use lasso_engine::verdict::space::Space;
use lasso_engine::verdict::{Task, Undecided};
use lasso_pluscal::PC;

use super::{Explainer, datum};
use crate::code::Op;
use crate::eval::Evaluator;
use crate::model::{Action, Model};
use crate::value::Kind;

impl Explainer<'_> {
    fn index_of_pc(&self) -> Option<usize> {
        let program = self.model.runtime.program;
        let mut variables = program.variables[..program.root_variables].iter();
        variables.position(|variable| variable.name == PC)
    }

    /// Its value in the first initial state.
    pub fn first_pc(&self) -> Option<Datum> {
        let value = self.model.first_state.get(self.index_of_pc()?)?;
        Some(datum(value.get(), &self.model.runtime.symbols))
    }

    /// The operator that a family of [`Self::suggest_fairness`] calls, if it is just a call.
    pub fn action_of_family(&self, family: usize) -> Option<Action> {
        let (catalog, runtime) = (self.catalog(), self.model.runtime);
        let spelling = catalog.families[family].spelling(catalog.next, runtime, None);
        match spelling.leaf.op {
            Op::Call { callee, .. } => Some(Action::of(runtime.program.definition(callee))),
            _ => None,
        }
    }

    /// The indices of the labels at which no process ever is. `None` if there is no `pc`.
    pub fn unreached(
        &self,
        labels: &[&str],
        task: &Task,
        space: &Space,
    ) -> Option<Result<Vec<usize>, Undecided>> {
        let probes = Labels {
            model: self.model,
            pc: self.index_of_pc()?,
            labels,
        };
        Some(never_true(space, task, &probes))
    }
}

struct Labels<'a> {
    model: &'a Model,
    pc: usize,
    labels: &'a [&'a str],
}

impl Probes for Labels<'_> {
    type Worker = Evaluator;

    fn count(&self) -> usize {
        self.labels.len()
    }

    fn worker(&self) -> Evaluator {
        self.model.muted_evaluator()
    }

    fn probe(&self, evaluator: &mut Evaluator, state: &[Word], flags: &mut [bool]) {
        evaluator.reader_mut().catch_up();
        let pc = evaluator.variables(trimmed(state))[self.pc].1.get();
        let places = match pc.kind() {
            Kind::Function => pc.entries(),
            _ => std::slice::from_ref(&pc),
        };
        let symbols = &self.model.runtime.symbols;
        for place in places.iter().filter_map(|&place| symbols.text(place)) {
            for (flag, label) in flags.iter_mut().zip(self.labels) {
                *flag |= *label == place;
            }
        }
    }
}
