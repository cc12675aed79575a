//! The names, spans and values with which results are explained.

use lasso_diagnostics::{Datum, Fields, Sources, Span};
use lasso_engine::base::words::Word;
use lasso_engine::explain::Actor;
use lasso_engine::ltl::Formula;
use lasso_engine::model::ActionId;
use lasso_engine::model::atoms::{Atom, AtomSet};
use lasso_engine::model::listing::steps_from;

use super::System;
use crate::machine::{Machine, Pid};
use crate::program::{Meaning, Scalar};
use crate::question::Goal;

/// The variables that hold all the channels and all the processes. A model cannot declare them.
pub const GROUPS: [&str; 2] = ["(channels)", "(processes)"];

/// The first field of a process that is at this statement.
pub fn position_field(span: Span, sources: &Sources) -> (String, Datum) {
    let text = sources.snippet(span).lines().next().unwrap_or_default();
    ("(at)".to_owned(), Datum::Text(text.trim().to_owned()))
}

impl System<'_> {
    /// For each pid, its atoms. They are shown only if the question has some fairness.
    pub fn actors(&self) -> Vec<Actor> {
        let actor = |pid| Actor {
            enabled: self.can_move_atom(pid),
            taken: self.moved_atom(pid),
        };
        (0..self.code.max_processes as usize).map(actor).collect()
    }

    /// `None` if no process has the pid in this state.
    pub fn process_in(&self, state: &[Word], pid: Pid) -> Option<String> {
        let proctype = self.machine_at(state).processes.get(pid)?.proctype;
        Some(self.process_name(proctype, pid))
    }

    /// Each step out of a state, with the process that begins it.
    pub fn movers(&self, state: &[Word]) -> Vec<(ActionId, Pid)> {
        let first = self.code.atoms.len();
        let named = |pid| AtomSet::from_iter([Atom((first + pid) as u32)]);
        let naming = System {
            code: self.code.clone(),
            moved_atoms: (0..self.moved_atoms.len()).map(named).collect(),
            shared_ends: self.shared_ends.clone(),
            ..*self
        };
        let steps = steps_from(&naming, state).into_iter();
        let movers = steps.filter_map(|step| {
            let mut pids = step.atoms.iter();
            let pid = pids.find_map(|Atom(atom)| (atom as usize).checked_sub(first))?;
            Some((step.action, pid))
        });
        movers.collect()
    }

    /// Where a part of the goal's formula was written, and its text if that is inside a macro.
    pub fn origin(&self, formula: &Formula) -> Option<(Span, Option<&str>)> {
        let Goal::Formula(index) = self.code.question.goal else {
            return None;
        };
        let mut origins = self.program.formulas[index].origins.iter();
        let origin = origins.find(|(part, ..)| part.identity() == formula.identity());
        origin.map(|(_, span, text)| (*span, text.as_deref()))
    }

    /// The globals, and then the [`GROUPS`]. A process is placed by the text that it is at, which
    /// unlike a number survives an edit elsewhere.
    pub fn variables(&self, state: &[Word], sources: &Sources) -> Fields {
        let machine = &self.machine_at(state);
        let channel = |channel| {
            let scalars = &self.program.channel_types[machine.buffer(channel).channel_type].fields;
            let message = |slot| {
                let field = |(field, &scalar)| {
                    self.datum(machine, scalar, machine.field(channel, slot, field))
                };
                Datum::Sequence(scalars.iter().enumerate().map(field).collect())
            };
            let messages = (0..machine.length(channel)).map(message).collect();
            (
                self.channel_name(machine, channel),
                Datum::Sequence(messages),
            )
        };
        let processes = self
            .processes(state)
            .into_iter()
            .zip(0..)
            .map(|(waiting, pid)| {
                let mut fields = vec![position_field(waiting.span, sources)];
                if pid < machine.processes.len() {
                    fields.extend(self.owned_by(machine, Some(pid)));
                }
                (waiting.process, Datum::Record(fields))
            });
        let channels = (0..machine.channels.len()).map(channel);
        let groups = [channels.collect(), processes.collect()].map(Datum::Record);
        let mut fields = self.owned_by(machine, None);
        fields.extend(GROUPS.map(str::to_owned).into_iter().zip(groups));
        fields
    }

    /// A process's locals, or else the globals.
    fn owned_by(&self, machine: &Machine, pid: Option<Pid>) -> Fields {
        let process = pid.map(|pid| &machine.processes[pid]);
        let (owner, frame) = (
            process.map(|it| it.proctype),
            process.map_or(0, |it| it.frame),
        );
        let cells = self
            .program
            .variables
            .iter()
            .zip(&self.code.layout.variables);
        let mut fields = Fields::new();
        for (variable, cell) in cells.filter(|(variable, _)| variable.owner == owner) {
            for element in 0..variable.elements() {
                let mut name = variable.element_name(element);
                // Blocks and inlines may declare the same name again.
                while pid.is_some() && fields.iter().any(|(known, _)| *known == name) {
                    name.push('\'');
                }
                let value = cell.element(element).load(&machine.words, frame);
                fields.push((name, self.datum(machine, variable.scalar, value)));
            }
        }
        fields
    }

    fn datum(&self, machine: &Machine, scalar: Scalar, value: i32) -> Datum {
        let name = matches!(scalar.meaning, Meaning::Mtype(_) | Meaning::Channel)
            .then(|| self.value(machine, scalar, value))
            .filter(|text| *text != value.to_string());
        name.map_or(Datum::Integer(value.into()), Datum::Name)
    }
}
