//! Writes values into slots. What is still a view of its own slot is not written, or read.

use super::functions::has_domain;
use super::{Eval, Failure, Machine, Mode};
use crate::code::Variable;
use crate::state::{Form, Patch, Slot};
use crate::value::{Kind, Value};
use lasso_engine::base::words::Word;

impl Machine {
    /// Appends the patches that lead to the state which the enumeration has just assigned.
    pub fn write_assignment(&mut self, patches: &mut Vec<Patch>) -> Eval<()> {
        for slot in 0..self.runtime.program.root_variables {
            let value = self.assigned(slot)?;
            let span = self.runtime.program.variables[slot].span;
            let branch = self.trail.map_or(span, |trail| trail.branch);
            self.write(slot as Slot, value)
                .map_err(|failure| failure.at(branch))?;
        }
        self.state.finish_step(patches);
        Ok(())
    }

    /// The assigned state as permanent values.
    pub fn assignment(&mut self) -> Eval<Vec<Value>> {
        let variables = 0..self.runtime.program.root_variables;
        variables
            .map(|index| self.assigned(index).and_then(|value| self.storable(value)))
            .collect()
    }

    #[inline]
    fn assigned(&self, variable: usize) -> Eval<Value> {
        Some(self.next[variable])
            .filter(|&value| value != Value::NONE)
            .ok_or_else(|| self.unassigned())
    }

    pub fn write(&mut self, slot: Slot, value: Value) -> Eval<()> {
        if value == Value::view(slot, false) {
            return Ok(());
        }
        match self.state.form(slot) {
            Form::Plain(_) => self.write_whole(slot, value),
            Form::Entries { domain, slots } => {
                let value = self.open_view(value);
                let value = self.settle(value)?;
                if !has_domain(value, *domain, slots.len()) {
                    return self.write_whole(slot, value);
                }
                self.state.write_code(slot, 0);
                slots
                    .clone()
                    .zip(value.entries())
                    .try_for_each(|(slot, &entry)| self.write(slot, entry))
            }
            Form::Set if self.write_edits(slot, value)? => Ok(()),
            Form::Set => {
                let value = self.force(value)?;
                let value = self.settle(value)?;
                self.state.erase(slot);
                if value.is(Kind::Set) && self.write_members(slot, value, true)? {
                    return Ok(());
                }
                self.write_whole(slot, value)
            }
        }
    }

    fn write_whole(&mut self, slot: Slot, value: Value) -> Eval<()> {
        let value = self.storable(value)?;
        let code = self.state.code_for(slot, value);
        if !matches!(self.state.form(slot), Form::Plain(_)) {
            self.state.erase(slot);
        }
        self.state.write_code(slot, code);
        Ok(())
    }

    /// False unless the value is the slot's own set with some bits turned on or off.
    fn write_edits(&mut self, slot: Slot, value: Value) -> Eval<bool> {
        let is_added = value.is(Kind::Added);
        if !is_added && !value.is(Kind::Removed) {
            return Ok(value == Value::view(slot, false));
        }
        Ok(self.write_edits(slot, value.item(0))?
            && self.write_members(slot, value.item(1), is_added)?)
    }

    /// False if some element has no bit.
    fn write_members(&mut self, slot: Slot, set: Value, are_members: bool) -> Eval<bool> {
        for &element in set.items() {
            self.check_storable(element)?;
            match self.state.bit_for(slot, element, self.runtime.pool) {
                Some(bit) => self.state.write_member(bit, are_members),
                None => return Ok(false),
            }
        }
        Ok(true)
    }

    /// Each variable with its permanent value. Starts an evaluation.
    pub fn variables(&mut self, state: &[Word]) -> Vec<(&'static str, Value)> {
        self.state.catch_up();
        self.begin(Mode::State, [state, &[]], false);
        let program = self.runtime.program;
        let read = |(variable, slot): (&'static Variable, Slot)| {
            let value = self.storable(Value::view(slot, false));
            (
                variable.name.as_str(),
                value.expect("a stored value can be read back"),
            )
        };
        program.variables[..program.root_variables]
            .iter()
            .zip(0..)
            .map(read)
            .collect()
    }

    /// A state as a permanent record. Starts an evaluation.
    pub fn state_record(&mut self, state: &[Word]) -> Value {
        let variables = self.variables(state);
        self.permanent_record(&variables)
    }

    pub fn permanent_record(&mut self, fields: &[(&str, Value)]) -> Value {
        let record = self.record(fields).expect("strings can be compared");
        self.runtime.pool.intern(record)
    }

    /// The one permanent form of a value.
    pub fn storable(&mut self, value: Value) -> Eval<Value> {
        let value = self.force(value)?;
        let value = self.settle(value)?;
        self.check_storable(value)?;
        Ok(self.runtime.pool.intern(value))
    }

    fn check_storable(&self, value: Value) -> Eval<()> {
        if !value.is_listed() {
            let message = format!("{} cannot be part of a state", self.show(value).briefly());
            let help = "a variable can only hold sets and functions that can be listed";
            return Err(Failure::new(message, "too large, or infinite", help));
        }
        Ok(())
    }
}
