//! Runs one step again with a recorder, to say what its statements did.

use itertools::Itertools;
use lasso_diagnostics::Span;
use lasso_engine::base::words::Word;
use lasso_engine::model::atoms::AtomSet;
use lasso_engine::model::{ActionId, DynSink, Model, Sink, Step};

use super::{System, printf};
use crate::machine::channels::ChannelIndex;
use crate::machine::recorder::{Record, RecordKind, Recorder};
use crate::machine::{CLAIM, Machine, Pid};
use crate::program::{Action, LocationId, Meaning, ProctypeId, Scalar, VariableId};
use crate::syntax::ast::Role;

/// One executed statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// As in `worker[2]`.
    pub process: String,
    pub span: Span,
    pub statement: String,
    /// Each variable or channel that changed, as `name = value`.
    pub changes: Vec<String>,
    /// What was sent or received.
    pub message: Option<String>,
    pub channel: Option<String>,
    pub is_send: bool,
    /// A receive that leaves its message in the channel.
    pub is_copy: bool,
    pub is_jump: bool,
    pub output: Option<String>,
}

/// Where a process is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Waiting {
    pub process: String,
    pub span: Span,
    /// It is finished or at an `end` label.
    pub may_end: bool,
}

/// Asks for every step and keeps none.
struct Discard;

impl Sink for Discard {
    fn label(&mut self, _: &AtomSet) {}

    fn step(&mut self, _: Step<'_>) {}

    fn stutter(&mut self) {}

    fn level(&self) -> u32 {
        1
    }
}

impl System<'_> {
    /// What the step with this action does in this state. With no action, what leads up to the
    /// fault that the state has.
    pub fn events(&self, state: &[Word], action: Option<ActionId>) -> Vec<Event> {
        self.events_of(&self.record(state, action))
    }

    pub(super) fn record(&self, state: &[Word], action: Option<ActionId>) -> Recorder {
        let mut worker = self.plain_worker();
        worker.machine.recorder = Some(Recorder {
            wanted: action,
            ..Recorder::default()
        });
        // The caller knows the fault, if there is one.
        _ = self.expand(&mut worker, state, &mut DynSink(&mut Discard));
        worker.machine.recorder.take().unwrap_or_default()
    }

    pub(super) fn events_of(&self, Recorder { records, .. }: &Recorder) -> Vec<Event> {
        // A jump is shown only where it begins the step.
        let is_shown = |&(index, record): &(usize, &Record)| match record.what {
            RecordKind::Statement(id) => {
                index == 0 || !matches!(self.program.statements[id].action, Action::Jump)
            }
            RecordKind::Note(_) => true,
        };
        records
            .iter()
            .enumerate()
            .filter(is_shown)
            .map(|(_, record)| self.event(record))
            .collect()
    }

    pub(super) fn machine_at(&self, state: &[Word]) -> Machine {
        let mut machine = Machine::new(self.code.clone());
        machine.load(state);
        machine
    }

    pub(super) fn process_name(&self, proctype: ProctypeId, pid: Pid) -> String {
        match &self.program.proctypes[proctype] {
            process if process.role == Role::Process => format!("{}[{pid}]", process.name),
            claim => claim.name.clone(),
        }
    }

    fn event(&self, record: &Record) -> Event {
        let (mut before, after) = (
            self.machine_at(&record.before),
            self.machine_at(&record.after),
        );
        let node = before.visit(&self.code, record.pid);
        let mut event = Event {
            process: self.process_name(node.proctype, record.pid),
            span: node.span,
            statement: String::new(),
            changes: Vec::new(),
            message: None,
            channel: None,
            is_send: false,
            is_copy: false,
            is_jump: false,
            output: None,
        };
        let statement = match record.what {
            RecordKind::Statement(id) => &self.program.statements[id],
            RecordKind::Note(note) => {
                return Event {
                    statement: note.to_owned(),
                    ..event
                };
            }
        };
        let (old, new) = (
            self.values(&before, record.pid),
            self.values(&after, record.pid),
        );
        let changed = old.into_iter().zip(new).filter(|(old, new)| old != new);
        event.changes = changed
            .map(|(_, (name, value))| format!("{name} = {value}"))
            .collect();
        event.message = record
            .channel
            .map(|channel| self.message(&after, channel, &record.values));
        event.channel = record.channel.map(|it| self.channel_name(&after, it));
        event.is_send = matches!(statement.action, Action::Send { .. });
        event.is_copy = matches!(statement.action, Action::Receive { removes: false, .. });
        event.is_jump = matches!(statement.action, Action::Jump);
        match &statement.action {
            Action::Print(format, _) => {
                event.output = Some(printf::format(format, &record.values, self.mtype_names()));
            }
            Action::Run { proctype, .. } if after.processes.len() > before.processes.len() => {
                event.changes.push(format!(
                    "starts {}",
                    self.process_name(*proctype, before.processes.len())
                ));
            }
            _ => {}
        }
        Event {
            span: statement.span,
            statement: statement.text.clone(),
            ..event
        }
    }

