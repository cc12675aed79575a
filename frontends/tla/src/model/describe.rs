//! Turns states, actions and atoms into text.

use std::io::{self, Write};
use std::sync::atomic::Ordering;

use itertools::Itertools;
use lasso_diagnostics::{Datum, Fields, Span};
use lasso_engine::base::words::trimmed;
use lasso_engine::model::ActionId;
use lasso_engine::model::atoms::Atom;
use lasso_engine::verdict::replay::{Ending, Trace};
use serde::Serializer;

use super::explain::{datum, fields};
use super::{Action, Coverage, Model, introspection};
use crate::code::{Op, SharedClosure};
use crate::eval::{Eval, Evaluation, Evaluator, Mode};
use crate::spec::Proposition;
use crate::stdlib::to_json;
use crate::value::{Kind, Permanent};

impl Model {
    fn evaluator(&self) -> Evaluator {
        Evaluator::new(self.runtime, self.layout)
    }

    /// For each state of a trace, the fields of the `ALIAS` record, if there is one.
    pub fn aliases<'a>(&'a self, trace: &'a Trace) -> Option<impl Iterator<Item = Fields> + 'a> {
        let formula = self.checks.alias?;
        let states = trace
            .states
            .iter()
            .map(|state| trimmed(&state.words))
            .collect_vec();
        let after_last = match trace.ending {
            Ending::Loops { index, .. } => states.get(index).copied(),
            Ending::Finite | Ending::Stutters => states.last().copied(),
        };
        self.runtime.host.mutable().parents.clear();
        let mut evaluator = self.evaluator();
        let describe = move |index: usize| {
            let state = states[index];
            self.runtime
                .host
                .note_parent(state, index.checked_sub(1).map(|before| states[before]));
            evaluator.set_level(index as u32 + 1);
            let follower = states
                .get(index + 1)
                .copied()
                .or(after_last)
                .unwrap_or(state);
            match evaluator.run(Mode::Pair, [state, follower], |ev| alias(formula, ev)) {
                Ok(fields) => fields,
                Err(failure) => {
                    let error = Datum::Text(self.runtime.explain(*failure).message);
                    [
                        fields(evaluator.variables(state), &self.runtime.symbols),
                        vec![("_ALIASEvalError".to_owned(), error)],
                    ]
                    .concat()
                }
            }
        };
        Some((0..trace.states.len()).map(describe))
    }

    fn tuple<const N: usize>(&self, entries: [Permanent; N]) -> Permanent {
        let items = [&[Permanent::TUPLE][..], &entries].concat();
        self.runtime.pool.object(Kind::Function, &items)
    }

    /// `<<number, state>>`.
    fn trace_node(&self, evaluator: &mut Evaluator, trace: &Trace, index: usize) -> Permanent {
        let record = evaluator.state_record(&trace.states[index].words);
        self.tuple([Permanent::count(index + 1), record])
    }

    /// `<<node, action, node>>` for the step out of a state, if it has one.
    fn trace_edge(
        &self,
        evaluator: &mut Evaluator,
        trace: &Trace,
        from: usize,
    ) -> Option<Permanent> {
        let (id, to) = match (trace.states.get(from + 1), trace.ending) {
            (Some(next), _) => (next.action, from + 1),
            (None, Ending::Finite) => return None,
            (None, Ending::Stutters) => (None, from),
            (None, Ending::Loops { index, action, .. }) => (action, index),
        };
        let [source, target] = [from, to].map(|index| self.trace_node(evaluator, trace, index));
        // TLC gives a stuttering step the name of the step before it.
        let action = id
            .or(trace.states[from].action)
            .and_then(|id| self.action(id));
        let action = action.unwrap_or_else(|| self.initial_action());
        let action = evaluator.trial(|ev| introspection::action(ev, &action));
        Some(self.tuple([source, action, target]))
    }

