//! Writes values into slots. What is still a view of its own slot is not written, or read.

use super::functions::has_domain;
use super::unassigned::unassigned;
use super::{Eval, Evaluation, Failure};
use crate::state::{Form, Patch, Slot};
use crate::value::{Kind, Permanent, Value};

impl<'a> Evaluation<'a> {
    /// Appends the patches that lead to the state which the enumeration has just assigned.
    pub fn write_assignment(&mut self, patches: &mut Vec<Patch>) -> Eval<()> {
        for slot in 0..self.runtime.program.root_variables {
            let value = self.assigned(slot)?;
            self.write(slot as Slot, value).map_err(|failure| {
                let span = self.runtime.program.variables[slot].span;
                failure.at(self.trail.map_or(span, |trail| trail.branch))
            })?;
        }
        self.reader.finish_step(patches);
        Ok(())
    }

    /// The assigned state as permanent values.
    pub fn assignment(&mut self) -> Eval<Vec<Permanent>> {
        let variables = 0..self.runtime.program.root_variables;
        variables
            .map(|index| self.assigned(index).and_then(|value| self.storable(value)))
            .collect()
    }

    #[inline]
    fn assigned(&self, variable: usize) -> Eval<Value<'a>> {
        let next = self.variables.next();
        if next[variable] != Value::NONE {
            return Ok(next[variable]);
        }
        let (program, branch) = (self.runtime.program, self.trail.map(|trail| trail.branch));
        Err(unassigned(program, next, self.variables.mode(), branch))
    }

    #[inline(always)]
    pub fn write(&mut self, slot: Slot, value: Value<'a>) -> Eval<()> {
        match value == Value::view(slot, false) {
            true => Ok(()),
            false => self.write_change(slot, value),
        }
    }

    fn write_change(&mut self, slot: Slot, value: Value<'a>) -> Eval<()> {
        match self.reader.form(slot) {
            Form::Plain(_) => {
                let inline =
                    Permanent::of(value).filter(|_| !value.is_object() && !value.is_lazy());
                let value = inline.map_or_else(|| self.storable(value), Ok)?;
                let code = self.reader.code_for(slot, value);
                self.reader.write_code(slot, code);
                Ok(())
            }
            Form::Entries { domain, slots } => {
                let value = self.open_view(value);
                let value = self.settle(value)?;
                if !has_domain(value, domain.get(), slots.len()) {
                    return self.write_whole(slot, value);
                }
                self.reader.write_code(slot, 0);
                slots
                    .clone()
                    .zip(value.entries())
                    .try_for_each(|(slot, &entry)| self.write(slot, entry))
            }
            Form::Set if self.write_edits(slot, value)? => Ok(()),
            Form::Set => {
                let value = self.force(value)?;
                let value = self.settle(value)?;
                self.reader.erase(slot);
                if value.is(Kind::Set) && self.write_members(slot, value, true)? {
                    return Ok(());
                }
                self.write_whole(slot, value)
            }
        }
    }

    fn write_whole(&mut self, slot: Slot, value: Value<'a>) -> Eval<()> {
        let value = self.storable(value)?;
        let code = self.reader.code_for(slot, value);
        self.reader.erase(slot);
        self.reader.write_code(slot, code);
        Ok(())
    }

    /// False unless the value is the slot's own set with some bits turned on or off.
    fn write_edits(&mut self, slot: Slot, value: Value<'a>) -> Eval<bool> {
        let is_added = value.is(Kind::Added);
        if !is_added && !value.is(Kind::Removed) {
            return Ok(value == Value::view(slot, false));
        }
        Ok(self.write_edits(slot, value.item(0))?
            && self.write_members(slot, value.item(1), is_added)?)
    }

    /// False if some element has no bit.
    fn write_members(&mut self, slot: Slot, set: Value<'a>, are_members: bool) -> Eval<bool> {
        for &element in set.items() {
            if !element.is_listed() {
                return Err(self.not_storable(element));
            }
            match self.reader.bit_for(slot, element, self.runtime.pool) {
                Some(bit) => self.reader.write_member(bit, are_members),
                None => return Ok(false),
            }
        }
        Ok(true)
    }

    pub fn permanent_record(&mut self, fields: &[(&str, Value<'a>)]) -> Permanent {
        let record = self.record(fields).expect("strings can be compared");
        self.runtime.pool.intern(record)
    }

    /// The one permanent form of a value.
    pub fn storable(&mut self, value: Value<'a>) -> Eval<Permanent> {
        let value = self.force(value)?;
        let value = self.settle(value)?;
        let stored = self.recent_values.intern(value, self.runtime.pool);
        stored.ok_or_else(|| self.not_storable(value))
    }

    #[cold]
    fn not_storable(&self, value: Value<'a>) -> Box<Failure> {
        let message = format!("{} cannot be part of a state", self.show(value).briefly());
        let help = "a variable can only hold sets and functions that can be listed";
        Failure::new(message, "too large, or infinite", help)
    }
}
