//! What all kinds of expression need of an evaluation: effects, the trail, and going on after a
//! failure.

use lasso_diagnostics::Span;

use super::memos::Dependence;
use super::{Eval, Evaluation, Failure, Mode, Trail};
use crate::code::{DefinitionId, Env};
use crate::value::{Shown, Value};

impl<'a> Evaluation<'a> {
    /// Gives the unprimed variables other values, for the rest of the evaluation.
    pub fn set_variables(&mut self, values: &[Value<'a>]) {
        self.variables.set_current(values, &mut self.heap);
        self.memos.renew_current();
        self.memos.renew_next();
    }

    /// The level of the state that variables are read from.
    pub fn level(&self) -> u32 {
        let is_next = self.variables.is_primed() && self.variables.mode() != Mode::Initial;
        self.variables.level() + u32::from(is_next)
    }

    pub fn note_effect(&mut self) -> Eval<()> {
        self.effects.note();
        self.depend_on_variables();
        if self.variables.mode() != Mode::Trial {
            return Ok(());
        }
        let message = "this has an effect, so it is not a constant";
        let help = "only constants can decide the shape of a temporal formula";
        Err(Failure::new(message, "here", help))
    }

    /// From now on, keeps track of which action and which branch an enumeration is in.
    pub fn keep_trail(&mut self, whole: Span) {
        self.trail = Some(Trail {
            action: None,
            branch: whole,
        });
    }

    /// The last operator entered by way of nothing but disjunctions, with its arguments.
    pub fn current_action(&self) -> Option<(DefinitionId, Env<'a>)> {
        self.trail?.action
    }

    pub fn show(&self, value: Value<'a>) -> Shown<'static, 'a> {
        self.runtime.show(value)
    }

    pub fn string(&mut self, text: &str) -> Value<'a> {
        self.runtime.symbols.string(text, self.heap.arena())
    }

    /// Runs something whose failure is not the end of the evaluation.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        let (variables, stamps) = (self.variables.save(), self.memos.stamps());
        let (height, nesting) = (self.heap.height(), self.nesting);
        let was_muted = self.effects.is_muted();
        let result = work(self);
        if result.is_err() {
            self.variables.restore(variables);
            self.memos.restore(stamps);
            self.effects.replace_muted(was_muted);
            self.nesting = nesting;
            self.recover(height);
        }
        result
    }

    /// Goes on after a failure, whose unwinding lost track of what had been read and written.
    pub(super) fn recover(&mut self, stack_height: usize) {
        self.heap.truncate(stack_height);
        self.heap.pin();
        self.memos.depend_on(Dependence::Next);
        self.reader.depth = self.reader.path.len() as u32;
    }
}