    /// Gives `CounterExample` its value, if any module has that word.
    pub fn publish_counterexample(&self, trace: &Trace) {
        const NAME: &str = "CounterExample";
        if !self.runtime.symbols.is_spelled(NAME) {
            return;
        }
        let (evaluator, positions) = (&mut self.evaluator(), 0..trace.states.len());
        let edges = positions.clone();
        let edges = Vec::from_iter(edges.filter_map(|it| self.trace_edge(evaluator, trace, it)));
        let nodes = Vec::from_iter(positions.map(|it| self.trace_node(evaluator, trace, it)));
        let graph = evaluator.trial(|ev| {
            let [edges, nodes] = [edges, nodes].map(|items| introspection::set(ev, items).get());
            ev.permanent_record(&[("action", edges), ("state", nodes)])
        });
        introspection::publish(&self.runtime.host, NAME, graph);
    }

    /// Writes that value in the JSON of TLC's `-dumpTrace`, one state at a time.
    pub fn write_counterexample(&self, trace: &Trace, output: &mut dyn Write) -> io::Result<()> {
        let (evaluator, positions) = (&mut self.evaluator(), 0..trace.states.len());
        output.write_all(br#"{"counterexample":{"action":"#)?;
        let edges = positions.clone();
        self.write_array(
            edges.filter_map(|it| self.trace_edge(evaluator, trace, it)),
            output,
        )?;
        output.write_all(br#","state":"#)?;
        self.write_array(
            positions.map(|it| self.trace_node(evaluator, trace, it)),
            output,
        )?;
        let program = self.runtime.program;
        let variables = program.variables[..program.root_variables].iter();
        let names = serde_json::Value::from_iter(variables.map(|it| it.name.as_str()));
        write!(output, r#"}},"vars":{names}}}"#)
    }

    fn write_array(
        &self,
        items: impl Iterator<Item = Permanent>,
        output: &mut dyn Write,
    ) -> io::Result<()> {
        let items = items.map(|item| to_json(item.get(), &self.runtime.symbols));
        Ok(serde_json::Serializer::new(output).collect_seq(items)?)
    }

    pub(crate) fn publish_witnesses(&self) {
        let counts = self
            .witnessed
            .iter()
            .map(|count| Permanent::count(count.load(Ordering::Relaxed) as usize));
        let fields = self
            .checks
            .possible
            .iter()
            .map(|named| named.name.as_str())
            .zip(counts);
        if !self.checks.possible.is_empty() {
            let record = self.evaluator().trial(|ev| {
                let fields = fields.map(|(name, count)| (name, count.get()));
                ev.permanent_record(&fields.collect_vec())
            });
            let key = (self.runtime.symbols).permanent_string("s:_possible", self.runtime.pool);
            self.runtime.host.mutable().registers.insert(key, record);
        }
    }

    pub fn action(&self, id: ActionId) -> Option<Action> {
        self.actions.get(id)
    }

    pub fn initial_action(&self) -> Action {
        let init = self.checks.init[0];
        match init.code.op {
            Op::Call { callee, .. } => Action::of(self.runtime.program.definition(callee)),
            _ => Action::at(init.code.span, self.runtime),
        }
    }

    /// What each action of `Next` did in the searches since the last call.
    pub fn take_coverage(&self) -> Vec<(Action, Coverage)> {
        self.actions.take_coverage()
    }

    /// `Take(a, 2)`
    pub fn action_name(&self, action: &Action) -> String {
        let show = |(_, value): &(String, Option<Permanent>)| match value {
            Some(value) => self.runtime.show(value.get()).to_string(),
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
        let span = sources.in_real_file(span);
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

fn alias(alias: SharedClosure, ev: &mut Evaluation) -> Eval<Fields> {
    let record = ev.eval(alias.code, alias.env())?;
    let record = ev.listed_function(record)?;
    let symbols = &ev.runtime.symbols;
    let field = |(index, &value)| Ok((ev.text_of(record.key(index))?, datum(value, symbols)));
    record.entries().iter().enumerate().map(field).collect()
}
