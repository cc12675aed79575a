//! What each statement does to a state, once it is known to be executable.

use lasso_diagnostics::Span;

use super::channels::{ChannelIndex, Matcher, Sender};
use super::layout::{Cell, clear};
use super::value::address::Address;
use super::value::{Compiler, Sum, Value};
use super::{CLAIM, Code, Machine, Reason, run_time_problem};
use crate::lower::MAX_PROCESSES;
use crate::program::{
    Action, Expr, Initial, Initializer, LocationId, ProctypeId, Statement, StatementId, VariableId,
};

/// Channel numbers are bytes.
const MAX_CHANNELS: usize = 255;

pub enum Operation {
    Nothing,
    Set(Cell, Value),
    SetElement(Address, Value),
    Fill(Fill),
    Assert(Value, Span),
    /// Evaluated only for its errors, unless a trace wants the values.
    Evaluate(Box<[Value]>),
    SetPriority(Value, Value),
    Send(Sender),
    Receive(Matcher, bool),
    Run(Box<Run>),
}

/// An operation as a transition holds it: in place if it is simple.
pub enum Effect {
    Set(Cell, Sum),
    Other(StatementId),
}

impl Effect {
    /// `None` if the operation shows only in a trace.
    pub fn new(statement: StatementId, operation: &Operation) -> Option<Self> {
        let cannot_fail = |value: &Value| matches!(value, Value::Sum(_));
        match operation {
            Operation::Nothing => None,
            Operation::Evaluate(values) if values.iter().all(cannot_fail) => None,
            &Operation::Set(cell, Value::Sum(sum)) => Some(Self::Set(cell, sum)),
            _ => Some(Self::Other(statement)),
        }
    }

    #[inline(always)]
    pub fn apply(&self, code: &Code, machine: &mut Machine) {
        match self {
            Self::Set(cell, sum) => machine.write(cell, sum.get(machine)),
            Self::Other(statement) => _ = code.operations[statement.index()].apply(code, machine),
        }
    }
}

/// Gives each element of a variable its value.
pub struct Fill {
    cell: Cell,
    elements: u32,
    /// The length of the innermost array, over which `values` repeat.
    period: u32,
    values: Box<[Value]>,
}

pub struct Run {
    proctype: ProctypeId,
    arguments: Box<[Value]>,
    priority: i32,
    result: Option<Address>,
    span: Span,
}

pub enum Setup {
    Fill(Fill),
    /// Numbers the next channels, one for each element.
    Channels {
        cell: Cell,
        elements: u32,
        span: Span,
    },
}

/// How the processes of one type begin.
pub struct Creation {
    pub start: LocationId,
    pub parameters: Box<[Address]>,
    pub setup: Box<[Setup]>,
    pub dead: Box<[Clearing]>,
    pub provided: Option<Value>,
}

/// Zeroes a whole variable.
#[derive(Clone, Copy)]
pub struct Clearing {
    cell: Cell,
    bits: u32,
}

impl Clearing {
    #[inline]
    pub fn apply(&self, machine: &mut Machine) {
        clear(
            &mut machine.words,
            self.cell.position(machine.frame),
            self.bits,
        );
    }
}

impl Compiler<'_> {
    pub fn operation(self, statement: &Statement, checks_assertions: bool) -> Operation {
        let span = statement.span;
        match &statement.action {
            Action::Jump | Action::Condition(_) | Action::Else => Operation::Nothing,
            Action::Assign(Some(place), value) => {
                let (address, value) = (self.address(place), self.value(value));
                match address.fixed() {
                    Some(cell) => Operation::Set(cell, value),
                    None => Operation::SetElement(address, value),
                }
            }
            Action::Assert(condition) if checks_assertions => {
                Operation::Assert(self.value(condition), span)
            }
            Action::Assign(None, value) | Action::Assert(value) => {
                Operation::Evaluate([self.value(value)].into())
            }
            Action::Print(_, values) => Operation::Evaluate(self.values(values)),
            Action::Reset(variable, values) => Operation::Fill(self.fill(*variable, values)),
            Action::SetPriority(pid, priority) => {
                Operation::SetPriority(self.value(pid), self.value(priority))
            }
            Action::Send {
                channel,
                values,
                is_sorted,
            } => Operation::Send(Sender {
                channel: self.port(channel),
                values: self.values(values),
                is_sorted: *is_sorted,
            }),
            Action::Receive { pattern, removes } => {
                Operation::Receive(Matcher::new(self, pattern), *removes)
            }
            Action::Run {
                proctype,
                arguments,
                priority,
                result,
            } => Operation::Run(Box::new(Run {
                proctype: *proctype,
                arguments: self.values(arguments),
                priority: *priority,
                result: result.as_ref().map(|place| self.address(place)),
                span,
            })),
        }
    }

    fn fill(self, variable: VariableId, values: &[Expr]) -> Fill {
        let declared = &self.program.variables[variable];
        Fill {
            cell: self.layout.variables[variable.index()],
            elements: declared.elements(),
            period: declared
                .path
                .last()
                .and_then(|(_, length)| *length)
                .unwrap_or(1),
            values: self.values(values),
        }
    }

    pub fn setup(self, initializers: &[Initializer]) -> Box<[Setup]> {
        let setup = |&Initializer {
                         variable,
                         ref initial,
                         span,
                     }| match initial {
            Initial::Values(values) => Setup::Fill(self.fill(variable, values)),
            Initial::Channel(_) => Setup::Channels {
                cell: self.layout.variables[variable.index()],
                elements: self.program.variables[variable].elements(),
                span,
            },
        };
        initializers.iter().map(setup).collect()
    }

    pub fn clearing(self, variable: VariableId) -> Clearing {
        let cell = self.layout.variables[variable.index()];
        Clearing {
            cell,
            bits: cell.width * self.program.variables[variable].elements(),
        }
    }
}

