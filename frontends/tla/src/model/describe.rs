//! Turns states, actions and atoms into text.

use itertools::Itertools;
use lasso_engine::atoms::Atom;
use lasso_engine::model::Word;

use super::{Action, Model};
use crate::eval::{Eval, Machine, Mode};
use crate::temporal::Proposition;
use crate::value::{Shown, Value};

impl Model {
    pub(crate) fn show(&self, value: Value) -> Shown<'static> {
        Shown {
            value,
            symbols: &self.runtime.symbols,
        }
    }

    pub(crate) fn machine(&self) -> Machine {
        Machine::new(self.runtime, self.layout)
    }

    /// Each variable with its permanent value.
    pub(crate) fn variables(&self, machine: &mut Machine, state: &[Word]) -> Vec<(String, Value)> {
        machine.state.catch_up();
        machine.begin(Mode::State, [state, &[]], false);
        let program = self.runtime.program;
        let read = |(variable, slot): (&crate::code::Variable, u32)| {
            let value = machine.storable(Value::view(slot, false));
            (
                variable.name.clone(),
                value.expect("a stored value can be read back"),
            )
        };
        program.variables[..program.root_variables]
            .iter()
            .zip(0..)
            .map(read)
            .collect()
    }

    /// What to show of each state of a trace: the `ALIAS` record's fields, or else the variables.
    /// `after_last` is the state that follows the last one.
    pub fn describe(&self, states: &[&[Word]], after_last: &[Word]) -> Vec<Vec<(String, String)>> {
        let mut machine = self.machine();
        let followers = states.iter().copied().skip(1).chain([after_last]);
        let describe = |((&state, follower), level)| {
            machine.level = level;
            let alias = self.alias(&mut machine, [state, follower]).ok().flatten();
            let fields = alias.unwrap_or_else(|| self.variables(&mut machine, state));
            fields
                .into_iter()
                .map(|(name, value)| (name, self.show(value).to_string()))
                .collect()
        };
        states
            .iter()
            .zip(followers)
            .zip(1..)
            .map(describe)
            .collect()
    }

    fn alias(
        &self,
        machine: &mut Machine,
        states: [&[Word]; 2],
    ) -> Eval<Option<Vec<(String, Value)>>> {
        let Some(alias) = self.checks.alias else {
            return Ok(None);
        };
        machine.begin(Mode::Pair, states, false);
        let record = machine.eval(alias.code, alias.env)?;
        let record = machine.listed_function(record)?;
        let field = |(index, &value)| Ok((machine.text_of(record.key(index))?, value));
        record
            .entries()
            .iter()
            .enumerate()
            .map(field)
            .collect::<Eval<_>>()
            .map(Some)
    }

    /// `Take(a, 2)`
    pub fn action_name(&self, action: &Action) -> String {
        let show = |(_, value): &(String, Option<Value>)| match value {
            Some(value) => self.show(*value).to_string(),
            None => "_".to_owned(),
        };
        match &action.arguments[..] {
            [] => action.name.clone(),
            arguments => format!("{}({})", action.name, arguments.iter().map(show).join(", ")),
        }
    }

    /// `line 7, col 12 to line 9, col 39 of module M`
    pub fn location(&self, action: &Action) -> String {
        let sources = &self.runtime.sources;
        let (start, end) = (sources.start_of(action.span), sources.end_of(action.span));
        let module = &action.module;
        format!(
            "line {}, col {} to line {}, col {} of module {module}",
            start.line, start.column, end.line, end.column
        )
    }

    /// An atom's text, with its number, since the text leaves out the values of bound variables.
    pub fn atom_name(&self, atom: Atom) -> String {
        let (prefix, formula) = match self.checks.atoms.propositions[atom.0 as usize] {
            Proposition::State(formula)
                if matches!(formula.code.op, crate::code::Op::Enabled(_)) =>
            {
                ("enabled ", formula)
            }
            Proposition::State(formula) => ("", formula),
            Proposition::Taken(formula) => ("taken ", formula),
            Proposition::Breached(formula) => ("not ", formula),
        };
        let text = self
            .runtime
            .sources
            .snippet(formula.code.span)
            .split_whitespace()
            .join(" ");
        format!("{{{}: {prefix}{text}}}", atom.0)
    }
}
