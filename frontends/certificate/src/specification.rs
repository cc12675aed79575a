//! A TLA+ specification and its states, as data for the checker's own evaluator.
//!
//! `lean/Lasso/Read/Spec.lean` reads it, and has the names of the operators.

use indexmap::IndexSet;

use crate::bytes::{Bytes, Id, Table};
use crate::limits::Unwritten;

/// The elements of a set, and the keys of a function, must be in TLC's order.
#[derive(Default)]
pub struct Values(Table);

impl Values {
    /// A model value and a string are known only by their places in that order.
    pub fn model_value(&mut self, rank: u64) -> Id {
        self.0.add(0, rank, &[])
    }

    pub fn string(&mut self, rank: u64) -> Id {
        self.0.add(1, rank, &[])
    }

    pub fn boolean(&mut self, truth: bool) -> Id {
        self.0.add(2, truth.into(), &[])
    }

    pub fn integer(&mut self, number: i64) -> Id {
        let tag = if number < 0 { 4 } else { 3 };
        self.0.add(tag, number.unsigned_abs(), &[])
    }

    pub fn set(&mut self, elements: &[Id]) -> Id {
        self.0.add(5, 0, elements)
    }

    pub fn function(&mut self, domain: Id, entries: &[Id]) -> Id {
        self.0.add(6, 0, &[&[domain], entries].concat())
    }
}

#[derive(Default)]
pub struct Expressions {
    /// Of operators, and the messages of failures.
    names: IndexSet<String>,
    table: Table,
}

impl Expressions {
    fn name(&mut self, name: &str) -> u32 {
        let known = self.names.get_index_of(name);
        known.unwrap_or_else(|| self.names.insert_full(name.to_owned()).0) as u32
    }

    pub fn apply(&mut self, operator: &str, operands: &[Id]) -> Id {
        self.numbered(operator, 0, operands)
    }

    /// For the operators that name a variable, a local, a definition or a constant.
    pub fn numbered(&mut self, operator: &str, number: usize, operands: &[Id]) -> Id {
        let tag = self.name(operator);
        self.table.add(tag, number as u64, operands)
    }

    pub fn literal(&mut self, value: Id) -> Id {
        self.numbered("literal", value.index(), &[])
    }

    /// Has no value in TLA+.
    pub fn undefined(&mut self, why: &str) -> Id {
        let message = self.name(why);
        self.numbered("undefined", message as usize, &[])
    }

    /// If the checker meets this, it certifies the graph alone.
    pub fn unsupported(&mut self, what: &str) -> Id {
        let message = self.name(what);
        self.numbered("unsupported", message as usize, &[])
    }
}

/// The fields are those of `Spec` in `lean/Lasso/Tla/Spec.lean`.
pub struct Specification {
    pub values: Values,
    pub expressions: Expressions,
    pub variables: usize,
    pub definitions: Vec<Id>,
    pub constants: Vec<Id>,
    pub init: Id,
    pub next: Id,
    pub constraint: Id,
    pub checks_deadlock: bool,
    pub initially: Vec<Id>,
    pub always: Vec<Id>,
    pub atoms: Vec<Id>,
    /// For each state of the graph, the value of each variable.
    pub states: Vec<Vec<Id>>,
}

impl Specification {
    pub(crate) fn check_sizes(&self) -> Result<(), Unwritten> {
        self.values.0.check_sizes(|_| 1)?;
        self.expressions.table.check_sizes(|_| 1)
    }

    pub(crate) fn write(&self, out: &mut Bytes) {
        out.texts(&self.expressions.names);
        self.values.0.write(out);
        self.expressions.table.write(out);
        out.number(self.variables);
        out.ids(&self.definitions);
        out.ids(&self.constants);
        for id in [self.init, self.next, self.constraint] {
            out.id(id);
        }
        out.number(self.checks_deadlock.into());
        out.ids(&self.initially);
        out.ids(&self.always);
        out.ids(&self.atoms);
        out.list(&self.states, |out, state| out.ids(state));
    }
}
