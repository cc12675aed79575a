//! How compiled code gets the value of one of its parts. `None` always means giving up.

use super::frame::{Binding, Cell, CellId, Register};
use crate::eval::Evaluation;
use crate::eval::memos::{Dependence, Stamp};
use crate::value::{Permanent, Value};

pub type Run = &'static (dyn for<'a> Fn(&mut Evaluation<'a>) -> Option<Value<'a>> + Sync);

#[derive(Clone, Copy)]
pub enum Operand {
    Constant(Permanent),
    Register(Register),
    Memo(Memo),
    Run(Run),
}

#[derive(Clone, Copy)]
pub struct Memo {
    pub cell: CellId,
    /// The last one that the value depends on.
    pub register: Register,
    pub dependence: Dependence,
    pub run: Run,
}

impl Operand {
    pub fn of(
        run: impl for<'a> Fn(&mut Evaluation<'a>) -> Option<Value<'a>> + Sync + 'static,
    ) -> Self {
        Self::Run(Box::leak(Box::new(run)))
    }

    #[inline(always)]
    pub fn get<'a>(&self, ev: &mut Evaluation<'a>) -> Option<Value<'a>> {
        match self {
            Self::Constant(value) => Some(value.get()),
            Self::Register(register) => Some(ev.frame.binding(*register).value),
            Self::Memo(memo) => memo.get(ev),
            Self::Run(run) => run(ev),
        }
    }

    #[inline(always)]
    pub fn settled<'a>(&self, ev: &mut Evaluation<'a>) -> Option<Value<'a>> {
        let value = self.get(ev)?;
        match value.is_lazy() {
            true => ev.settle(value).ok(),
            false => Some(value),
        }
    }

    #[inline(always)]
    pub fn truth(&self, ev: &mut Evaluation) -> Option<bool> {
        self.get(ev)?.as_boolean()
    }
}

impl Memo {
    #[inline(always)]
    fn get<'a>(&self, ev: &mut Evaluation<'a>) -> Option<Value<'a>> {
        let of_variables = ev.memos.stamp_for(self.dependence);
        let stamp = ev.frame.binding(self.register).stamp.max(of_variables);
        let cell = *ev.frame.cell(self.cell);
        if cell.stamp != stamp {
            return self.fill(ev, stamp);
        }
        ev.reader.depth = ev.reader.depth.max(cell.depth);
        Some(cell.value)
    }

    #[inline(never)]
    fn fill<'a>(&self, ev: &mut Evaluation<'a>, stamp: Stamp<'a>) -> Option<Value<'a>> {
        let outer_depth = std::mem::take(&mut ev.reader.depth);
        let (value, depth) = ((self.run)(ev)?, ev.reader.depth);
        *ev.frame.cell(self.cell) = Cell {
            value,
            stamp,
            depth,
        };
        ev.reader.depth = depth.max(outer_depth);
        ev.work += 1;
        if value.is_object() {
            let position = ev.frame.binding(self.register).position;
            ev.heap.arena().note_write(position);
        }
        Some(value)
    }
}

impl<'a> Evaluation<'a> {
    /// Only within [`Evaluation::with_register`].
    #[inline(always)]
    pub(super) fn bind_register(&mut self, register: Register, value: Value<'a>) {
        *self.frame.binding(register) = Binding {
            value,
            stamp: self.memos.fresh_stamp(),
            position: self.heap.arena().position(),
        };
    }

    /// Runs `work`, which binds the register, and then gives that back to the binder outside.
    #[inline(always)]
    pub(super) fn with_register<T>(
        &mut self,
        register: Register,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = *self.frame.binding(register);
        let result = work(self);
        *self.frame.binding(register) = outer;
        result
    }
}
