//! The steps of processes.
//!
//! Priorities, `provided` and `unless` only forbid steps, so they are left out. So are the contents
//! of buffered channels. An assertion always passes.

use lasso_its::{Relation, too_large};
use lasso_its_checker::Polynomial;
use lasso_promela::Role;
use lasso_promela::program::{
    Action, Continuation, Edge, Expr, Field, Initial, Initializer, Pattern, ProctypeId, VariableId,
};

use super::expressions::{Channel, Evaluator};
use super::numbers::{INT, Number};
use super::survey::{channel, is_tracked};
use crate::path::{Flow, Stop, only_if};

const MAX_PROCESSES: usize = 16;

impl<'a> Evaluator<'a> {
    pub fn start(&mut self) -> Flow {
        let program = self.program;
        self.initialize(None, &program.initializers)?;
        for (&id, &kind) in &self.survey.channels.clone() {
            for element in 0..program.variables[id].elements() {
                let (name, capacity) =
                    (self.name(id, element), program.channel_types[kind].capacity);
                let channel = Channel {
                    name,
                    kind,
                    capacity,
                };
                self.written
                    .extend((capacity > 0).then(|| (channel.length_name(), Number::constant(0))));
            }
        }
        for id in program
            .proctype_ids()
            .filter(|it| program.proctypes[*it].role == Role::Process)
        {
            (0..program.proctypes[id].active).try_for_each(|_| self.create(id, Vec::new()))?;
        }
        Ok(())
    }

    /// Leaves the new process the current one.
    fn create(&mut self, id: ProctypeId, arguments: Vec<Number>) -> Flow {
        let proctype = &self.program.proctypes[id];
        if self.control.processes.len() == MAX_PROCESSES {
            return Err(too_large("the number of processes", MAX_PROCESSES, proctype.span).into());
        }
        self.process = self.control.processes.len();
        self.control.processes.push(proctype.start);
        self.initialize(Some(id), &[])?;
        let mut parameters = proctype.parameters.iter().zip(arguments);
        parameters.try_for_each(|(place, value)| self.store(place, value))?;
        self.run_initializers(&proctype.initializers)
    }

    fn initialize(&mut self, owner: Option<ProctypeId>, initializers: &[Initializer]) -> Flow {
        for id in (0..self.program.variables.len() as u32).map(VariableId) {
            if self.program.variables[id].owner == owner {
                self.fill(id, &[])?;
            }
        }
        self.run_initializers(initializers)
    }

    fn run_initializers(&mut self, initializers: &[Initializer]) -> Flow {
        for initializer in initializers {
            self.span = initializer.span;
            if let Initial::Values(values) = &initializer.initial {
                self.fill(initializer.variable, values)?;
            }
        }
        Ok(())
    }

    /// The values are for the innermost array, and the last fills the rest of it.
    fn fill(&mut self, id: VariableId, values: &[Expr]) -> Flow {
        let variable = &self.program.variables[id];
        if !is_tracked(self.program, id) || self.survey.constants.contains(&id) {
            return Ok(());
        }
        let mut numbers = Vec::new();
        for value in values {
            numbers.push(
                self.number(value)?
                    .wrapped(variable.scalar, &mut self.path)?,
            );
        }
        let innermost = variable.path.last().and_then(|it| it.1).unwrap_or(1);
        for element in 0..variable.elements() {
            let number = numbers
                .get((element % innermost) as usize)
                .or(numbers.last());
            self.written.insert(
                self.name(id, element),
                number.cloned().unwrap_or(Number::constant(0)),
            );
        }
        Ok(())
    }

