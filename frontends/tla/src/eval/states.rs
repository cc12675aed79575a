//! Reads packed states back as permanent values.

use lasso_engine::base::words::Word;

use super::{Evaluator, Mode};
use crate::value::{Permanent, Value};

impl Evaluator {
    /// Each variable with its value.
    pub fn variables(&mut self, state: &[Word]) -> Vec<(&'static str, Permanent)> {
        self.reader_mut().catch_up();
        let program = self.runtime().program;
        let roots = program.variables[..program.root_variables].iter().zip(0..);
        self.run(Mode::State, [state, &[]], |ev| {
            let mut read = |slot| {
                let value = ev.storable(Value::view(slot, false));
                value.expect("a stored value can be read back")
            };
            Vec::from_iter(roots.map(|(variable, slot)| (variable.name.as_str(), read(slot))))
        })
    }

    pub fn state_record(&mut self, state: &[Word]) -> Permanent {
        let variables = self.variables(state).into_iter();
        self.trial(|ev| {
            let fields = Vec::from_iter(variables.map(|(name, value)| (name, value.get())));
            ev.permanent_record(&fields)
        })
    }
}
