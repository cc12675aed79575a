//! Turns states, actions and atoms into text.

use std::sync::atomic::Ordering;

use itertools::Itertools;
use lasso_diagnostics::{Datum, Fields, Span};
use lasso_engine::atoms::Atom;
use lasso_engine::model::{ActionId, Word, trimmed};
use lasso_engine::replay::{Ending, Trace};
use serde_json::json;

use super::explain::fields;
use super::{Action, Coverage, Model};
use crate::code::Op;
use crate::eval::{Closure, Eval, Machine, Mode};
use crate::introspection;
use crate::stdlib::to_json;
use crate::temporal::Proposition;
use crate::value::{Shown, Value};

impl Model {
    fn show(&self, value: Value) -> Shown<'static> {
        Shown {
            value,
            symbols: &self.runtime.symbols,
        }
    }

    fn machine(&self) -> Machine {
        Machine::new(self.runtime, self.layout)
    }

    fn fields<N: ToString>(&self, values: Vec<(N, Value)>) -> Fields {
        fields(values, &self.runtime.symbols)
    }

    /// For each state of a trace, the fields of the `ALIAS` record, if there is one.
    pub fn aliases(&self, trace: &Trace) -> Option<Vec<Fields>> {
        let formula = self.checks.alias?;
        let states = trace
            .states
            .iter()
            .map(|state| trimmed(&state.words))
            .collect_vec();
        let after_last = match trace.ending {
            Ending::Loops { index, .. } => states.get(index),
            Ending::Finite | Ending::Stutters => states.last(),
        };
        self.runtime.host.changing().parents.clear();
        let mut machine = self.machine();
        let describe = |(index, &state): (usize, &&[Word])| {
            self.runtime
                .host
                .note_parent(state, index.checked_sub(1).map(|before| states[before]));
            machine.level = index as u32 + 1;
            let follower = states.get(index + 1).or(after_last).unwrap_or(&state);
            match alias(formula, &mut machine, [state, follower]) {
                Ok(fields) => self.fields(fields),
                Err(failure) => {
                    let error = Datum::Text(failure.into_problem(self.runtime).message);
                    [
                        self.fields(machine.variables(state)),
                        vec![("_ALIASEvalError".to_owned(), error)],
                    ]
                    .concat()
                }
            }
        };
        Some(states.iter().enumerate().map(describe).collect())
    }

    /// Gives `CounterExample` its value, and returns that in the JSON of TLC's `-dumpTrace`.
    pub fn publish_counterexample(&self, trace: &Trace) -> String {
        let machine = &mut self.machine();
        let pool = self.runtime.pool;
        let node = |(state, number): (&lasso_engine::replay::TraceState, usize)| {
            let record = machine.state_record(&state.words);
            pool.intern(machine.arena.tuple(&[Value::count(number), record]))
        };
        let nodes = trace.states.iter().zip(1..).map(node).collect_vec();
        let mut steps = (1..nodes.len())
            .map(|to| (to - 1, trace.states[to].action, to))
            .collect_vec();
        match trace.ending {
            Ending::Finite => {}
            Ending::Stutters => steps.push((nodes.len() - 1, None, nodes.len() - 1)),
            Ending::Loops { index, action, .. } => steps.push((nodes.len() - 1, action, index)),
        }
        let edge = |(from, id, to): (usize, Option<ActionId>, usize)| {
            // TLC gives a stuttering step the name of the step before it.
            let action = id
                .or(trace.states[from].action)
                .and_then(|id| self.action(id));
            let action =
                introspection::action(machine, &action.unwrap_or_else(|| self.initial_action()));
            machine.arena.tuple(&[nodes[from], action, nodes[to]])
        };
        let edges = steps.into_iter().map(edge).collect_vec();
        let [edges, nodes] = [edges, nodes].map(|items| introspection::set(machine, items));
        let graph = machine.permanent_record(&[("action", edges), ("state", nodes)]);
        introspection::publish(machine, "CounterExample", graph);
        let program = self.runtime.program;
        let names = program.variables[..program.root_variables]
            .iter()
            .map(|variable| &variable.name);
        let graph = to_json(graph, &self.runtime.symbols);
        json!({ "counterexample": graph, "vars": names.collect_vec() }).to_string()
    }

    pub(crate) fn publish_witnesses(&self) {
        let counts = self
            .witnessed
            .iter()
            .map(|count| Value::count(count.load(Ordering::Relaxed) as usize));
        let fields = self
            .checks
            .possible
            .iter()
            .map(|named| named.name.as_str())
            .zip(counts);
        if !self.checks.possible.is_empty() {
            let machine = &mut self.machine();
            let record = machine.permanent_record(&fields.collect_vec());
            let key = machine.string("s:_possible");
            let key = self.runtime.pool.intern(key);
            self.runtime.host.changing().registers.insert(key, record);
        }
    }

    pub fn action(&self, id: ActionId) -> Option<Action> {
        self.actions.get(id)
    }

    pub fn initial_action(&self) -> Action {
        let init = self.checks.init[0];
        match init.code.op {
            Op::Call { callee, .. } => Action::of(self.runtime.program.definition(callee)),
            _ => Action::at(init, self.runtime),
        }
    }

    /// What each action of `Next` did in the searches since the last call.
    pub fn take_coverage(&self) -> Vec<(Action, Coverage)> {
        self.actions.take_coverage()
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
    pub fn location(&self, span: Span, module: &str) -> String {
        let sources = &self.runtime.sources;
        let (start, end) = (sources.start_of(span), sources.end_of(span));
        format!(
            "line {}, col {} to line {}, col {} of module {module}",
            start.line, start.column, end.line, end.column
        )
    }

    /// An atom's text, with its number, since the text leaves out the values of bound variables.
    pub fn atom_name(&self, atom: Atom) -> String {
        let (prefix, formula) = match self.checks.atoms.propositions[atom.0 as usize] {
            Proposition::State(formula) if matches!(formula.code.op, Op::Enabled(_)) => {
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

fn alias(
    alias: Closure,
    machine: &mut Machine,
    states: [&[Word]; 2],
) -> Eval<Vec<(String, Value)>> {
    machine.begin(Mode::Pair, states, false);
    let record = machine.eval(alias.code, alias.env)?;
    let record = machine.listed_function(record)?;
    let field = |(index, &value)| Ok((machine.text_of(record.key(index))?, value));
    record.entries().iter().enumerate().map(field).collect()
}