    fn edges(&self, process: usize) -> &'a [Edge] {
        &self.program.locations[self.control.processes[process]].edges
    }

    /// Gives the process that moves, and its edge.
    pub fn step(&mut self) -> Flow<(usize, &'a Edge)> {
        let process = self.path.fork(self.control.processes.len())?;
        let index = self.path.fork(self.edges(process).len())?;
        let (edges, holder) = (self.edges(process), self.control.holder);
        if let Some((holder, is_d_step)) = holder.filter(|(it, _)| *it != process) {
            only_if(!is_d_step)?;
            self.assume_blocked(holder)?;
        }
        let edge = &edges[index];
        (self.process, self.span) = (process, self.program.statements[edge.statement].span);
        self.control.holder = match edge.then {
            Continuation::Free => None,
            then => Some((process, then == Continuation::DStep)),
        };
        match self.program.action(edge) {
            Action::Else => edges[..index]
                .iter()
                .try_for_each(|it| self.assume_disabled(it))?,
            action => self.perform(action)?,
        }
        self.control.processes[process] = edge.target;
        Ok((process, edge))
    }

    fn assume_blocked(&mut self, process: usize) -> Flow {
        let proctype = self.program.locations[self.control.processes[process]].proctype;
        let is_receive = |it| matches!(self.program.action(it), Action::Receive { .. });
        // A rendezvous counts as the sender's step, so the sender must be allowed to move.
        let may_meet = self.program.has_rendezvous() && self.edges(process).iter().any(is_receive);
        let has_proviso = self.program.proctypes[proctype].provided.is_some();
        if may_meet || has_proviso || self.program.uses_priorities {
            return Ok(());
        }
        self.process = process;
        self.edges(process)
            .iter()
            .try_for_each(|it| self.assume_disabled(it))
    }

    fn assume_disabled(&mut self, edge: &Edge) -> Flow {
        let action = self.program.action(edge);
        self.span = self.program.statements[edge.statement].span;
        let buffer = channel(action).map(|it| self.channel(it)).transpose()?;
        let (channel, length) = match (action, buffer.flatten().filter(|it| it.capacity > 0)) {
            (Action::Condition(condition), _) => return self.assume(condition, false),
            (Action::Send { .. }, Some(channel)) => (self.length(&channel)?, channel.capacity),
            (Action::Receive { pattern, .. }, Some(channel)) if !is_selective(pattern) => {
                (self.length(&channel)?, 0)
            }
            (Action::Send { .. } | Action::Receive { .. } | Action::Run { .. }, _) => return Ok(()),
            _ => return Err(Stop::Impossible),
        };
        self.path.require(
            &channel.value,
            Relation::Equal,
            &Polynomial::constant(length),
        )
    }

    fn perform(&mut self, action: &Action) -> Flow {
        match action {
            Action::Condition(condition) => self.assume(condition, true),
            Action::Assign(Some(place), value) => {
                let number = self.number(value)?;
                self.store(place, number)
            }
            Action::Reset(variable, values) => self.fill(*variable, values),
            Action::Send {
                channel, values, ..
            } => match self.channel(channel)? {
                Some(channel) if channel.capacity == 0 => self.rendezvous(&channel, values),
                buffer => self.resize(buffer, 1),
            },
            Action::Receive { pattern, removes } => {
                // A rendezvous is a step of its sender.
                let buffer = self.channel(&pattern.channel)?;
                only_if(buffer.as_ref().is_none_or(|it| it.capacity > 0))?;
                self.receive(pattern, buffer, *removes)
            }
            Action::Run {
                proctype,
                arguments,
                result,
                ..
            } => {
                let arguments = arguments
                    .iter()
                    .map(|it| self.number(it))
                    .collect::<Flow<_>>()?;
                if let Some(place) = result {
                    let pid = self.any(INT)?;
                    self.store(place, pid)?;
                }
                self.create(*proctype, arguments)
            }
            Action::Jump
            | Action::Else
            | Action::Assign(None, _)
            | Action::Assert(_)
            | Action::Print(..)
            | Action::SetPriority(..) => Ok(()),
        }
    }

    fn resize(&mut self, buffer: Option<Channel>, change: i32) -> Flow {
        let Some(channel) = buffer else {
            // It may be a rendezvous, after which the other process can go on.
            self.control.holder = None;
            self.path.abstracted.push(self.span);
            return Ok(());
        };
        let length = self.length(&channel)?.plus(&Number::constant(change));
        let length = Number::within(length.value, (0, channel.capacity.into()), &mut self.path)?;
        self.written.insert(channel.length_name(), length);
        Ok(())
    }

    fn receive(&mut self, pattern: &Pattern, buffer: Option<Channel>, removes: bool) -> Flow {
        let types = buffer
            .as_ref()
            .map_or(&[][..], |it| &self.program.channel_types[it.kind].fields);
        let kept = buffer
            .as_ref()
            .filter(|_| !removes)
            .map(Channel::length_name);
        self.resize(buffer, -1)?;
        kept.map(|name| self.written.shift_remove(&name));
        for (index, field) in pattern.fields.iter().enumerate() {
            if let Field::Store(place) = field {
                let value = self.any(types.get(index).copied().unwrap_or(INT))?;
                self.store(place, value)?;
            }
        }
        Ok(())
    }

    fn rendezvous(&mut self, channel: &Channel, values: &[Expr]) -> Flow {
        let (sender, receiver) = (self.process, self.path.fork(self.control.processes.len())?);
        let edge = self.path.pick(self.edges(receiver))?;
        let (Action::Receive { pattern, .. }, true) =
            (self.program.action(edge), sender != receiver)
        else {
            return Err(Stop::Impossible);
        };
        let mut message = Vec::new();
        for (value, scalar) in values
            .iter()
            .zip(&self.program.channel_types[channel.kind].fields)
        {
            message.push(self.number(value)?.wrapped(*scalar, &mut self.path)?);
        }
        self.process = receiver;
        only_if(
            self.channel(&pattern.channel)?
                .is_some_and(|it| it.name == channel.name),
        )?;
        for (field, number) in pattern.fields.iter().zip(&message) {
            if let Field::Match(expected) = field {
                let expected = self.int(expected)?;
                self.path
                    .require(&expected.value, Relation::Equal, &number.value)?;
            }
        }
        for (index, field) in pattern.fields.iter().enumerate() {
            if let Field::Store(place) = field {
                let value = message
                    .get(index)
                    .cloned()
                    .map_or_else(|| self.any(INT), Ok)?;
                self.store(place, value)?;
            }
        }
        (self.control.processes[receiver], self.control.holder) = (edge.target, None);
        Ok(())
    }
}

fn is_selective(pattern: &Pattern) -> bool {
    pattern
        .fields
        .iter()
        .any(|it| matches!(it, Field::Match(_)))
}