    fn mtype_names(&self) -> &[String] {
        self.program
            .mtypes
            .iter()
            .find(|names| !names.is_empty())
            .map_or(&[], Vec::as_slice)
    }

    /// The globals that are not zero, as `name = value`.
    pub fn globals(&self, state: &[Word]) -> Vec<String> {
        let values = self.values(&self.machine_at(state), CLAIM).into_iter();
        let zeros = self.values(&self.machine_at(&[]), CLAIM);
        let set = values
            .zip(zeros)
            .filter(|(value, zero)| value != zero && value.0 != value.1);
        set.map(|((name, value), _)| format!("{name} = {value}"))
            .collect()
    }

    /// Where each process is, and the claim and the trace assertion if there are any.
    pub fn processes(&self, state: &[Word]) -> Vec<Waiting> {
        let machine = self.machine_at(state);
        let locations = machine
            .locations()
            .enumerate()
            .filter(|&(_, it)| it != LocationId(0));
        let waiting = locations.map(|(pid, location)| {
            let node = &self.code.nodes[location.index()];
            Waiting {
                process: self.process_name(node.proctype, pid),
                span: node.span,
                may_end: node.may_end(),
            }
        });
        waiting.collect()
    }

    /// The names and values of the globals, of one process's locals, and of the channels' contents.
    fn values(&self, machine: &Machine, pid: Pid) -> Vec<(String, String)> {
        let process = machine.processes.get(pid);
        let mut values = Vec::new();
        for (id, variable) in (0..).map(VariableId).zip(&self.program.variables) {
            if variable.owner.is_some() && variable.owner != process.map(|process| process.proctype)
            {
                continue;
            }
            let cell = self.code.layout.variables[id.index()];
            for element in 0..variable.elements() {
                let value = cell
                    .element(element)
                    .load(&machine.words, process.map_or(0, |it| it.frame));
                values.push((
                    variable.element_name(element),
                    self.value(machine, variable.scalar, value),
                ));
            }
        }
        for channel in 0..machine.channels.len() {
            let messages = (0..machine.length(channel)).map(|slot| {
                let fields = 0..machine.buffer(channel).fields.len();
                let message = fields
                    .map(|field| machine.field(channel, slot, field))
                    .collect_vec();
                self.message(machine, channel, &message)
            });
            values.push((
                self.channel_name(machine, channel),
                format!("[{}]", messages.format(", ")),
            ));
        }
        values
    }

    pub(super) fn value(&self, machine: &Machine, scalar: Scalar, value: i32) -> String {
        let index = (value as usize).wrapping_sub(1);
        let name = match scalar.meaning {
            Meaning::Mtype(mtype) => self.program.mtypes[mtype].get(index).cloned(),
            Meaning::Channel if index < machine.channels.len() => {
                Some(self.channel_name(machine, index))
            }
            _ => None,
        };
        name.unwrap_or_else(|| value.to_string())
    }

    pub(super) fn channel_name(&self, machine: &Machine, channel: ChannelIndex) -> String {
        let buffer = machine.buffer(channel);
        let variable = &self.program.variables[buffer.variable];
        let name = variable.element_name(buffer.element);
        let frame = machine.channels[channel].frame;
        match variable.owner.zip(
            machine
                .processes
                .iter()
                .position(|process| process.frame == frame),
        ) {
            Some((proctype, pid)) => format!("{}:{name}", self.process_name(proctype, pid)),
            None => name,
        }
    }

    fn message(&self, machine: &Machine, channel: ChannelIndex, values: &[i32]) -> String {
        let fields = &self.program.channel_types[machine.buffer(channel).channel_type].fields;
        let shown = fields
            .iter()
            .zip(values)
            .map(|(&scalar, &value)| self.value(machine, scalar, value));
        format!("({})", shown.format(", "))
    }
}