impl Operation {
    /// Gives the channel, for a send or a receive.
    #[inline(never)]
    pub fn apply(&self, code: &Code, machine: &mut Machine) -> Option<ChannelIndex> {
        match self {
            Self::Nothing => {}
            Self::Set(cell, value) => {
                let value = value.get(machine);
                machine.write(cell, value);
            }
            Self::SetElement(address, value) => {
                let value = value.get(machine);
                address.set(machine, value);
            }
            _ => return self.apply_rare(code, machine),
        }
        None
    }

    #[inline(never)]
    fn apply_rare(&self, code: &Code, machine: &mut Machine) -> Option<ChannelIndex> {
        machine.has_woken_others |=
            matches!(self, Self::Send(_) | Self::Receive(..) | Self::Run(_));
        match self {
            Self::Nothing | Self::Set(..) | Self::SetElement(..) => {
                unreachable!("`apply` takes these")
            }
            Self::Fill(fill) => fill.apply(machine),
            Self::Assert(condition, span) => {
                if condition.get(machine) == 0 {
                    let reason = if machine.pid == CLAIM {
                        Reason::Claim
                    } else {
                        Reason::Assertion
                    };
                    machine.fail(reason(*span));
                }
            }
            Self::Evaluate(values) => evaluate(values, machine),
            Self::SetPriority(pid, priority) => {
                let (pid, priority) = (pid.get(machine), priority.get(machine));
                if let Some(pid) = machine.existing(pid) {
                    let (cell, frame) = machine.priority_cell(pid);
                    cell.store(&mut machine.words, frame, priority);
                }
            }
            Self::Send(sender) => {
                let channel = sender.send(machine)?;
                code.monitor
                    .iter()
                    .for_each(|monitor| monitor.observe(code, machine, channel, true));
                return Some(channel);
            }
            Self::Receive(matcher, removes) => {
                let channel = matcher.receive(machine, *removes)?;
                code.monitor
                    .iter()
                    .for_each(|monitor| monitor.observe(code, machine, channel, false));
                return Some(channel);
            }
            Self::Run(run) => run.apply(code, machine),
        }
        None
    }
}

/// Makes the values the current message.
fn evaluate(values: &[Value], machine: &mut Machine) {
    let mut message = std::mem::take(&mut machine.message);
    message.clear();
    message.extend(values.iter().map(|value| value.get(machine)));
    machine.message = message;
}

impl Fill {
    fn apply(&self, machine: &mut Machine) {
        for element in 0..self.elements {
            let position = ((element % self.period) as usize).min(self.values.len() - 1);
            let value = self.values[position].get(machine);
            machine.write(&self.cell.element(element), value);
        }
    }
}

impl Run {
    fn apply(&self, code: &Code, machine: &mut Machine) {
        let (parent, child) = (machine.pid, machine.processes.len());
        if child == MAX_PROCESSES as usize {
            let message = format!("the model passes the limit of {MAX_PROCESSES} processes");
            return machine.fail(Reason::Limit(run_time_problem(
                message,
                self.span,
                "with this one",
            )));
        }
        evaluate(&self.arguments, machine);
        create(code, machine, self.proctype, self.priority);
        machine.switch_to(parent);
        if let Some(result) = &self.result {
            result.set(machine, child as i32);
        }
    }
}

/// Starts a process, whose arguments are the current message.
pub fn create(code: &Code, machine: &mut Machine, proctype: ProctypeId, priority: i32) {
    let creation = &code.creations[proctype.index()];
    let channels = machine.channels.len();
    machine.add_process(proctype);
    machine.set_location_at(machine.frame, creation.start);
    if code.has_priorities {
        machine.write(&code.layout.frames[proctype.index()].priority, priority);
    }
    for (position, parameter) in creation.parameters.iter().enumerate() {
        parameter.set(machine, machine.message.get(position).copied().unwrap_or(0));
    }
    set_up(&creation.setup, channels, machine);
    if !machine.keeps_dead {
        creation
            .dead
            .iter()
            .for_each(|clearing| clearing.apply(machine));
    }
}

/// `channels` is how many were numbered before.
pub fn set_up(setup: &[Setup], mut channels: usize, machine: &mut Machine) {
    for part in setup {
        match part {
            Setup::Fill(fill) => fill.apply(machine),
            &Setup::Channels { elements, span, .. }
                if channels + elements as usize > MAX_CHANNELS =>
            {
                let message = format!("the model passes the limit of {MAX_CHANNELS} channels");
                return machine.fail(Reason::Limit(run_time_problem(
                    message,
                    span,
                    "with this one",
                )));
            }
            Setup::Channels { cell, elements, .. } => {
                for element in 0..*elements {
                    channels += 1;
                    machine.write(&cell.element(element), channels as i32);
                }
            }
        }
    }
}
